"""Does a model's gradient give the effect of small real edits? Autograd can drop a path unseen."""

import numpy as np
from transformers import PreTrainedModel

from grounding.errors import Refused, first_line
from grounding.models.edits import Add, Gradients
from grounding.models.local.editing.blocks import Blocks
from grounding.models.local.editing.gradients import Differentiator
from grounding.models.local.editing.real import name_states, score_edited
from grounding.models.local.engine import mixed
from grounding.models.local.engine.memory import is_out_of_memory
from grounding.models.local.engine.proof import random_tokens
from grounding.models.local.words.passes import Passes
from grounding.models.local.words.reader import WordReader
from grounding.models.local.words.spelling import Text

# As shares of the state's size. Rounding swamps an edit that is too small, and one that is too
# large bends or changes experts, so any one of these may show that the two agree.
_STEPS = (1e-2, 1e-3, 1e-1, 1e-4)
_DIRECTIONS, _WORDS, _TOKENS = 5, 6, 4096
# As a share of the effect, by the bytes of each number in the model's states.
_TOLERANCE = {4: 0.02, 2: 0.25}


@mixed.unrounded()
def prove_gradients(
    model: PreTrainedModel, passes: Passes, blocks: Blocks, mask: int | None
) -> None:
    """Refuse a model on which they differ. Every path starts at layer 0, so that is edited."""
    try:
        gap = _smallest_gap(model, passes, blocks, mask)
    except RuntimeError as error:  # Some kernels have no backward pass, and say so.
        if is_out_of_memory(error):
            raise
        fault = f"it has no backward pass ({first_line(error)})"
    else:
        if gap <= _tolerance(model):
            return
        fault = f"its gradient differs from small real edits by {gap:.0%} of their effect"
    advice = " Use model.precision=mixed or float32." if model.dtype.itemsize < 4 else ""
    raise Refused(
        f"This {model.config.model_type} model cannot be steered by its gradient: {fault}.{advice}"
    )


def _tolerance(model: PreTrainedModel) -> float:
    return _TOLERANCE[min(model.dtype.itemsize, 4)]


def _smallest_gap(
    model: PreTrainedModel, passes: Passes, blocks: Blocks, mask: int | None
) -> float:
    tokens = random_tokens(model, 5 + _WORDS)
    texts = [Text(tokens[:5], name=range(2, 4))]
    words = [(token,) for token in tokens[5:]]
    contrasts = np.diff(np.eye(_WORDS), axis=0)
    asked = Gradients({}, (0,), contrasts.tolist())
    (found,) = Differentiator(passes, blocks, words, mask, asked).gradients(texts, _TOKENS)
    directions = np.random.default_rng(0).standard_normal((_DIRECTIONS, blocks.width), np.float32)
    predicted = directions @ found[0][:, 0].T

    reader = WordReader(passes, words, mask)
    (states,) = name_states(reader, blocks, 0, texts, _TOKENS)
    size, smallest = float(np.sqrt(np.square(states[0]).mean())) or 1.0, np.inf
    for step in _STEPS:
        additions = [Add(0, each, sign * step * size) for sign in (1, -1) for each in directions]
        *_, scores = score_edited(reader, blocks, texts, [additions], _TOKENS)
        raised, lowered = np.split(scores[0], 2)
        effects = (raised - lowered) @ contrasts.T / (2 * step * size)
        errors, sizes = (np.linalg.norm(x, axis=1) for x in (predicted - effects, effects))
        # The median, since an edit in one direction may change a token's experts.
        smallest = min(smallest, float(np.median(errors / np.maximum(sizes, 1e-30))))
        if smallest <= _tolerance(model):
            break
    return smallest
