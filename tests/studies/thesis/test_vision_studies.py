"""Studies 5 and 6, on drawn scenes and with a small ResNet."""

import math

import numpy as np
import pytest

from grounding.runs.study import Runtime
from grounding.studies.thesis.attention import analysis
from grounding.studies.thesis.attention.quality import bleu_scores
from grounding.studies.thesis.attention.tagging import tagger
from grounding.studies.thesis.datasets.base import Pair, Photo, Triple
from grounding.studies.thesis.datasets.demo import Demo
from grounding.studies.thesis.describe.detected import with_detected_boxes, with_detected_pairs
from grounding.studies.thesis.describe.inputs import Describer, DescriberInputs
from grounding.studies.thesis.vision.detection import Detection
from grounding.studies.thesis.vision.features import Resnet
from grounding.studies.thesis.vision_study import attention_on_boxes

LEFT, RIGHT = (0.0, 0.0, 2 / 7, 1.0), (4 / 7, 0.0, 1.0, 1.0)
PAIR = Pair(Triple("a red cup", "left of", "tea"), LEFT, RIGHT)


@pytest.fixture
def on_scenes(cli, resnet, tmp_path_factory):
    cache = tmp_path_factory.getbasetemp() / "scene-cache"
    usual = ["data=demo", "data.scenes=300", f"features.name={resnet}", f"cache={cache}"]
    usual += ["model.units=32", "training.batch_size=32", "training.learning_rate=0.01"]
    return lambda *arguments: cli(*usual, "training.dropout=0", *arguments)


@pytest.mark.parametrize("planted", [True, False])
def test_the_captioner_beats_the_blind_model_only_if_captions_are_true(on_scenes, noted, planted):
    done = on_scenes("study=attention", f"data.planted={planted}", "training.epochs=20")
    run = done.run
    assert (run.metrics["loss_gain"]["low"] > 0.05) == planted
    least_gain = min(run.metrics[gain]["low"] for gain in ("bleu_gain", "loss_gain"))
    assert planted or least_gain <= 0
    assert ("training.attention.no_better_than_blind" in noted) == (least_gain <= 0)
    nouns = [
        v for i in run.items for t, v in zip(i["tags"], i["visual"], strict=True) if t == "NOUN"
    ]
    assert done.values["visual_noun"] == pytest.approx(np.mean(nouns))
    assert {path.name for path in run.figures} >= {"words.png", "relations.pdf"}
    assert all(path.stat().st_size for path in run.figures)


@pytest.mark.parametrize(
    ("geometry", "planted", "helps"),
    [("none", True, False), ("viske", True, True), ("mask", True, True), ("viske", False, False)],
)
@pytest.mark.usefixtures("blank_figures")
def test_geometry_helps_where_only_geometry_tells_the_relation(on_scenes, geometry, planted, helps):
    job = [f"model.geometry={geometry}", f"data.planted={planted}", "training.epochs=30"]
    items = on_scenes("study=describe", *job).run.items
    at_relation = np.mean([item["losses"][3] for item in items])
    right = np.mean([item["relation"] in item["generated"] for item in items])
    if helps:
        assert at_relation < 0.3
        assert right > 0.9
    else:
        assert at_relation > 0.85 * math.log(4)  # One of four, at a guess.
        assert right < 0.5


def test_the_sweep_has_all_ten_models_and_shares_that_add_up(on_scenes):
    done = on_scenes("sweep=study6", "training.epochs=1", "limit=30", "boxes=given")
    assert done.status == 0, done.err
    assert len({run.titles["model"] for run in done.runs}) == 10
    for run in done.runs:
        losses = [loss for item in run.items for loss in item["losses"]]
        assert run.metrics["loss"]["value"] == pytest.approx(np.mean(losses))
        if run.titles["model"] != "simple":
            assert np.sum(list(run.items[0]["shares"].values()), axis=0) == pytest.approx(1)
    table = (done.folder / "tables" / "study6.md").read_text()
    assert table.count("## Held-out loss per word, in nats (synthetic data)") == 1
    assert "about 0.95" not in table


def test_td_swaps_the_geometry_with_the_crops(resnet):
    from grounding.studies.thesis.training.vocabulary import WordVocabulary

    def columns(sees):
        model = Describer(sees=sees, geometry="mask")
        inputs = DescriberInputs(
            Demo(scenes=30).photos().content, model, Resnet(name=str(resnet)), Runtime(), 0
        )
        return inputs.examples(inputs.pairs, WordVocabulary([])).columns

    ordered, mixed = columns("td_order"), columns("td")
    swapped = (mixed["crops"] != ordered["crops"]).all(axis=1)
    assert 5 < swapped.sum() < 25
    expected = np.where(swapped[:, None], np.roll(ordered["geometry"], 49, 1), ordered["geometry"])
    assert np.array_equal(mixed["geometry"], expected)


