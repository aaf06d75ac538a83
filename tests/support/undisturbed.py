"""What a run of the scripted model holds, however it was interrupted or shared out."""

from tests.own.options import Scripted


def assert_undisturbed(run):
    prefixes = {prompt["id"]: prompt["prefix"] for prompt in run.prompts}
    assert len(run.items) == run.facts["queries"] == run.metrics["top1"]["n"]
    for item in run.items:
        assert item["answers"][0]["raw"] == Scripted.says(prefixes[item["prompt"]], item["query"])
