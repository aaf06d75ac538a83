_target_: grounding.mapping.baselines.UnusedLabel
