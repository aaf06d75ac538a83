"""The page in Chromium, on a full-size run of every study."""

import csv
import logging
import re
import subprocess
from collections import Counter

import numpy as np
import pytest
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright

from grounding import api
from grounding.report.export_references import export
from grounding.report.outputs import Sweep
from grounding.report.presenter import findings_of
from grounding.report.scorecard import references
from grounding.report.scorecard.marks import MARKS, short
from grounding.report.scorecard.refusals import Refusal
from grounding.runs.folder import finished_runs
from grounding.runs.verdicts import headline, reason
from grounding.studies.mapping.report import browser as answers
from grounding.studies.scorecard.output import ScorecardOutput
from grounding.text.numbers import with_interval
from grounding.text.sentences import say
from tests.own.options import Constant
from tests.support import ROOT, needs
from tests.support import scorecards as synthetic
from tests.support.page_results import HOSTILE, fill

STUDIES = sorted(path.stem for path in (ROOT / "conf" / "study").glob("*.yaml"))


@pytest.fixture(scope="module")
def out(tmp_path_factory, worker_id, resnet):
    """Filled once for all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "every-study"
    with FileLock(f"{folder}.lock"):
        if not (folder / "report" / "index.html").exists():
            fill(folder, resnet)
            logging.getLogger("grounding").handlers.clear()
            logging.getLogger("grounding").propagate = True
            api.write_report(folder)
    return folder


@pytest.fixture(scope="module")
def runs(out):
    mapping = (run for run in finished_runs(out) if run.is_mapping)
    return {"{model} {world_transform}".format(**run.titles): run for run in mapping}


@pytest.fixture(scope="module")
def chromium():
    program = needs("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(chromium, request):
    """Opens the page, which must raise no error and ask for no other file."""
    context, problems = chromium.new_context(offline=True), []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda r: re.match(r"data:|.*index\.html", r.url) or problems.append(r))

    def opened(view="", folder=None, folded=False):
        folder = folder or request.getfixturevalue("out")
        page = context.new_page()
        page.goto((folder / "report" / "index.html").as_uri() + view)
        if page.locator("#answers").count():
            page.wait_for_selector("#count:not(:empty)", state="attached")
        if not folded:
            page.evaluate("document.querySelectorAll('.study').forEach((s) => { s.open = true; })")
        return page

    yield opened
    context.close()
    assert not problems


def link(run, **view):
    return "?" + "&".join(f"{k}={v}" for k, v in ({"run": run.path.name} | view).items())


def cards(page):
    """All the cards of the view, after "Show more" has been pressed until it goes."""
    return page.evaluate("""() => {
        while (!document.getElementById("more").hidden) document.getElementById("more").click();
        const text = (card, part) => card.querySelector(part).textContent;
        return [...document.querySelectorAll(".card")].map((card) => ({
            gold: text(card, ".gold"), answer: text(card, ".answer"), reason: text(card, ".reason"),
            where: text(card, ".where"), input: text(card, "pre"),
        }));
    }""")


def state(page):
    controls = [page.input_value(f"#{name}") for name in ("run", "prompt", "outcome", "search")]
    return controls, page.text_content("#shown-run"), page.text_content("#cards")


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")


def test_a_study_has_a_real_prompt_and_its_findings(visit, runs):
    page, run = visit(), runs["copier original"]
    shown = page.locator("#study-mapping .example pre")
    start, query = re.split(r"\[57 more examples\]\n", shown.text_content())
    assert run.prompts[0]["prefix"].startswith(start)
    assert query == run.items[0]["query"]
    finding = page.locator("#study-mapping > .finding", has_text="Colours").first
    score = "{value:.3f} [{low:.3f}, {high:.3f}]".format(**run.metrics["pair_accuracy"])
    (found,) = (each for each in findings_of([run]) if each.is_main)
    assert (found.reply, found.chance) == ("yes", 0.5)
    figures = say("mapping.follows.figures", finding=found, **found.details)
    for words in (found.asked, headline(found), score, figures, "307 queries"):
        assert words in finding.inner_text()
    for term in ("pair accuracy:", "shared_words:", "unseen labels:"):
        assert term in " ".join(
            page.locator("#study-mapping > .finding > .terms").all_inner_texts()
        )
    assert page.input_value("#run") == run.path.name


def test_a_dot_lies_where_its_score_is_on_the_axis(visit, runs):
    def centre(locator):
        box = locator.bounding_box()
        return box["x"] + box["width"] / 2

    plot = visit().locator("#study-mapping > .finding", has_text="Colours").locator("> .plot").first
    first, second = (plot.locator(".axis i").nth(number) for number in (0, 1))
    low, high = (float(tick.text_content()) for tick in (first, second))
    steps = (centre(plot.locator("b").first) - centre(first)) / (centre(second) - centre(first))
    value = runs["copier original"].metrics["pair_accuracy"]["value"]
    assert low + steps * (high - low) == pytest.approx(value, abs=0.005)


def test_every_study_has_its_example_findings_and_evidence(visit, out):
    page = visit()
    for study in STUDIES:
        assert page.text_content(f"#study-{study} .example pre").strip()
        findings = page.locator(f"#study-{study} > .finding")
        assert findings.count() == findings.locator("> .plot").count() > 0
        assert all(re.match(r"\d", text) for text in findings.locator("> .aside").all_inner_texts())
        assert page.locator(f"#evidence-{study} table").count()
        assert (out / "tables" / f"run_{study}.tex").exists() == (
            study not in ("mapping", "geometry", "ratings", "steering")
        )
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 500)")
    assert page.locator("img").count() == page.locator(".figure").count() > 8
    ids = page.locator("[id]").evaluate_all("all => all.map((each) => each.id)")
    for address in page.locator("a").evaluate_all("all => all.map((a) => a.getAttribute('href'))"):
        file, _, anchor = address.partition("#")
        assert ids.count(anchor) == 1 or (
            file[:8] == "figures/" and (out / "report" / file).is_file()
        )
    assert "LM2:" in page.text_content("#evidence-bias .figure .terms")
    assert not re.search(r"\b(None|nan|undefined)\b(?! of)", page.inner_text("main"))


def test_each_config_key_has_words_beside_it(visit):
    page = visit()
    unfold(page)
    blocks = page.locator("details.table, .finding, #methods").evaluate_all("""all => all.map(
        (block) => [block.innerText, [...block.querySelectorAll("dt")].map((dt) => dt.textContent)]
    )""")
    keys = [
        (key, explained)
        for text, explained in blocks
        for key in re.findall(r"(?<![\w.?])([a-z_.]+)=\w", text)
    ]
    assert keys
    assert {key for key, explained in keys if f"{key}:" not in explained} <= {"study", "model"}


def test_a_rotated_run_shows_every_prompt_and_each_whole_input(visit, runs):
    run = runs["copier rotated"]
    prompts, shown = {p["id"]: p for p in run.prompts}, cards(visit(link(run)))
    assert (len(prompts), len(shown)) == (3, 3 * 307)
    for card, item in zip(shown, run.items, strict=True):
        prompt = prompts[item["prompt"]]
        assert card["input"] == prompt["prefix"] + item["query"]
        assert card["where"].endswith(f"rotated by {prompt['rotation']}°")
        assert (card["gold"], card["answer"]) == (item["gold"], item["answers"][0]["text"])
        assert card["reason"].startswith("✓ Right" if item["scores"]["top1"] else "✗ Wrong")


def test_a_card_says_why(visit, runs):
    run = runs["copier original"]
    examples, met = {shot["label"] for shot in run.prompts[0]["shots"]}, set()
    for card in cards(visit(link(run))):
        answer, gold = (f" {card[key]} " for key in ("answer", "gold"))
        reasons = {
            "is the true label": answer == gold,
            "is part of the true label": answer in gold,
            "contains the true label": gold in answer,
            "copied from an example": card["answer"] in examples,
            "is another label.": card["answer"] in run.facts["concepts"],
            "is none of the labels": True,
        }
        met.add(why := next(why for why in reasons if reasons[why]))
        assert why in card["reason"]
    assert len(met) >= 4


def test_the_filters_keep_just_the_answers_that_they_name(visit, runs):
    page, run = visit(), runs["copier rotated"]
    page.select_option("#run", run.path.name)
    page.select_option("#prompt", index=2)
    page.select_option("#outcome", "wrong")
    page.fill("#search", " Green")
    wanted = [
        item["gold"]
        for item in run.items
        if item["prompt"] == run.prompts[1]["id"]
        and not item["scores"]["top1"]
        and any("green" in text for text in [item["gold"], *(a["text"] for a in item["answers"])])
    ]
    assert [card["gold"] for card in cards(page)] == wanted
    assert page.text_content("#count") == f"{len(wanted)} of 921 answers."
    assert 12 < len(wanted) < 307


def test_back_forward_reload_and_a_link_all_give_the_same_view(visit, runs):
    page = visit()
    states = [state(page)]
    for change in (
        lambda: page.select_option("#run", runs["copier rotated"].path.name),
        lambda: page.select_option("#prompt", index=3),
        lambda: page.locator("#search").press_sequentially("red"),
        lambda: page.select_option("#run", runs["nearest original"].path.name),
    ):
        change()
        states.append(state(page))
    assert len({repr(each) for each in states}) == 5
    for expected in states[-2::-1]:
        page.go_back()
        assert state(page) == expected
    for expected in states[1:4]:
        page.go_forward()
        assert state(page) == expected
    assert state(visit(page.get_attribute("#link", "href"))) == states[3]
    for leave in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        leave()
        page.wait_for_selector(".card")
        assert state(page) == states[3]


def test_a_link_to_a_run_that_is_gone_says_so(visit):
    page = visit("?run=gone&prompt=99&outcome=x#answers", folded=True)
    expect(page.locator("#unknown-run")).to_be_in_viewport()
    assert page.locator(".card").count() == 12


@pytest.mark.parametrize("name", ["copier original", "nearest_anchor original", "nearest original"])
def test_the_matrix_has_what_was_said_and_marks_the_right_answers(visit, runs, name):
    page, items = visit(link(runs[name])), runs[name].items
    cells = page.locator("#confusion tr:not(:first-child) td").evaluate_all(
        "all => all.map((cell) => [cell.textContent.match(/\\d+/g) ?? [0], cell.className])"
    )
    assert sum(int(numbers[0]) for numbers, _ in cells) == len(items)
    right = sum(int(numbers[-1]) for numbers, mark in cells if mark == "right")
    assert right == sum(item["scores"]["top1"] for item in items) > 0
    said = Counter(item["answers"][0]["text"].split()[-1] for item in items)
    assert said.most_common(1)[0][0] in page.locator("#confusion th[scope=col]").all_inner_texts()


def test_a_new_search_leaves_a_linked_view_in_the_history(visit, runs):
    page = visit(link(runs["copier rotated"]))
    expect(page.locator("#moved")).to_be_visible()
    page.fill("#search", "red")
    page.reload()
    page.wait_for_selector(".card")
    page.fill("#search", "blue")
    page.go_back()
    assert page.input_value("#search") == "red"
    page.select_option("#run", runs["copier original"].path.name)
    expect(page.locator("#moved")).to_be_hidden()


def test_it_opens_on_the_answer_and_each_cell_leads_to_its_evidence(visit):
    page = visit(folded=True)
    page.set_viewport_size({"width": 1366, "height": 650})
    expect(page.locator("#found .found").first).to_be_in_viewport()
    assert "synthetic" not in page.text_content("h1")
    assert len(page.inner_text("body").split()) < 2500
    cell = page.locator("#scorecard td a").last
    cell.click()
    card = page.locator(cell.get_attribute("href"))
    expect(card).to_be_in_viewport()
    assert (
        re.search(r"[\d.]+( \[.*?\])?(?=,|$)", cell.get_attribute("title"))[0] in card.inner_text()
    )
    assert say("report.on_synthetic_data", verdict="") in page.text_content(
        "#study-compose .result"
    )


def test_no_config_key_or_null_reaches_a_heading(visit):
    headings = visit().locator("h1, h2, h3, h4, summary, th, figcaption b").all_text_contents()
    assert [text for text in headings if re.search(r"\w=|\bnull\b|\bNone\b", text)] == []


def test_a_card_draws_its_colour_or_its_grid_and_a_models_text_stays_text(visit, runs):
    page = visit(link(runs["copier original"]))
    red, green, blue = map(int, runs["copier original"].items[0]["point"])
    expect(page.locator(".swatch").first).to_have_css(
        "background-color", f"rgb({red}, {green}, {blue})"
    )
    page.select_option("#run", runs["nearest original"].path.name)
    drawn = page.locator(".grid").first.evaluate("g => [...g.children].map((c) => +!!c.className)")
    assert drawn == list(map(int, re.findall(r"\d", runs["nearest original"].items[0]["world"])))
    page.select_option("#run", runs["shared_words original"].path.name)
    assert re.search(r"It lies [\d.]+ km from the truth", page.text_content(".card .reason"))
    page.select_option("#run", runs["constant original"].path.name)
    assert HOSTILE.startswith(page.text_content(".card .answer"))
    assert page.evaluate("window.owned") is None


def test_at_400_pixels_nothing_sticks_out(visit, runs):
    page = visit(link(runs["copier rotated"]))
    page.set_viewport_size({"width": 400, "height": 800})
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 400
    widths = "all => all.map((each) => each.getBoundingClientRect().width)"
    assert min(page.locator(".axis").evaluate_all(widths)) > 280
    # Type is 8 points at 200 dots an inch, and a figure's `width` gives it 130.
    sizes = page.locator("img").evaluate_all(
        "all => all.map((i) => i.width / i.getAttribute('width'))"
    )
    assert min(sizes) * 8 * 130 / 72 > 11
    lost = page.locator(".scroll:has(tbody)").evaluate_all("""all => all.filter((box) => {
        box.scrollLeft = box.scrollWidth;
        const name = box.querySelector("tbody tr > :first-child").getBoundingClientRect();
        const hidesTheRest = box.scrollLeft && name.width > 250;
        return name.left < box.getBoundingClientRect().left - 1 || hidesTheRest;
    }).length""")
    assert lost == 0


def test_the_keyboard_reaches_the_answers_and_works_their_controls(visit):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    page = visit(folded=True)
    first = state(page)
    page.focus("#answers > summary")
    press("Enter", "Tab", "ArrowDown")
    assert state(page)[1] != first[1]
    press("Tab", "Tab", "End", "Tab", "Tab", "Tab", "Enter")
    assert page.locator(".card.wrong").count() == 12
    expect(page.locator(".card pre").first).to_be_visible()
    page.focus("#more")
    press("Enter")
    expect(page.locator(".card summary").nth(12)).to_be_focused()


def test_print_unfolds_the_tables_and_cuts_none(visit, tmp_path):
    page = visit(folded=True)
    folded = page.locator("details:not([open])").count()
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    assert page.locator("details:not([open])").count() == folded
    text = subprocess.check_output([needs("pdftotext"), tmp_path / "page.pdf", "-"], text=True)
    assert "Adjusted Rand index" in text
    assert not re.search("Show more|all prompts", text)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 680, "height": 1000})  # A4, less its margins.
    unfold(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 680


def test_past_its_budget_the_page_shows_a_sample_and_says_so(visit, runs, tmp_path, monkeypatch):
    monkeypatch.setattr(answers, "_BUDGET", 12_000)
    run = runs["copier rotated"]
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs" / run.path.name).symlink_to(run.path)
    api.write_report(tmp_path)
    page = visit(folder=tmp_path)
    assert len(page.text_content("#runs")) <= 12_000
    assert "a sample of this run's 921" in page.text_content("#count")
    assert len({card["where"] for card in cards(page)}) == 3
    assert "All 921 queries" in page.text_content("#confusion-note")


@pytest.fixture(scope="module")
def scorecard(tmp_path_factory):
    """Three synthetic models beside a published one. The correction changes one verdict."""
    out, known = tmp_path_factory.mktemp("scorecard"), tmp_path_factory.mktemp("known")
    synthetic.store(known, "known", synthetic.sizes(0.9, 0.7))
    export([known], known / "scores.csv")
    sizes = synthetic.sizes(0.7, 0.5, 0.4)
    sizes["expressed"] |= {"aoa": synthetic.narrow_yes("distilgpt2", "aoa"), "valence": 0.01}
    (encoder,) = synthetic.store(out, "an-encoder-with-a-long-name", synthetic.sizes(0.5), 1)
    runs = [encoder, *synthetic.store(out, "distilgpt2", sizes, 2)]
    runs += synthetic.store(out, HOSTILE[-31:], synthetic.sizes(0.8, 0.3, 0.2), 3)
    refusal = Refusal("expressed", encoder.path.name, "cannot be asked", "It writes no text.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(references, "FILE", known / "scores.csv")
        ScorecardOutput().write(Sweep("scorecard", "", runs, [], out, refusals=[refusal]))
        api.write_report(out)
    return out


def rows_of(out, name):
    with (out / "tables" / f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


HEADINGS = {"valence": "valence", "aoa": "age of acquisition", "size": "semantic size"}


@pytest.mark.parametrize("width", [1280, 400])
def test_every_score_stands_under_its_own_model(visit, scorecard, width):
    page = visit(folder=scorecard)
    page.set_viewport_size({"width": width, "height": 800})
    unfold(page)
    # As an eye would: by the nearest headings above a score, and the name to its left.
    seen = page.locator(".model td:not([data-question=gap]) > *").evaluate_all("""all => {
        const box = (each) => each.getBoundingClientRect();
        const above = (selector, at) => [...document.querySelectorAll(selector)]
            .filter((each) => box(each).top < at.top)
            .filter((each) => box(each).left <= at.left && at.right <= box(each).right)
            .sort((a, b) => box(b).top - box(a).top)[0].textContent;
        return all.map((score) => [
            above(".model h3", box(score)), score.closest("tr").firstChild.textContent,
            above(".model th[scope=col]", box(score)), score.textContent, box(score).right,
        ]);
    }""")
    assert max(right for *_, right in seen) <= width
    published = rows_of(scorecard, "scorecard_references")
    published = [r | {"model": say("report.references.label", model=r["model"])} for r in published]
    expected = {
        (r["model"], HEADINGS[r["property"]], r["question"]): short(float(r["value"]))
        + MARKS[r["reply"]]
        for r in (*rows_of(scorecard, "scorecard"), *published)
        if r["value"]
    }
    assert len(expected) == 3 * (1 + 3 + 3 + 2)
    assert {tuple(names): text.rstrip("+c") for *names, text, _ in seen} == expected
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("window.owned") is None
    name = page.locator("#means td", has_text="distilgpt2")
    assert (
        name.evaluate("""(cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        return range.getClientRects().length;
    }""")
        == 1
    )


@pytest.mark.parametrize("width", [1280, 400])
def test_a_cell_has_the_same_verdict_in_every_view(visit, scorecard, width):
    page = visit(folder=scorecard, folded=True)
    page.set_viewport_size({"width": width, "height": 800})
    results, keys = api.load_results(scorecard), ["model", "property", "question"]
    in_python = results.scorecard.set_index(keys).reply
    findings = results.findings.set_index(["model", "axis", "question"]).reply
    rows = [row for row in rows_of(scorecard, "scorecard") if row["value"]]
    assert [r["reply"] for r in rows if r["corrected"] == "True"] == ["cannot tell"]
    cells = page.locator(".model td a").evaluate_all("""all => all.map((a) => {
        const evidence = document.querySelector(a.hash);
        const name = a.closest("tr").firstChild.textContent;
        const model = a.closest(".model").dataset.model;
        const inTables = [...evidence.closest(".study").querySelectorAll("details.table tbody tr")]
            .filter((tr) => tr.cells[0].textContent.endsWith(name))
            .filter((tr) => tr.cells[1].textContent == model)
            .map((tr) => tr.cells[2].textContent);
        return [model, name, a.parentNode.dataset.question, {
            replies: [a.dataset.reply, evidence.dataset.verdict, ...inTables], text: a.textContent,
            heading: evidence.querySelector("h3, h4").textContent,
            said: evidence.querySelector(".result").textContent,
        }];
    })""")
    cells = {tuple(names): cell for *names, cell in cells}
    judged = findings_of(results.runs)
    reasons = {(f.model, f.axis, f.question): reason(f, is_score_said=True) for f in judged}
    ends = ("value", "low", "high")
    for row in rows:
        key, name = tuple(row[key] for key in keys), HEADINGS[row["property"]]
        cell = cells[row["model"], name, row["question"]]
        assert len(cell["replies"]) > 2
        assert {*cell["replies"], in_python[key], findings[key]} == {row["reply"]}
        opening = say(f"verdicts.headline.{row['reply']}")
        assert cell["said"].startswith(f"{opening} {reasons[key]}")
        assert cell["said"].count(with_interval({end: float(row[end]) for end in ends})) == 1
        assert row["model"] in cell["heading"]
        assert name in cell["heading"]
        assert cell["text"].endswith("c") == (row["corrected"] == "True")
    last = page.locator(".model td a").last
    last.click()
    expect(page.locator(last.get_attribute("href"))).to_be_in_viewport()


def test_the_first_screen_names_the_models_and_a_link_skips_the_scorecard(visit, scorecard):
    page = visit(folder=scorecard, folded=True)
    page.set_viewport_size({"width": 1280, "height": 720})
    for part in ("h1", ".questions", "#means", "#found > p.found >> nth=-1"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert "distilgpt2" in page.text_content("h1")
    assert page.inner_text("body").count("It writes no text.") == 1
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(page.locator(".study > summary").first).to_be_focused()


def test_a_card_with_no_pairs_gives_its_top_1_and_leads_to_its_answers(visit, tmp_path):
    run = api.evaluate(Constant("north"), api.Cardinal(), limit=80, out=tmp_path)
    api.write_report(tmp_path)
    page = visit(folder=tmp_path)
    card = page.locator(".finding").first
    assert "{value:.3f} [{low:.3f}, {high:.3f}]".format(**run.metrics["top1"]) in card.inner_text()
    assert card.locator("> .aside").inner_text().startswith(f"{run.metrics['top1']['n']} ")
    card.locator("a").click()
    expect(page.locator("#shown-run")).to_be_in_viewport()
    page.set_viewport_size({"width": 400, "height": 800})
    page.locator("#matrix .scroll").evaluate("box => { box.scrollLeft = box.scrollWidth; }")
    assert page.locator("#confusion th[scope=row]").first.bounding_box()["x"] >= 0


def test_a_property_has_its_own_curve_by_layer(visit, out):
    (run,) = (run for run in finished_runs(out) if run.titles["study"] == "geometry")
    axis = run.facts["axes"][-1]
    curve = visit().locator("#study-geometry .verdict", has_text=f": {axis}.").locator("polyline")
    heights = [-float(point.split(",")[1]) for point in curve.get_attribute("points").split()]
    values = run.facts["by_layer"]["model"][f"{axis}/probe_r2"]
    assert np.corrcoef(heights, values)[0, 1] > 0.9999
