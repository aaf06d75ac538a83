"""What studies share: samples, folds, the probe, baselines, wordings and the parts of names."""