def test_attention_on_boxes_is_read_at_the_head_of_each_name_and_without_the_sentinel():
    attention = np.full((6, 50), 1 / 50)
    attention[2] = np.bincount([7, 7, 7, 3], minlength=50) / 8 + np.eye(50)[49] / 2
    assert attention_on_boxes(PAIR, attention) == {
        "target": pytest.approx({"target": 0.75, "landmark": 2 / 7, "even": 2 / 7}),
        "landmark": pytest.approx({"target": 0, "landmark": 3 / 7, "even": 3 / 7}),
    }


def test_the_tables_by_tag_and_by_relation_match_a_case_worked_by_hand():
    words = tuple("a dog sits in front of a red car".split())
    visual = np.arange(1, 10) / 10
    attention = np.column_stack([np.outer(visual, np.eye(49)[0]), 1 - visual])
    caption = analysis.Caption(Photo("p", b""), words, tagger()(words), attention)
    assert [caption.tags[i] for i in (0, 1, 2, 3, 7, 8)] == "DET NOUN VERB ADP ADJ NOUN".split()
    cells = {c[:2]: c.value for c in analysis.by_tag([caption])[1].cells}
    assert [cells["DET", key] for key in ("Count", "Mean", "SD")] == pytest.approx(
        [2, 0.4, 0.18**0.5]
    )
    cells = {
        c[:2]: c.value for c in analysis.by_relation(analysis.around_relations([caption])).cells
    }
    keys = ("Target", "Relation", "Landmark", "Relation's spread")
    assert [cells["front", key] for key in keys] == pytest.approx([0.2, 0.5, 0.9, 1])


def test_bleu_is_sacrebleus_corpus_score():
    from sacrebleu import corpus_bleu

    said = ["a dog runs on the grass", "two men sit", "a red car in the street"]
    first = ["a dog runs on the green grass", "two men sit on a bench", "a car in the street"]
    second = ["the dog is on the grass", "men resting", "a red car parked in town"]

    def split(texts):
        return [tuple(text.split()) for text in texts]

    scores = bleu_scores(
        split(said), split(first), list(map(split, zip(first, second, strict=True)))
    )
    expected = corpus_bleu(said, [first, second], tokenize="none").score / 100
    assert [score["value"] for score in scores.values()] == pytest.approx(
        [expected, 1, expected - 1]
    )


def test_given_boxes_give_way_to_the_nearest_detection_or_the_whole_image():
    near, far = Detection("cup", 0.8, (0, 0, 0.3, 0.9)), Detection("pot", 0.9, (0.2, 0, 0.5, 1))
    photo = Photo("p", b"", pairs=[PAIR])
    assert with_detected_boxes(photo, [far, near]).pairs == [(PAIR.triple, near.box, (0, 0, 1, 1))]
    assert with_detected_pairs(photo, [far, near]).pairs == [
        (("cup", "", "pot"), near.box, far.box)
    ]
    assert with_detected_pairs(photo, [far]).pairs[0].triple.landmark == "the scene"


def test_a_users_photo_is_described_with_a_detectors_boxes(on_scenes, tmp_path):
    from transformers import DetrConfig, DetrForObjectDetection, ResNetConfig

    backbone = ResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"]
    )
    shape = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "num_queries": 5}
    config = DetrConfig(backbone_config=backbone, id2label={0: "cat", 1: "mat"}, **shape)
    DetrForObjectDetection(config).save_pretrained(tmp_path / "detr")
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "mine.png").write_bytes(Demo(scenes=30).photos().content[0].source)
    (tmp_path / "own" / "bad.jpg").write_text("no image")
    job = ["study=describe", "limit=30", "training.epochs=1", "detector.side=64"]
    done = on_scenes(
        *job, "detector.name=detr", "detector.threshold=0", "boxes=detected", "own_photos=own"
    )
    values = done.values
    assert values["loss_detected"] - values["loss"] == pytest.approx(values["detected_rise"])
    assert done.out.count("mine.png") == 3
    assert "bad.jpg" in done.out
    assert (done.run.path / "own_photos.png").is_file()
    assert on_scenes(*job, "own_photos=nowhere").fails_with("There is no nowhere")
