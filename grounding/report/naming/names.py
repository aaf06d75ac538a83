"""What a model, a space and a run are called beside others, and the settings that tell them apart.

A name holds only what it takes to tell its run from the others, and it holds that in words.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import PureWindowsPath

from grounding.report.naming.glossary import glossary_of
from grounding.runs.checkpoints import revision_of, short_names, step_of
from grounding.runs.folder import Run
from grounding.runs.grouping import group_by
from grounding.runs.options import Record
from grounding.runs.settings import differing_keys, settings_of, spell, usual_settings
from grounding.text.lists import listed, with_variant

# The settings that decide where a space's points lie and how far apart they are.
_OF_A_SPACE = ("checksum", "penalty", "geometry", "period", "unit")
_MOST_KEYS = 2  # Past this many, usual values go unnamed.
_MOST_AXES = 3  # A space with more is not named after them.


def telling_keys(runs: Sequence[Run]) -> list[str]:
    """The settings that tell apart some runs of one study.

    An option's own settings go without saying, unless two runs with that option differ in them.
    """
    settings = [settings_of(run) for run in runs]
    differing = differing_keys(settings)
    across = {key for run in runs[:1] for key in glossary_of(run).compared_across_options}
    telling = {key for key in differing if "." not in key or key in across}
    for group in {key.partition(".")[0] for key in differing if "." in key}:
        for namesakes in _alike_in(settings, [group]):
            own = [key for key in differing_keys(namesakes) if key.startswith(f"{group}.")]
            plain = [key for key in own if not key.endswith(".checksum")]
            # Each space and version has its own questions, whose checksum tells nothing more.
            spaces = [] if group == "domain" else ["domain", "domain.checksum", "protocol_version"]
            telling |= {*plain, *_unexplained(own, namesakes, [*plain, *spaces])}
    # A study may name settings whose values have protocol versions of their own.
    versioned = [key for run in runs for key in run.facts.get("protocol_varies_with", ())]
    if not _unexplained(["protocol_version"], settings, versioned):
        telling.discard("protocol_version")
    return [key for key in differing if key in telling]


def variant_keys(
    runs: Sequence[Run], said: Callable[[Run], Collection[str]]
) -> dict[Run, list[str]]:
    """Each run's telling settings, without those that are `said` of it elsewhere."""
    telling, keys = telling_keys(runs), {}
    for run in runs:
        given = settings_of(run).keys() - said(run)
        keys[run] = [key for key in telling if key in given]
    if all(len(own) <= _MOST_KEYS for own in keys.values()):
        return keys
    of_most = _of_most(runs, telling)
    return {run: _unusual(run, own, of_most) for run, own in keys.items()}


def variants(
    runs: Sequence[Run], said: Callable[[Run], Collection[str]] = lambda run: ()
) -> dict[Run, str]:
    """The same in words. Mostly there are none."""
    return {run: in_words(run, keys) for run, keys in variant_keys(runs, said).items()}


def in_words(run: Run, keys: Iterable[str]) -> str:
    """Some settings of a run, as "random seed: 1". One that is unset by default goes unsaid."""
    settings, usual, glossary = settings_of(run), usual_settings(run), glossary_of(run)
    if revision_of(run) not in ("", "main"):
        settings["model.revision"] = revision_of(run)
    is_set = [key for key in keys if settings.get(key) is not None or usual.get(key) is not None]
    return ", ".join(
        f"{glossary.setting(key)}: {_value_in_words(settings[key])}"
        for key in is_set
        if key in settings
    )


def model_keys(run: Run) -> list[str]:
    """The settings that belong to a run's model."""
    return [key for key in settings_of(run) if key.partition(".")[0] == "model"]


def model_variants(runs: Sequence[Run]) -> dict[Run, str]:
    """In words, what tells each model from its namesakes besides its step."""
    telling = [key for key in telling_keys(runs) if key.startswith("model.")]
    found: dict[Run, str] = {}
    for twins in group_by(runs, lambda run: (run.titles.get("model"), step_of(run))).values():
        has_revisions = len({run.facts["model_revision"] for run in twins}) > 1
        is_plain = {settings_of(run).get("model.precision") for run in twins} == {"float32"}
        needless = {"model.revision": not has_revisions, "model.precision": is_plain}
        keys = [key for key in telling if not needless.get(key)]
        found |= {run: in_words(run, keys) for run in twins}
    return found


