"""The words around a prompt's worlds and labels."""

from dataclasses import dataclass
from typing import Literal

from grounding.errors import Refused, require
from grounding.runs.ids import hashed_as
from grounding.runs.options import Option
from grounding.spaces.domain import Domain, World

# To name a world, or to locate a name.
Task = Literal["name", "locate"]


@hashed_as("grounding.studies.mapping.wording.Wording")
@dataclass(frozen=True, kw_only=True)
class Wording(Option):
    """A named set of templates. An example is its question, a space and its answer.

    Attributes:
        name: What tables call it.
        question: Asks for a world's name. `{world}` stands for the world, and `{prefix}` for the
            domain's word for one, such as "RGB:". By default it is worded as in the paper.
        instruction: Stands once before the examples. A chat model reads it in the first turn.
        locate_question: Asks for a name's point, with `{label}` for the name.
        locate_instruction: The instruction that goes with that.
    """

    name: str = "paper"
    question: str | None = None
    instruction: str | None = None
    locate_question: str | None = None
    locate_instruction: str | None = None

    def __post_init__(self) -> None:
        for key, slot in (("question", "{world}"), ("locate_question", "{label}")):
            template = getattr(self, key)
            require(
                template is None or slot in template,
                f"wording.{key} is {template!r}, but it must hold {slot}.",
            )

    @property
    def title(self) -> str:
        return self.name

    def check_can_locate(self) -> None:
        """Refuse a wording that would silently be the paper's under `task=locate`."""
        if (self.question or self.instruction) and not (
            self.locate_question or self.locate_instruction
        ):
            raise Refused(f"wording={self.name} has no locate_question, which task=locate needs.")

    def opening(self, task: Task) -> str:
        """The text before the first example."""
        instruction = self.instruction if task == "name" else self.locate_instruction
        return f"{instruction.strip()}\n\n" if instruction else ""

    def ask_name(self, domain: Domain, world: World) -> str:
        """The question to which a world's label is the answer."""
        if self.question is None:
            return domain.question(world)
        return _fill(self.question, domain).replace("{world}", domain.write(world))

    def ask_point(self, domain: Domain, label: str) -> str:
        """The question to which a label's point is the answer."""
        template = self.locate_question or "Name: {label}\n{prefix}"
        return _fill(template, domain).replace("{label}", label)


def _fill(template: str, domain: Domain) -> str:
    # Not str.format, so that any other brace in a template is plain text.
    prefix = domain.default_world_prefix() if domain.world_prefix is None else domain.world_prefix
    return template.replace("{prefix}", prefix)
