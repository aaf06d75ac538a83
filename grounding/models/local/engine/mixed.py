"""Mixed precision: the blocks' matrices in bfloat16, and all else in float32.

The residual stream, the norms, attention and the output layer are as in a float32 model. A device
with no bfloat16 of its own widens each matrix as it needs it, which still halves the memory.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.modules.module import register_module_module_registration_hook
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D

from grounding.models.local.engine import onednn
from grounding.models.local.engine.backward import gelu, needs_gradient, with_backward
from grounding.models.local.engine.memory import return_freed_memory

# Weights that a CPU widens at once. They stay in its cache, and the allocator reuses their memory.
_SLAB = 2**20
# Exact types, since any other subclass may compute something else.
_LINEAR = ("Linear", "Conv1D", "FalconLinear")
_ROUTERS = ("gate", "router")  # Small, and a rounded score would choose other experts.

_is_unrounded = ContextVar("is_unrounded", default=False)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device multiplies bfloat16 itself. Emulation is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    if device.type == "cpu":
        return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
    return device.type == "mps"


@contextmanager
def unrounded() -> Iterator[None]:
    """Multiply in float32 on any device, where rounding would hide a fault or turn a tie."""
    token = _is_unrounded.set(True)
    try:
        yield
    finally:
        _is_unrounded.reset(token)


class MixedLinear(nn.Module):
    """A bfloat16 linear layer, between float32 states."""

    def __init__(self, layer: nn.Linear | Conv1D) -> None:
        super().__init__()
        self._is_transposed = isinstance(layer, Conv1D)
        matrix = layer.weight.detach().T if self._is_transposed else layer.weight.detach()
        self._is_native = has_bfloat16(matrix.device)
        self._is_packed = self._is_native and matrix.is_cpu and onednn.can_pack(matrix.dtype)
        self.matrix = onednn.pack(matrix) if self._is_packed else matrix.contiguous()
        self.bias = None if layer.bias is None else layer.bias.detach().float()
        self.fused_gelu = False

    @property
    def weight(self) -> Tensor:
        """For the few models that read a layer's weight themselves."""
        wide = self.matrix.to_dense().float()
        return wide.T if self._is_transposed else wide

    def forward(self, hidden: Tensor) -> Tensor:
        is_narrow = self._is_native and not _is_unrounded.get()
        product = self._in_bfloat16 if is_narrow else self._in_float32
        if needs_gradient(hidden):
            # Autograd itself would keep each widened matrix, and skip each packed one.
            output = with_backward(hidden, product, partial(self._transposed, is_narrow))
        elif is_narrow and self._is_packed:
            return self._in_bfloat16(hidden, self.fused_gelu)
        else:
            output = product(hidden)
        return gelu(output) if self.fused_gelu else output

    def _in_bfloat16(self, hidden: Tensor, with_gelu: bool = False) -> Tensor:
        bias = None if self.bias is None else self.bias.bfloat16()
        if self._is_packed:
            return onednn.linear(hidden.bfloat16(), self.matrix, bias, with_gelu).float()
        return F.linear(hidden.bfloat16(), self.matrix, bias).float()

    def _transposed(self, is_narrow: bool, gradient: Tensor) -> Tensor:
        matrix = self.matrix.to_dense()
        return (gradient.bfloat16() @ matrix).float() if is_narrow else gradient @ matrix.float()

    def _in_float32(self, hidden: Tensor) -> Tensor:
        matrix = self.matrix.to_dense()
        slabs = matrix.split(max(1, _SLAB // matrix.shape[1])) if matrix.is_cpu else [matrix]
        output = torch.cat([F.linear(hidden, slab.float()) for slab in slabs], dim=-1)
        return output if self.bias is None else output.add_(self.bias)


class MixedExperts(nn.Module):
    """A layer's bfloat16 experts, which transformers stacks in tensors, between float32 states."""

    def __init__(self, experts: nn.Module) -> None:
        super().__init__()
        self._is_native = has_bfloat16(next(experts.parameters()).device)
        # As buffers, since transformers takes a model's type from its first parameter.
        for name, weight in list(experts.named_parameters(recurse=False)):
            delattr(experts, name)
            experts.register_buffer(name, weight.detach())
        self.experts = experts

    def forward(self, hidden: Tensor, *routing: Any, **options: Any) -> Tensor:
        if self._is_native and not _is_unrounded.get():
            output = self.experts(hidden.bfloat16(), *routing, **options)
        else:
            wide = {name: weight.float() for name, weight in self.experts.named_buffers()}
            output = torch.func.functional_call(self.experts, wide, (hidden, *routing), options)
        widened: Tensor = output.float()
        return widened


@contextmanager
def building_narrow_blocks() -> Iterator[None]:
    """Give the blocks of any model that is built here bfloat16 matrices, to load or draw into.

    They never exist in float32, and a device map counts them at their true size.
    """

    def narrow(parent: nn.Module, name: str, child: nn.Module) -> None:
        is_in_block = not isinstance(parent, PreTrainedModel)
        if _is_linear(child) and is_in_block and name not in _ROUTERS:
            matrix = child.get_parameter("weight")
            matrix.data = matrix.data.bfloat16()
        elif _is_stack_of_experts(name, child):
            child.bfloat16()

    with register_module_module_registration_hook(narrow):
        yield


def mix(module: nn.Module) -> None:
    """Make a model from `building_narrow_blocks` ready to run."""
    for name, child in module.named_children():
        is_linear = _is_linear(child) and child.weight.dtype == torch.bfloat16
        if not (is_linear or _is_stack_of_experts(name, child)):
            mix(child)
        elif next(child.parameters()).is_meta:  # Offloaded: accelerate widens it as it fetches it.
            child.float()
        else:
            setattr(module, name, MixedLinear(child) if is_linear else MixedExperts(child))
        if isinstance(module, nn.ModuleList):
            return_freed_memory()


def narrow_share(model: nn.Module) -> float:
    """How much of the blocks' weights is in bfloat16, before `mix`."""
    stacks = (part for part in model.modules() if isinstance(part, nn.ModuleList))
    weights = {weight for stack in stacks for weight in stack.parameters()}
    narrow = sum(weight.numel() for weight in weights if weight.dtype == torch.bfloat16)
    return narrow / sum(map(Tensor.numel, weights)) if weights else 1.0


def _is_linear(module: nn.Module | None) -> bool:
    return isinstance(module, nn.Linear | Conv1D) and type(module).__name__ in _LINEAR


def _is_stack_of_experts(name: str, module: nn.Module | None) -> bool:
    return name == "experts" and module is not None and bool(module._parameters)
