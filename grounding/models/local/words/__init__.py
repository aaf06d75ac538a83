"""Scoring many words after each text, from one pass of a causal or a masked model."""
