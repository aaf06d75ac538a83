"""Settings that make a tiny model of each family, with what sets it apart switched on."""

GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
EXPERTS = {"num_experts_per_tok": 2, "moe_intermediate_size": 16}
MIXED = {"sliding_window": 6, "layer_types": ["sliding_attention", "full_attention"]}
SCALED = {"rope_theta": 100.0, "factor": 2.0, "original_max_position_embeddings": 16}
LLAMA3 = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
LATENT = {"kv_lora_rank": 8, "q_lora_rank": 8, "qk_rope_head_dim": 4, "qk_nope_head_dim": 8}
LATENT |= {"v_head_dim": 8, "num_key_value_heads": 4, "first_k_dense_replace": 1}
LLAMA4 = GROUPED | {"num_local_experts": 2, "intermediate_size_mlp": 48, "no_rope_layers": [1, 0]}


def longrope(threshold):
    factors = {"short_factor": [1.0] * 4, "long_factor": [4.0] * 4, "rope_theta": 100.0}
    rope = factors | {"rope_type": "longrope", "original_max_position_embeddings": threshold}
    return {"rope_parameters": rope, "original_max_position_embeddings": threshold}


ON_THE_TREE = [
    ("apertus", GROUPED),
    ("cohere", {"logit_scale": 0.5}),
    ("cohere2", GROUPED | MIXED),
    ("deepseek_v3", LATENT | EXPERTS | {"n_routed_experts": 4, "n_group": 1, "topk_group": 1}),
    ("exaone4", GROUPED | MIXED),
    ("gemma", GROUPED),
    ("gemma2", GROUPED | MIXED | {"attn_logit_softcapping": 0.5, "final_logit_softcapping": 2.0}),
    ("gemma3_text", GROUPED | MIXED),
    ("glm4", GROUPED),
    ("gpt2", {}),
    ("gpt2", {"scale_attn_by_inverse_layer_idx": True}),
    ("gpt_bigcode", {}),
    ("gpt_neox", {}),
    ("gpt_neox", {"use_parallel_residual": False}),
    ("gpt_oss", GROUPED | MIXED | {"num_local_experts": 4, "num_experts_per_tok": 2}),
    ("gptj", {"rotary_dim": 4}),
    ("granite", {"logits_scaling": 3.0, "embedding_multiplier": 2.0, "attention_multiplier": 0.2}),
    ("llama", {}),
    ("llama", {"rope_parameters": SCALED | {"rope_type": "linear"}}),
    ("llama", {"rope_parameters": SCALED | {"rope_type": "yarn"}}),
    ("llama", {"rope_parameters": SCALED | LLAMA3 | {"rope_type": "llama3"}}),
    ("llama4_text", LLAMA4 | {"attention_chunk_size": 11}),
    ("mistral", {}),
    ("mistral", {"sliding_window": 4}),
    ("mistral", {"sliding_window": 24}),  # Passed by some branches only.
    ("mixtral", GROUPED | {"num_local_experts": 4}),
    ("olmo", {}),
    ("olmo2", {}),
    ("olmo3", MIXED),
    ("olmoe", {"num_experts": 4, "num_experts_per_tok": 2}),
    ("opt", {"ffn_dim": 48, "word_embed_proj_dim": 16, "init_std": 0.3}),
    ("phi", {}),
    ("phi3", {"sliding_window": 6}),
    ("phi3", longrope(1024)),
    ("qwen2", {"use_sliding_window": True, "sliding_window": 6, "max_window_layers": 1}),
    ("qwen3", {}),
    ("qwen3_moe", GROUPED | EXPERTS | {"num_experts": 4}),
    ("smollm3", GROUPED | {"no_rope_layer_interval": 2}),
    ("stablelm", {"num_key_value_heads": 2}),
    ("starcoder2", {"sliding_window": 6}),
]

# With the engine that must serve each. The first three run on a tree with no error, and wrongly.
OFF_THE_TREE = [
    ("lfm2", {"num_key_value_heads": 2, "layer_types": ["conv", "full_attention"]}, "batched"),
    ("phi3", longrope(64), "plain"),
    ("llama4_text", LLAMA4 | {"floor_scale": 100, "attn_scale": 1.0}, "batched"),
    ("bloom", {}, "batched"),
    ("falcon", {"alibi": True}, "batched"),
    ("mamba", {}, "batched"),
]

# Gemma 3n keeps several streams of states. In both, the last layers may read earlier layers' keys.
PER_LAYER = GROUPED | {"vocab_size_per_layer_input": 97, "hidden_size_per_layer_input": 8}
SHARED_KEYS = {"num_hidden_layers": 4, "num_kv_shared_layers": 2, "sliding_window": 6}
SHARED_KEYS |= {"layer_types": 2 * MIXED["layer_types"]}
WITH_STREAMS_OR_SHARED_KEYS = [
    ("gemma3n_text", PER_LAYER | {"laurel_rank": 4, "num_kv_shared_layers": 0}),
    ("gemma3n_text", PER_LAYER | SHARED_KEYS | {"laurel_rank": 4}),
    ("gemma4_text", PER_LAYER | SHARED_KEYS | {"global_head_dim": 16}),
]
