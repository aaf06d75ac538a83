"""Whether a checkpoint's parts fit each other and a request, found without its weights."""

from collections.abc import Mapping, Sequence

from grounding.errors import Refused, require
from grounding.models.interface import Request
from grounding.models.local.pretrained import Pretrained
from grounding.models.local.tokens import Tokens, tokenise, unknown_token
from grounding.runs.grouping import group_by
from grounding.text.sentences import note


def check_predicts_text(model: Pretrained, request: Request) -> None:
    """Refuse a checkpoint whose head cannot give what the request asks for."""
    config = model.architecture
    if head := next(filter(_has_another_head, config.architectures or ()), None):
        raise Refused(
            f"{model.name} is a {head}, whose head does not predict the next token, so it is not "
            "a causal language model. Give the language model that it was made from or, for a "
            f"masked one, use model=bert-in-context model.name={model.name}."
        )
    if _is_a_bare_encoder(model):
        raise Refused(f"{model.name} is an encoder, which writes no text. Use study=geometry.")
    tokens = model.tokenizer.encode(request.prefix[:2000] + request.queries[0])
    if tokens.count(unknown_token(model.tokenizer)) > len(tokens) / 2:
        raise Refused(
            f"The tokenizer of {model.name} cannot spell the prompt: most of it becomes "
            f"{model.tokenizer.unk_token}. Check its tokenizer files, and the prompt's language."
        )
    if config.is_encoder_decoder and request.operation == "score_texts":
        raise Refused(
            f"{model.name} is an encoder-decoder, which gives no probability to a text by itself. "
            "Use a causal model."
        )
    if config.is_encoder_decoder and request.operation == "score_words":
        raise Refused(
            f"{model.name} is an encoder-decoder, which does not continue a text, so it cannot "
            "compare words. Ask it with a numbered scale."
        )
    if config.is_encoder_decoder and request.form == "chat":
        raise Refused(f"{model.name} is an encoder-decoder, which needs model.chat=false.")


def _has_another_head(saved_as: str) -> bool:
    """Whether transformers' class of this name puts layers on a network, and cannot generate."""
    import transformers

    kind = getattr(transformers, saved_as, None)
    if kind is None or not hasattr(kind, "can_generate"):
        return False  # Its weights will show.
    is_bare = kind is transformers.MODEL_MAPPING.get(kind.config_class, None)
    return not (is_bare or kind.can_generate())


def _is_a_bare_encoder(model: Pretrained) -> bool:
    """Saved with no head, as sentence embedders and CLIP are. A bare GPT-2 has its embeddings."""
    import transformers

    config, kind = model.architecture, type(model.architecture)
    bare = getattr(transformers.MODEL_MAPPING.get(kind, None), "__name__", None)
    if config.architectures != [bare] or config.is_encoder_decoder:
        return False
    is_masked = kind in transformers.MODEL_FOR_MASKED_LM_MAPPING
    return is_masked or kind not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING


def check_can_edit(model: Pretrained, fills_masks: bool) -> None:
    """Refuse a checkpoint whose answers come from no one stack of blocks, or that hides a name."""
    if model.architecture.is_encoder_decoder or (not fills_masks and _is_a_bare_encoder(model)):
        raise Refused(
            f"{model.name} reads with an encoder, and steering needs a causal language model or a "
            "masked one with its head, in which an answer follows from the name's states."
        )
    if not model.tokenizer.is_fast:
        raise Refused(f"The tokenizer of {model.name} cannot say where a name's tokens are.")


def check_token_ids(model: Pretrained, inputs: Sequence[Tokens]) -> None:
    """Refuse tokens that the model has no embedding for."""
    size = model.architecture.get_text_config().vocab_size
    if (largest := max(max(tokens, default=0) for tokens in inputs)) >= size:
        raise Refused(
            f"The tokenizer of {model.name} has ids that the model lacks: it gives "
            f"{model.tokenizer.decode([largest])!r} the id {largest}, and the model has {size} "
            "embeddings. Use the model's own tokenizer, or resize and train its embeddings."
        )


def check_words_differ(model: Pretrained, words: Mapping[str, Tokens]) -> None:
    """Refuse words, or a scale's answers, whose probability would not be their own."""
    for word, tokens in words.items():
        require(
            tokens and unknown_token(model.tokenizer) not in tokens,
            f"The tokenizer of {model.name} cannot spell the word {word!r}. Choose another word, "
            "or a model that knows its language.",
        )
    for alike in group_by(words, words.__getitem__).values():
        require(
            len(alike) == 1,
            f"The tokenizer of {model.name} spells the words {' and '.join(map(repr, alike))} "
            "alike, and so cannot tell them apart. Keep one of them.",
        )


def misreadings(model: Pretrained, request: Request) -> list[str]:
    """Warnings about what the model cannot read as it was written."""
    tokenizer, notes = model.tokenizer, list[str]()
    text = request.prefix + request.queries[0] + " ".join(request.labels)
    if unknown_token(tokenizer) is not None:
        characters = sorted(set(text))
        spelt = zip(characters, tokenise(tokenizer, characters, False, {}), strict=True)
        if lost := "".join(c for c, tokens in spelt if tokenizer.unk_token_id in tokens):
            notes.append(note("models.unknown_characters", characters=lost[:40]))
    if model.architecture.is_encoder_decoder and not model.window:
        length = len(tokenizer.encode(request.prefix + request.queries[0]))
        if length > (usual := tokenizer.model_max_length):
            notes.append(note("models.long_input", length=length, usual=usual))
    return notes
