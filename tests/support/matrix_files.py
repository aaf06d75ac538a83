"""The distances between six made-up towns, in the layouts of a file."""

import itertools

from scipy.spatial.distance import pdist, squareform

from grounding import api

NAMES = ["Ayr", "Bex", "Cole Bay", "Dun", "Ély", "Fyfe"]
POINTS = [(0, 0), (6, 8), (0, 25), (30, 5), (44, 40), (9, 60)]
KM = squareform(pdist(POINTS)).round(1)
PAIRS = list(itertools.combinations(range(6), 2))


def rows(values=KM, keep=lambda i, j: True, empty=""):
    cells = [[values[i, j] if keep(i, j) else empty for j in range(6)] for i in range(6)]
    return [[name, *row] for name, row in zip(NAMES, cells, strict=True)]


def text(lines, mark=","):
    return "".join(mark.join(map(str, line)).rstrip(mark) + "\n" for line in lines)


HEADER = ["", *NAMES]
SQUARE = text([HEADER, *rows()])
LIST = [["from", "to", "km"], *([NAMES[i], NAMES[j], KM[i, j]] for i, j in PAIRS)]


def matrix(folder, content, file="matrix.csv", **settings):
    (folder / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    return api.Matrix(path=folder / file, **settings)
