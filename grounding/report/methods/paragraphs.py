"""A methods paragraph for each study, written from its runs' settings, with its references."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from grounding.report.methods.drafting import paragraph_of
from grounding.runs.files import write_atomically
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.ids import shipped_class
from grounding.runs.settings import distinct
from grounding.runs.study import Study
from grounding.text.escaping import escape_latex, escape_markdown
from grounding.text.references import CITATION, Reference, references


@dataclass(frozen=True)
class Methods:
    """What was done, as text for a paper. `drafts` has a paragraph for each study."""

    drafts: Sequence[str]

    @property
    def paragraphs(self) -> list[str]:
        """Plain text that cites by author and year. It holds users' text, and is not escaped."""
        return self._printed(str, _by_author)

    @property
    def references(self) -> list[Reference]:
        """The works that the paragraphs cite. `str` gives each as a line of plain text."""
        keys = {key for draft in self.drafts for _, key in CITATION.findall(draft)}
        return [reference for key, reference in references().items() if key in keys]

    @property
    def bibtex(self) -> str:
        """The content of a `.bib` file."""
        return "\n".join(reference.bibtex for reference in self.references)

    @property
    def latex(self) -> str:
        """The paragraphs with natbib's citation commands."""
        paragraphs = self._printed(escape_latex, lambda command, key: rf"\{command}{{{key}}}")
        return "% Needs \\usepackage{natbib}\n" + "\n\n".join(paragraphs) + "\n"

    @property
    def markdown(self) -> str:
        """The paragraphs, and a list of their references."""
        cited = "\n".join(f"- {escape_markdown(str(work))}" for work in self.references)
        parts = ["# Methods", *self._printed(escape_markdown, _by_author)]
        return "\n\n".join(parts + (["## References", cited] if cited else [])) + "\n"

    def write(self, stem: Path | str) -> list[Path]:
        """Write `STEM.md`, `STEM.tex` and `STEM.bib`, and return their paths."""
        texts = {"md": self.markdown, "tex": self.latex, "bib": self.bibtex}
        files = {Path(f"{stem}.{ending}"): text for ending, text in texts.items()}
        for path, text in files.items():
            write_atomically(path, text)
        return list(files)

    def __str__(self) -> str:
        return "\n\n".join(self.paragraphs)

    def _repr_markdown_(self) -> str:
        return self.markdown

    def _printed(self, escape: Callable[[str], str], cite: Callable[[str, str], str]) -> list[str]:
        paragraphs = []
        for draft in self.drafts:
            parts = CITATION.split(draft)  # Text, and then a command, a key and text in turn.
            rest = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
            pieces = (cite(command, key) + escape(text) for command, key, text in rest)
            paragraphs.append(escape(parts[0]) + "".join(pieces))
        return paragraphs


def methods_of(runs: Run | Iterable[Run]) -> Methods:
    """The methods of one finished run, or of several. It reads their folders alone."""
    kept = distinct([runs] if isinstance(runs, Run) else runs)
    by_method = group_by(kept, lambda run: (run.titles["study"], _template_of(run)))
    return Methods([paragraph_of(own, template) for (_, template), own in by_method.items()])


def _template_of(run: Run) -> str:
    """Reading a result runs no user's code, so a user's study gets the plain paragraph."""
    study = shipped_class(run.facts["settings"]["study"]["_target_"]) or Study
    return run.facts.get("methods_writer") or str(study.methods_writer)


def _by_author(command: str, key: str) -> str:
    return references()[key].cited(command)
