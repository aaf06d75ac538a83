_target_: grounding.mapping.transforms.Original
