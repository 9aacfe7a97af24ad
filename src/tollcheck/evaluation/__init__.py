"""Measuring any way of reading against a key, with no judge model."""
