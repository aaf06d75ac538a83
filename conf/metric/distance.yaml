_target_: grounding.mapping.metrics.Distance
