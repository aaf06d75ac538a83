_target_: grounding.mapping.transforms.Random
