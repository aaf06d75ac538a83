"""What all the options of a config group have in common."""

import dataclasses
import inspect
import json
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from grounding.runs.ids import path_of, stable_name

T = TypeVar("T")

Record = dict[str, Any]


class Option:
    """One choice in a config group, such as a domain or a model. Its fields are its settings."""

    # Settings that change how a result is computed but never the result. Run hashes omit them.
    operational: ClassVar[frozenset[str]] = frozenset()
    # Whether its cached properties come from files, which may be edited between two runs.
    reads_files: ClassVar[bool] = False

    @property
    def title(self) -> str:
        """The option's name in tables and run folders: by default, its class's in snake case."""
        name = stable_name(type(self))
        return "".join(f"_{c.lower()}" if c.isupper() else c for c in name).lstrip("_")

    @property
    def absent_from_yaml(self) -> frozenset[str]:
        """Fields that its YAML file lacks. Python leaves them out too, and so gets that hash."""
        return frozenset()


def added(default: T) -> T:
    """The default of a setting that is younger than its class. At this value no hash holds it."""
    return dataclasses.field(default=default, metadata={"added": True})


def defaults(cls: Any, is_added: bool = False) -> Record:
    """The defaults of an option's hashed settings: of its first ones, or of its added ones."""
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    wanted = [field for field in fields if ("added" in field.metadata) == is_added]
    found = {f.name: f.default for f in wanted if f.default is not dataclasses.MISSING}
    return {name: found[name] for name in found if name not in getattr(cls, "operational", ())}


def unhashed(option: Option) -> frozenset[str]:
    """The settings that no hash holds: operational ones, and `added` ones at their default."""
    usual = defaults(option, is_added=True)
    return option.operational | {name for name in usual if getattr(option, name) == usual[name]}


def hashed_settings(option: Option) -> Record:
    """The settings of an option that belong in a cache key."""
    left_out = unhashed(option)
    return {name: value for name, value in vars(option).items() if name not in left_out}


def forget_files(option: Option) -> None:
    """Drop all that an option has worked out from its files, so that it reads them again."""
    if option.reads_files and dataclasses.is_dataclass(option):
        for name in vars(option).keys() - {field.name for field in dataclasses.fields(option)}:
            if isinstance(inspect.getattr_static(type(option), name, None), cached_property):
                del vars(option)[name]


def as_config(value: object) -> Any:
    """An option that was built in Python, as the config that would build it."""
    if not isinstance(value, Option):
        return json.loads(json.dumps(value, default=str))
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
    else:
        names = [name for name in vars(value) if not name.startswith("_")]
    names = [name for name in names if name not in value.absent_from_yaml]
    return {"_target_": path_of(type(value))} | {n: as_config(getattr(value, n)) for n in names}
