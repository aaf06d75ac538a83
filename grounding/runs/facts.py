"""What `run.json` holds. A user's own study may add any other key."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from grounding.runs.findings import Reply
from grounding.runs.options import Record
from grounding.runs.statistics import Interval


class Identity(TypedDict):
    """What decides a result besides its settings: checksums, and the model's own identity."""

    protocol: int
    data: str
    model: Record | None
    inputs: dict[str, str]


class Verdict(TypedDict, total=False):
    """A run's findings in short.

    Attributes:
        axes: The reply on each axis.
        transfer: The reply for each group that a probe was not trained on.
        within: The reply on the differences within a word.
        chance, spelling, controls, untrained, embeddings, group, added: Those to single checks.
    """

    reply: Reply
    text: str
    axes: dict[str, Reply]
    transfer: dict[str, Reply]
    within: Reply
    chance: Reply
    spelling: Reply
    controls: Reply
    untrained: Reply
    embeddings: Reply
    group: Reply
    added: Reply


class Fold(TypedDict):
    """One fold of a mapping run."""

    fold: str
    examples: int
    queries: int
    metrics: dict[str, Interval]


class Shortfall(TypedDict):
    """How many examples the prompts held, if some had fewer than were wanted."""

    fewest: int
    most: int
    wanted: int


class Unanswered(TypedDict):
    """Of so many queries, how many got no answer, and how many a server's lists left open."""

    queries: int
    off_scale: int
    unsettled: int


class DataSize(TypedDict):
    """How much of a data set was read, such as 8,592 "pairs"."""

    count: int
    units: str


class Training(TypedDict):
    """One trained network, with the losses of each epoch."""

    name: str
    epochs: list[dict[str, float]]
    kept: int


class Facts(TypedDict, total=False):
    """Every run has the first group of keys, and the others where they apply."""

    format: int
    options: dict[str, str]
    settings: Record
    job: str
    identity: Identity
    model_revision: str | None
    model_description: Record | None
    device: str
    seconds: float
    inference_seconds: float
    training_seconds: float
    computed: int
    cached: int
    items: int
    notes: list[str]
    versions: dict[str, str | None]
    figures: list[str]
    finished: str

    # Of the model.
    engine: str
    parameters: int
    layers: Any  # Their number, or in a steering run those that were tried.
    model_notes: list[str]
    reads_carriers: bool
    states_checked: bool
    direction_checked: bool
    answers_read_whole: bool
    unknown_token: int | None

    # Of the data.
    axes: list[str] | None  # A category is one, whatever its levels.
    levels: list[str]  # The axes of the categories' levels, which have metrics and no findings.
    problems: Mapping[str, Sequence[str]]
    synthetic: bool
    data_size: DataSize
    protocol_varies_with: list[str]
    methods_writer: str  # In place of the study's, for a method that it no longer has.
    outdated: list[str]  # What an earlier version left out, by the codes of the caveats on it.

    # Geometry, ratings and steering.
    verdict: Verdict
    controls: list[str]
    train_on: list[str]
    distinct_concepts: int  # Among the items, of which several may be one concept.
    chosen_layers: Record
    penalties: list[float] | None
    permutation_p: dict[str, float]
    by_layer: dict[str, dict[str, list[float]]]
    is_sampled: bool
    not_asked: dict[str, str]  # Each axis that was left out, with the id of the sentence on why.
    unanswered: dict[str, Unanswered]  # By axis, on a scale.
    roles: dict[str, int]
    from_edits: list[str]  # The axes on which real edits decided.

    # Mapping.
    is_baseline: bool
    queries: int
    queries_without_limit: int
    queries_at_an_example: int
    examples: int
    examples_short: Shortfall
    concepts: list[str]
    intervals: str
    chance: float | None
    folds: list[Fold]
    baselines: dict[str, dict[str, Interval]]
    pair_baselines: dict[str, Interval]
    placing: dict[str, bool]
    distance_unit: str
    distance_penalty: float
    domain_fingerprint: str
    domain_notes: list[str]

    # The thesis's studies.
    trainings: list[Training]
    frog: list[Record]
    abstractness: dict[str, float]
