"""Finding a model's files, and naming their exact content, without importing torch."""

import hashlib
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import platformdirs

from grounding.errors import GroundingError, first_line, require
from grounding.runs.digests import digest
from grounding.runs.files import write_atomically
from grounding.runs.options import Record

HUB_ID = re.compile(r"\w[\w.-]*(/[\w.-]+)?")
_MODEL_FILES = {".safetensors", ".bin", ".json", ".txt", ".model", ".jinja", ".tiktoken"}
_ADAPTER = "adapter_config.json"
_MODULES = "modules.json"


@dataclass(frozen=True)
class Checkpoint:
    """A model's files, named by their exact content."""

    source: str  # A hub id, or a folder's absolute path.
    revision: str  # The hub's commit, or a hash of the folder's files.
    is_local: bool
    adapter: "Checkpoint | None" = None  # A LoRA or the like, on top of these weights.

    @property
    def content(self) -> str:
        """Names all the weights, an adapter's included."""
        return digest([self.revision, self.adapter.revision]) if self.adapter else self.revision

    @property
    def of_tokenizer(self) -> "Checkpoint":
        """An adapter may bring a tokenizer of its own."""
        return self.adapter if self.adapter and self.adapter.read("tokenizer_config.json") else self

    @property
    def is_quantised(self) -> bool:
        """Whether its weights were saved in fewer bits, by a method that its config names."""
        return bool(self.read("config.json").get("quantization_config"))

    @property
    def is_static(self) -> bool:
        """Whether it is a sentence embedder that only looks its tokens up, and has no network."""
        if self.read("config.json").get("model_type") not in (None, "model2vec"):
            return False
        return any(str(step.get("type")).endswith("StaticEmbedding") for step in self.modules[:1])

    @property
    def commit(self) -> str:
        """What to ask transformers for, so that it loads the files that `revision` names."""
        return "main" if self.is_local else self.revision

    @property
    def modules(self) -> list[Record]:
        """A sentence embedder's steps, as sentence-transformers lists them. Others have none."""
        adapter = self.adapter
        require(
            not adapter or adapter.source == self.source or not adapter.read(_MODULES),
            "This sentence embedder is saved as an adapter. Merge that into its model first.",
        )
        try:
            path = self.find(_MODULES)
        except GroundingError as error:
            raise GroundingError(
                f"Only its modules.json can show whether {self.source} is a sentence embedder, "
                f"and the hub cannot be asked for it. Run this once with a connection.\n{error}"
            ) from None
        with explaining_failure(self.source):
            return list(json.loads(path.read_bytes())) if path else []

    def find(self, name: str) -> Path | None:
        """One of its files, or None if it has no such file. Fails if the hub cannot say."""
        if not self.is_local:
            return _find_on_the_hub(self.source, name, self.revision)
        path = Path(self.source, name)
        return path if path.is_file() else None

    def read(self, name: str) -> Record:
        """One of its JSON files, or nothing. Loading the model will name any fault."""
        with suppress(GroundingError, OSError, ValueError, TypeError):
            if path := self.find(name):
                return dict(json.loads(path.read_bytes()))
        return {}


def locate(name: str, revision: str | None = None) -> Checkpoint:
    """Find the folder or the hub model of this name. An adapter comes with its base model."""
    folder = Path(name).expanduser()
    if folder.exists() or not HUB_ID.fullmatch(name):
        _refuse_gguf(name)
    if folder.is_dir():
        require(
            revision is None,
            f"{name} is a folder, which has no revisions. Remove revision={revision}, and give "
            "the folder of that checkpoint.",
        )
        # Not the subfolders: those hold other checkpoints, and transformers does not read them.
        files = sorted(p for p in folder.iterdir() if p.suffix in _MODEL_FILES and p.is_file())
        content = digest([(path.name, _content_hash(path)) for path in files])
        found = Checkpoint(str(folder.resolve()), content, is_local=True)
        if found.find("config.json"):
            return replace(found, adapter=found) if found.find(_ADAPTER) else found
        if found.is_static:
            return found
        require(
            found.find(_ADAPTER),
            f"The folder {name} has no config.json. Give one written by save_pretrained.",
        )
        return _on_its_base(found)
    if not HUB_ID.fullmatch(name):
        raise GroundingError(f"There is no folder {name!r}, and it is no hub id. Check model.name.")
    return _on_the_hub(name, revision)


