"""Write a GPT-2 or Llama checkpoint for llama.cpp: `python to_gguf.py MODEL f16|f32 FILE`."""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from transformers import AutoConfig


def write_shape(writer: Any, config: Any) -> None:
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_head_count(config.num_attention_heads)
    if config.model_type == "gpt2":
        writer.add_feed_forward_length(4 * config.hidden_size)
        writer.add_layer_norm_eps(config.layer_norm_epsilon)
    else:
        writer.add_feed_forward_length(config.intermediate_size)
        writer.add_head_count_kv(config.num_key_value_heads)
        writer.add_layer_norm_rms_eps(config.rms_norm_eps)
        writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
        writer.add_rope_dimension_count(config.head_dim)


def write_tokenizer(writer: Any, config: Any, name: str) -> None:
    stored = json.loads(Path(hf_hub_download(name, "tokenizer.json")).read_text("utf-8"))
    vocabulary, merges = stored["model"]["vocab"], stored["model"]["merges"]
    special = {token["content"] for token in stored["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2" if config.model_type == "gpt2" else "smollm")
    writer.add_token_list(tokens)
    kinds = gguf.TokenType
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config.bos_token_id)
    writer.add_eos_token_id(config.eos_token_id)
    writer.add_add_bos_token(False)


def write_tensors(writer: Any, config: Any, name: str, precision: str) -> None:
    is_gpt2 = config.model_type == "gpt2"
    architecture = gguf.MODEL_ARCH.GPT2 if is_gpt2 else gguf.MODEL_ARCH.LLAMA
    names = gguf.get_tensor_name_map(architecture, config.num_hidden_layers)
    stored: Any = safe_open(hf_hub_download(name, "model.safetensors"), "pt")
    for key in list(stored.keys()):
        if key.endswith((".attn.bias", ".attn.masked_bias")):
            continue
        tensor = stored.get_tensor(key).float().numpy()
        if is_gpt2 and ".c_" in key:
            tensor = tensor.T
        if key.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring pairs, where transformers rotates two halves.
            halves = tensor.reshape(-1, 2, config.head_dim // 2, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        if precision == "f16" and tensor.ndim == 2 and "wpe" not in key:
            tensor = tensor.astype(np.float16)
        renamed = names.get_name(key, try_suffixes=(".weight", ".bias"))
        writer.add_tensor(renamed, np.ascontiguousarray(tensor))


def convert(name: str, precision: str, path: str) -> None:
    config = AutoConfig.from_pretrained(name)
    writer = gguf.GGUFWriter(f"{path}.partial", config.model_type)
    write_shape(writer, config)
    write_tokenizer(writer, config, name)
    write_tensors(writer, config, name, precision)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    Path(f"{path}.partial").replace(path)


if __name__ == "__main__":
    convert(*sys.argv[1:])
