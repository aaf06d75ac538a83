"""The page's figures: each is saved for a paper, and as many as fit go into the page itself."""

import base64
import io
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from PIL import Image

from grounding.report.figures.pictures import Picture

_BUDGET = 1_500_000  # Bytes of the page that figures may take.
_WIDEST = 1300  # Pixels.


@dataclass
class Shown:
    """A figure on the page. One that did not fit has no `data`, and is listed by its link."""

    title: str
    caption: str
    png: Path
    link: str
    wording: str
    data: str = ""
    width: int = 0
    height: int = 0


def save_pictures(pictures: Iterable[Picture], folder: Path, prefix: str) -> list[Shown]:
    """Write each figure into `folder/figures/`, so that the folder can be sent alone."""
    shown = []
    for picture in pictures:
        png, pdf = picture.save(folder / "figures" / f"{prefix}_{picture.name}")
        link = quote(f"figures/{pdf.name}")
        shown.append(Shown(picture.title, picture.caption, png, link, picture.wording))
    return shown


def embed(studies: Sequence[Sequence[Shown]]) -> None:
    """Fill in `data`, for the studies in turn so that none takes all of the budget."""
    left = _BUDGET
    for figure in filter(None, itertools.chain(*itertools.zip_longest(*studies))):
        with Image.open(figure.png) as opened:
            image = opened.convert("RGB")
        # Figures are saved at 200 dots an inch, and their 8-point type reads well at 130.
        figure.width, figure.height = (round(side * 0.65) for side in image.size)
        image.thumbnail((_WIDEST, 16_000), Image.Resampling.LANCZOS)
        image.save(buffer := io.BytesIO(), "WEBP", quality=80, method=2)
        data = base64.b64encode(buffer.getvalue()).decode()
        if len(data) <= left:
            figure.data, left = data, left - len(data)
