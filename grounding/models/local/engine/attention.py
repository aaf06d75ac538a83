"""Attention that shows each node the trunk and its own ancestors, and nothing else.

transformers calls `tree_mask` and `tree_attention` in place of its own, so its models need no
change. Both raise `NotImplementedError` when a model asks for something that they do not compute.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.masking_utils import causal_mask_function

from grounding.models.local.engine.backward import needs_gradient
from grounding.models.local.engine.nodes import Nodes, Reach
from grounding.models.local.engine.trunk import Size

IMPLEMENTATION = "grounding_tree"

# cuDNN, which torch prefers on recent GPUs, plans anew for each shape, and every tree has its own.
_WITHOUT_CUDNN = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
# The public function hides the log-sum-exp, without which two attentions cannot be merged.
_flash_attention = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
# Tensors that models hand on to every attention function, and that none reads.
_PASSED_ALONG = frozenset({"position_ids", "cache_position"})
_UNFUSED_ROWS = 512


@dataclass
class TreePass:
    """One forward pass: where its keys go, and which of its outputs are needed."""

    slots: slice
    rows: Nodes
    wanted: Tensor | None  # None if every row is.
    wanted_rows: Nodes
    last_layer: int | None  # None until a pass has counted the layers.
    split: bool
    packed_from: Size | None  # The least that a packed trunk serves. None is never.
    layers_done: int = 0


current_pass: ContextVar[TreePass] = ContextVar("current_pass")


@dataclass(frozen=True)
class _Scores:
    """How a layer turns products of queries and keys into weights."""

    scale: float
    softcap: float | None
    sinks: Tensor | None  # For each head, the score of a key that has no value.


def tree_mask(
    mask_function: Any, local_size: int | None = None, use_vmap: bool = False, **_: Any
) -> Reach:
    """The model's own rule for a mask. The tree applies it to positions, and not to rows."""
    if use_vmap or (local_size is None and mask_function is not causal_mask_function):
        raise NotImplementedError("its attention mask is not a causal one")
    return Reach(local_size, mask_function)


def tree_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: object,
    *,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **others: Any,
) -> tuple[Tensor, None]:
    """Store one layer's keys and values, and return its (1, nodes, heads, width) output."""
    if not isinstance(attention_mask, Reach):
        raise NotImplementedError("it builds its own attention mask")
    if unknown := {name for name in others if torch.is_tensor(others[name])} - _PASSED_ALONG:
        raise NotImplementedError(f"its attention takes {min(unknown)}")
    tree, width = current_pass.get(), value.shape[-1]
    layer, tree.layers_done = tree.layers_done, tree.layers_done + 1
    if width < key.shape[-1]:  # Latent attention has narrower values, which fused kernels refuse.
        value = F.pad(value, (0, key.shape[-1] - width))
    stored = tree.rows.store.write(layer, tree.slots, key.detach(), value.detach())
    scores = _Scores(scaling or query.shape[-1] ** -0.5, softcap, s_aux)
    attend = partial(_attend_in_two_parts, layer=layer) if tree.split else _attend_densely
    if needs_gradient(query, key, value):
        is_alone = tree.slots.start == tree.rows.store.trunk
        assert is_alone, "Earlier branches would pass on no gradient."
        attend = partial(_attend_with_gradient, own=(key[0], value[0]))
    if layer != tree.last_layer or tree.wanted is None:
        output = attend(query, stored, tree.rows, attention_mask, scores).transpose(1, 2)
        return output[..., :width].contiguous(), None
    # Nothing reads the last layer's output at the other rows.
    output = query.new_zeros(1, query.shape[2], query.shape[1], width)
    if len(tree.wanted):
        wanted = tree.wanted.to(query.device)
        attended = attend(query[:, :, wanted], stored, tree.wanted_rows, attention_mask, scores)
        output[:, wanted] = attended.transpose(1, 2)[..., :width]
    return output, None


