"""Matrix products by oneDNN, on weights that are laid out once in the order that it reads them."""

import os
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

from grounding.models.local.engine.backward import needs_gradient

# The layout is chosen for products of about this many rows.
ROWS = 512

# torch and oneDNN each keep a kernel for their last 1,024 shapes, and most passes have a number of
# rows of their own. That would grow to about 450 MB. Both read these at their first product.
for _capacity in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
    os.environ.setdefault(_capacity, "128")


def pack(weight: Tensor) -> Tensor:
    """An (outputs, inputs) matrix in oneDNN's layout. `to_dense` gives it back."""
    packed: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), ROWS)
    return packed


def linear(rows: Tensor, packed: Tensor, bias: Tensor | None = None, gelu: bool = False) -> Tensor:
    """As `F.linear`, and then GPT-2's activation if that is asked for."""
    if needs_gradient(rows):  # Autograd would only warn, and leave this path out.
        raise RuntimeError("oneDNN's product has no backward pass of its own")
    activation, variant = ("gelu", "tanh") if gelu else ("none", "")
    output: Tensor = torch.ops.mkldnn._linear_pointwise(rows, packed, bias, activation, [], variant)
    return output


def transposed(rows: Tensor, packed: Tensor) -> Tensor:
    """The product with the matrix's transpose. It is unpacked each time, to hold no second copy."""
    return linear(rows.contiguous(), packed.to_dense().T)


@cache
def can_pack(dtype: torch.dtype) -> bool:
    """Whether these calls work here on this type. torch keeps them private, so they are tried."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return False
    stream = torch.Generator().manual_seed(0)
    rows, weight = torch.randn(2, 64, 64, generator=stream).to(dtype)
    try:
        packed = pack(weight)
        found, unpacked = linear(rows, packed, weight[0], gelu=True), packed.to_dense()
    except (AttributeError, RuntimeError):
        return False
    expected = F.gelu(F.linear(rows.float(), weight.float(), weight[0].float()), approximate="tanh")
    is_close = torch.allclose(found.float(), expected, rtol=2 * torch.finfo(dtype).eps, atol=1e-3)
    return is_close and torch.equal(unpacked, weight)
