"""A model named where a preset would be: `model=org/name`, `vllm:org/name` or `gpt2@mixed`."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString

from grounding.cli.locations import shipped_folder
from grounding.errors import require
from grounding.runs.options import Record

# As in `pretrained.Precision`, whose imports `--help` should not wait for.
PRECISIONS = ("float32", "mixed", "bfloat16", "float16")


def model_overrides(value: str, config_dir: Path | None = None) -> list[str]:
    """The overrides that `model=value` stands for. `value` is quoted or escaped for Hydra."""
    text = str(OverridesParser.create().parse_override(f"model={value}").value())
    model, at, precision = text.rpartition("@")
    if not at or (precision not in PRECISIONS and re.search(r"[/\\:]", text)):
        return _naming(text, value, config_dir)  # A folder's or a server's name may hold an @.
    require(
        model and precision in PRECISIONS,
        f"Cannot read model={text}. After a model and @ comes one of: {', '.join(PRECISIONS)}.",
    )
    return [*_naming(model, model, config_dir), f"model.precision={precision}"]


def check_one_precision(models: Sequence[str]) -> None:
    """Refuse `model.precision` beside these values of `model`, if one of them has its own."""
    for model in models:
        require(
            not model.strip("'\"").endswith(tuple(f"@{each}" for each in PRECISIONS)),
            f"model={model} already has a precision. Remove model.precision, and put @ and a "
            "precision after each model that needs one.",
        )


def _naming(text: str, value: str, config_dir: Path | None) -> list[str]:
    """`value` is `text` as Hydra takes it."""
    if found := re.fullmatch(r"([\w-]{2,}):(.+)", text):  # One letter would be a Windows drive.
        preset, name = found.groups()
    elif re.search(r"[/\\]", text) and not _preset_file(text, config_dir):
        preset, name = "hf", text
    else:
        return [f"model={value}"]
    is_plain = re.fullmatch(r"[\w.-]*/[\w./-]*", name, re.ASCII)
    typed = name if is_plain else QuotedString(name, Quote.single).with_quotes()
    settings = _settings_of(preset, config_dir)
    key = "path" if "path" in settings and "name" not in settings else "name"
    return [f"model={preset}", f"model.{key}={typed}"]


def check_one_name_fits(models: Sequence[str], config_dir: Path | None = None) -> None:
    """Refuse `model.name` beside these values of `model`, if it would replace different models."""
    for model in models:
        overrides = model_overrides(model, config_dir)
        require(
            not any(override.startswith(("model.name=", "model.path=")) for override in overrides),
            f"model={model} already names a model. Remove model.name.",
        )
    require(
        len({_settings_of(m.partition("@")[0], None).get("name", "???") for m in models}) <= 1,
        f"model.name would replace the model of each of model={','.join(models)}. Remove it, and "
        "list a hub id or a folder beside the presets: model=gpt2,org/name. Another preset takes "
        "its name after a colon: model=gpt2,vllm:org/name.",
    )


def _settings_of(preset: str, config_dir: Path | None) -> Record:
    """What a preset's own file sets."""
    path = _preset_file(preset, config_dir)
    return (yaml.safe_load(path.read_bytes()) if path else None) or {}


def _preset_file(preset: str, config_dir: Path | None) -> Path | None:
    """Hydra knows the user's folders only once it has started."""
    folders = [shipped_folder("conf"), *([config_dir] if config_dir else [])]
    if (hydra := GlobalHydra.instance()).is_initialized():
        sources = hydra.config_loader().get_sources()
        folders += [Path(source.path) for source in sources if source.scheme() == "file"]
    paths = (folder / "model" / f"{preset}.yaml" for folder in folders)
    # A folder ./gpt2 is not the preset gpt2.
    return None if preset.startswith((".", "/")) else next(filter(Path.is_file, paths), None)
