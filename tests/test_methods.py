"""The methods paragraph says what was really run, and its files compile."""

import re
import shutil
import subprocess
import tomllib

import yaml

from grounding import api
from grounding.report.methods.paragraphs import Methods, methods_of
from grounding.runs.folder import finished_runs
from grounding.text.references import citep, references
from tests.support import OWN, ROOT, needs

RELEASED = ROOT / "tests" / "released" / "6fca5da" / "results"
HOSTILE = r"<b>50%_{x} $\input{no} #1 & ~"


def released(pattern):
    return [run for run in finished_runs(RELEASED) if re.match(pattern, run.path.name)]


def test_it_has_the_runs_own_settings_and_cites_only_what_they_used(cli, tiny):
    job = "domain=cardinal domain.shots=8 domain.marker=2 limit=3 prompts=2 seed=7"
    sampling = "split=unseen_worlds world_transform=rotated decoding.top_p=0.5 decoding.samples=2"
    run = cli(f"model={tiny}", *job.split(), *sampling.split()).run
    methods = methods_of([run])
    for words in (
        "eight compass directions",
        "a prompt had 8 examples and a run had 18 queries",  # Two draws of three rotations.
        "rotated by 90, 180 and 270 degrees",
        f"tiny [weights {run.facts['model_revision'][:10]}, float32]",
        "2 answers of up to 5 tokens by nucleus sampling (Holtzman et al., 2019) at p = 0.5",
        "drawn 2 times",
        "The seed was 7. We also set domain.marker=2.",
    ):
        assert words in str(methods)
    assert str(tiny.parent) not in str(methods)
    assert "Top-3" not in str(methods)  # Two answers give none.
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


def test_what_is_true_of_some_runs_says_of_which():
    text = str(methods_of(released("cardinal|colour")))
    assert "On cardinal, the examples showed every label" in text
    assert "On colour, no example showed the label" in text
    assert "Not every combination" in text
    assert "Not every combination" not in str(methods_of(released("colour")))


def test_each_space_has_its_own_angles_and_no_examples_are_not_said_to_be_drawn(cli):
    done = cli("-m", "model=nearest", "domain=months,pitch", "world_transform=original,rotated")
    text = str(methods_of(done.runs))
    assert "On months, the space was shown as it is; and rotated by 90, 180 and 270" in text
    assert "On pitch, the space was shown as it is and rotated by 180 degrees." in text
    assert "were drawn" not in str(methods_of(released("months-zero_shot")))


def test_the_geometry_study_leaves_out_the_settings_of_prompts(cli, tiny):
    run = cli("study=geometry", f"model={tiny}", "domain=months", "permutations=19").run
    text = str(methods_of(run))
    assert "We took 12 concepts from the twelve months" in text
    assert "19 permutations" in text
    assert "We also set" not in text


def test_released_folders_of_each_study_get_a_paragraph():
    bias, mapping, compose, metaphor = methods_of(finished_runs(RELEASED)).paragraphs
    assert "triples.csv [20 triples]" in bias
    assert "Pair accuracy" not in mapping  # That version had none.
    assert "synthetic data with a planted effect" in compose
    assert "of 2 units" in compose
    assert "for 1 epoch in batches of 128" in metaphor  # Its YAML file left the size out.


def test_a_users_study_lists_its_options(cli, tiny):
    run = cli(*OWN, "study=likelihoods", f"model={tiny}", "domain=months").run
    text = str(methods_of([run]))
    assert "likelihoods.Likelihoods" in text
    assert "the twelve months" in text
    assert "We tested tiny [" in text


def test_every_reference_is_cited_somewhere():
    code = "".join(path.read_text() for path in (ROOT / "grounding").rglob("*.py"))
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
    assert "shared no adjective and no noun" in str(methods_of([run]))
