_target_: grounding.mapping.metrics.Exact
