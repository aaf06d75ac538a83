"""A local model's answers on a scale: their tokens, and the search that weighs them."""
