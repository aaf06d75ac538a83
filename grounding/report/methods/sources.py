"""Words and citations for what any study may use: a model, a concept space and a data set."""

from grounding.report.methods.setups import Setup, Setups
from grounding.runs.grouping import group_by
from grounding.runs.ids import shipped_class
from grounding.runs.options import Record
from grounding.text.lists import listed
from grounding.text.references import citep, citet, references

# What was rated in each published data set, its name, and its paper.
_RATINGS = {
    "Norms": ("words", "the Glasgow Norms", "scott2019glasgow"),
    "Objects": ("objects", "THINGSplus", "stoinski2024things"),
    "Sensorimotor": ("concepts", "the Lancaster Sensorimotor Norms", "lynott2020lancaster"),
}


def description_of(setup: Setup) -> Record:
    """What a model's back end says of it. Older runs did not store that, so it is asked now."""
    settings = setup.facts["settings"].get("model") or {}
    describe = getattr(shipped_class(settings.get("_target_", "")), "description", None)
    stored = setup.facts.get("model_description")
    return stored or (describe and describe(settings, setup.facts.get("model_revision"))) or {}


def cited(description: Record) -> str:
    """A model's name, with its paper if it has one."""
    name, paper = description["name"], description.get("paper")
    return f"{name} {citep(paper)}" if paper in references() else str(name)


def model(setup: Setup) -> str:
    """A pretrained model, with all that decides which weights they were."""
    description = description_of(setup)
    if not description:
        return setup.own("model")
    setup.omit("model.name", "model.revision", "model.precision", "model.omit")
    details = ", ".join(description.get("details", ()))
    return f"{cited(description)} [{details}]" if details else cited(description)


def space(setup: Setup) -> str:
    """A domain, and where its data comes from."""
    colours = (
        f"367 colour names from Wikipedia that reconstruct those of {citet('patel2022mapping')}"
    )
    match setup.kind("domain"):
        case "Colour":
            return f"the RGB codes of {colours}"
        case "Cielab":
            return f"the CIELAB coordinates of {colours}"
        case "Xkcd":
            return "the RGB codes of the 949 colour names of the xkcd colour survey"
        case "Spatial":
            return "spatial terms, such as left and up, for a marked cell of a grid"
        case "Cardinal":
            return "the eight compass directions of a marked cell of a grid"
        case "Months":
            return "the twelve months, as angles on a dial"
        case "Pitch":
            return "five octaves of notes, by their MIDI numbers"
        case "Cities":
            return "the latitudes and longitudes of cities in the IANA time zone database"
        case "Places":
            return f"the latitudes and longitudes of the places of {citet('gurnee2023space')}"
        case kind if kind in _RATINGS:
            return _ratings([setup])
        case "Table":
            return f"the concepts and coordinates in {setup.file_name('domain.path')}"
        case "Matrix":
            file = setup.file_name("domain.path")
            return f"the concepts in {file}, with any points found by multidimensional scaling"
    return setup.own("domain")


def spaces(setups: Setups) -> str:
    """The domains of several runs as a list, with the scales of one data set together."""
    rated = group_by(
        (s for s in setups if s.kind("domain") in _RATINGS), lambda s: s.kind("domain")
    )
    others = (space(setup) for setup in setups if setup.kind("domain") not in rated)
    return listed([*map(_ratings, rated.values()), *others])


def _ratings(setups: Setups) -> str:
    things, source, key = _RATINGS[setups[0].kind("domain")]
    chosen = (setup["domain.coordinates"] for setup in setups)
    scales = {scale for each in chosen for scale in ([each] if isinstance(each, str) else each)}
    rated = "all their scales" if "all" in scales else listed(scales)
    return f"people's ratings of {things} in {source} {citep(key)} for {rated}"


def data_set(setup: Setup) -> str:
    """A data set of the `data` group."""
    match setup.kind("data"):
        case "LoganSadler":
            return f"the spatial templates rated by the informants of {citet('logan1996spatial')}"
        case "Gutierrez":
            return f"the pairs labelled by the annotators of {citet('gutierrez2016metaphor')}"
        case "VisualGenome":
            return f"Visual Genome {citep('krishna2017genome')}"
        case "Vrd":
            return f"the Visual Relationship Detection data set {citep('lu2016vrd')}"
        case "Flickr":
            return f"Flickr30k Entities {citep('plummer2015flickr')}"
        case "Coco":
            return f"COCO {citep('lin2014coco')}"
        case "Demo":
            return f"synthetic data with {'a' if setup['data.planted'] else 'no'} planted effect"
        case "UserTable" | "UserFolder":
            return f"the contents of {setup.file_name('data.path')}"
    return setup.own("data")
