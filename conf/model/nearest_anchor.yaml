_target_: grounding.mapping.baselines.NearestAnchor
