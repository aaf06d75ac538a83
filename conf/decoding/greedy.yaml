_target_: grounding.models.decoding.Greedy
max_tokens: 5