def _attend_densely(
    query: Tensor, stored: Tensor, rows: Nodes, reach: Reach, scores: _Scores
) -> Tensor:
    """One kernel over the whole store: the fastest way on a GPU."""
    used, mask = stored[:, :, : rows.store.used], rows.dense_mask(reach, query)
    if scores.softcap or scores.sinks is not None:
        return _with_sinks(*_attend(query, used[:1], used[1:], mask, scores), scores)
    if (groups := query.shape[1] // used.shape[1]) > 1:
        used = used.repeat_interleave(groups, dim=1)
    with sdpa_kernel(_WITHOUT_CUDNN):
        return F.scaled_dot_product_attention(query, used[:1], used[1:], mask, scale=scores.scale)


def _attend_with_gradient(
    query: Tensor, stored: Tensor, rows: Nodes, reach: Reach, scores: _Scores, own: Sequence[Tensor]
) -> Tensor:
    """Spelt out, since the fused kernel's log-sum-exp has no gradient.

    `own` has this pass's keys and values, since no gradient flows through those in the store.
    """
    trunk = stored[:, :, : rows.store.trunk]
    key, value = (torch.cat(parts, dim=1) for parts in zip(trunk, own, strict=True))
    heads, count = query.shape[1:3]
    # Query heads that share a key head become more rows of the same product.
    logits = (query.reshape(len(key), -1, key.shape[-1]) * scores.scale) @ key.mT
    logits = logits.float().view(heads, count, -1)
    if scores.softcap:
        logits = (logits / scores.softcap).tanh() * scores.softcap
    logits = logits + rows.dense_mask(reach, query)
    weights = logits.softmax(dim=-1).to(value.dtype).view(len(key), -1, key.shape[1])
    output = (weights @ value).view(query.shape)
    if scores.sinks is None:
        return output
    return _with_sinks(output, logits.logsumexp(dim=-1), scores)


def _attend_in_two_parts(
    query: Tensor, stored: Tensor, rows: Nodes, reach: Reach, scores: _Scores, layer: int
) -> Tensor:
    """The trunk seldom needs a mask, and a branch needs few keys, so a CPU does each on its own."""
    key, value = stored[:, None, :, : rows.store.trunk]
    if rows.paths is None:
        if scores.softcap or not rows.is_within(reach):
            return _attend_densely(query, stored, rows, reach, scores)
        output, weight = _flash_attention(query, key, value, is_causal=True, scale=scores.scale)
        return _with_sinks(output, weight, scores)
    output, weight = _attend_to_ancestors(query, stored, rows, reach, scores)
    if rows.store.trunk:
        mask = rows.trunk_mask(reach, query)
        if mask is None and not scores.softcap and _is_worth_packing(query, key):
            on_trunk, trunk_weight = rows.store.packed_trunk(layer, scores.scale).attend(query)
        else:
            on_trunk, trunk_weight = _attend(query, key, value, mask, scores)
        share = torch.sigmoid(weight - trunk_weight)[..., None]
        output = on_trunk.lerp_(output, share.to(query.dtype))
        weight = weight.logaddexp(trunk_weight)
    return _with_sinks(output, weight, scores)


def _is_worth_packing(query: Tensor, key: Tensor) -> bool:
    least = current_pass.get().packed_from
    size = Size(rows=query.shape[1] // key.shape[1] * query.shape[2], tokens=key.shape[2])
    return least is not None and size.reaches(least)


def _attend_to_ancestors(
    query: Tensor, stored: Tensor, rows: Nodes, reach: Reach, scores: _Scores
) -> tuple[Tensor, Tensor]:
    slots, _ = rows.gathered
    _, heads, count, width = query.shape
    planes = torch.arange(2 * stored.shape[1]).view(2, 1, -1, 1) * rows.store.capacity
    index = planes + slots[:, None]
    key, value = stored.view(-1, width).index_select(0, index.flatten()).view(*index.shape, width)
    padded = F.pad(query[0].transpose(0, 1), (0, 0, 0, 0, 0, -count % rows.block))
    blocks = padded.view(-1, rows.block, heads, width).transpose(1, 2)
    output, weight = _attend(blocks, key, value, rows.branch_mask(reach, query), scores)

    def unblock(blocked: Tensor) -> Tensor:
        return blocked.transpose(1, 2).flatten(0, 1)[:count].transpose(0, 1)[None]

    return unblock(output), unblock(weight)


def _attend(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None, scores: _Scores
) -> tuple[Tensor, Tensor]:
    """The output, and the logarithm of the sum of its weights before they were normalised."""
    if query.device.type == "cpu" and not scores.softcap:
        output, weight = _flash_attention(query, key, value, attn_mask=mask, scale=scores.scale)
        return output, weight
    key, value = (x.repeat_interleave(query.shape[1] // x.shape[1], dim=1) for x in (key, value))
    outputs, weights = [], []
    for start in range(0, query.shape[2], _UNFUSED_ROWS):
        rows = slice(start, start + _UNFUSED_ROWS)
        logits = (query[:, :, rows] @ key.mT).float().mul_(scores.scale)
        if scores.softcap:
            logits.div_(scores.softcap).tanh_().mul_(scores.softcap)
        if mask is not None:
            logits += mask[..., rows, :]
        weights.append(logits.logsumexp(dim=-1))
        outputs.append(logits.softmax(dim=-1).to(value.dtype) @ value)
    return torch.cat(outputs, dim=2), torch.cat(weights, dim=2)


def _with_sinks(output: Tensor, weight: Tensor, scores: _Scores) -> Tensor:
    if scores.sinks is None:
        return output
    return output * torch.sigmoid(weight - scores.sinks[:, None])[..., None].to(output.dtype)


AttentionInterface.register(IMPLEMENTATION, tree_attention)
AttentionMaskInterface.register(IMPLEMENTATION, tree_mask)
