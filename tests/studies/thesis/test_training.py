"""The training loop, the LSTM, beam search and the scoring interface."""

import itertools
import math

import numpy as np
import pytest
import torch

from grounding.errors import GroundingError
from grounding.models.local.causal import Causal
from grounding.runs.study import Runtime
from grounding.studies.thesis.attention.network import SentinelCaptioner
from grounding.studies.thesis.describe.network import AttendingDescriber
from grounding.studies.thesis.training import loop
from grounding.studies.thesis.training.beam import generate
from grounding.studies.thesis.training.examples import Examples
from grounding.studies.thesis.training.lstm import LanguageLstm
from grounding.studies.thesis.training.settings import Training
from grounding.studies.thesis.training.trainer import Trainer
from grounding.studies.thesis.training.vocabulary import START, WordVocabulary
from tests.support import DEVICE, plain_logprob, tiny_model

CORPUS = {("a", "b"): 60, ("a", "c", "c"): 30, ("c",): 10}
VOCABULARY = WordVocabulary(CORPUS)
EXAMPLES = Examples({"tokens": VOCABULARY.encode([s for s, n in CORPUS.items() for _ in range(n)])})


def new_trainer(cache=None, seed=0, device="cpu", **settings):
    usual = {"epochs": 6, "batch_size": 25, "learning_rate": 0.02, "dropout": 0.2}
    return Trainer(Runtime(cache, device), Training(**usual | settings), seed)


def trained(trainer, examples=EXAMPLES, validation=None, units=8):
    network = trainer.train(
        "test", lambda: LanguageLstm(7, units, dropout=0.2), examples, validation
    )
    return torch.cat([weights.flatten() for weights in network.parameters()]).tolist()


def test_an_lstm_learns_the_frequencies_of_its_sentences():
    trainer = new_trainer(device=DEVICE, epochs=150, batch_size=100, dropout=0.0)
    score = trainer.lstm_scorer("test", 8, VOCABULARY, CORPUS)
    assert np.exp(score([*CORPUS, ("a",)])) == pytest.approx([0.6, 0.3, 0.1, 0], abs=0.02)
    assert score([("c",)]) == pytest.approx(
        score(list(CORPUS))[2:], abs=1e-5
    )  # Whatever the padding.


@pytest.mark.parametrize("validation", [None, Examples({"tokens": VOCABULARY.encode([("b",)])})])
def test_a_resumed_training_equals_an_unbroken_one(tmp_path, monkeypatch, validation):
    monkeypatch.setattr(loop, "SAVE_EVERY_SECONDS", 0)
    steps, losses = [], LanguageLstm.losses

    def counted(self, batch):
        steps.extend([None] * self.training)
        if len(steps) == 14:
            raise KeyboardInterrupt
        return losses(self, batch)

    unbroken = trained(new_trainer(), validation=validation)
    monkeypatch.setattr(LanguageLstm, "losses", counted)
    with pytest.raises(KeyboardInterrupt):
        trained(new_trainer(tmp_path), validation=validation)
    assert trained(new_trainer(tmp_path), validation=validation) == unbroken
    assert trained(new_trainer(tmp_path), validation=validation) == unbroken
    assert len(steps) == 14 + 3 * 4


def test_the_weights_kept_are_those_of_the_best_epoch():
    trainer, unlike = new_trainer(), Examples({"tokens": VOCABULARY.encode([("b", "a", "a", "a")])})
    weights = trained(trainer, validation=unlike)
    kept = trainer.runtime.facts["trainings"][0]["kept"]
    assert kept < 6
    assert weights == trained(new_trainer(epochs=kept))


def test_a_checkpoint_serves_only_the_same_training_and_only_if_it_is_whole(tmp_path):
    weights = trained(new_trainer(tmp_path))
    (path,) = tmp_path.rglob("*.pt")
    content = path.read_bytes()
    place = content.index(np.float32(weights[:2]).tobytes())
    path.write_bytes(content[:place] + b"\0\0\0\0" + content[place + 4 :])
    assert trained(new_trainer(tmp_path)) == weights
    others = [
        trained(new_trainer(tmp_path, seed=1)),
        trained(new_trainer(tmp_path, learning_rate=0.01)),
        trained(new_trainer(tmp_path, epoch_size=50)),
        trained(new_trainer(tmp_path), Examples({"tokens": EXAMPLES.columns["tokens"][::-1]})),
        trained(new_trainer(tmp_path), units=9),
    ]
    assert len({*map(tuple, [weights, *others])}) == 6


