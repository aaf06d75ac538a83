"""How the six studies appear on the page."""

from collections.abc import Sequence
from typing import ClassVar

from grounding.runs.examples import Example
from grounding.runs.folder import Run
from grounding.studies.thesis.claims import Claim, ThesisPresenter
from grounding.text.numbers import number

_THESIS = "This is a study from Ghanimifard's thesis on spatial language (2020)."
_AGREEMENT = "Spearman's ρ with the templates"
_BOXES = "The target is in the solid box and the landmark in the dashed one."


class ComposePresenter(ThesisPresenter):
    """Study 1."""

    place = 11
    title = 'Does a language model learn what "and", "or" and "not" do to spatial words?'
    introduction = (
        'A template says how well a phrase such as "above" fits each cell around a landmark. A '
        "small language model is trained on phrases that were said of cells, and is told the cell. "
        "Its probability for a phrase, cell by cell, is then compared with that phrase's template.",
        _THESIS,
    )
    claims = (
        Claim(
            "Does it learn where each phrase is true?", "spearman_all", _AGREEMENT, "phrases", 0.0,
            controls={"the untrained network": "untrained_all"},
        ),
        Claim(
            'Does that hold for "a and b" when neither it nor "b and a" was seen?',
            "spearman_and_unmirrored", _AGREEMENT, "phrases", 0.0,
        ),
    )  # fmt: skip
    captions: ClassVar = {
        "templates": (
            "Templates, and what the model learned",
            "Each square is the grid around a landmark, and brighter cells fit the phrase better. "
            "The phrases were chosen by name, and not by how well they were learned.",
        )
    }

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[0]
        item = next((item for item in run.items if item["kind"] == "and"), run.items[0])
        facts = [("ρ after training", item["spearman"]), ("ρ untrained", item["untrained"])]
        return Example("One phrase", item["id"], [(name, number(rho)) for name, rho in facts])


class MetaphorPresenter(ThesisPresenter):
    """Study 2."""

    place = 12
    title = "Do word vectors show which adjective-noun pairs are metaphors?"
    introduction = (
        'A small network gets the fixed vectors of two words, as in "bright idea" or "bright '
        'painting", and must say whether the pair is a metaphor. It is tested on pairs that it was '
        "not trained on.",
        _THESIS,
    )
    claims = (
        Claim(
            "Does it tell metaphors from literal pairs?", "accuracy", "Accuracy", "test pairs",
            "majority", "the commoner label",
        ),
    )  # fmt: skip

    def example(self, runs: Sequence[Run]) -> Example:
        item = runs[0].items[0]
        facts = [
            ("True answer", "metaphor" if item["is_metaphor"] else "literal"),
            ("The network's chance of a metaphor", number(item["probability"])),
        ]
        return Example("The first test pair", f"{item['adjective']} {item['noun']}", facts)


class BiasPresenter(ThesisPresenter):
    """Study 3."""

    place = 13
    title = "Do functional relations go with more predictable things than geometric ones?"
    introduction = (
        'A thing that is "in" or "on" another is usually held by it, while anything can be "above" '
        "anything. A language model scores triples of a target, a relation and a landmark. If "
        "functional relations keep narrower company, its perplexity is lower on theirs.",
        _THESIS,
    )
    claims = (
        Claim(
            "Is perplexity higher for geometric relations?", "class_ratio",
            "The ratio of geometric to functional perplexity", "relations", 1.0, "no difference",
            {"a model trained on equal numbers of each relation": "class_ratio_balanced"},
        ),
        Claim(
            "Is the frog outside the pond likelier than the pond outside the frog?",
            "frog_preferred", "The share of sentences likelier with the small thing first",
            "sentences", 0.5, controls={'the same with plain "and"': ("and", "Small thing first")},
        ),
    )  # fmt: skip

    def example(self, runs: Sequence[Run]) -> Example:
        item = runs[0].items[0]
        text = " ".join(item[part] for part in ("target", "relation", "landmark"))
        facts = {"Log-probability": "logprob", "With the two things exchanged": "exchanged"}
        return Example(
            "The first test triple", text, [(k, number(item[v])) for k, v in facts.items()]
        )


