"""What all the options of a config group have in common."""

from typing import ClassVar


class Option:
    # Settings that change how a result is computed but never the result. Run hashes omit them.
    operational: ClassVar[frozenset[str]] = frozenset()

    @property
    def title(self) -> str:
        """The option's name in tables and run folders: by default, its class's in snake case."""
        name = type(self).__name__
        return "".join(f"_{c.lower()}" if c.isupper() else c for c in name).lstrip("_")
