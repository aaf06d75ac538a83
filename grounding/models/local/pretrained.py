"""What causal and masked transformers models share: their files, and the one loaded copy."""

import gc
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from grounding.errors import Refused
from grounding.models.hub import HUB_ID, Checkpoint, explaining_failure, locate, quiet_transformers
from grounding.models.interface import LanguageModel
from grounding.models.local.engine.memory import return_freed_memory
from grounding.models.local.tokens import Tokenizer
from grounding.runs.options import Record

if TYPE_CHECKING:
    from transformers import PreTrainedConfig

T = TypeVar("T")

Precision = Literal["float32", "mixed", "bfloat16", "float16"]

# The hub also serves these publishers' models under the bare name, which the papers use.
_USUAL_PUBLISHERS = ("openai-community", "distilbert", "google-bert")
_FEWEST_TOKENS = 3  # An empty tokenizer may still have a mark for spaces.
_PAPERS = {
    r"(openai-community/)?gpt2(-medium|-large|-xl)?": "radford2019gpt2",
    r"(google-bert/)?bert-(base|large)-(un)?cased": "devlin2018bert",
    r"EleutherAI/pythia-.*": "biderman2023pythia",
    r"HuggingFaceTB/SmolLM2-.*": "allal2025smollm2",
    r"microsoft/resnet-\d+": "he2016resnet",
    r"facebook/detr-resnet-\d+": "carion2020detr",
}

_loaded: dict[Hashable, Any] = {}
_process = {"device": "cpu"}


class Placement(NamedTuple):
    """The type that weights are held in, and where."""

    precision: str
    device: str
    device_map: str | None


@dataclass(frozen=True, kw_only=True)
class Pretrained(LanguageModel):
    """A checkpoint: `name` is a hub id or a folder, and `revision` a branch, tag or commit."""

    name: str
    revision: str | None = None

    @property
    def title(self) -> str:
        if Path(self.name).is_dir():
            return self.name if "/" in self.name else f"./{self.name}"
        publisher, _, model = self.name.partition("/")
        return model if publisher in _USUAL_PUBLISHERS else self.name

    @property
    def runs_locally(self) -> bool:
        return True

    @property
    def device(self) -> str:
        """The device that this process last loaded a model on."""
        return _process["device"]

    def place(self, device: str) -> None:
        """Note the device that this process now computes on."""
        _process["device"] = device

    @property
    def checkpoint(self) -> Checkpoint:
        """Its files as they are now, so that new weights in the same folder are noticed."""
        return locate(self.name, self.revision)

    @property
    def tokenizer(self) -> Tokenizer:
        """Its tokenizer, which loads without the weights."""
        return _open(self.checkpoint)[0]

    @property
    def architecture(self) -> "PreTrainedConfig":
        """Its transformers config."""
        return _open(self.checkpoint)[1]

    @property
    def window(self) -> int | None:
        """How many tokens it can read at once, if its config says."""
        config = self.architecture.get_text_config()
        names = ("max_position_embeddings", "max_seq_len", "seq_length")
        sizes = (getattr(config, name, None) or 0 for name in names)
        return next((size for size in sizes if size > 0), None)  # XLNet writes -1 for no limit.

    @classmethod
    def description(cls, settings: Record, revision: str | None) -> Record:
        name, branch, content = settings["name"], settings.get("revision"), (revision or "")[:10]
        details = [
            f"revision {branch}" if branch and not branch.startswith(content) else "",
            f"weights {content}" if content else "",
            settings.get("precision"),
        ]
        return {
            "name": name if HUB_ID.fullmatch(name) else PureWindowsPath(name).name or name,
            "paper": next((key for ids, key in _PAPERS.items() if re.fullmatch(ids, name)), None),
            "details": list(filter(None, details)),
            "libraries": ["torch", "transformers"],
        }


def load_once(key: Hashable, load: Callable[[], T], beside: Hashable = None) -> T:
    """Keep one model in memory for the jobs of a sweep, and free it before loading the next.

    Only a model whose key is `beside` stays.
    """
    if key not in _loaded:
        unload(but=beside)
        _loaded[key] = load()
    model: T = _loaded[key]
    return model


def is_loaded(key: Hashable) -> bool:
    """Whether `load_once` holds this model now."""
    return key in _loaded


def unload(but: Hashable = None) -> None:
    """Free the models that are in memory, if there are any."""
    if others := _loaded.keys() - {but}:
        import torch

        for key in others:
            del _loaded[key]
        gc.collect()
        return_freed_memory()
        torch.cuda.empty_cache()


@lru_cache(maxsize=1)
def _open(checkpoint: Checkpoint) -> tuple[Tokenizer, "PreTrainedConfig"]:
    import transformers

    if checkpoint.is_static:
        raise Refused(
            f"{checkpoint.source} is a table of token vectors, which gives no answers. "
            "Use study=geometry."
        )
    quiet_transformers()
    options: dict[str, Any] = {"revision": checkpoint.commit, "trust_remote_code": False}
    with explaining_failure(checkpoint.source):
        config = transformers.AutoConfig.from_pretrained(checkpoint.source, **options)
        files = checkpoint.of_tokenizer
        options["revision"] = files.commit
        tokenizer = transformers.AutoTokenizer.from_pretrained(files.source, **options)
        # Without its files, transformers builds a tokenizer that has no words, and says nothing.
        if len(tokenizer) - len(tokenizer.added_tokens_decoder) < _FEWEST_TOKENS:
            raise ValueError("it has no tokenizer files")
    return tokenizer, config
