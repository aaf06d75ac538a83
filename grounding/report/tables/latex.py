"""A table as LaTeX floats that need only booktabs and graphicx."""

import itertools
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grounding.report.naming.glossary import terms_in
from grounding.report.tables.printed import Cell, PrintedTable, Section
from grounding.runs.digests import slug
from grounding.text.escaping import escape_latex, one_line

# In characters and lines of small type. A part is then shrunk by a fifth at most.
_WIDTH, _HEIGHT = 96, 36
_TIGHT_WIDTH = 112
_MOST_TALL_ROWS = 20  # That fit on a page with their intervals under their values.
_MOST_FLOATS = 12  # LaTeX holds back only so many.
_NARROWEST = 12  # Characters, to which a column of text may be wrapped.
_NUMBER = re.compile(r"([+−-]?)(\d[\d,]*)(\.\d+)?")


def as_latex(table: PrintedTable, name: str = "") -> str:
    """A float for each section, and for each part of one that is too wide or too long for a page.

    Each label starts with `tab:` and `name`. The first float has the notes, and the others refer
    to it. The table's log is there only as comments.
    """
    lines = [r"% Needs \usepackage{booktabs,graphicx}", *(f"% {one_line(x)}" for x in table.log)]
    labels: list[str] = []
    unexplained = dict(table.terms)
    for section in table.sections:
        if table.is_one_page:
            parts = _within_a_page(section).in_parts(_TIGHT_WIDTH)
        else:
            narrow = section.in_parts(_WIDTH, _NARROWEST + 2)
            parts = [page for each in narrow for page in _in_pages(each)]
        for number, part in enumerate(parts, 1):
            labels.append(_new_label(f"{name or table.title} {section.heading}", labels))
            terms = terms_in(part.text, unexplained)
            unexplained = {k: v for k, v in unexplained.items() if k not in terms}
            notes = [*table.notes] if len(labels) == 1 else []
            said = [*map(escape_latex, notes), *map(_definition, terms.items())]
            note = " ".join(said)
            if len(labels) > 1 and (table.notes or table.terms):
                note += rf" See also the notes to Table~\ref{{{labels[0]}}}."
            of_parts = f" (part {number} of {len(parts)})" if len(parts) > 1 else ""
            caption = _caption(table, section, of_parts)
            lines += _float(part, caption, labels[-1], note, is_tight=table.is_one_page)
            if len(labels) % _MOST_FLOATS == 0:
                lines.append(r"\clearpage")
    return "\n".join(lines)


def _within_a_page(section: Section) -> Section:
    """A long section has each interval beside its value."""
    if len(section.rows) <= _MOST_TALL_ROWS:
        return section
    return replace(section, rows=[[Cell(cell.printed) for cell in row] for row in section.rows])


def _float(section: Section, caption: str, label: str, note: str, is_tight: bool) -> list[str]:
    """One table. `note` is LaTeX already."""
    lines = [
        r"\begin{table}[htbp]",
        r"\centering" + (r"\footnotesize\tabcolsep=2.5pt" if is_tight else r"\small"),
        rf"\caption{{{escape_latex(caption)}}}",
        rf"\label{{{label}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        *_tabular(section, {} if is_tight else _text_widths(section)),
    ]
    if note:
        lines.append(rf"\par\medskip\parbox{{\linewidth}}{{\footnotesize\sloppy {note.strip()}}}")
    return [*lines, r"\end{table}", ""]


