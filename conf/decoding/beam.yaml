_target_: grounding.models.decoding.Beam
answers: 3
width: 8
max_tokens: 5
