_target_: grounding.mapping.transforms.Permuted
