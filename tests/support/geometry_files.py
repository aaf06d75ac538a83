"""Synthetic tables and vectors for the geometry study."""

import pandas as pd

from grounding import api


def write_table(folder, settings=(), **columns):
    pd.DataFrame(columns).to_csv(folder / "table.csv", index=False)
    return api.Table(path=folder / "table.csv", **dict(settings))


def write_vectors(folder, names, vectors, file="vectors.txt"):
    lines = (
        f"{name} {' '.join(map(str, row))}\n" for name, row in zip(names, vectors, strict=True)
    )
    (folder / file).write_text("".join(lines))
    return api.WordVectors(path=folder / file)
