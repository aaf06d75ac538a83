"""A whole steering study's edits beside the same edits in nnsight, and its memory by directions.

`python -m benchmarks.steering [speed|memory] [--model NAME] [--batches N]`

It needs the Glasgow norms, and for the speed, nnsight, which is only ever run on this machine.
nnsight gets one concept's edits at one layer as a batch, so nothing is padded, and computes logits
at the last token alone. It runs a seeded sample of the batches, and its time is scaled by tokens.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import torch
from transformers import AutoModelForCausalLM

from benchmarks.measuring import grounding, hardware, print_table
from grounding import api
from grounding.models.edits import Add, Edit
from grounding.models.interface import Batch
from grounding.models.local.words.spelling import spell_texts
from grounding.runs.grouping import group_by

AXIS = "Concreteness"
BATCH = 32


class Asked(NamedTuple):
    """One edited input, and the log-probabilities that the study got for its one-token answers."""

    tokens: tuple[int, ...]
    name: tuple[int, int]
    answers: tuple[int, ...]
    edit: Edit
    logprobs: list[float | None]


@dataclass(frozen=True, kw_only=True)
class Recorded(api.Causal):
    """Keeps every edit that it serves, and the time that they took."""

    asked: ClassVar[list[Asked]] = []
    seconds: ClassVar[list[float]] = []

    def score_edited(self, request: api.Request) -> Iterator[Batch]:
        assert request.edits
        start = time.perf_counter()
        batches = list(super().score_edited(request))
        self.seconds.append(time.perf_counter() - start)
        texts = spell_texts(self, request, request.queries, is_masked=False)
        for index, given in (pair for batch in batches for pair in batch.items()):
            query = request.queries[index]
            tokens, _, name = texts[index]
            assert name
            place = name.start, name.stop
            answers = tuple(token for (token,) in self.endings(request, query).values())
            for number, edit in enumerate(request.edits.by_query[query]):
                own = [answer.logprob for answer in given[number * len(answers) :][: len(answers)]]
                self.asked.append(Asked(tokens, place, answers, edit, own))
        yield from batches


def in_nnsight(peer: Any, batch: Sequence[Asked]) -> torch.Tensor:
    tokens, (start, stop), answers, edit, _ = batch[0]
    additions = [each.edit for each in batch if isinstance(each.edit, Add)]
    shifts = torch.stack([each.amount * torch.from_numpy(each.direction) for each in additions])
    inputs = torch.tensor([tokens] * len(batch))
    with torch.no_grad(), peer.trace(inputs, logits_to_keep=1, use_cache=False):
        peer.transformer.h[edit.layer].input[:, start:stop] += shifts[:, None]
        predicted: torch.Tensor = peer.lm_head.output[:, -1].log_softmax(dim=-1).save()
    return predicted[:, list(answers)]


def speed(name: str, count: int) -> None:
    from nnsight import NNsight

    model = Recorded(name=name)
    with tempfile.TemporaryDirectory() as out:
        run = api.steer(model, api.Norms(coordinates=AXIS), devices="cpu", out=out)
        whole = run.facts["seconds"]
    added = [each for each in model.asked if isinstance(each.edit, Add)]
    alike = group_by(added, lambda each: (each.tokens, each.edit.layer)).values()
    batches = [own[i : i + BATCH] for own in alike for i in range(0, len(own), BATCH)]
    sample = random.Random(0).sample(batches, min(count, len(batches)))
    peer = NNsight(AutoModelForCausalLM.from_pretrained(name).eval())
    in_nnsight(peer, sample[0][:1])
    start = time.perf_counter()
    found = torch.cat([in_nnsight(peer, batch) for batch in sample])
    seconds, timed = time.perf_counter() - start, [each for batch in sample for each in batch]
    theirs = seconds * sum(len(a.tokens) for a in model.asked) / sum(len(a.tokens) for a in timed)
    gap = float((found - torch.tensor([each.logprobs for each in timed])).abs().max())
    ours = sum(model.seconds)
    print_table(
        ["edits", "whole run, s", "its edits, s", "nnsight, s", "timed on", "ratio", "largest gap"],
        [[len(model.asked), whole, ours, theirs, len(timed), theirs / ours, gap]],
    )


def memory(name: str) -> None:
    rows = []
    for shuffles in (20, 200):
        with tempfile.TemporaryDirectory() as out:
            settings = ["study=steering", "model=hf", f"model.name={name}", "verdict_only=true"]
            done = grounding(
                *settings, f"domain.coordinates={AXIS}", f"shuffles={shuffles}", f"out={out}"
            )
        rows.append([2 * shuffles, done.seconds, done.peak_mb])
    print_table(["shuffled directions", "whole command, s", "peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "memory"])
    parser.add_argument("--model", default="openai-community/gpt2", help="one of GPT-2's sizes")
    parser.add_argument("--batches", type=int, default=12, help="how many nnsight runs")
    given = parser.parse_args()
    print(hardware())
    if given.part != "memory":
        speed(given.model, given.batches)
    if given.part != "speed":
        memory(given.model)


if __name__ == "__main__":
    main()
