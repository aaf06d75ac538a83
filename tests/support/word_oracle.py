"""Tiny causal and masked models, and a word's score from one plain pass of each."""

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForMaskedLM, BertTokenizer

from grounding.models.local.engine.choice import EngineChoice, Outcome
from tests.support import DEVICE, plain_logprob
from tests.support.families import OFF_THE_TREE, ON_THE_TREE

PIECES = "i think is we call red dark slate grey blue green z ##y ##x ##der ##di ##sh qu ##ux"
PIECES += " . 。 1 很 好 坏 不"
FAMILIES = [*ON_THE_TREE, *((kind, settings) for kind, settings, _ in OFF_THE_TREE)]
RUNTIME = {"devices": "cpu" if DEVICE == "cpu" else "auto"}


def word_pieces():
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *PIECES.split()]
    return BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)})


def tiny_masked(kind="bert", **settings):
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    shape |= {"intermediate_size": 48, "vocab_size": len(word_pieces()), "pad_token_id": 0}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, initializer_range=0.3, **shape, **settings)
    return with_biases(AutoModelForMaskedLM.from_config(config).eval())


def with_biases(network):
    """They start at 0, which would hide one that is left out."""
    for name, weight in network.named_parameters():
        if name.endswith("bias"):
            weight.data.normal_(std=0.3, generator=torch.Generator().manual_seed(0))
    return network


def saved(network, tokenizer, folder):
    """With weights that `mixed` does not round."""
    for weight in network.parameters():
        weight.data = weight.data.bfloat16().float()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def spare_the_trees_proof(monkeypatch, kind, settings):
    """It would take a third of the time, and the engine's own tests show that these pass it."""
    if (kind, settings) in ON_THE_TREE:
        monkeypatch.setattr(EngineChoice, "_prove", lambda _, length: Outcome(length, "tree"))


def causal_oracle(network, tokenizer, text, word, lead=" "):
    context = tokenizer.encode(text)
    return plain_logprob(network, context, tokenizer.encode(text + lead + word)[len(context) :])


@torch.no_grad()
def masked_oracle(network, tokenizer, text, word, stop="."):
    pieces = tokenizer.encode(word, add_special_tokens=False)
    tokens = torch.tensor([tokenizer.encode(text + " [MASK]" * len(pieces) + stop)])
    logits = network(tokens.to(network.device)).logits[tokens == tokenizer.mask_token_id]
    return float(logits.log_softmax(dim=-1)[range(len(pieces)), pieces].sum())


def centred(scores):
    return scores - np.mean(scores, axis=-1, keepdims=True)
