"""One real prompt, for a reader who has never seen one."""

from collections.abc import Sequence

from grounding.runs.checkpoints import short_names, size_of
from grounding.runs.examples import Example
from grounding.runs.folder import Run
from grounding.runs.options import Record
from grounding.studies.mapping.report.grouping import world_of
from grounding.studies.mapping.report.naming import BASELINES
from grounding.text.lists import counted
from grounding.text.sentences import say

_MOST_LINES = 6


def example(runs: Sequence[Run]) -> Example:
    """The first query of the largest model's plainest run, so that no answer is picked by hand."""
    run = min(runs, key=_oddness)
    prompt, item = run.prompts[0], run.items[0]
    start, shown = _first_examples(prompt, "world" if "located" in item else "label")
    if left_out := len(prompt["shots"]) - shown:
        start += f"[{counted([left_out], 'more example')}]\n"
    name = short_names([run])[run]
    answerer = BASELINES.get(name, name) if run.facts["is_baseline"] else name
    truth = item["world" if "located" in item else "gold"]
    facts = [
        ("True answer", truth),
        ("Answer given", item["answers"][0]["text"] or "(nothing)"),
        ("By", answerer),
    ]
    return Example(say("mapping.page.example"), start + item["query"], facts)


def _oddness(run: Run) -> tuple[object, ...]:
    is_plain = world_of(run) == "original", bool(run.facts["examples"]), bool(run.facts["axes"])
    reads_text = "model_input" not in run.prompts[0]
    wanted = (*is_plain, reads_text, size_of(run) or 0, run.facts["examples"], len(run.items))
    return run.facts["is_baseline"], *(-each for each in wanted)


def _first_examples(prompt: Record, answer_key: str) -> tuple[str, int]:
    """The start of the prompt, up to the end of an example, and how many examples that is."""
    text, end, count = str(prompt["prefix"]), 0, 0
    for shot in prompt["shots"]:
        ending = f" {shot[answer_key]}\n"
        next_end = text.find(ending, end) + len(ending)
        if count and text.count("\n", 0, next_end) > _MOST_LINES:
            return text[:end], count
        end, count = next_end, count + 1
    return text, count
