"""The report: one HTML page that needs no other file."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from grounding.errors import GroundingError, require
from grounding.report.archive import sweep_tables
from grounding.report.figures.intervals import ends_of
from grounding.report.figures.pictures import Picture
from grounding.report.methods.paragraphs import methods_of
from grounding.report.naming.glossary import Glossary, glossary_of
from grounding.report.page.cards import Card, anchor_of, cards_of
from grounding.report.page.images import Shown, embed, save_pictures
from grounding.report.page.notes import notes_on_data, without_repeats
from grounding.report.page.opening import Opening
from grounding.report.presenter import Presenter, by_study, findings_of, presenter_of
from grounding.report.scorecard.comparisons import comparison_table
from grounding.report.scorecard.grid import QUESTIONS, Scorecard
from grounding.report.scorecard.marks import MARKS, marked, short, short_ends
from grounding.report.scorecard.references import by_model
from grounding.report.scorecard.refusals import kept_refusals
from grounding.report.scorecard.summary import Summary
from grounding.report.tables.printed import PrintedTable
from grounding.runs.digests import slug
from grounding.runs.examples import Example
from grounding.runs.files import write_atomically
from grounding.runs.findings import MARGIN
from grounding.runs.folder import Run, finished_runs
from grounding.runs.settings import distinct
from grounding.runs.verdicts import headline, limits, reason
from grounding.text.numbers import with_interval
from grounding.text.sentences import say

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Part:
    """All that the page shows of one study."""

    name: str
    presenter: Presenter
    glossary: Glossary
    title: str
    introduction: Sequence[str]
    example: Example | None
    cards: Sequence[Card]
    tables: Sequence[PrintedTable]
    figures: Sequence[Shown]
    browser: str


def write_report(out: Path | str, margin: float = MARGIN, metrics: Sequence[str] = ()) -> Path:
    """Write `out/report/index.html` from the runs in `out`, and return its path.

    A difference below `margin` counts as none. Figures show `metrics`, or else each study's usual.
    """
    out = Path(out).expanduser()
    require(0 < margin < 1, "The margin is a difference in accuracy, between 0 and 1.")
    runs, problems = _readable_runs(out)
    require(runs, f"There is no finished run in {out / 'runs'}. Run `python -m grounding.run`.")
    known = dict.fromkeys(key for run in runs for key in run.metrics)
    for metric in metrics:
        require(metric in known, f"No run has the metric {metric}. They have: {', '.join(known)}.")
    folder, findings, parts = out / "report", findings_of(runs, margin), []
    summary = Summary(card := Scorecard.of(findings, kept_refusals(out)))
    on_data = notes_on_data(findings)
    for presenter, group in sorted(by_study(runs), key=lambda study: study[0].place):
        name = group[0].titles["study"]
        own = [finding for finding in findings if finding.run in group]
        pictures = [*presenter.figures(group, metrics), *presenter.stored_figures(group)]
        part = _Part(
            name=name,
            presenter=presenter,
            glossary=glossary_of(group[0]).beside(runs),
            title=presenter.words.get("title") or say("report.study_title", study=name),
            introduction=presenter.words.get("introduction", ()),
            example=presenter.example(group),
            cards=cards_of(own),
            tables=without_repeats(presenter.page_tables(group, own, margin), on_data),
            figures=save_pictures(pictures, folder, slug(name)),
            browser=presenter.browser(group),
        )
        parts.append(part)
    overview = save_pictures(_overview(summary), folder, "scorecard")
    embed([overview, *(part.figures for part in parts)])
    methods, tables = methods_of(runs), sweep_tables(out, problems)
    page = render(
        __package__, "page.html",
        runs=runs, problems=problems, parts=parts, sweep_tables=tables, methods=methods,
        opening=Opening(summary, [each for part in parts for each in part.cards]),
        summary=summary, card=card, published=by_model(summary.references), overview=overview,
        tests=comparison_table(card), marks=MARKS, questions=QUESTIONS, on_data=on_data,
    )  # fmt: skip
    write_atomically(folder / "index.html", page)
    methods.write(folder / "methods")
    return folder / "index.html"


def render(package: str, template: str, **values: object) -> str:
    """Fill in a file of a package's `templates/`. All text in `values` is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "ends": ends_of,
        "with_interval": with_interval,
        "slug": slug,
        "pieces": _around_scores,
    }
    environment.filters |= {
        "marked": marked,
        "anchor": anchor_of,
        "reason": reason,
        "limits": limits,
        "headline": headline,
        "short": short,
        "short_ends": short_ends,
    }
    environment.globals["say"] = say
    return environment.get_template(template).render(values)


def _overview(summary: Summary) -> list[Picture]:
    """The scorecard's figure, if it has any size to show."""
    if not summary.is_on_scale:
        return []
    from grounding.report.scorecard.figure import scorecard_figure  # Late: it draws.

    words = say("report.figure.title"), say("report.figure.caption")
    return [Picture("sizes", *words, figure)] if (figure := scorecard_figure(summary)) else []


def _around_scores(text: str) -> list[str]:
    """The text in pieces, of which every second is a score with its interval."""
    return re.split(r"([−+]?\.?\d[\d.,]* \[[−+\d., ]+\])", text)


def _readable_runs(out: Path) -> tuple[list[Run], list[str]]:
    runs, problems = [], []
    for run in finished_runs(out):
        try:
            require(
                presenter_of(run).is_complete(run) and run.metrics and run.config,
                f"{run.path} is incomplete. Run its command again to rebuild the folder.",
            )
            runs.append(run)
        except GroundingError as error:
            log.warning("Left out: %s", error)
            problems.append(str(error))
    return distinct(runs), problems