def test_a_training_that_diverges_is_no_result(monkeypatch):
    monkeypatch.setattr(LanguageLstm, "losses", lambda self, _: self.head.bias * math.inf)
    with pytest.raises(GroundingError, match="no longer finite"):
        trained(new_trainer())


def test_examples_of_one_photo_stay_together():
    photos = np.array([3, 9, 3, 5, 9, 3])
    order = loop.random_order(Examples({"photo": photos}, together="photo")).tolist()
    assert sorted(order) == list(range(6))
    assert len(list(itertools.groupby(photos[order]))) == 3


def sharpened(network):
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.8)
    return network.eval()


@pytest.mark.parametrize(
    "build",
    [lambda: SentinelCaptioner(7, 6, 5, 0.0), lambda: AttendingDescriber(7, 6, 5, 0.0, 49, 11)],
)
def test_a_wide_beam_finds_the_likeliest_of_all_sentences(build):
    draw = np.random.default_rng(0)
    sentences = [s for n in (1, 2, 3) for s in itertools.product("abc", repeat=n)]
    grids, shapes = draw.normal(size=(8, 50, 5)), draw.normal(size=(8, 11)).astype(np.float32)

    def examples(photos, texts):
        columns = {"tokens": VOCABULARY.encode(texts), "photo": photos, "geometry": shapes[photos]}
        return Examples(columns, lambda batch: batch | {"grid": grids})

    # A little training gives each photo its trainer favourite, and leaves rivals close behind.
    taught = examples(np.arange(24) % 8, [sentences[n] for n in draw.integers(3, 39, 24)])
    network, best = new_trainer(epochs=60, learning_rate=0.05).train("test", build, taught), []
    for photo in range(8):
        predictions = network.predict(examples(np.full(len(sentences), photo), sentences))
        best.append(sentences[np.argmax([p.logprobs.sum() for p in predictions])])
    found = generate(network, examples(np.arange(8), [()] * 8), width=40, most=3)
    assert list(map(VOCABULARY.decode, found)) == best
    assert len(set(best)) > 3


@torch.no_grad()
def test_the_captioner_follows_the_equations_of_its_paper():
    torch.manual_seed(0)
    net, grid, tokens = (
        sharpened(SentinelCaptioner(7, 6, 5, 0.0)),
        torch.randn(50, 5),
        [START, 4, 6],
    )
    batch = {"grid": grid[None], "photo": torch.tensor([0])}
    decoded = net.decode(torch.tensor([tokens]), net.encode(batch))
    regions, h, cell = net.part(grid[1:]).relu(), torch.zeros(6), torch.zeros(6)
    w_x, w_h = net.gate.weight.split(12, dim=1)
    for step, token in enumerate(tokens):
        x = torch.cat([net.embed.weight[token], net.whole(grid[0]).relu()])
        gate = torch.sigmoid(w_x @ x + w_h @ h)
        h, cell = net.step(x, (h, cell))
        sentinel = gate * cell.tanh()
        z = net.score(torch.tanh(net.region_key(regions) + net.query(h)))[:, 0]
        extra = net.score(torch.tanh(net.sentinel_key(sentinel) + net.query(h)))
        beta = torch.cat([z, extra]).softmax(0)[-1]
        mixed = beta * sentinel + (1 - beta) * (z.softmax(0) @ regions)
        assert torch.allclose(decoded.attention[0, step, -1], beta, atol=1e-5)
        assert torch.allclose(decoded.outputs[0, step], mixed + h, atol=1e-4)


@pytest.mark.parametrize("kind", ["gpt2", "bloom"])
def test_a_pretrained_model_scores_whole_sentences_as_a_plain_pass_does(tmp_path, tokenizer, kind):
    model = tiny_model(kind, len(tokenizer))
    model.save_pretrained(tmp_path / kind)
    tokenizer.save_pretrained(tmp_path / kind)
    sentences = [("cat", "on top of", "mat"), ("cat", "on", "mat"), ("red",), ("cat", "on", "mat")]
    texts = ["Cat on top of mat.", "Cat on mat.", "Red.", "Cat on mat."]
    expected = [plain_logprob(model, [0], tokenizer.encode(text)) for text in texts]
    trainer = new_trainer(tmp_path / "cache")
    score = trainer.pretrained_scorer(Causal(name=str(tmp_path / kind), chunk_tokens=12))
    assert score(sentences) == pytest.approx(expected, abs=1e-3)
    assert score(sentences[:2]) == pytest.approx(expected[:2], abs=1e-3)
    assert (trainer.runtime.facts["computed"], trainer.runtime.facts["cached"]) == (3, 2)
