"""Random tables, saved in random ordinary forms, come back as they were or are refused."""

import csv
import io
import itertools
import json
import os
import random
from collections import Counter

import pytest

from grounding import api
from grounding.studies.thesis.datasets.user_data import UserTable
from tests.support.table_files import workbook

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "400"))
PLAIN = "moss fern reed pine oak elm ash yew fig plum lime teal rust sand clay jade".split()
ODD = [
    *("dark red", "Paris, Texas", "route 66", "7 up", 'a 6" nail', "o'clock", "salt; fine"),
    *("#metoo", "#1 pencil", "C#", "a|b", "null", "NA", "decade", "facade", "name", "x"),
    *("café", "naïve", "man’s", "दिल", "दाल", "красный", "红色", "빨강", "أحمر"),
]
NUMBERS = [
    lambda draw: draw.randint(0, 9),
    lambda draw: draw.randint(-500, 500),
    lambda draw: draw.randint(1000, 900_000),
    lambda draw: draw.randint(1900, 2020),
    lambda draw: round(draw.random(), 2),
    lambda draw: round(draw.uniform(1, 9), 3),
    lambda draw: round(draw.uniform(-5000, 5000), 1),
    lambda draw: draw.random() * 1e-6,
]
HEADINGS = [["x", "y", "z", "w"], ["mean size", "weight (kg)", "L*", "2nd try"]]
NUMBERED_HEADINGS = [[400, 450, 500, 550], [2019, 2020, 2021, 2022]]


def names_from(draw, count):
    return draw.sample(PLAIN + ODD if draw.random() < 0.6 else PLAIN, count)


def as_text(draw, header, rows):
    """Delimited text with the habits of a spreadsheet, a script or a typist."""
    mark = draw.choice(",,;\t|")
    decimal = "comma" if draw.random() < (0.5 if mark == ";" else 0.15) else "point"
    marks = str.maketrans(",.", ".," if decimal == "comma" else ",.")
    # Grouped digits need a decimal somewhere, or nobody could tell 1.200 from 1200.
    has_decimal = any(isinstance(c, float) and len(str(c).partition(".")[2]) < 3 for c in rows[0])
    style = "," if has_decimal and draw.random() < 0.3 else ""
    file = io.StringIO()
    quoting = draw.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL])
    writer = csv.writer(file, delimiter=mark, quoting=quoting, lineterminator="\n")
    if draw.random() < 0.2:
        file.write(draw.choice(["# made by me, 2024\n", "# Source: our survey\n#\n"]))
    if header and draw.random() < 0.2:
        writer.writerows([["Results of the second wave", *[""] * (len(header) - 1)], []])
    if header and draw.random() < 0.15:
        file.write(draw.choice(["#", "# "]) + mark.join(map(str, header)) + "\n")
    elif header:
        writer.writerow(header)
    padding, gaps = [""] * draw.choice([0, 0, 0, 2]), draw.choice([0, 0, 0.2])
    for row in rows:
        cells = [c if isinstance(c, str) else format(c, style).translate(marks) for c in row]
        writer.writerow(cells + padding)
        if draw.random() < gaps:
            file.write(draw.choice(["\n", mark * len(row) + "\n", "# checked\n"]))
    text = file.getvalue().removesuffix(draw.choice(["", "\n"]))
    text = text.replace("\n", draw.choice(["\n", "\n", "\r\n", "\r"]))
    encoding = draw.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])
    return draw.choice(["t.csv", "t.txt", "t.tsv", "T.CSV"]), text.encode(encoding), decimal


def as_json(draw, header, rows):
    records = [dict(zip(map(str, header), row, strict=True)) for row in rows]
    options = {"ensure_ascii": draw.random() < 0.5}
    if draw.random() < 0.3:
        return "t.jsonl", "".join(json.dumps(r, **options) + "\n" for r in records).encode(), None
    columns = {key: [record[key] for record in records] for key in records[0]}
    document = draw.choice(
        [records, {"title": "t", "data": records}, columns, {"columns": header, "data": rows}]
    )
    return "t.json", json.dumps(document, indent=draw.choice([None, 2]), **options).encode(), None


def as_workbook(draw, header, rows):
    title = [["Results of the second wave"], []] if header and draw.random() < 0.3 else []
    margin = [None] * draw.randint(0, 1)
    lines = [margin + row for row in [*title, *filter(None, [header]), *rows]]
    return "t.xlsx", workbook(Data=lines, Notes=[["Collected in May"]]), None


def as_r_table(draw, header, rows):
    """As write.table saves it: text in quotes, and a number for each row that has no heading."""
    mark = draw.choice(" \t")
    lines = [list(map(str, header)), *([str(i), *row] for i, row in enumerate(rows, 1))]
    quoted = (
        ['"' + c.replace('"', '\\"') + '"' if isinstance(c, str) else str(c) for c in line]
        for line in lines
    )
    return "t.txt", "".join(mark.join(cells) + "\n" for cells in quoted).encode(), None


def saved(draw, folder, header, rows):
    """The file, and the settings that its writer would give if a refusal asked for them."""
    is_frame = bool(header) and header[0] not in ("", "id", "ID")
    forms = {as_text: 16, as_json: 3 * bool(header), as_workbook: 1, as_r_table: 0.5 * is_frame}
    form = draw.choices(list(forms), list(forms.values()))[0]
    name, content, decimal = form(draw, header, rows)
    (folder / name).write_bytes(content)
    return folder / name, {"header": bool(header), "decimal": decimal, "comments": False}


