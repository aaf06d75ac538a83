"""The methods paragraph says what was really run, and its files compile."""

import re
import shutil
import subprocess
import tomllib

import pytest
import yaml

from grounding import api
from grounding.report.methods.drafting import paragraph_of
from grounding.report.methods.paragraphs import Methods, methods_of
from grounding.runs.folder import finished_runs
from grounding.text.references import citep, references
from grounding.text.sentences import TEMPLATES
from tests.support import OWN, ROOT, needs
from tests.support.golden_files import assert_golden

pytestmark = pytest.mark.usefixtures("blank_figures")

RELEASES = ROOT / "tests" / "released"
RELEASED = RELEASES / "6fca5da" / "results"
HOSTILE = r"<b>50%_{x} $\input{no} #1 & ~"


def released(pattern, release="6fca5da"):
    runs = finished_runs(RELEASES / release / "results")
    return [run for run in runs if re.match(pattern, run.path.name)]


def assert_paragraphs(name, *methods):
    """A sentence to a line, so that a difference is easy to read, and without versions."""
    text = "\n\n".join(map(str, methods))
    version = r"\d[\w.+]*\w"  # Stored and new runs together have two.
    text = re.sub(
        rf"(grounding|PyTorch|Transformers) {version}( and {version})?", r"\1 VERSION", text
    )
    text = re.sub(r"weights [0-9a-f]{10}", "weights HASH", text)
    assert_golden(f"methods/{name}", re.sub(r"(?<=\.) (?=[A-Z])", "\n", text))


@pytest.mark.parametrize(
    ("name", "release", "patterns"),
    [
        (
            "mapping",
            "6fca5da",
            ["colour", "cardinal|colour", "months-zero", "months-un", "planets"],
        ),
        ("mapping_of_files", "61a39b7", ["matrix", "months", "table"]),
        ("geometry", "c167c37", ["geometry"]),
        ("geometry_of_first_version", "61a39b7", ["geometry"]),
        ("ratings", "c167c37", ["ratings"]),
        ("steering", "c167c37", ["steering"]),
        ("bias", "6fca5da", ["bias"]),
        ("compose", "6fca5da", ["compose"]),
        ("metaphor", "6fca5da", ["metaphor"]),
    ],
)
def test_the_paragraphs_of_released_runs(name, release, patterns):
    assert_paragraphs(name, *(methods_of(released(pattern, release)) for pattern in patterns))


def test_the_paragraphs_of_todays_ratings_steering_and_scorecard(tiny, tmp_path):
    folder = RELEASES / "c167c37"
    model = api.Causal(name=str(shutil.copytree(folder / "user", tmp_path / "user")))
    table = api.Table(path=folder / "words.csv", coordinates="warmth")
    contrast = {
        "low_words": "low",
        "high_words": "high",
        "frames": "Is a {name} a",
        "out": tmp_path,
    }
    scale = {"question": "warmth of {name} is", "scale": ["low", "high"], "out": tmp_path}
    ratings = [
        api.rate(model, table, limit=20, **contrast),
        api.rate(api.Causal(name=str(tiny)), table, limit=20, **scale),
    ]
    steering = api.steer(model, table, tested=16, verdict_only=True, **contrast)
    assert_paragraphs("todays_ratings", *map(methods_of, ratings))
    assert_paragraphs("todays_steering", methods_of(steering))
    runs = [*released("geometry", "c167c37")[:1], ratings[0], steering]
    assert_paragraphs("scorecard", Methods([paragraph_of(runs, "scorecard")]))


def test_a_folder_gets_one_paragraph_for_each_study():
    each = [str(methods_of(released(name))) for name in ("bias", "compose", "metaphor")]
    bias, _, compose, metaphor = methods_of(finished_runs(RELEASED)).paragraphs
    assert [bias, compose, metaphor] == each


@pytest.mark.parametrize(
    ("study", "more"), [("attention", []), ("describe", ["model.geometry=viske"])]
)
def test_the_paragraphs_of_the_vision_studies(cli, resnet, study, more):
    photos = ["data=folder", f"data.path={RELEASED.parent / 'photos'}", f"features.name={resnet}"]
    run = cli(
        f"study={study}", *photos, "model.units=2", "min_count=1", "training.epochs=1", *more
    ).run
    assert_paragraphs(study, methods_of(run))


def test_the_paragraph_on_relations_that_stand_in_for_each_other(cli):
    run = cli("study=pvectors", "data=demo", "training.epochs=1", "model.units=2", "limit=5").run
    assert_paragraphs("pvectors", methods_of(run))


