"""Faster modules with the same results, swapped into a transformers model."""

import copy
import itertools
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from grounding.models.local.engine import onednn
from grounding.models.local.engine.backward import gelu, needs_gradient, with_backward
from grounding.models.local.engine.memory import return_freed_memory
from grounding.models.local.engine.mixed import MixedLinear

Model = TypeVar("Model", bound=nn.Module)


class PackedLinear(nn.Module):
    """A linear layer whose weights are laid out once in the order that oneDNN reads them."""

    def __init__(self, layer: nn.Linear | Conv1D) -> None:
        super().__init__()
        weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
        self.packed = onednn.pack(weight)
        self.bias = layer.bias
        self.fused_gelu = False
        self._is_transposed = isinstance(layer, Conv1D)
        self._source = weakref.ref(layer.weight)  # It lives on if an embedding is tied to it.
        self._rows: dict[int, Tensor] = {}
        self._unpacked: Tensor | None = None

    @cached_property
    @torch.inference_mode(False)  # A backward pass may need it later.
    def weight(self) -> Tensor:
        """For the few models that read a layer's weight themselves."""
        dense: Tensor = self.packed.to_dense()
        return dense.T if self._is_transposed else dense

    def forward(self, hidden: Tensor) -> Tensor:
        if not needs_gradient(hidden):
            return onednn.linear(hidden, self.packed, self.bias, self.fused_gelu)
        product = partial(onednn.linear, packed=self.packed, bias=self.bias)
        output = with_backward(hidden, product, self._transposed)
        return gelu(output) if self.fused_gelu else output

    @torch.inference_mode(False)
    def rows(self, outputs: Sequence[int]) -> Tensor:
        """The weights of some outputs. They are kept, since only the whole layer unpacks."""
        if unknown := [output for output in outputs if output not in self._rows]:
            self._rows.update(zip(unknown, self._dense()[unknown], strict=True))
        return torch.stack([self._rows[output] for output in outputs])

    @contextmanager
    def kept_unpacked(self) -> Iterator[None]:
        """For many backward passes of a few rows, which take less time than unpacking does."""
        self._unpacked = self._dense()
        try:
            yield
        finally:
            self._unpacked = None

    def _dense(self) -> Tensor:
        if self._unpacked is not None:
            return self._unpacked
        source = None if self._is_transposed else self._source()
        return self.packed.to_dense() if source is None else source.detach()

    def _transposed(self, gradient: Tensor) -> Tensor:
        if self._unpacked is None:
            return onednn.transposed(gradient, self.packed)
        return gradient @ self._unpacked


class NarrowEmbedding(nn.Module):
    """A float32 embedding that is kept in the half precision that its checkpoint had."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.table = table
        self.num_embeddings, self.embedding_dim = table.shape
        # transformers takes a model's type and device from a parameter, and OLMo has no other.
        self.as_float32 = nn.Parameter(table.new_empty(0, dtype=torch.float32))

    @cached_property
    @torch.inference_mode(False)
    def weight(self) -> Tensor:
        """For the few models that read it themselves."""
        return self.table.float()

    def forward(self, tokens: Tensor) -> Tensor:
        return self.table[tokens].float()


class OnlyWantedRows(nn.Module):
    """Runs a row-wise module on the rows in `wanted`, and leaves zeros in the others."""

    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner = inner
        self.wanted: Tensor | None = None

    def forward(self, hidden: Tensor, *others: Any, **options: Any) -> Any:
        if self.wanted is None or others or options or hidden.dim() != 3:
            return self.inner(hidden, *others, **options)
        output = torch.zeros_like(hidden)
        if len(self.wanted):
            wanted = self.wanted.to(hidden.device)
            output[:, wanted] = self.inner(hidden[:, wanted])
        return output


def sharing_weights(model: Model) -> Model:
    """A copy whose modules can be swapped without touching the original or copying a weight."""
    tensors = itertools.chain(model.parameters(), model.buffers())
    return copy.deepcopy(model, memo={id(tensor): tensor for tensor in tensors})


def speed_up(model: nn.Module) -> None:
    """Swap in every faster module that can run where this model is."""
    # With hooks, accelerate keeps some weights elsewhere and fetches them for each pass.
    is_resident = not any(hasattr(module, "_hf_hook") for module in model.modules())
    weight = next(model.parameters())
    if is_resident and weight.device.type == "cpu" and onednn.can_pack(weight.dtype):
        pack_linear_layers(model)
        narrow_embeddings(model)
    fuse_gelu(model)


def pack_linear_layers(module: nn.Module) -> None:
    """Swap each plain linear layer under `module` for a `PackedLinear`."""
    for name, child in module.named_children():
        # A subclass computes something else, and so does a layer that was quantised in place.
        if type(child) in (nn.Linear, Conv1D) and not hasattr(child, "quantization_scheme"):
            setattr(module, name, PackedLinear(child))
        elif not hasattr(child, "base_layer"):  # An adapter reads its layers' weights itself.
            pack_linear_layers(child)
        if isinstance(module, nn.ModuleList):
            return_freed_memory()


def narrow_embeddings(model: nn.Module) -> None:
    """Halve each embedding that loses nothing by it. Packing has copied a tied one."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Embedding and (table := _narrowed(child)) is not None:
                setattr(module, name, NarrowEmbedding(table))


def _narrowed(embedding: nn.Embedding) -> Tensor | None:
    weight = embedding.weight.detach()
    if weight.dtype != torch.float32 or embedding.max_norm or embedding._forward_hooks:
        return None
    for dtype in (torch.bfloat16, torch.float16):
        if all(torch.equal(rows, rows.to(dtype).float()) for rows in weight.split(256)):
            return weight.to(dtype)
    return None


def fuse_gelu(model: nn.Module) -> None:
    """GPT-2 spells its activation out in eight passes over memory, where one or none will do."""
    for module in list(model.modules()):
        if isinstance(getattr(module, "act", None), NewGELUActivation):
            before = getattr(module, "c_fc", None)
            if isinstance(before, PackedLinear | MixedLinear):
                before.fused_gelu = True
                module.act = nn.Identity()
            else:
                module.act = nn.GELU(approximate="tanh")
