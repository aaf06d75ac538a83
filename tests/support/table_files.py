"""Small synthetic tables, as text and as workbooks."""

import io

import openpyxl

from grounding import api

POINTS = {"café": (1.5, -2), "dark red": (30, 4.25), "naïve": (0, 7), "plum": (5, 0.5)}
ROWS = [[name, *point] for name, point in POINTS.items()]
CLEAN = "name,x,y\n" + "".join(",".join(map(str, row)) + "\n" for row in ROWS)


def numbered(text, heading):
    header, *lines = text.splitlines()
    return "\n".join([heading + header, *(f"{i},{line}" for i, line in enumerate(lines))])


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(file)
    return file.getvalue()


def table(folder, content, name="table.csv", **settings):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return api.Table(path=folder / name, **settings)


PIECES = [*'ab,;\t \n"#.-[]{}:|1230é', "#f00", "1e9", "name", "null", "\r\n", "\0", "\\ud800"]
ISLANDS = "name,lon,lat,people\nFiji,178,-17.7,9\nSamoa,-172.1,-13.8,2\nOslo,10.7,59.9,7\n"
