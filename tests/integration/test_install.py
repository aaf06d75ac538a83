"""Installed from a wheel or a git URL, the same commands run in an empty folder."""

import csv
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import ROOT

# Each folder of the checkout, and where it lies once it is installed.
FOLDERS = {
    "grounding": "grounding",
    "hydra_plugins": "hydra_plugins",
    "conf": "grounding/conf",
    "multirun": "grounding/multirun",
}
FILES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_wheel(project):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", project.parent, project)
    (wheel,) = project.parent.glob("*.whl")
    return wheel


def as_git_url(project):
    git = ["git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run(*git, *step)
    return f"git+{project.as_uri()}"


@dataclass
class Installed:
    site: Path

    def python(self, *arguments, cwd):
        libraries = [path for path in sys.path if path.endswith("site-packages")]
        env = os.environ | {"PYTHONPATH": os.pathsep.join([str(self.site), *libraries])}
        # -S skips .pth files, one of which points at the checkout.
        return run(sys.executable, "-S", *arguments, cwd=cwd, env=env)


@pytest.fixture(scope="module", params=[as_wheel, as_git_url], ids=["wheel", "git"])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    project, site = folder / "project", folder / "site"
    for name in FOLDERS:
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, project)
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, request.param(project))
    return Installed(site)


def test_every_template_config_and_data_file_is_packaged(installed, tmp_path):
    wanted = [
        Path(target) / path.relative_to(ROOT / source)
        for source, target in FOLDERS.items()
        for path in (ROOT / source).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    ]
    assert Path("grounding/data/reference_scores.csv") in wanted
    assert [path for path in wanted if not (installed.site / path).is_file()] == []
    source = installed.python("-c", "import grounding; print(grounding.__file__)", cwd=tmp_path)
    assert str(installed.site) in source
    assert "synthetic" in installed.python("-m", "grounding.example", "--help", cwd=tmp_path)


def test_a_scorecard_stands_beside_the_published_ones(installed, tiny, tmp_path):
    """CIELAB's colours ship with the package. Any other setting would make it another method."""
    job = ["sweep=scorecard", "domain=cielab", f"model={tiny}"]
    installed.python("-m", "grounding.run", *job, cwd=tmp_path)
    installed.python("-m", "grounding.report", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["results"]
    results = tmp_path / "results"
    own = rows_of(results / "tables" / "scorecard.csv")
    assert {row["question"] for row in own if row["value"]} >= {"encoded", "expressed"}
    properties = {row["property"] for row in own}
    shipped = rows_of(installed.site / "grounding" / "data" / "reference_scores.csv")
    models = {row["model"] for row in shipped if row["property"] in properties}
    assert models, "No published scores are shipped. Run `make references`."
    for name in ("tables/scorecard_references.md", "report/index.html"):
        text = (results / name).read_text("utf-8")
        assert [model for model in models if model not in text] == []


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