def model_names(runs: Sequence[Run]) -> dict[Run, str]:
    """Each run's model, with its step and whatever else tells it from its namesakes."""
    short, variant, names = short_names(runs), model_variants(runs), {}
    for run in runs:
        step = "" if step_of(run) is None else f"step {step_of(run):,}"
        names[run] = with_variant(short[run], step, variant[run])
    return names


def space_keys(
    runs: Sequence[Run], title: Callable[[Run], str] | None = None
) -> dict[Run, list[str]]:
    """For each run, the settings that tell its points and distances from those of a namesake.

    Namesakes have the same `title`, which by default is `space_title`.
    """
    keys: dict[Run, list[str]] = {run: [] for run in runs}
    with_points = [run for run in runs if run.facts.get("axes", True)]  # Grids have none.

    def kind(run: Run) -> tuple[str, str]:
        """Each study reads another part of a data set, and all read the same of a domain."""
        return (title or space_title)(run), "" if "domain" in run.titles else run.titles["study"]

    for namesakes in group_by(with_points, kind).values():
        group = _group_of_space(namesakes[0])
        settings = [settings_of(run) for run in namesakes]
        spaces = _alike_in(settings, [f"{group}.{key}" for key in _OF_A_SPACE])
        within = {key for space in spaces for key in differing_keys(space)}
        between = [key for key in differing_keys(settings) if key.startswith(f"{group}.")]
        telling = [key for key in between if key not in within]
        plain = [key for key in telling if not key.endswith(".checksum")]
        is_enough = len(_alike_in(settings, plain)) == len(spaces)
        keys |= dict.fromkeys(namesakes, plain if is_enough else telling)
    return keys


def file_name(run: Run) -> str:
    """That of a user's own table or matrix, if the run has one."""
    is_own = run.titles.get("domain") in ("table", "matrix")
    path = settings_of(run).get("domain.path") if is_own else None
    return PureWindowsPath(path or "").name  # It parts a path at either kind of slash.


def space_title(run: Run) -> str:
    """A run's space or data set in words. Ratings go by what was rated, and a file by its name."""
    title, glossary = run.titles.get(_group_of_space(run), ""), glossary_of(run)
    if run.facts.get("synthetic"):
        return "synthetic data"
    if name := file_name(run):
        return name
    rated = settings_of(run).get("domain.coordinates")
    rated = [rated] if isinstance(rated, str) else rated
    if title in glossary.properties and rated and rated != ["all"] and len(rated) <= _MOST_AXES:
        return glossary.properties[title].format(listed(rated)).replace("_", " ").capitalize()
    return glossary.names.get(title, title)


def space_names(runs: Sequence[Run]) -> dict[Run, str]:
    """Each run's space or data set, under a name that no other has."""
    return {
        run: with_variant(space_title(run), in_words(run, keys))
        for run, keys in space_keys(runs).items()
    }


def _group_of_space(run: Run) -> str:
    return "domain" if "domain" in run.titles else "data"


def _alike_in(settings: Iterable[Record], keys: Sequence[str]) -> list[list[Record]]:
    return list(group_by(settings, lambda flat: spell(flat, keys)).values())


def _unexplained(keys: Sequence[str], settings: Sequence[Record], by: Sequence[str]) -> list[str]:
    """Those of the keys in which runs differ, though they are alike in the keys `by`."""
    differing = {key for alike in _alike_in(settings, by) for key in differing_keys(alike)}
    return [key for key in keys if key in differing]


def _of_most(runs: Sequence[Run], keys: Sequence[str]) -> Record:
    """The value that most runs share, for each key that has one and that all of them set."""
    settings, shared = [settings_of(run) for run in runs], {}
    for key in keys:
        values = [flat.get(key) for flat in settings]
        commonest = max(group_by(values, repr).values(), key=len)
        if None not in values and 2 * len(commonest) > len(values):
            shared[key] = commonest[0]
    return shared


def _unusual(run: Run, keys: Sequence[str], of_most: Record) -> list[str]:
    settings, usual = settings_of(run), usual_settings(run) | of_most
    return [key for key in keys if key not in usual or settings[key] != usual[key]]


def _value_in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return " and ".join(map(_value_in_words, value)) or "none"
    return "none" if value is None else str(value)
