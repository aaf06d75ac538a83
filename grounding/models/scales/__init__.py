"""Which texts count as an answer on a scale, and how likely each answer is, for every model."""
