"""Templates whose line breaks and indentation mean nothing, while a user's text keeps its spaces.

Each run of white space in a template's own text becomes a mark. `flowed` then joins the marks.
"""

import re
from collections.abc import Iterator

from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream

_GAP = "\x1f"  # Python counts it as white space, so Jinja's `trim` removes it too.


class Flowing(Extension):
    """Marks the white space. Its environment needs `finalize=flowed`, for what macros give."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for token in stream:
            is_text = token.type == "data"
            yield token._replace(value=re.sub(r"[ \n]+", _GAP, token.value)) if is_text else token


def flowed(value: object) -> str:
    """What a template gave, with one space for each run of marks and none at its ends."""
    return " ".join(filter(None, str(value).split(_GAP)))
