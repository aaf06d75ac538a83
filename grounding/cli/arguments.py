"""Mending the command line where Hydra would refuse or misread what the user meant."""

import argparse
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from grounding.cli.locations import shipped_folder
from grounding.cli.model_names import check_one_name_fits, check_one_precision, model_overrides
from grounding.errors import GroundingError, require


def prepare_arguments(arguments: Sequence[str]) -> list[str]:
    """The command line in a form that Hydra reads as the user meant it."""
    # Hydra's parser takes no flag between overrides.
    texts = [a for a in arguments if not a.startswith("-") and ("=" in a or a.startswith("~"))]
    flags = [a for a in arguments if a not in texts]
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-cd", "--config-dir", type=Path)
    known, _ = parser.parse_known_args(flags)
    if known.config_dir:
        _refuse_shadowed_options(known.config_dir)
    require(
        not any(text.partition("=")[0].endswith(("api_key", ".key")) for text in texts),
        "A key on the command line would be stored with the results. Put it in OPENAI_API_KEY.",
    )
    # Hydra would take only the fields that a preset's `extra` already has.
    overrides = [parse_override(re.sub(r"^\+?(?=model\.extra[.=])", "++", text)) for text in texts]
    if any(o.key_or_group == "sweep" and o.value() is not None for o in overrides):
        if not known.multirun:
            flags.append("--multirun")
    elif not known.multirun:
        for override in overrides:
            require(
                not override.is_sweep_override(),
                f"{override.input_line} has several values. Add -m to sweep over them, "
                "or put a value that holds a comma in quotes: key=\"'a,b'\".",
            )
        return _for_one_job(overrides, known.config_dir) + flags
    return [_per_job(override) for override in overrides] + flags


def parse_override(text: str) -> Override:
    """One `key=value`. A path with spaces or brackets needs no quotes."""
    try:
        return OverridesParser.create().parse_override(text)
    except HydraException:
        key, _, value = text.partition("=")
        # Hydra's grammar has no room for a path such as "my colours (2).csv" or "색상.csv".
        if value and not set(value) & set(",'\"") and re.fullmatch(r"\+*[\w.]+", key, re.ASCII):
            quoted = QuotedString(value, Quote.single).with_quotes()
            return OverridesParser.create().parse_override(f"{key}={quoted}")
        raise GroundingError(
            f"Cannot read {text!r}. Put a value with spaces, brackets or letters beyond ASCII in "
            f"two kinds of quotes: {key}={_as_typed_in_a_shell(value)}"
        ) from None


def _as_typed_in_a_shell(value: str) -> str:
    """In Hydra's quotes and then the shell's, so that neither takes the value's own away."""
    quoted = QuotedString(value, Quote.single).with_quotes()
    if "!" in value:  # Inside double quotes, an interactive shell would expand it.
        return shlex.quote(quoted)
    return '"' + re.sub(r'["$`\\]', r"\\\g<0>", quoted) + '"'


def _for_one_job(overrides: Sequence[Override], config_dir: Path | None) -> list[str]:
    """The overrides as text, with a model that is given by its name spelt out."""
    keys = {override.key_or_group for override in overrides}
    texts = []
    for override in overrides:
        if override.get_key_element() != "model":
            texts.append(str(override.input_line))
            continue
        model = override.get_value_element_as_str()
        if "model.name" in keys:
            check_one_name_fits([model], config_dir)
        if "model.precision" in keys:
            check_one_precision([model])
        texts += model_overrides(model, config_dir)
    return texts


def _per_job(override: Override) -> str:
    """Before a sweep, Hydra tries single values on the default options, where `domain.marker=2`
    or `data=demo` fails although it fits every job. As a sweep, it is left to the jobs."""
    key = override.get_key_element()
    plain = not (override.is_sweep_override() or override.is_delete())
    # Hydra's own folder for the sweep is `out`.
    if plain and key != "out" and not override.is_hydra_override():
        value = override.get_value_element_as_str() or "''"
        # The plan drops the repeat. choice(value) would take no null, and lose a value's quotes.
        return f"{key}={value},{value}"
    return str(override.input_line)


def _refuse_shadowed_options(folder: Path) -> None:
    for path in sorted(folder.glob("*/*.yaml")):
        shipped = shipped_folder("conf") / path.relative_to(folder)
        require(
            not shipped.exists() or shipped.samefile(path),
            f"{path} has the name of a built-in option, so Hydra would ignore it. Rename it.",
        )
