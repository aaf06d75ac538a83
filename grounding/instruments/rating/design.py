"""The settings that decide what a model is asked, for any study that asks for ratings."""

from dataclasses import dataclass, replace
from pathlib import Path

from grounding.errors import Refused, require
from grounding.instruments.rating.angles import angles
from grounding.instruments.rating.levels import choice_of, contrast_of, property_of
from grounding.instruments.rating.prompts import Prompt, draw_prompts
from grounding.instruments.rating.properties import Property, built_in, named_by
from grounding.instruments.rating.question_files import read_questions
from grounding.instruments.rating.questions import SLOT, Contrast, Question, as_typed
from grounding.instruments.rating.scales import Scale
from grounding.instruments.rating.stimuli import Stimuli
from grounding.instruments.sample import MOST_AXES
from grounding.spaces.domain import Domain
from grounding.spaces.files.columns import as_list

SCALE = (1, 2, 3, 4, 5, 6, 7, 8, 9)
EXAMPLES = 12

Words = tuple[str | int, ...] | str | None


@dataclass(frozen=True, kw_only=True)
class Design:
    """How ratings are asked for.

    By default a property is a contrast of words, wherever it has words and the model can compare
    them. Setting `question`, `instruction`, `scale`, `examples` or `shuffle_labels` asks for an
    answer on a scale.

    Attributes:
        low_words: The words for the property's low end. With None, a built-in one has its own.
        high_words: Those for its high end.
        frames: Sentences with `{name}` that end just before such a word. They may name any column.
        question: The text up to the answer, with `{name}`, or `{first}` and `{second}` for a
            pair. It may name any column, and `{axis}`. None takes each axis's own question.
        instruction: Text before the examples. With None, only an axis's own question has one.
        scale: The answers from low to high. None is 1 to 9.
        questions: A YAML file with the words or the question for each of several axes.
        examples: How many rated rows a prompt shows. None is 12, but it is 0 for a chat model, an
            API or a matrix's pairs unless another setting asks on a scale.
        prompts: How many times the examples are drawn.
        shuffle_labels: Whether the examples' answers are shuffled among them, as a control.
        seed: Decides the sample, the examples and any sampled answers.
    """

    low_words: Words = None
    high_words: Words = None
    frames: tuple[str, ...] | str | None = None
    question: str | None = None
    instruction: str | None = None
    scale: tuple[int | float | str, ...] | None = None
    questions: str | None = None
    examples: int | None = None
    prompts: int = 5
    shuffle_labels: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        require(self._scale and (self.examples or 0) >= 0, "examples must be 0 or more.")
        require(self.prompts >= 1, "prompts must be 1 or more.")
        for_contrast = self._set("low_words", "high_words", "frames")
        require(
            not (for_contrast and self._for_scale),
            f"{' and '.join(for_contrast)} would ask for a contrast of words, and "
            f"{' and '.join(self._for_scale)} for an answer on a scale. Give one or the other.",
        )
        for key in self._set("question") + (["low_words"] if self._own_contrast else []):
            require(not self.questions, f"Give {key} or questions, not both.")
        if self.shuffle_labels and self.examples in (0, 1):
            raise Refused("shuffle_labels needs examples to shuffle. Set examples to 2 or more.")

    def asking(
        self, domain: Domain | None, stimuli: Stimuli, takes_contrasts: bool
    ) -> dict[str, Question | Contrast]:
        """How each axis is asked about, but for `angles`. Names without values have the axis ""."""
        axes, given = self._given(stimuli)
        left_out = angles(domain)
        if not (axes := [axis for axis in axes if axis not in left_out]):
            raise Refused(
                f"The axis {', '.join(map(repr, left_out))} is an angle, which has no low end and "
                "no high end to rate between. Use study=geometry or study=mapping."
            )
        if stimuli.are_pairs and (
            self.frames or any(isinstance(g, Contrast) for g in given.values())
        ):
            raise Refused("A contrast of words is about one name, and domain=matrix rates pairs.")
        asking: dict[str, Question | Contrast] = {}
        for axis in axes:
            own = given.get(axis.casefold())
            about = None if own else built_in(domain, axis) or named_by(axis)
            level = domain.level_of.get(axis) if domain and not own else None
            usual = contrast_of(level) if level else about and about.contrast
            contrast = own if isinstance(own, Contrast) else usual and usual.in_frames(self.frames)
            if contrast and takes_contrasts and not self._for_scale:
                asking[axis] = contrast
                continue
            require(
                contrast or own or self.frames is None,
                f"frames need words for the two ends of {axis!r}. Give low_words and high_words.",
            )
            is_usual = not (self._for_scale or isinstance(own, Question))
            if level and is_usual:
                asking[axis] = choice_of(level)
                continue
            examples = 0 if is_usual and (stimuli.are_pairs or not takes_contrasts) else EXAMPLES
            question = self._on_scale(own, domain, stimuli, axis)
            examples = examples if self.examples is None else self.examples
            asking[axis] = replace(question.about(axis), examples=examples)
        return asking

    @property
    def columns_read(self) -> list[str]:
        """The columns that its texts name, by which a model can tell rows of one name apart."""
        texts = [self.question or "", *as_list(self.frames)]
        if self.questions:
            for each in read_questions(
                Path(self.questions).expanduser(), self._scale, None
            ).values():
                texts += each.frames if isinstance(each, Contrast) else [each.text]
        return [
            slot for text in texts for slot in SLOT.findall(text) if slot not in ("name", "axis")
        ]

    def draw(self, question: Question, stimuli: Stimuli, axis: str) -> list[Prompt]:
        """The prompts of one question. With no examples there is only one."""
        truth = stimuli.truth[axis]
        return draw_prompts(question, stimuli, truth, self.prompts, self.seed, self.shuffle_labels)

    @property
    def _scale(self) -> Scale:
        return Scale.of(SCALE if self.scale is None else self.scale)

    @property
    def _for_scale(self) -> list[str]:
        """The settings that ask for answers on a scale."""
        shuffled = ["shuffle_labels"] if self.shuffle_labels else []
        return self._set("question", "instruction", "scale", "examples") + shuffled

    @property
    def _own_contrast(self) -> Contrast | None:
        if not self._set("low_words", "high_words"):
            return None
        return Contrast.of(self.low_words or (), self.high_words or (), self.frames)

    def _set(self, *keys: str) -> list[str]:
        return [key for key in keys if getattr(self, key) is not None]

    def _given(self, stimuli: Stimuli) -> tuple[list[str], dict[str, Question | Contrast]]:
        """The axes, and what the user said of any, by its heading in lower case."""
        axes = list(stimuli.truth) or [""]
        own: Question | Contrast | None = self._own_contrast
        if self.question is not None:
            own = Question(as_typed(self.question), "", self._scale)
        if own:
            require(
                len(axes) == 1 or "{axis}" in f"{self.question}{self.instruction}",
                f"One {'question' if self.question else 'pair of ends'} cannot ask for "
                f"{', '.join(axes)}. {'Put {axis} in it, choose' if self.question else 'Choose'} "
                "one with domain.coordinates, or give each its own in a file, as questions=FILE.",
            )
            return axes, {axis.casefold(): own for axis in axes}
        if not self.questions:
            return axes, {}
        given = read_questions(Path(self.questions).expanduser(), self._scale, self.frames)
        axes = axes if stimuli.truth else list(given)
        for heading in given:
            require(
                heading.casefold() in map(str.casefold, axes) or heading in stimuli.columns,
                f"{self.questions} has a question for {heading!r}, which is no column. "
                f"The axes are: {', '.join(axes)}.",
            )
        return axes, {heading.casefold(): asked for heading, asked in given.items()}

    def _on_scale(
        self, own: Question | Contrast | None, domain: Domain | None, stimuli: Stimuli, axis: str
    ) -> Question:
        if isinstance(own, Question):
            question, keeps_instruction = own, bool(own.instruction)
        else:
            about = Property.of_heading(axis, own) if own else built_in(domain, axis)
            if domain and not about and axis in domain.level_of:
                about = property_of(domain.level_of[axis])
            if not about and any(map(str.isalpha, axis)) and len(stimuli.truth) > MOST_AXES:
                raise Refused(
                    f"The table has {len(stimuli.truth):,} columns of values, and at most "
                    f"{MOST_AXES} are rated by their headings. Choose some with domain.coordinates."
                )
            if not (about or any(map(str.isalpha, axis))):
                raise Refused(
                    "These names have no named scale to rate. Say what to ask, as in "
                    "low_words=[bad,unpleasant,awful] high_words=[good,pleasant,wonderful]."
                )
            about = about or Property.of_heading(axis)
            question, keeps_instruction = about.on_scale(self._scale, stimuli.slots), False
        if self.instruction is None or keeps_instruction:
            return question
        return replace(question, instruction=as_typed(self.instruction))
