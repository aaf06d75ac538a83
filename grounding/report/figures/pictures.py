"""A figure with its title and caption, for the page and for files."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from grounding.runs.files import save_figure, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Picture:
    """A figure with its words.

    Attributes:
        name: The end of its files' names.
        caption: How to read it.
        source: The figure, or the PNG file in a run's folder, which has a PDF beside it.
    """

    name: str
    title: str
    caption: str
    source: "Figure | Path"

    @property
    def wording(self) -> str:
        """Its title and all that is written on it, in which to look for terms."""
        if isinstance(self.source, Path):
            return self.title
        from matplotlib.text import Text  # Late: matplotlib is slow to import.

        written = (text.get_text().replace("\n", " ") for text in self.source.findobj(Text))
        return " | ".join(dict.fromkeys([self.title, *written]))

    def save(self, stem: Path) -> list[Path]:
        """Write it as PNG and PDF, and return the two paths."""
        if not isinstance(self.source, Path):
            return save_figure(self.source, stem)
        paths = [Path(f"{stem}.{kind}") for kind in ("png", "pdf")]
        for path in paths:
            write_atomically(path, self.source.with_suffix(path.suffix).read_bytes())
        return paths