def test_it_has_the_runs_own_settings_and_cites_only_what_they_used(cli, tiny):
    job = "domain=cardinal domain.shots=8 domain.marker=2 limit=3 prompts=2 seed=7"
    sampling = "split=unseen_worlds world_transform=rotated decoding.top_p=0.5 decoding.samples=2"
    run = cli(f"model={tiny}", *job.split(), *sampling.split()).run
    methods = methods_of([run])
    assert_paragraphs("mapping_sampled", methods)
    assert run.facts["model_revision"][:10] in str(methods)
    cited = {
        "patel2022mapping",
        "holtzman2019nucleus",
        "wilson1927interval",
        "wolf2019transformers",
    }
    assert set(re.findall(r"@\w+\{(\w+),", methods.bibtex)) == cited


def test_a_baseline_is_not_said_to_decode_and_a_sweep_writes_the_files(cli):
    done = cli("sweep=table7", "limit=2", "decoding.top_p=0.5")
    text = (done.folder / "tables" / "table7_methods.md").read_text()
    assert "Baselines with no language model" in text
    assert not re.search("nucleus|top_p|Transformers", text)
    api.write_report(done.folder)
    assert "patel2022mapping" in (done.folder / "report" / "methods.bib").read_text()


def test_each_space_has_its_own_angles(cli):
    done = cli("-m", "model=nearest", "domain=months,pitch", "world_transform=original,rotated")
    assert_paragraphs("mapping_rotated", methods_of(done.runs))


def test_the_geometry_study_leaves_out_the_settings_of_prompts(cli, tiny):
    run = cli("study=geometry", f"model={tiny}", "domain=months", "permutations=19").run
    assert_paragraphs("geometry_of_months", methods_of(run))


def test_a_users_study_lists_its_options(cli, tiny):
    run = cli(*OWN, "study=likelihoods", f"model={tiny}", "domain=months").run
    assert_paragraphs("any", methods_of([run]))


def test_a_users_text_is_no_template_and_keeps_its_spaces(tmp_path):
    prefix = "{{ 1 + 1 }}  {% if %} ."
    run = api.evaluate(api.Nearest(), api.Months(world_prefix=prefix), out=tmp_path)
    assert f"“{prefix}”" in str(methods_of(run))


def test_every_reference_is_cited_somewhere():
    files = [*TEMPLATES.glob("*.yaml"), *TEMPLATES.glob("methods/*.jinja")]
    code = "".join(path.read_text() for path in [*files, *(ROOT / "grounding").rglob("*.py")])
    assert [key for key in references() if key not in code] == []


def test_the_latex_compiles_with_every_reference_and_a_users_text(tmp_path):
    pdflatex, bibtex = needs("pdflatex"), needs("bibtex")
    shutil.copy(ROOT / "examples" / "tastes.csv", tmp_path / "50%_#1 & $x.csv")
    domain = api.Table(path=str(tmp_path / "50%_#1 & $x.csv"), world_prefix=HOSTILE)
    run = api.evaluate(api.Nearest(), domain, out=tmp_path)
    drafts = methods_of([run, *finished_runs(RELEASED)]).drafts
    methods = Methods([*drafts, " ".join(map(citep, references())) + " R² of “x”"])
    methods.write(tmp_path / "methods")
    assert HOSTILE in str(methods)
    assert "<b>" not in methods.markdown
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{natbib}\begin{document}\input{methods}"
        r"\bibliographystyle{plainnat}\bibliography{methods}\end{document}"
    )
    typeset = [pdflatex, "-halt-on-error", "-interaction=batchmode", "paper"]
    for step in (typeset, [bibtex, "paper"], typeset):
        done = subprocess.run(step, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "Warning--" in done.stdout) == (0, False), done.stdout
    assert (tmp_path / "paper.bbl").read_text().count(r"\bibitem") == len(references())


def test_the_citation_file_has_the_projects_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (citation["title"], citation["version"]) == (project["name"], project["version"])


def test_the_disjoint_protocol_claims_only_what_holds_for_a_word_with_two_roles(cli, tmp_path):
    words = ["cold", "sweet", "solid", "light"]
    pairs = [f"{a},{n},{'y' if a < n else 'n'}" for a in words for n in words]
    (tmp_path / "p.csv").write_text("\n".join(["adjective,noun,metaphorical", *pairs]))
    (tmp_path / "v.txt").write_text("\n".join(f"{w} {n}.5 1.0" for n, w in enumerate(words)))
    job = ["study=metaphor", "data=table", "data.path=p.csv", "vectors.path=v.txt"]
    run = cli(*job, "protocol=disjoint", "training.epochs=1").run

    def tested(fold, role):
        return {item[role] for item in run.items if item["fold"] == fold}

    # Fold 01 trains on what fold 10 tests.
    assert tested("01", "adjective") == tested("10", "noun")
    assert not any(tested("01", role) & tested("10", role) for role in ("adjective", "noun"))
    assert run.facts["data_size"] == {"count": 16, "units": "pairs"}
    assert_paragraphs("metaphor_disjoint", methods_of([run]))
