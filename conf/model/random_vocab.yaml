_target_: grounding.mapping.baselines.RandomVocab
