"""A backward pass for linear layers whose kernels have none. Only the input gets a gradient."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

Product = Callable[[Tensor], Tensor]


def needs_gradient(*tensors: Tensor) -> bool:
    """Whether autograd must follow any of them."""
    return torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)


def with_backward(rows: Tensor, product: Product, transposed: Product | None) -> Tensor:
    """`product(rows)`, whose gradient is `transposed` of the output's. It keeps no tensor."""
    output: Tensor = _Linear.apply(rows, product, transposed)  # type: ignore[no-untyped-call]
    return output


def gelu(rows: Tensor) -> Tensor:
    """GPT-2's activation. Its slope is found once, where torch would for each readout."""
    activate = partial(F.gelu, approximate="tanh")
    if not needs_gradient(rows):
        return activate(rows)
    ones = rows.new_ones(()).expand_as(rows)
    slope = torch.ops.aten.gelu_backward(ones, rows.detach(), approximate="tanh")
    return with_backward(rows, activate, slope.mul)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(rows: Tensor, product: Product, transposed: Product | None) -> Tensor:
        return product(rows)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.transposed = inputs[2]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return with_backward(gradient, ctx.transposed, None), None, None

    @staticmethod
    def vmap(_: Any, axes: tuple[Any, ...], rows: Tensor, *products: Any) -> tuple[Tensor, int]:
        """Several readouts become more rows of one product, so a weight is unpacked once."""
        return with_backward(rows.movedim(axes[0], 0), *products), 0