def _new_label(name: str, taken: Sequence[str]) -> str:
    label = "tab:" + slug(name).replace("_", "-")
    numbered = (f"{label}-{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([label], numbered) if each not in taken)


def _definition(entry: tuple[str, str]) -> str:
    term, meaning = entry
    return rf"\emph{{{escape_latex(term.rstrip('='))}}}: {escape_latex(meaning)}"


def _caption(table: PrintedTable, section: Section, of_parts: str) -> str:
    title = re.sub(r"^(Table|Figure) \d+: ", "", table.title)
    heading = section.heading + of_parts
    if table.subject and title.endswith("?"):
        alone = f"Results for {table.subject}{of_parts}"
        heading = f"{heading} ({table.subject})" if section.heading else alone
    elif table.subject:
        title += f" ({table.subject})"
    sentences = [text.strip() for text in (title, heading, table.caption) if text.strip()]
    return " ".join(text if text[-1] in ".?" else f"{text}." for text in sentences)


def _pieces(text: str) -> list[str]:
    """The text, cut wherever a line may end. An interval stays whole."""
    words = re.findall(r"\[[−+\d., ]+\]\S* ?|[^ /]*[ /]|[^ /]+", one_line(text))
    return [
        piece
        for word in words
        for piece in (re.split(r"(?<=[_=.-])", word) if len(word) > 2 * _NARROWEST else [word])
    ]


def _text_widths(section: Section) -> dict[int, int]:
    """The text columns that must wrap, each with the characters that it gets.

    They shrink in proportion, so that sentences get more room than names. None cuts a word.
    """
    widths, least = section.widths, {}
    for n, cells in enumerate(list(zip(*section.rows, strict=True))[: section.labels]):
        texts = [section.columns[n], *(cell.printed for cell in cells)]
        floor = _NARROWEST * (2 if widths[n] > 5 * _NARROWEST else 1)
        least[n] = max(floor, *(len(piece) for text in texts for piece in _pieces(text)))
    for percent in range(100, 0, -2):
        shrunk = {n: max(least[n], min(widths[n], _WIDTH) * percent // 100) for n in least}
        wrapped = {n: width for n, width in shrunk.items() if width < widths[n]}
        if sum(wrapped.get(n, width) + 2 for n, width in enumerate(widths)) <= _WIDTH:
            break
    return wrapped


def _lines(text: str, width: int | None) -> list[str]:
    """The text in lines of at most `width` characters, where its pieces allow."""
    lines = [""]
    for piece in _pieces(text):
        if width and lines[-1] and len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _in_pages(section: Section) -> Iterator[Section]:
    wrapped, rows, height = _text_widths(section), list[Sequence[Cell]](), 0
    for row in section.rows:
        needed = max(len(_lines(c.text, wrapped.get(n))) + len(c.below) for n, c in enumerate(row))
        if rows and height + needed > _HEIGHT:
            yield replace(section, rows=rows)
            rows, height = [], 0
        rows.append(row)
        height += needed
    yield replace(section, rows=rows)


def _tabular(section: Section, wrapped: Mapping[int, int]) -> list[str]:
    widths, count = section.widths, len(section.columns)
    kinds = ["l" if place < section.labels else "c" for place in range(count)]
    heads = [
        _stacked(name, wrapped.get(n, widths[n]), kinds[n])
        for n, name in enumerate(section.columns)
    ]
    columns = []
    for place, cells in enumerate(zip(*section.rows, strict=True)):
        values = (
            [[text] for text in _aligned(cells)]
            if kinds[place] == "c"
            else [list(map(escape_latex, _lines(_text(c), wrapped.get(place)))) for c in cells]
        )
        pairs = zip(values, cells, strict=True)
        columns.append([_cell(value, cell.below, kinds[place]) for value, cell in pairs])
    lines = [rf"\begin{{tabular}}{{{''.join(kinds)}}}", r"\toprule", *_groups(section)]
    lines += [" & ".join(heads) + r" \\", r"\midrule"]
    # Where a row takes several lines, a gap shows where it ends.
    is_tall = any(r"\\" in cell for column in columns for cell in column)
    between = "\n\\addlinespace[3pt]\n" if is_tall else "\n"
    lines.append(between.join(" & ".join(row) + r" \\" for row in zip(*columns, strict=True)))
    return [*lines, r"\bottomrule", r"\end{tabular}}"]


def _cell(lines: Sequence[str], below: Sequence[str], alignment: str) -> str:
    """A cell's own lines, which are LaTeX already, with its interval and marks close under them."""
    small = "".join(rf"\\[-3pt]{{\scriptsize {escape_latex(text)}}}" for text in below)
    body = r"\\".join(lines) + small
    if not (lines[1:] or below):
        return body
    return rf"\begin{{tabular}}[t]{{@{{}}{alignment}@{{}}}}{body}\end{{tabular}}"


def _stacked(text: str, width: int, alignment: str) -> str:
    lines = textwrap.wrap(
        one_line(text), max(width, 1), break_long_words=False, break_on_hyphens=False
    )
    stack = r"\\".join(map(escape_latex, lines))
    return (
        rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{stack}\end{{tabular}}"
        if lines[1:]
        else stack
    )


def _groups(section: Section) -> list[str]:
    cells, rules, start = [], "", 0
    for group, span in section.spans:
        width = sum(section.widths[start : start + span]) + 2 * span
        cells.append(rf"\multicolumn{{{span}}}{{c}}{{{_stacked(group, width, 'c')}}}")
        rules += rf"\cmidrule(lr){{{start + 1}-{start + span}}}" if group else ""
        start += span
    return [" & ".join(cells) + r" \\", rules] if cells else []


def _text(cell: Cell) -> str:
    return cell.text + (f" ({cell.paper})" if cell.paper else "")


def _aligned(cells: Sequence[Cell]) -> list[str]:
    """Numbers padded to one width on each side of the decimal point, so that centring aligns it."""
    numbers = [_NUMBER.fullmatch(cell.text) for cell in cells]
    found = [match.groups("") for match in numbers if match]
    if not found:
        return [escape_latex(_text(cell)) for cell in cells]
    _, wholes, fractions = (max(part, key=len) for part in zip(*found, strict=True))
    paper = max((f" ({cell.paper})" for cell in cells if cell.paper), key=len, default="")
    texts = []
    for cell, match in zip(cells, numbers, strict=True):
        sign, whole, fraction = match.groups("") if match else ("", cell.text, "")
        # A sign takes no width, and so moves no digit.
        text = (sign and rf"\llap{{${sign.replace('−', '-')}$}}") + escape_latex(whole + fraction)
        if match:
            text = _phantom(wholes[: -len(whole)]) + text + _phantom(fractions[len(fraction) :])
        own = rf"\rlap{{ ({escape_latex(cell.paper)})}}" if cell.paper else ""
        texts.append(text + own + _phantom(paper))
    return texts


def _phantom(text: str) -> str:
    return rf"\phantom{{{escape_latex(text)}}}" if text else ""
