"""A tiny network, loaded as `mixed` loads a checkpoint."""

from transformers import AutoModelForCausalLM

from grounding.models.hub import locate
from grounding.models.local.engine.kernels import speed_up
from grounding.models.local.weights import load_weights
from tests.support import DEVICE


def in_mixed(model, folder, device=DEVICE, **options):
    model.save_pretrained(folder)
    checkpoint, device_map = locate(str(folder)), options.pop("device_map", None)
    loaded = load_weights(AutoModelForCausalLM, checkpoint, "mixed", device, device_map, **options)
    speed_up(loaded)
    return loaded
