"""Sentences by their ids. `geometry.few_concepts` is a key of `templates/geometry.yaml`.

An entry is a Jinja template. A list of them gives several sentences, less any that come out empty.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import resources
from typing import Any

import jinja2
import yaml

from grounding.text import lists, numbers
from grounding.text.escaping import one_line

TEMPLATES = resources.files(__package__) / "templates"

FILTERS: Mapping[str, Callable[..., object]] = {
    "listed": lists.listed,
    "first_few": lists.first_few,
    "counted": lists.counted,
    "printed": numbers.printed,
    "with_interval": numbers.with_interval,
    "clear_of": numbers.clear_of,
    "p_value": numbers.p_value,
    "thousands": "{:,}".format,
    "percent": lambda share, digits=0: f"{share:.{digits}%}",
    "short": lambda number, digits=6: f"{number:.{digits}g}",
    "quoted": lambda text: f"“{one_line(text)}”",
    "literal": repr,
}


class Note(str):
    """A note on a run. It is its own sentence, and code tells it from others by its `code`.

    Once it has been stored, only the sentence is left.
    """

    code: str
    figures: Mapping[str, Any]


def say(sentence_id: str, /, **figures: Any) -> str:
    """The sentences with this id, filled in with the figures."""
    said = (template.render(figures).strip() for template in _compiled(sentence_id))
    return " ".join(filter(None, said))


def note(code: str, /, **figures: Any) -> Note:
    """The same as a note."""
    said = Note(say(code, **figures))
    said.code, said.figures = code, figures
    return said


def code_of(said: str) -> str:
    """A note's code. One that a user's own class wrote has none."""
    return said.code if isinstance(said, Note) else ""


def entry(entry_id: str) -> Any:
    """What the files hold under this id, or None."""
    name, *keys = entry_id.split(".")
    found = _read(name)
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found


@cache
def _read(name: str) -> Any:
    path = TEMPLATES / f"{name}.yaml"
    # Every value is text, so that `yes` and `no` can be keys.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return yaml.load(path.read_bytes(), loader) if path.is_file() else None


@cache
def _compiled(sentence_id: str) -> list[jinja2.Template]:
    if (found := entry(sentence_id)) is None:
        raise KeyError(f"{TEMPLATES} has no sentence with the id {sentence_id}.")
    sources = [found] if isinstance(found, str) else found
    return [_environment().from_string(source) for source in sources]


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    environment.filters |= FILTERS
    environment.globals["say"] = say
    return environment
