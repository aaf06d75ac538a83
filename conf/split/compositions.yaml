_target_: grounding.mapping.splits.Compositions
