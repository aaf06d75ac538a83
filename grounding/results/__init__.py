"""Run folders, the answer cache, statistics and W&B: the same for every study."""
