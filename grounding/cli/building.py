"""From plain settings to typed objects, with every key and type checked on the way."""

import difflib
import inspect
import json
import pkgutil
import typing
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from grounding.errors import GroundingError, first_line, require
from grounding.runs.digests import digest
from grounding.spaces.from_file import PublishedDomain

T = TypeVar("T")

_SHARED_DOMAINS = 8
_shared: ContextVar[dict[str, PublishedDomain] | None] = ContextVar("shared", default=None)


def build(node: Mapping[str, Any], where: str) -> Any:
    """Call the node's `_target_` with its other keys."""
    settings = dict(node)
    name = str(settings.pop("_target_"))
    try:
        target = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise GroundingError(
            f"Cannot import {name}, the _target_ of {where or 'the study'}: {first_line(error)}. "
            "Its module must be in the working folder or on PYTHONPATH."
        ) from None
    built, shared = call(target, settings, where), _shared.get()
    if shared is None or not isinstance(built, PublishedDomain):
        return built
    built = shared.setdefault(digest(node), built)
    if len(shared) > _SHARED_DOMAINS:
        del shared[next(iter(shared))]
    return built


@contextmanager
def sharing_domains() -> Iterator[None]:
    """Let jobs with the same published domain share it, so that its file is parsed once."""
    token = _shared.set({})
    try:
        yield
    finally:
        _shared.reset(token)


def build_study(settings: Mapping[str, Any]) -> Any:
    """The study that the `study` key names, with the other keys as its settings."""
    return build({**settings["study"], **{k: v for k, v in settings.items() if k != "study"}}, "")


def call(target: Callable[..., T], settings: Mapping[str, Any], where: str) -> T:
    """Call `target` with checked settings. Messages name them as `where.key`."""
    parameters, types = _signature(target)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    arguments = {}
    for key, value in settings.items():
        path = f"{where}.{key}".lstrip(".")
        if key not in parameters and not takes_any:
            close = difflib.get_close_matches(key, parameters, n=1)
            hint = f"Did you mean {close[0]}?" if close else "Remove it."
            raise GroundingError(f"There is no setting {path}. {hint}")
        arguments[key] = _convert(value, types.get(key, Any), path)
    for name, parameter in parameters.items():
        variadic = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        if not (name in arguments or variadic or parameter.default is not parameter.empty):
            path = f"{where}.{name}".lstrip(".")
            raise GroundingError(f"The setting {path} is missing. Give it a value.")
    return target(**arguments)


def _convert(value: Any, expected: Any, path: str) -> Any:
    if isinstance(value, Mapping) and "_target_" in value:
        built = build(value, path)
        kinds = [k for k in typing.get_args(expected) or [expected] if inspect.isclass(k)]
        require(
            Any in kinds or not kinds or isinstance(built, tuple(kinds)),
            f"{path} is a {type(built).__name__}, which does not fit this study. It must subclass "
            f"{' or '.join(f'{kind.__module__}.{kind.__name__}' for kind in kinds)}.",
        )
        return built
    if (adapter := _adapter(expected)) is None:
        return value
    try:
        # As JSON, strictness still lets a list be a tuple, and 1 be a float.
        return adapter.validate_json(json.dumps(value, allow_nan=False), strict=True)
    except ValidationError as error:
        wanted = (e["msg"].removeprefix("Input should be ") for e in error.errors())
        problem = " or ".join(dict.fromkeys(wanted))
    except ValueError:
        problem = "a finite number"
    raise GroundingError(f"{path} is {value!r}, but it must be {problem.replace('valid ', '')}.")


@cache
def _signature(target: Any) -> tuple[Mapping[str, inspect.Parameter], dict[str, Any]]:
    parameters = inspect.signature(target, eval_str=True).parameters
    types = {name: p.annotation for name, p in parameters.items() if p.annotation is not p.empty}
    return parameters, types


@cache
def _adapter(expected: Any) -> TypeAdapter[Any] | None:
    try:
        return TypeAdapter(expected)
    except PydanticUserError:
        return None  # A class of the user's own, which only they can check.
