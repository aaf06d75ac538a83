"""Findings under their names, as objects and as one long frame."""
