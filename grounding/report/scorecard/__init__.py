"""The scorecard: its cells, its table and figure, and its paired tests."""
