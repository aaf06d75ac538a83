"""What every study is: settings that turn into a result."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from grounding.errors import require
from grounding.runs.digests import digest
from grounding.runs.facts import Identity
from grounding.runs.folder import Result
from grounding.runs.options import Option, Record
from grounding.runs.planning import EndOfRehearsal, Planner

Devices = Literal["auto", "cpu"] | int

_TOTALS = {"inference_seconds": 0.0, "training_seconds": 0.0, "computed": 0, "cached": 0}


@dataclass(frozen=True)
class Runtime:
    """Where one run computes, and the record of what that took. None of it changes a result.

    Attributes:
        cache: The folder of cached answers, weights and features. None keeps nothing.
        devices: "auto", "cpu", or a number of processes.
        planner: Set in a rehearsal, where models and training only note what they would do.
        facts: What `record` has gathered for `run.json`.
    """

    cache: Path | None = None
    devices: Devices = "auto"
    planner: Planner | None = None
    facts: Record = field(default_factory=_TOTALS.copy, init=False, compare=False)

    def __post_init__(self) -> None:
        require(
            isinstance(self.devices, str) or self.devices >= 1,
            f"devices is {self.devices}, but it counts processes: give auto, cpu, or 1 or more. "
            "CUDA_VISIBLE_DEVICES chooses the cards.",
        )

    def record(self, **facts: Any) -> None:
        """Add to the seconds and the counts of computed and cached work, and set other facts."""
        for key, value in facts.items():
            self.facts[key] = self.facts[key] + value if key in _TOTALS else value

    def end_rehearsal(self) -> None:
        """Leave a rehearsal here, since no costly work follows. A real run goes on."""
        if self.planner:
            raise EndOfRehearsal


class Study(Option, ABC):
    """An experiment. Subclass it as a frozen, keyword-only dataclass, and write `run`.

    Each top-level key of its YAML file is a field, such as `domain`, `model` and `seed`.
    """

    # Raise this when the same settings come to mean another experiment.
    protocol_version: ClassVar[int] = 1
    # The path of the class that presents its runs. This one shows their tables and figures.
    presenter: ClassVar[str] = "grounding.report.presenter.Presenter"
    # The id of its paragraph in `text/templates/methods`. This one lists its settings.
    methods_writer: ClassVar[str] = "any"
    # What that template quotes from the code, such as a margin.
    methods_data: ClassVar[Mapping[str, Any]] = {}
    # Whether planning a sweep may call `rehearse`. Set it if all the costly work goes through
    # `runtime`, which then hands back placeholders.
    can_rehearse: ClassVar[bool] = False

    @abstractmethod
    def run(self, runtime: Runtime) -> Result:
        """Carry the experiment out."""

    def rehearse(self, runtime: Runtime) -> None:
        """Ask for the run's costly work, of a runtime that only notes it."""
        self.run(runtime)

    def preview(self) -> str:
        """What a run would do, found without loading any weights."""
        return " ".join(f"{key}={title}" for key, title in self.titles.items() if key != title)

    def identity(self, runtime: Runtime) -> Identity:
        """What determines a result besides its settings: the protocol, the data and the weights.

        It is made from the options' checksums, and the model's own identity.
        """
        weights = runtime.facts.get("model_identity")  # Finding it again can take long.
        if weights is None and hasattr(self.options.get("model"), "identity"):
            weights = self.options["model"].identity()
        sums = {key: getattr(option, "checksum", None) for key, option in self.options.items()}
        return {
            "protocol": self.protocol_version,
            "data": sums.pop("domain", None) or digest(None),
            "model": weights,
            "inputs": {key: checksum for key, checksum in sums.items() if checksum},
        }

    @property
    def unused(self) -> frozenset[str]:
        """Settings that mean nothing with the options chosen. Run hashes omit them."""
        return frozenset()

    @property
    def options(self) -> dict[str, Any]:
        """The settings that are options themselves, by their config group."""
        return {key: value for key, value in vars(self).items() if isinstance(value, Option)}

    @property
    def titles(self) -> dict[str, str]:
        """The name of the study and of each of its options."""
        return {"study": self.title} | {key: option.title for key, option in self.options.items()}
