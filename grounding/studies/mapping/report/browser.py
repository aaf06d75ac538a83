"""The data behind the page's answer browser. browser.js reads it."""

import base64
import gzip
import json
from collections.abc import Hashable, Sequence

from grounding.report.page.writing import render
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.spaces.text import normalise
from grounding.studies.mapping.report.diagnostics import confusion
from grounding.studies.mapping.report.metric_names import distance_scale
from grounding.studies.mapping.report.naming import answerer_names, experiment_titles, world_title
from grounding.studies.mapping.report.reasons import distance_of, is_right, judge

_BUDGET = 1_500_000  # Bytes of the page. Past it, runs show a sample of their answers.
_BYTES_PER_ANSWER = 6  # At the least, when compressed.
_SHARE_OF_A_BASELINE = 0.2  # Of a model's room.
_FEWEST = 12  # Answers of a prompt, before a whole draw of examples is left out.
_LONGEST_ANSWER = 300


class _Pool(dict[Hashable, int]):
    """Values that many answers share, each stored once and known by its number."""

    def __call__(self, value: Hashable) -> int:
        return self.setdefault(value, len(self))


def browser(runs: Sequence[Run]) -> str:
    """The browser's HTML, with as many answers as fit."""
    titles, about = experiment_titles(runs), dict[Run, Record]()
    for title, group in group_by(runs, titles.__getitem__).items():
        about |= {
            run: _about(run, title, name)
            for run, name in answerer_names(group, in_prose=True).items()
        }
    shares = {run: _SHARE_OF_A_BASELINE if run.facts["is_baseline"] else 1 for run in runs}
    all_of_them = max(len(run.items) / share for run, share in shares.items())
    most = min(all_of_them, _BUDGET / _BYTES_PER_ANSWER / sum(shares.values()))
    while True:
        pool = _Pool()
        listed = [about[run] | _answers(run, round(most * shares[run]), pool) for run in about]
        text = json.dumps({"runs": listed, "pool": list(pool)}, separators=(",", ":"))
        data = base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
        if len(data) <= _BUDGET or most < 1:
            return render(__package__, "browser.html", data=data)
        most *= 0.85 * _BUDGET / len(data)


def _about(run: Run, experiment: str, name: str) -> Record:
    has_matrix = "located" not in run.items[0] and is_right(run.items[0]) is not None
    return {
        "folder": run.path.name,
        "experiment": experiment,
        "name": f"{name}, {world_title(run)}",
        "isBaseline": run.facts["is_baseline"],
        "isLocating": "located" in run.items[0],
        "isMoved": run.titles["world_transform"] != "original",
        "total": len(run.items),
        "unit": distance_scale([run], "error"),
        "confusion": confusion(run)._asdict() if has_matrix else None,
    }


def _answers(run: Run, most: int, pool: _Pool) -> Record:
    """All, or the first queries of the first draws of examples. Queries are in a random order."""
    prompts, by_prompt = run.prompts, group_by(run.items, lambda item: item["prompt"])
    each = None
    if len(run.items) > most:
        in_a_draw = sum(prompt["draw"] == prompts[0]["draw"] for prompt in prompts)
        prompts = prompts[: in_a_draw * max(1, most // (_FEWEST * in_a_draw))]
        each = max(1, most // len(prompts))
    labels, items = set(map(normalise, run.facts["concepts"])), []
    for number, prompt in enumerate(prompts):
        read = prompt.get("model_input", {}).get("labels_read")
        shown = set(map(normalise, [s["label"] for s in prompt["shots"]] if read is None else read))
        for item in by_prompt[prompt["id"]][:each]:
            picture = item.get("colour") or tuple(item.get("grid", ())) or None
            asked = pool((item["query"], item["world"], item["gold"], picture))
            answers = [pool(answer["text"][:_LONGEST_ANSWER]) for answer in item["answers"][:3]]
            judged = pool(judge(item, labels, shown))
            distance, colour = pool(distance_of(item)), pool(item.get("answer_colour"))
            items.append([number, asked, judged, distance, colour, *answers])
    return {"prompts": [_prompt(run, prompt, pool) for prompt in prompts], "items": items}


def _prompt(run: Run, prompt: Record, pool: _Pool) -> list[int]:
    """Its name, and the text before and after each query."""
    parts = [f"example set {prompt['draw'] + 1}"]
    if len(run.facts["folds"]) > 1:
        parts.append(f"fold {prompt['fold']}")
    if run.titles["world_transform"] == "rotated":
        parts.append(f"rotated by {prompt['rotation']}°")
    elif prompt["rotation"] != "0":
        parts.append(f"{run.titles['world_transform']} {prompt['rotation']}")
    given = prompt.get("model_input", prompt)
    return [pool(", ".join(parts)), pool(given["prefix"]), pool(given.get("suffix", ""))]
