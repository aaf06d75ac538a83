"""What `model.precision` means for loading, and when another value would serve a user better."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

import psutil
import torch

from grounding.models.local.engine import mixed
from grounding.models.local.pretrained import Placement

log = logging.getLogger(__name__)

# Bytes for each parameter of a large model, with a tenth more for its passes.
_IN_FLOAT32, _IN_MIXED = 4.4, 2.3


def dtype_of(precision: str) -> torch.dtype:
    """The type of a model's states."""
    dtype: torch.dtype = torch.float32 if precision == "mixed" else getattr(torch, precision)
    return dtype


def building_in(precision: str) -> AbstractContextManager[None]:
    """Where to build a model, so that each of its weights has the right type from the start."""
    return mixed.building_narrow_blocks() if precision == "mixed" else nullcontext()


def warn_if_emulated(precision: str, device: str) -> None:
    """Say so if the device has no arithmetic in this precision."""
    has_bfloat16 = mixed.has_bfloat16(torch.device(device))
    if precision == "mixed" and not has_bfloat16:
        log.warning(
            "This processor has no bfloat16, so model.precision=mixed saves memory here, "
            "but no time."
        )
    is_emulated = precision == "float16" or (precision == "bfloat16" and not has_bfloat16)
    if device == "cpu" and is_emulated:
        log.warning(
            "This processor emulates %s, so it is slower than float32. model.precision=mixed "
            "saves nearly as much memory without that cost.",
            precision,
        )


def warn_if_too_large(parameters: int, placement: Placement) -> None:
    """Before loading, since Linux may end a process that runs out of memory without a word."""
    if placement.precision != "float32" or placement.device_map:
        return
    free = _free_bytes(torch.device(placement.device))
    if _IN_FLOAT32 * parameters > free:
        log.warning(
            "In float32 this model needs about %.0f GB, and %.0f GB are free. With "
            "model.precision=mixed it needs about %.0f GB.",
            _IN_FLOAT32 * parameters / 1e9,
            free / 1e9,
            _IN_MIXED * parameters / 1e9,
        )


def has_room_for_copy(parameters: int, placement: Placement) -> bool:
    """Whether a second model of this size would leave a third of the free memory unused."""
    device = torch.device(placement.device)
    each = _IN_FLOAT32 if placement.precision == "float32" else _IN_MIXED
    # Each process on a CPU finds the same memory free, and makes a copy of its own.
    shares_host = device.type == "cpu" and torch.distributed.is_initialized()
    copies = torch.distributed.get_world_size() if shares_host else 1
    return 1.5 * copies * each * parameters < _free_bytes(device)


def _free_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0]
    if device.type == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    held = psutil.Process().memory_info().rss
    return int(min([psutil.virtual_memory().available, *(limit - held for limit in _limits())]))


def _limits() -> Iterator[int]:
    """The bytes that Slurm or a container allows, of which the host's free memory says nothing."""
    megabytes = int(os.environ.get("SLURM_MEM_PER_NODE", 0))
    cpus = int(os.environ.get("SLURM_CPUS_ON_NODE", 1))
    if megabytes := megabytes or cpus * int(os.environ.get("SLURM_MEM_PER_CPU", 0)):
        yield megabytes * 2**20
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # With no limit, it reads "max".
            yield int(Path("/sys/fs/cgroup", name).read_text())
