_target_: grounding.mapping.splits.Subspace
radius: null  # of the ball around each anchor; 150 for colours
