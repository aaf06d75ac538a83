"""Networks whose use of a direction is known, and a table of made-up words for them."""

import csv
import random
import string

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from grounding import api
from tests.support import DEVICE, tiny_model

COUNT, WIDTH = 600, 64
# The dimensions of a planted state. The rest are noise.
CONSTANT, ANSWER, CLEAN, NOISY, CORRELATE, SIZE, DISTRACTION = range(7)
QUESTION_WORDS = ("warmth", "Warmth", "size", "of", "is", "Is", "a")
ASKING = {"question": "{axis} of {name} is", "scale": ["low", "high"], "examples": 0}


class Planted:
    """A table of made-up words, and Llamas whose last block copies chosen dimensions of a word."""

    def __init__(self, folder):
        stream, rng = random.Random(0), np.random.default_rng(0)
        self.names = ["".join(stream.choices(string.ascii_lowercase, k=7)) for _ in range(COUNT)]
        warmth, size, other = rng.standard_normal((3, COUNT))
        glow = 0.7 * warmth + 0.7 * other
        self.states = rng.standard_normal((COUNT, WIDTH))
        self.states[:, CLEAN] = warmth + 0.1 * self.states[:, CLEAN]
        self.states[:, NOISY] += warmth
        self.states[:, [ANSWER, CORRELATE, SIZE]] = np.transpose([0 * size, glow, size])
        self.folder, self.path = folder, folder / "words.csv"
        with self.path.open("w", newline="") as file:
            rows = zip(self.names, warmth, size, glow, 2 * warmth, np.exp(glow / 2), strict=True)
            csv.writer(file).writerows(
                [["word", "warmth", "size", "glow", "twice", "skewed"], *rows]
            )
        words = ["<s>", "<unk>", "low", "high", *self.names, *QUESTION_WORDS]
        backend = Tokenizer(models.WordLevel({w: i for i, w in enumerate(words)}, "<unk>"))
        backend.pre_tokenizer = pre_tokenizers.Whitespace()
        backend.post_processor = processors.TemplateProcessing(
            "<s> $A", special_tokens=[("<s>", 0)]
        )
        self.tokenizer = PreTrainedTokenizerFast(
            tokenizer_object=backend, bos_token="<s>", eos_token="<s>", unk_token="<unk>"
        )

    @torch.no_grad()
    def network(self, *reads, on_scale=10.0):
        network = tiny_model(
            "llama", len(self.tokenizer), hidden_size=WIDTH, tie_word_embeddings=False
        )
        for name, weight in network.named_parameters():
            weight.fill_("norm" in name)
        table = network.model.embed_tokens.weight
        table[4 : 4 + COUNT] = torch.tensor(self.states)
        table[:, CONSTANT] = 80  # So large that the norms only divide by 10.
        # With no queries or keys, the last token takes the mean of all five.
        attention = network.model.layers[1].self_attn
        attention.v_proj.weight[0, list(reads)] = 10
        attention.o_proj.weight[ANSWER, 0] = 5
        network.lm_head.weight[2:4, ANSWER] = torch.tensor([-1.0, 1.0])
        network.lm_head.weight[2:4, CONSTANT] = on_scale / 8
        return network.to(DEVICE)

    def steer(self, network, coordinates=("warmth",), **settings):
        domain = api.Table(path=str(self.path), coordinates=coordinates)
        settings = ASKING | {"verdict_only": True, "tested": 32, "out": self.folder} | settings
        return api.steer(api.InMemory(network, self.tokenizer), domain, **settings)
