"""The methods paragraphs of the thesis's six studies."""

import re

from grounding.models.local.pretrained import Pretrained
from grounding.report.methods import sources
from grounding.report.methods.setups import Setup, Setups, each, values, where
from grounding.text.lists import counted
from grounding.text.references import citep, citet

_JOINS = {"cat": "concatenated", "sum": "added", "mul": "multiplied"}
_VIEWS = {
    "simple": "the image's mean features",
    "bu49": "a grid of 49 cells",
    "td": "the two boxes' crops in random order",
    "td_order": "the two boxes' crops with the target first",
}
_BOXES = {"mask": "as two masks", "viske": "as eleven geometric features"}


def compose(setups: Setups) -> list[str]:
    """The sentences for runs of study 1."""
    held = [setup for setup in setups if setup["holdout"]]
    share = f"A share of {values(held, 'holdout')} of the phrases with “and” or “or”"
    return [
        *_opening(setups, "whether a language model that is told a location can compose terms"),
        "Templates were combined by “and”, “or” and “not”, and the corpus held each phrase for "
        "each cell in proportion to how well it fits there.",
        *where(setups, _frames),
        f"{share} was held out of training in {counted([len(held)], 'run')}." if held else "",
        f"The model was {_lstm(setups, 15)}, which read the cell beside each word.",
        *where(setups, _training),
        "The score is Spearman's correlation between a phrase's probability and its template over "
        "the 48 cells, beside that of the untrained network.",
    ]


def metaphor(setups: Setups) -> list[str]:
    """The sentences for runs of study 2."""
    joins = each(setups, lambda setup: _JOINS[setup["model.join"]], "or")
    relu = each(setups, lambda setup: "with" if setup["model.relu"] else "without", "or")
    frozen = "The layer kept its random initial weights."
    return [
        *_opening(setups, "whether word vectors show which adjective-noun pairs are metaphors"),
        f"The frozen word vectors were {each(setups, _vectors, 'or')}.",
        f"A pair's vectors were {joins}, mapped by one layer {relu} a ReLU, and classified by a "
        "logistic unit.",
        *where(setups, lambda setup: frozen if setup["model.random_w"] else ""),
        *where(setups, _protocol),
        *where(setups, _training),
        "The score is accuracy on the test pairs, beside that of always giving the commoner label.",
    ]


def bias(setups: Setups) -> list[str]:
    """The sentences for runs of study 3."""
    trained = [setup for setup in setups if setup.kind("model") == "Lstm"]
    networks = (
        f"We trained {_lstm(trained, 50)} on the natural frequencies, and another on "
        f"{values(trained, 'train_per_relation')} triples of each relation, both forwards and "
        "backwards."
    )
    frog = (
        "A pretrained model also compared sentences such as “The frog is outside the pond.” with "
        "their reverse, on model-labelled pairs of a small and a large thing, with “The frog and "
        "the pond.” as the control."
    )
    return [
        *_opening(setups, "whether functional relations are more predictable than geometric ones"),
        f"We measured the perplexity of triples of target, relation and landmark in "
        f"{values(setups, 'folds')} folds, each with {values(setups, 'test_per_relation')} test "
        "triples of each relation that had enough.",
        networks if trained else "",
        *where(trained, _training),
        _pretrained(setups),
        frog if any("frog" in setup.facts for setup in setups) else "",
    ]


def pvectors(setups: Setups) -> list[str]:
    """The sentences for runs of study 4."""
    trained = [setup for setup in setups if setup.kind("model") == "Lstm"]
    relations = counted((setup.facts["items"] for setup in setups), "relation")
    cut = [setup for setup in setups if setup["limit"]]
    return [
        *_opening(setups, "which spatial relations can stand in for each other"),
        f"A share of {values(setups, 'holdout')} of the descriptions was held out and put into "
        f"bins by relation, which gave {relations}.",
        f"At most {values(cut, 'limit')} sentences of a bin were scored." if cut else "",
        f"We trained {_lstm(trained, 300)} on the other descriptions." if trained else "",
        *where(trained, _training),
        _pretrained(setups),
        "A relation's vector holds the perplexity of each bin with that relation put in, after "
        "normalising, and the vectors were clustered by k-means.",
    ]


def attention(setups: Setups) -> list[str]:
    """The sentences for runs of study 5."""
    return [
        *_opening(setups, "for which words a captioner looks at the image"),
        f"We trained the captioner of {citet('lu2017sentinel')}, with "
        f"{values(setups, 'model.units')} units, and a blind LSTM of the same size.",
        *_vision(setups),
        "Visual attention is one minus the sentinel's weight, averaged by the parts of speech that "
        "the Hanover Tagger gave.",
        f"Captions were scored by BLEU-4 {citep('papineni2002bleu')}, computed with sacreBLEU "
        f"{citep('post2018sacrebleu')}.",
    ]


