"""A few-shot prompt as a conversation: each example is a user's turn and the assistant's reply."""

import re
from dataclasses import replace
from datetime import datetime

from grounding.errors import GroundingError, first_line, require
from grounding.models.interface import Request
from grounding.models.local.tokens import Tokenizer

_SLOT = "\ue000slot\ue000"
_EXCHANGE = [{"role": "user", "content": "?"}, {"role": "assistant", "content": _SLOT}]
# Some templates print the date, which would make every day's run another. This is Llama's default.
_TODAY = datetime(2024, 7, 26)
_DATE = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")

OPEN_THOUGHT, CLOSE_THOUGHT = "<think>", "\n</think>\n\n"


def as_chat(
    request: Request, tokenizer: Tokenizer, system: str | None, thinking: int = 0
) -> Request:
    """Render the template once around a slot, so that the queries still share a prefix.

    The input ends where a reply starts: at its reasoning if that may have `thinking` tokens, and
    else at its answer.
    """
    require(tokenizer.chat_template, "This model has no chat template. Set model.chat=false.")

    def render(query: str) -> str:
        return _render(tokenizer, request.conversation(query, system), thinks=thinking > 0)

    prefix, _, suffix = render(_SLOT).partition(_SLOT)
    first = request.queries[0]
    readings = [request, replace(request, trims="last"), replace(request, trims="both")]
    fitting = [each for each in readings if render(first) == prefix + each.as_read(first) + suffix]
    require(fitting, "This model's chat template rewrites the user's text. Set model.chat=false.")
    request = fitting[0]
    is_thinking = suffix.rfind(OPEN_THOUGHT) > suffix.rfind(CLOSE_THOUGHT.strip())
    if thinking:
        require(
            is_thinking or CLOSE_THOUGHT.strip() in str(tokenizer.chat_template),
            f"This model's chat template has no place for reasoning in {OPEN_THOUGHT}. "
            "Set model.thinking_tokens=0.",
        )
        suffix += "" if is_thinking else f"{OPEN_THOUGHT}\n"
        return replace(request, prefix=prefix, suffix=suffix, form="chat", thinking=thinking)
    suffix += CLOSE_THOUGHT if is_thinking else _before_reply(tokenizer)
    # A space belongs to the token that follows it, so it goes with the answer.
    opening = suffix.rstrip(" ")
    return replace(request, prefix=prefix, suffix=opening, form="chat", lead=suffix[len(opening) :])


def _before_reply(tokenizer: Tokenizer) -> str:
    """What the template writes before an example's reply, and leaves out where it asks for one."""
    asked = _render(tokenizer, _EXCHANGE[:1])
    answered = _render(tokenizer, _EXCHANGE, open_reply=False).partition(_SLOT)[0]
    return answered.removeprefix(asked) if answered.startswith(asked) else ""


def end_of_turn(tokenizer: Tokenizer) -> str:
    """The text with which the chat template closes a reply, or else opens the next turn."""
    after = _render(tokenizer, _EXCHANGE, open_reply=False).partition(_SLOT)[2]
    if not after:
        going_on = [*_EXCHANGE, {"role": "user", "content": _SLOT}]
        after = _render(tokenizer, going_on, open_reply=False).split(_SLOT)[1]
    return after.rstrip() or after


def _render(
    tokenizer: Tokenizer,
    messages: list[dict[str, str]],
    open_reply: bool = True,
    thinks: bool = False,
) -> str:
    from jinja2 import TemplateError

    try:
        template = tokenizer.get_chat_template()
        text = tokenizer.apply_chat_template(
            messages,
            tokenize=False,
            add_generation_prompt=open_reply,
            enable_thinking=thinks,
            chat_template=_DATE.sub(lambda call: repr(_TODAY.strftime(call[2])), template),
        )
    except TemplateError as error:
        raise GroundingError(
            f"The chat template refuses this conversation: {first_line(error)}. "
            "Try model.system=null."
        ) from None
    assert isinstance(text, str)
    return text
