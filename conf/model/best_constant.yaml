_target_: grounding.mapping.baselines.BestConstant