def describe(setups: Setups) -> list[str]:
    """The sentences for runs of study 6."""
    views = each(setups, lambda setup: _VIEWS[setup["model.sees"]], "or")
    placed = [setup for setup in setups if setup["model.geometry"] in _BOXES]
    runs = counted([len(placed)], "run")
    boxes = each(placed, lambda setup: _BOXES[setup["model.geometry"]], "or")
    return [
        *_opening(setups, "whether knowing where two things are helps a model to describe them"),
        f"A model of {values(setups, 'model.units')} units wrote the target, the relation and the "
        f"landmark, and saw {views}.",
        f"In {runs} it was also given the boxes {boxes}." if placed else "",
        *_vision(setups),
        "The score is the cross-entropy per word on held-out photos.",
        *where(setups, _detector),
    ]


def _opening(setups: Setups, question: str) -> list[str]:
    return [
        f"Following {citet('ghanimifard2020pond')}, we asked {question}.",
        f"We used {each(setups, _data)}.",
    ]


def _data(setup: Setup) -> str:
    """With its size, since a file of a data set is often only a part of it."""
    size = re.search(r"The data is ([\d,]+ \w+) from", " ".join(setup.facts["notes"]))
    return sources.data_set(setup) + (f" [{size[1]}]" if size else "")


def _frames(setup: Setup) -> str:
    if not setup["distractors"]:
        return ""
    frames = "each" if setup.facts["identity"]["protocol"] > 1 else "one, drawn at random,"
    return f"Every sentence stood in {frames} of five frames, such as “it is X the box”."


def _lstm(setups: Setups, usual_units: int) -> str:
    units = each(setups, lambda setup: setup["model.units"] or usual_units, "or")
    return f"an LSTM {citep('hochreiter1997lstm')} of {units} units"


def _training(setup: Setup) -> str:
    details = [
        f"for {counted([setup['training.epochs']], 'epoch')}",
        f"of at most {size:,} examples" if (size := setup["training.epoch_size"]) else "",
        f"in batches of {setup['training.batch_size']}",
        f"with a dropout of {dropout:g}" if (dropout := setup["training.dropout"]) else "",
    ]
    trainings = setup.facts.get("trainings", [])
    is_validated = any("validation" in training["epochs"][0] for training in trainings)
    return (
        f"Training used Adam {citep('kingma2014adam')} at a learning rate of "
        f"{setup['training.learning_rate']:g} {' '.join(filter(None, details))}"
        + (", and kept the epoch with the lowest validation loss." if is_validated else ".")
    )


def _pretrained(setups: Setups) -> str:
    models = each([setup for setup in setups if setup.kind("model") != "Lstm"], sources.model)
    return f"The sentences were scored by the pretrained {models}." if models else ""


def _vectors(setup: Setup) -> str:
    if "vectors" not in setup.facts["settings"]:
        return "those of the data set"
    if setup["vectors.path"]:
        return f"those in {setup.file_name('vectors.path')}"
    return f"the mean input embeddings of {_checkpoint(setup, 'vectors.model')}"


def _protocol(setup: Setup) -> str:
    match setup.kind("protocol"):
        case "RandomPairs":
            return (
                f"We trained on {setup['protocol.train_pairs']} random pairs and tested the rest."
            )
        case "CrossValidation":
            used = f"We used {setup['protocol.folds']}-fold cross-validation"
            flipped = ", training on one fold and testing the rest"
            return f"{used}{flipped}." if setup["protocol.flipped"] else f"{used}."
        case "Disjoint":
            return "Training and test pairs shared no adjective and no noun."
        case "Category":
            return "We trained on one model-labelled category of adjectives and tested the rest."
    return f"The protocol was {setup.own('protocol')}."


def _vision(setups: Setups) -> list[str]:
    networks = each(setups, lambda setup: _checkpoint(setup, "features.name"), "or")
    return [
        f"Image features came from a frozen {networks}.",
        f"Words seen fewer than {values(setups, 'min_count')} times counted as unknown.",
        *where(setups, _training),
        f"Text was generated by a beam search of width {values(setups, 'beam')}.",
    ]


def _detector(setup: Setup) -> str:
    if setup["boxes"] != "detected":
        return ""
    detector = _checkpoint(setup, "detector.name")
    return f"The model was also tested on the boxes found by {detector}."


def _checkpoint(setup: Setup, key: str) -> str:
    """The hub id under `key` with its paper, or the name of a folder."""
    return sources.cited(Pretrained.description({"name": str(setup[key])}, None))
