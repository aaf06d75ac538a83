_target_: grounding.mapping.baselines.Nearest
