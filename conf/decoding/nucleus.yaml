_target_: grounding.models.decoding.Nucleus
samples: 3
top_p: 0.85
temperature: 1.0
max_tokens: 5
