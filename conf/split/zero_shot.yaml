_target_: grounding.mapping.splits.ZeroShot
