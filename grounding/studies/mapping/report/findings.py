"""Mapping runs as findings: does the answer follow the query, and is it the right label?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from grounding.runs.findings import BaselineScore, Finding
from grounding.runs.folder import Run
from grounding.runs.settings import alike_but_for
from grounding.runs.statistics import Interval
from grounding.studies.mapping.pairs import pair_interval
from grounding.studies.mapping.report.agreement import agreeing
from grounding.studies.mapping.report.grouping import (
    examples_kept,
    language_models,
    queries_scored,
    world_of,
)
from grounding.studies.mapping.report.metric_names import axis_name, chance_of, has_score
from grounding.studies.mapping.report.naming import (
    BASELINES,
    by_experiment,
    task_title,
    world_title,
)
from grounding.studies.mapping.report.verdicts import Verdict, follows, verdicts
from grounding.text.sentences import entry, say

# The level of chance stands for those that answer at random.
_AT_RANDOM = ("random_vocab", "random_domain", "unused_label")


def findings(runs: Sequence[Run], margin: float) -> Iterator[tuple[Run, Finding]]:
    """The findings of each experiment's models. Its other worlds and baselines stand beside them.

    Baselines and moved worlds get findings of their own only where there is nothing else.
    """
    judged = {verdict.run: verdict for verdict in verdicts(language_models(runs), margin)}
    for group in by_experiment(runs).values():
        plain = [run for run in group if world_of(run) == "original"] or group
        for compared in (
            each for alike in alike_but_for(plain, "model") for each in agreeing(alike)
        ):
            for run in language_models(compared) or compared:
                for found in _of_run(run, compared, judged.get(run), margin):
                    yield run, found


def finding_on(metric: str, run: Run, beside: Sequence[Run] = ()) -> Finding:
    """One metric of a run, with the baselines that it and the runs `beside` it hold."""
    rivals = baseline_scores(beside, metric) if language_models(beside) else {}
    world = "" if world_of(run) == "original" else f", {world_title(run)}"
    measure = axis_name([run], metric)
    return Finding(
        question=entry("mapping.questions").get(metric, f"{measure}?"),
        measure=measure,
        score=run.metrics.get(metric) or pair_interval(run.items),
        setting=task_title(run) + world,
        chance=chance_of(run, metric),
        baselines=[BaselineScore(BASELINES.get(name, name), s) for name, s in rivals.items()],
        units=_queries(run),
        qualifier=examples_kept(run),
        is_main=False,
    )


def baseline_scores(runs: Sequence[Run], metric: str) -> dict[str, Interval]:
    """Each baseline's score on the prompts that these runs share, by the baseline's name.

    A model's run holds those of several baselines, and others may have runs of their own.
    """
    scores: dict[str, Interval] = {}
    for run in sorted(language_models(runs), key=lambda run: not examples_kept(run))[-1:]:
        if metric == "pair_accuracy":
            scores |= run.facts["pair_baselines"]
        scores |= {n: s[metric] for n, s in run.facts["baselines"].items() if metric in s}
    for run in runs:
        if run.facts["is_baseline"] and has_score(run, metric):
            scores[run.titles["model"]] = run.metrics[metric]
    at_chance = {*_AT_RANDOM, "best_constant"} if metric == "pair_accuracy" else set(_AT_RANDOM)
    # Where the examples leave out a single label, ruling out the others is enough.
    best = max(scores, key=lambda name: scores[name]["value"] or 0, default=None)
    chance = runs[0].facts["chance"] or 0.0
    is_enough = best == "unused_label" and (scores[best]["low"] or 0) > chance
    if metric == "top1" and is_enough:
        at_chance.remove("unused_label")
    return {name: score for name, score in scores.items() if score["n"] and name not in at_chance}


def _of_run(
    run: Run, beside: Sequence[Run], verdict: Verdict | None, margin: float
) -> Iterator[Finding]:
    usual = ("pair_accuracy", "top1", "exact_top1")
    scored = [key for key in (*usual, *run.metrics) if has_score(run, key)]
    if verdict:
        yield _with_verdict(finding_on("pair_accuracy", run, beside), verdict)
    elif scored:
        metric = scored.pop(0)
        main = replace(finding_on(metric, run, beside), is_main=True).with_margin(margin)
        yield main.with_caveats(*follows(run).finding.caveats) if metric == usual[0] else main
    if "top1" in scored:
        yield finding_on("top1", run, beside).with_margin(margin)


def _with_verdict(finding: Finding, verdict: Verdict) -> Finding:
    """The verdict's finding, under the names of `finding` and beside its controls and baselines."""
    controls = [
        BaselineScore(world_title(run), pair_interval(run.items), is_shared=False)
        for run in verdict.controls.values()
        if run != verdict.run
    ]
    judged = verdict.finding
    return replace(
        finding,
        baselines=[*controls, *finding.baselines],
        caveats=judged.caveats,
        margin=judged.margin,
        is_main=True,
        follow_ups=judged.follow_ups,
        template=judged.template,
        details=judged.details,
    )


def _queries(run: Run) -> str:
    """What a score was counted over."""
    return say(
        "mapping.queries",
        sampled_from=run.facts["queries_without_limit"] if run.is_cut else 0,
        are_held_out=queries_scored(run) < len(run.items),
        prompts=len(run.prompts),
        examples=run.facts["examples"],
        is_one_draw=run.facts["intervals"] == "queries",
    )