class PvectorsPresenter(ThesisPresenter):
    """Study 4."""

    place = 14
    title = "Which spatial relations can stand in for each other?"
    introduction = (
        "Each relation is put into the sentences of every other, and a language model scores the "
        "result. A relation's scores are its P-vector. The checks below reuse a few vectors for "
        "all their questions, so they have no intervals.",
        _THESIS,
    )
    claims = tuple(
        Claim(question, metric, "The share answered rightly", "questions", (row, "Chance"))
        for question, metric, row in (
            ('Do P-vectors solve "left is to right as above is to what"?', "analogy",
             "Analogies, single words"),
            ("Do they find the odd one out among three relations?", "odd_one_out",
             "Odd one out, single words"),
        )
    )  # fmt: skip
    captions: ClassVar = {
        "vectors": (
            "The P-vectors",
            "Each row is a relation, put into the sentences of each column's relation. White lines "
            "part the clusters of relations that behave alike.",
        )
    }

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[0]
        name = run.items[0]["id"]
        fits = sorted((item["perplexities"][name], item["id"]) for item in run.items)[:4]
        text = "\n".join(f"{relation}: perplexity {value:,.1f}" for value, relation in fits)
        facts = [("Sentences scored", str(run.items[0]["sentences"]))]
        return Example(f'The relations that best fit the sentences of "{name}"', text, facts)


class AttentionPresenter(ThesisPresenter):
    """Study 5."""

    place = 15
    title = "For which words does a captioner look at the image?"
    introduction = (
        "A network writes a caption for a photo, word by word. For each word it divides its "
        "attention between the image and what it already knows from the words so far. The share "
        "that goes to the image is its visual attention.",
        _THESIS,
    )
    claims = (
        Claim(
            "Does the image help it at all?", "loss_gain",
            "The fall in loss per word from a blind model's", "test words", 0.0, "no help",
        ),
        Claim(
            "How much does it look for nouns, and for prepositions?", "visual_noun",
            "The visual attention for nouns", "nouns",
            controls={"that for prepositions": "visual_adp"},
        ),
    )  # fmt: skip
    captions: ClassVar = {
        "words": (
            "Where the captioner looks",
            "Each row is one caption. The photo is lit where the attention is, and the number "
            "beside each word is its visual attention.",
        ),
        "relations": (
            "Attention around each relation",
            "Mean attention over the image, for a relation's word and for the nouns before it "
            "(the target) and after it (the landmark). Counts are in parentheses.",
        ),
    }

    def example(self, runs: Sequence[Run]) -> Example:
        item = runs[0].items[0]
        words = zip(item["caption"].split(), item["visual"], strict=True)
        text = "  ".join(f"{word}\N{NO-BREAK SPACE}{visual:.2f}" for word, visual in words)
        title = "The first test photo's caption, with each word's visual attention"
        return Example(title, text, [("A true caption", item["references"][0])])


class DescribePresenter(ThesisPresenter):
    """Study 6."""

    place = 16
    title = "Does knowing where two things are help a model to describe them?"
    introduction = (
        "A network gets a photo with two boxes, and must say what is in the first (the target), "
        "how it relates to the second (the landmark), and what that is. The models differ in what "
        "they see, and in whether they are told the boxes' geometry. A lower loss is better.",
        _THESIS,
    )
    claims = (
        Claim("How well does each model predict the description?", "loss", "The loss per word",
              "test words"),
        Claim("And the words of the relation alone?", "loss_relation", "The loss per word",
              "test words"),
    )  # fmt: skip
    captions: ClassVar = {
        "descriptions": ("Generated descriptions", f"The first test photos. {_BOXES}"),
        "own_photos": ("Descriptions of your own photos", _BOXES),
    }

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[0]
        item = run.items[0]
        text = " ".join(item[part] for part in ("target", "relation", "landmark"))
        facts = [(f"Said by {run.titles['model']}", item["generated"])]
        return Example("The true description of the first test pair", text, facts)
