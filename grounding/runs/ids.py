"""Ids of classes, which let a class move or be renamed and leave every hash as it was."""

import pkgutil
from collections.abc import Callable
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)

_ATTRIBUTE = "_hashed_as"


def hashed_as(class_id: str) -> Callable[[Class], Class]:
    """Give a class its id. Without one, its id is its path. A subclass does not inherit it."""

    def with_id(cls: Class) -> Class:
        setattr(cls, _ATTRIBUTE, class_id)
        return cls

    return with_id


def path_of(cls: type) -> str:
    """What a `_target_` calls the class."""
    return f"{cls.__module__}.{cls.__qualname__}"


def id_at(path: str) -> str:
    """The id of the class at this path."""
    cls = shipped_class(path)
    return str(vars(cls).get(_ATTRIBUTE, path)) if cls else path


def stable_name(cls: type) -> str:
    """The last part of a class's id."""
    return str(vars(cls).get(_ATTRIBUTE, cls.__name__)).rpartition(".")[2]


def shipped_class(path: str) -> Any:
    """The class at this path, or None if it is not ours: reading a result runs no user's code."""
    try:
        return pkgutil.resolve_name(path) if path.startswith("grounding.") else None
    except (ImportError, AttributeError):  # It is from a later version.
        return None
