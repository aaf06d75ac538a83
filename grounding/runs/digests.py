"""Hashes, and the random orders made from them.

An order made from hashes is the same on every machine and version of Python, and a subset keeps
the order that it had in the whole.
"""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def digest(value: object) -> str:
    """The SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def shuffled(things: Iterable[T], *seed: object, name: Callable[[T], str] = str) -> list[T]:
    """The things in a random order that depends only on the seed and on each thing's `name`."""
    salt = json.dumps(seed)
    return sorted(things, key=lambda thing: hashlib.sha256((salt + name(thing)).encode()).digest())


def uniforms(count: int, *seed: object) -> list[float]:
    """Numbers in [0, 1) that float32 holds exactly. A longer list starts with a shorter one."""
    stream = hashlib.shake_256(json.dumps(seed).encode()).digest(3 * count)
    return [int.from_bytes(stream[i : i + 3], "big") / 2**24 for i in range(0, 3 * count, 3)]


def slug(name: str) -> str:
    """A name as a part of a file's name or of a link. A digest stands for what is lost."""
    plain = re.sub(r"[^a-z0-9.]+", "_", name.lower().replace("'", "")).strip("_")
    is_whole = len(plain) <= 110 and all(
        c.isascii() for c in name if c.isalnum() and c not in "ρβ²"
    )
    return plain if is_whole else f"{plain[:100]}_{digest(name)[:8]}".lstrip("_")
