"""Getting a model's answers: from the cache where it can, and over all devices where it cannot."""
