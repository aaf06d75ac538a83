"""How the six studies appear on the page."""

from collections.abc import Sequence

from grounding.runs.examples import Example
from grounding.runs.folder import Run
from grounding.studies.thesis.claims import Claim, ThesisPresenter
from grounding.text.numbers import number


class ComposePresenter(ThesisPresenter):
    """Study 1."""

    place = 11
    template = "thesis.compose"
    claims = (
        Claim("spearman_all", chance=0.0, control="untrained_all"),
        Claim("spearman_and_unmirrored", chance=0.0),
    )

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[0]
        item = next((item for item in run.items if item["kind"] == "and"), run.items[0])
        facts = [("ρ after training", item["spearman"]), ("ρ untrained", item["untrained"])]
        return Example(
            self.example_title(), item["id"], [(name, number(rho)) for name, rho in facts]
        )


class MetaphorPresenter(ThesisPresenter):
    """Study 2."""

    place = 12
    template = "thesis.metaphor"
    claims = (Claim("accuracy", chance="majority"),)

    def example(self, runs: Sequence[Run]) -> Example:
        item = runs[0].items[0]
        facts = [
            ("True answer", "metaphor" if item["is_metaphor"] else "literal"),
            ("The network's chance of a metaphor", number(item["probability"])),
        ]
        return Example(self.example_title(), f"{item['adjective']} {item['noun']}", facts)


class BiasPresenter(ThesisPresenter):
    """Study 3."""

    place = 13
    template = "thesis.bias"
    claims = (
        Claim("class_ratio", chance=1.0, control="class_ratio_balanced"),
        Claim("frog_preferred", chance=0.5, control=("and", "Small thing first")),
    )

    def example(self, runs: Sequence[Run]) -> Example:
        item = runs[0].items[0]
        text = " ".join(item[part] for part in ("target", "relation", "landmark"))
        facts = {"Log-probability": "logprob", "With the two things exchanged": "exchanged"}
        return Example(self.example_title(), text, [(k, number(item[v])) for k, v in facts.items()])


class PvectorsPresenter(ThesisPresenter):
    """Study 4."""

    place = 14
    template = "thesis.pvectors"
    claims = (
        Claim("analogy", chance=("Analogies, single words", "Chance")),
        Claim("odd_one_out", chance=("Odd one out, single words", "Chance")),
    )

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[0]
        name = run.items[0]["id"]
        fits = sorted((item["perplexities"][name], item["id"]) for item in run.items)[:4]
        text = "\n".join(f"{relation}: perplexity {value:,.1f}" for value, relation in fits)
        facts = [("Sentences scored", str(run.items[0]["sentences"]))]
        return Example(self.example_title(relation=name), text, facts)


class AttentionPresenter(ThesisPresenter):
    """Study 5."""

    place = 15
    template = "thesis.attention"
    claims = (Claim("loss_gain", chance=0.0), Claim("visual_noun", control="visual_adp"))

    def example(self, runs: Sequence[Run]) -> Example:
        item = runs[0].items[0]
        words = zip(item["caption"].split(), item["visual"], strict=True)
        text = "  ".join(f"{word}\N{NO-BREAK SPACE}{visual:.2f}" for word, visual in words)
        return Example(self.example_title(), text, [("A true caption", item["references"][0])])


class DescribePresenter(ThesisPresenter):
    """Study 6."""

    place = 16
    template = "thesis.describe"
    claims = (Claim("loss"), Claim("loss_relation"))

    def example(self, runs: Sequence[Run]) -> Example:
        run = runs[0]
        item = run.items[0]
        text = " ".join(item[part] for part in ("target", "relation", "landmark"))
        facts = [(f"Said by {run.titles['model']}", item["generated"])]
        return Example(self.example_title(), text, facts)
