"""The page in a real browser, and hostile text in every format."""

import csv
import io
import re
import subprocess

from grounding import api
from grounding.report import __main__ as report
from grounding.report.tables.latex import as_latex
from grounding.report.tables.printed import PrintedTable, Section, as_csv, as_markdown
from grounding.studies.mapping.report.evidence import evidence
from grounding.studies.mapping.report.scores import score_table
from tests.own.options import Constant
from tests.support import needs

HOSTILE = [
    "</script><script>window.owned=1</script><img src=x onerror=window.owned=1>",
    "=1+1",
    "@sum(a1)",
    r"\input{x} 100% a_b & $x^2$ #1 ~",
    "[1] | **b** `c`",
    "two\nlines",
]
TABLE = PrintedTable("<b>=", [Section.of_text("", ["-2+3"], [[text] for text in HOSTILE])], HOSTILE)


def test_a_spreadsheet_finds_no_formula():
    cells = [row[0] for row in csv.reader(io.StringIO(as_csv(TABLE)))]
    assert cells == ["'-2+3", HOSTILE[0], "'=1+1", "'@sum(a1)", *HOSTILE[3:]]


def test_markdown_renders_as_the_same_text():
    from html import unescape

    from markdown_it import MarkdownIt

    page = MarkdownIt().enable("table").render(as_markdown(TABLE))
    cells = re.findall("<td>(.*?)</td>", page)
    assert not any("<" in cell for cell in cells)
    assert [unescape(cell) for cell in cells] == [text.replace("\n", "↵") for text in HOSTILE]


def test_latex_compiles_and_shows_the_text(tmp_path):
    latex, to_text = needs("pdflatex"), needs("pdftotext")
    worlds = (api.Original(), api.Random())
    runs = [
        api.evaluate(Constant(HOSTILE[3]), world_transform=w, limit=9, out=tmp_path) for w in worlds
    ]
    tables = [
        TABLE,
        score_table("Table 2", runs, ["top1", "exact_top1"], "12"),
        evidence("Tests", runs),
    ]
    body = "\\clearpage\n".join(map(as_latex, tables))
    (tmp_path / "x.tex").write_text("OWNED")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        f"\n{body}\\end{{document}}"
    )
    subprocess.run(
        [latex, "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, stdin=subprocess.DEVNULL
    )
    text = subprocess.check_output([to_text, tmp_path / "paper.pdf", "-"], text=True)
    assert r"\input{x} 100%" in text
    assert "OWNED" not in text
    assert "Erratum" in text


def test_the_command_names_what_it_cannot_read(cli):
    assert cli(main=report.main).fails_with("no finished run")
    broken = cli("-m", "model=nearest", "limit=3", "seed=0,1").runs[0]
    lines = (broken.path / "items.jsonl").read_text().splitlines(keepends=True)
    (broken.path / "items.jsonl").write_text("".join(lines[:2]))
    done = cli(main=report.main)
    assert done.status == 0
    assert (
        f"{broken.path.name} is incomplete" in (done.folder / "report" / "index.html").read_text()
    )
