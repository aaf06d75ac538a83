_target_: grounding.models.decoding.Ranked
