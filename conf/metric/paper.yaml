_target_: grounding.mapping.metrics.Paper