def points(draw, folder):
    size, kinds = draw.randint(5, 14), draw.choices(NUMBERS, k=draw.randint(1, 4))
    rows = [[name, *(kind(draw) for kind in kinds)] for name in names_from(draw, size)]
    expected = [(name, pytest.approx(tuple(point), rel=1e-12)) for name, *point in sorted(rows)]
    # Under one or two headings that are numbers like those below them, no reader could tell.
    headings = draw.choice(HEADINGS + NUMBERED_HEADINGS * (len(kinds) > 2))
    header = [draw.choice(["name", "Word", "plant"]), *headings[: len(kinds)]]
    if draw.random() < 0.25:
        header = None
    elif draw.random() < 0.2:
        header = [draw.choice(["", "id", "ID"]), *header]
        rows = [[index, *row] for index, row in enumerate(rows, draw.randint(0, 1))]
    path, answers = saved(draw, folder, header, rows)
    return path, lambda **settings: api.Table(path=path, **settings).points(), answers, expected


def distances(draw, folder):
    names = sorted(names_from(draw, draw.randint(4, 8)))
    kind, apart = draw.choice(NUMBERS), {}
    for a, b in itertools.combinations(names, 2):
        apart[a, b] = apart[b, a] = round(abs(kind(draw)) + draw.randint(1, 9), 3)
    expected = [[apart.get((a, b), 0) for b in names] for a in names]
    order, layout = draw.sample(names, len(names)), draw.choice(["pairs", "square", "lower"])
    if layout == "pairs":
        header = draw.choice([["first", "second", "km"], None])
        rows = [[a, b, apart[a, b]] for a, b in itertools.combinations(order, 2)]
    else:
        header = [draw.choice(["", "town"]), *order]
        rows = [[a, *(apart.get((a, b), 0) for b in order)] for a in order]
        for place, row in enumerate(rows if layout == "lower" else [], 2):
            row[place:] = [""] * len(row[place:])
    path, answers = saved(draw, folder, header, rows)

    def read(**settings):
        matrix = api.Matrix(path=path, values="distances", dimensions=1, **settings)
        return list(matrix.concepts), matrix.dissimilarities(range(len(matrix.items))).tolist()

    return path, read, answers, (names, expected)


def triples(draw, folder):
    words = [*PLAIN, "dark red", "route 66", "o'clock", "null", "café", "दिल", "दाल", "#metoo"]
    rows, expected = [], Counter()
    for _ in range(draw.randint(3, 12)):
        target, landmark = draw.sample(words, 2)
        rows.append([target, draw.choice(["on", "left of"]), landmark, draw.randint(1, 3000)])
        expected[tuple(word.lstrip("#") for word in rows[-1][:3])] += rows[-1][3]
    header = draw.choice(["target relation landmark count", "Subject Predicate Object Freq"])
    order = draw.sample(range(4), 4)
    header, *rows = ([row[place] for place in order] for row in [header.split(), *rows])
    path, _ = saved(draw, folder, header, rows)
    return path, lambda: UserTable(path=str(path)).triples().content, {}, expected


def phrases(draw, folder):
    labels = draw.choice([("n", "y"), ("No", "Yes"), (0, 1), ("FALSE", "TRUE")])
    adjectives, nouns = draw.sample(PLAIN, 5), draw.sample([*PLAIN, "café", "null", "7"], 5)
    expected = [(a, n, draw.random() < 0.5) for a, n in zip(adjectives, nouns, strict=True)]
    rows = [[adjective, noun, labels[label]] for adjective, noun, label in expected]
    path, _ = saved(draw, folder, ["Adjective", "Noun", "Metaphorical"], rows)
    return path, lambda: UserTable(path=str(path)).phrases().content, {}, sorted(expected)


def descriptions(draw, folder):
    expected = [tuple(draw.sample([*PLAIN, "café", "दिल", "66"], 3)) for _ in range(6)]
    forms = ["{} {} {}", "{}, {}; {}.", '{} "{}" {}', "{}\n{} {}", "#{} {} | {}"]
    rows = [[draw.choice(forms).format(*words), i] for i, words in enumerate(expected)]
    path, _ = saved(draw, folder, ["phrase", "image"], rows)
    return path, lambda: UserTable(path=str(path)).descriptions().content, {}, sorted(expected)


@pytest.mark.parametrize("make", [points, distances, triples, phrases, descriptions])
def test_a_saved_table_comes_back_or_is_refused_and_is_never_another(tmp_path, make):
    refusals = Counter()
    for seed in range(EXAMPLES):
        path, read, answers, expected = make(random.Random(seed), tmp_path)
        for attempt, settings in enumerate([{}, answers]):
            try:
                found = read(**settings)
            except api.GroundingError:
                refusals[attempt] += 1
            else:
                assert found == expected, f"Seed {seed} wrote {path.read_bytes()!r}"
                break
    # Refusing is safe, but a reader that refused all would be of no use.
    assert refusals[0] < 0.35 * EXAMPLES
    assert refusals[1] < 0.04 * EXAMPLES
