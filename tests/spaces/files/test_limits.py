"""Input past a limit is refused by a process that has too little memory and time to parse it."""

import io
import itertools
import resource
import zipfile

import pytest

from grounding import api
from tests.support import command
from tests.support.table_files import workbook

# Too little to parse millions of rows, and enough for a small run.
MEMORY, CPU_SECONDS = 600 * 2**20, 15
ROWS = 3_000_000
TABLE = ("domain=table", "model=nearest")


def capped(folder, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    return command(folder, *arguments, preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"})


def long_workbook():
    """Five million rows, which no spreadsheet writes but a script can."""
    small, file = zipfile.ZipFile(io.BytesIO(workbook(Data=[["a", 1]]))), io.BytesIO()
    row = b'<row><c t="inlineStr"><is><t>a</t></is></c><c><v>1</v></c></row>'
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name in small.namelist():
            head, rows, tail = small.read(name).partition(b"</sheetData>")
            with book.open(name, "w") as part:
                part.writelines(
                    [head, *itertools.repeat(row * 5000, 1000 * bool(rows)), rows, tail]
                )
    return file.getvalue()


def wide_matrix():
    names = [f"n{i}" for i in range(5000)]
    return (",".join(["", *names]) + "".join(f"\n{n}" + ",12" * 5000 for n in names)).encode()


TOO_LARGE = {
    "rows.csv": lambda: b"name,x,y\n" + b"moss,1.5,2\n" * ROWS,
    "rows.jsonl": lambda: b'{"name":"moss","x":1.5}\n' * ROWS,
    "rows.json": lambda: b"[" + b'{"name":"moss","x":1.5},' * ROWS + b"{}]",
    "rows.xlsx": long_workbook,
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_too_many_rows(tmp_path, name):
    (tmp_path / name).write_bytes(TOO_LARGE[name]())
    done = capped(tmp_path, *TABLE, f"domain.path={name}")
    (tmp_path / name).unlink()
    assert done.fails_with("more than 1,000,000 rows")


def test_too_many_names_for_a_matrix(tmp_path):
    (tmp_path / "m.csv").write_bytes(wide_matrix())
    done = capped(tmp_path, "domain=matrix", "domain.path=m.csv", "model=nearest")
    (tmp_path / "m.csv").unlink()
    assert done.fails_with("5,001 columns", "limit is 2,001")


@pytest.mark.parametrize(
    ("settings", "limit"),
    [("prompts=1000000", "10,000"), ("prompts=10000 world_transform=rotated", "3,000,000")],
)
def test_too_many_prompts(tmp_path, settings, limit):
    assert capped(tmp_path, "model=nearest", *settings.split()).fails_with(f"limit is {limit}")


def test_a_limit_on_queries_does_not_hide_the_size_of_the_domain(tmp_path):
    (tmp_path / "t.csv").write_text("".join(f"n{i},{i}\n" for i in range(4000)))
    table = api.Table(path=tmp_path / "t.csv")
    with pytest.raises(api.GroundingError, match="limit is 30,000,000"):
        api.evaluate(api.Nearest(), table, prompts=10_000, limit=1, out=tmp_path)


def test_counts_in_the_billions(tmp_path):
    rows = "target,relation,landmark,count\ncup,on,mat,10000000000\ncup,above,mat,9000000000\n"
    (tmp_path / "t.csv").write_text(rows)
    done = capped(tmp_path, "study=bias", "folds=2", "data=table", "data.path=t.csv")
    assert done.fails_with("limit is 100,000,000", "'cup on mat'")


@pytest.mark.parametrize("name", ["t.csv", "t.json", "t.xlsx"])
def test_a_table_at_the_limit_is_read_and_one_past_it_is_not(tmp_path, monkeypatch, name):
    def read(count):
        rows = [["name", "x"], *([f"a, {i}", i + 0.5] for i in range(count))]
        content = {
            "t.csv": "".join(f'# note\n"{a}\n",{b}\n\n' for a, b in rows).encode(),
            "t.json": repr(rows).replace("'", '"').encode(),
            "t.xlsx": workbook(Data=rows),
        }
        (tmp_path / name).write_bytes(content[name])
        return api.Table(path=tmp_path / name).items

    monkeypatch.setattr("grounding.spaces.files.limits.MAX_ROWS", 20)
    assert len(read(20)) == 20
    with pytest.raises(api.GroundingError, match="more than 20 rows"):
        read(21)
