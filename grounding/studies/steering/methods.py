"""The steering study's methods paragraph."""

from grounding.report.methods import sources
from grounding.report.methods.setups import Setup, Setups, each, where
from grounding.studies.steering.directions import REFITS
from grounding.studies.steering.effects import SMALLEST
from grounding.studies.steering.trials import few_of
from grounding.text.escaping import one_line
from grounding.text.lists import counted, listed


def describe(setups: Setups) -> list[str]:
    """The sentences for some runs of the study."""
    sentences = [
        f"We asked whether {each(setups, sources.model)} used the direction that a probe finds.",
        _spaces(setups),
        *where(setups, _question),
        *where(setups, _gate),
    ]
    if not (edited := [setup for setup in setups if setup.has("effect")]):
        return sentences
    return [
        *sentences,
        *where(edited, _directions),
        *where(edited, _edit),
        "The effect is half the difference between the two ratings, as a share of the unedited "
        "ratings' slope on the true values. Its 95% interval is Fieller's, and includes the "
        f"direction's own error by a jackknife over {REFITS} groups of training concepts.",
        *where(edited, _test),
        *where(edited, _details),
    ]


def _counts(setup: Setup, metric: str) -> list[int]:
    """How many concepts it rests on, for each axis that has it. Examples are never among them."""
    axes = setup.facts["axes"]
    keys = [f"{axis}/{metric}" for axis in axes] if axes[1:] else [metric]
    return [setup.run.metrics[key]["n"] for key in keys if setup.has(key)]


def _spaces(setups: Setups) -> str:
    for setup in setups:
        setup.omit("limit", "tested", "layers")
    concepts = counted((setup.facts["roles"]["all"] for setup in setups), "concept")
    return f"We took {concepts} from {sources.spaces(setups)}."


def _question(setup: Setup) -> str:
    setup.omit("question", "questions", "instruction", "scale", "examples")
    prompt = setup.run.prompts[0]
    text = one_line(f"{prompt['instruction']} {prompt['question']}".strip())
    asked = "Each axis had a question such as" if setup.facts["axes"][1:] else "The question was"
    examples = "no examples"
    if prompt["examples"]:
        shuffled = " with shuffled answers" if setup["shuffle_labels"] else ""
        examples = f"{counted([len(prompt['examples'])], 'example')}{shuffled}"
        examples += f", in each of {setup['prompts']} prompts" if setup["prompts"] > 1 else ""
    return (
        f"{asked} “{text}”, with {examples}, and a rating was the mean of the answers "
        f"{prompt['scale'][0]} to {prompt['scale'][-1]}, weighted by their probabilities."
    )


def _gate(setup: Setup) -> str:
    rated = counted(_counts(setup, "on_scale") or [0], "concept")
    gate = f"An axis was edited only if the unedited ratings of {rated} rose with the true values"
    return f"{gate}." if setup.has("effect") else f"{gate}, and none was."


def _directions(setup: Setup) -> str:
    controls = [setup["controls"]] if isinstance(setup["controls"], str) else setup["controls"]
    fixed = f" Both held {listed(controls)} fixed, with any number's ranks." if controls else ""
    return (
        f"From the states of {counted([setup.facts['roles']['training']], 'concept')} in "
        f"{listed(f'“{carrier}”' for carrier in setup['carriers'])}, we took the pattern (the "
        "slope of the states on the standardised values) and the weights of a ridge probe, at the "
        f"pattern's length.{fixed}"
    )


def _edit(setup: Setup) -> str:
    roles, layers = setup.facts["roles"], setup.facts["layers"]
    tested = counted(_counts(setup, "effect"), "other concept")
    place = f"the input to block {listed(layers, 'or')}, counted from 0"
    further = (
        f"{'at least ' if setup.facts['axes'][1:] else ''}{roles['choosing']} further concepts"
    )
    choice = f" The block was chosen on {further}." if layers[1:] else ""
    return (
        f"In the question about each of {tested}, we added and subtracted "
        f"each direction, times {setup['dose']:g}, at the name's tokens and {place}.{choice}"
    )


def _test(setup: Setup) -> str:
    few = counted(map(few_of, _counts(setup, "effect")), "concept")
    return (
        f"Each effect had a t-test against {setup['shuffles']} directions of its kind and length "
        f"that were fitted to shuffled values and tried on {few} each. The test and the "
        "interval's lower end had Bonferroni's correction for the layers tried. A property counts "
        f"as used if both effects are surely above {SMALLEST}, pass that test and leave half of "
        f"the scale's probability, and as not used if either is surely below {SMALLEST} at every "
        "layer tried."
    )


def _details(setup: Setup) -> str:
    if setup["verdict_only"]:
        return ""
    return (
        "We also gave each concept another's state, whole and along the pattern alone, and erased "
        "the property by moving each state along the pattern until the probe read the mean."
    )
