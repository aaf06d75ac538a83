_target_: grounding.mapping.transforms.Rotated
angles: null  # [90,180,270], or [180] for domain=spatial
axis: null  # for colours: red, green, blue (the default) or grey
