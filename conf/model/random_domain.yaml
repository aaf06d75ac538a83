_target_: grounding.mapping.baselines.RandomDomain