def on_this_disk(name: str, revision: str) -> Checkpoint | None:
    """What is still here of the files that a stored run used. Nothing is downloaded."""
    from huggingface_hub import try_to_load_from_cache

    folder = Path(name).expanduser()
    if not folder.is_dir() and HUB_ID.fullmatch(name):
        config = try_to_load_from_cache(name, "config.json", revision=revision)
        folder = Path(config).parent if isinstance(config, str) else folder
    return Checkpoint(str(folder), revision, is_local=True) if folder.is_dir() else None


def _refuse_gguf(name: str) -> None:
    """A file, a folder with no other weights, or an id such as TheBloke/Llama-2-7B-GGUF:Q4_K_M."""
    path = Path(name).expanduser()
    if path.is_dir():
        suffixes = {file.suffix for file in path.iterdir()}
        is_gguf = ".gguf" in suffixes and suffixes.isdisjoint({".safetensors", ".bin"})
    else:
        is_gguf = bool(re.search(r"[-_.]gguf(:\w+)?$", name, re.IGNORECASE))
    require(
        not is_gguf,
        f"{name} is in llama.cpp's GGUF format. Serve it with `llama-server -m FILE.gguf`, and use "
        "model=api model.name=NAME model.base_url=http://localhost:8080/v1.",
    )


def _on_the_hub(name: str, revision: str | None) -> Checkpoint:
    try:
        return Checkpoint(name, fetch_file(name, "config.json", revision).parent.name, False)
    except GroundingError as no_model:
        try:
            commit = fetch_file(name, _ADAPTER, revision).parent.name
        except GroundingError:
            with suppress(GroundingError):
                found = Checkpoint(name, fetch_file(name, _MODULES, revision).parent.name, False)
                if found.is_static:
                    return found
            raise no_model from None
    return _on_its_base(Checkpoint(name, commit, is_local=False))


def _on_its_base(adapter: Checkpoint) -> Checkpoint:
    config = adapter.read(_ADAPTER)
    name = config.get("base_model_name_or_path") or ""
    require(
        name and (not Path(name).is_dir() or (Path(name) / "config.json").is_file()),
        f"{adapter.source} is an adapter, but its base_model_name_or_path names no whole model. "
        f"Mend that in {_ADAPTER}.",
    )
    base = locate(name, None if Path(name).is_dir() else config.get("revision"))
    require(not base.adapter, f"{adapter.source} is an adapter on another adapter. Merge that one.")
    return replace(base, adapter=adapter)


@cache
def _find_on_the_hub(name: str, file: str, commit: str) -> Path | None:
    from huggingface_hub import _CACHED_NO_EXIST, hf_hub_download, try_to_load_from_cache

    # The hub's library remembers that a file does not exist, unless a mirror has said so.
    absent = platformdirs.user_cache_path("grounding") / "absent" / digest([name, file, commit])
    if absent.exists() or try_to_load_from_cache(name, file, revision=commit) is _CACHED_NO_EXIST:
        return None
    with explaining_failure(name, "download"):
        try:
            return Path(hf_hub_download(name, file, revision=commit))
        except OSError as error:
            response = getattr(_first_cause(error), "response", None)
            if response is None or response.status_code != 404:
                raise
    with suppress(OSError):  # With a read-only home, each process asks for itself.
        write_atomically(absent, "")
    return None


@cache
def fetch_file(name: str, file: str, revision: str | None = None) -> Path:
    """One file of a hub model, which is downloaded if need be."""
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    with explaining_failure(name, "download"):
        return Path(hf_hub_download(name, file, revision=revision))


def quiet_transformers() -> None:
    """Turn off its warnings and progress bars."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


@contextmanager
def explaining_failure(name: str, action: str = "load") -> Iterator[None]:
    """Turn any failure to load or download a model into a message."""
    try:
        yield
    except GroundingError:
        raise
    except ImportError as error:  # As for a quantised checkpoint. Its text names the package.
        raise GroundingError(f"Cannot {action} the model {name}: {first_line(error)}") from None
    except Exception as error:  # The hub, safetensors and transformers share no base class.
        _refuse_gguf(name)
        cause = _first_cause(error) if action == "download" else error
        raise GroundingError(
            f"Cannot {action} the model {name}: {first_line(cause)}\n"
            "Check the name, the connection and, for a gated model, `hf auth login`. "
            "A complete copy on disk works too: model=hf model.name=FOLDER."
        ) from None


def _first_cause(error: BaseException) -> BaseException:
    """The hub blames the connection for any failure. The first error knows better."""
    return _first_cause(error.__cause__) if error.__cause__ else error


def _content_hash(path: Path) -> str:
    status = path.stat()
    return _hash_once(path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _hash_once(path: Path, *_version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
