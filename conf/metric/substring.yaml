_target_: grounding.mapping.metrics.Substring
