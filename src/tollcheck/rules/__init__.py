"""Counting, verdicts and observations. Nothing here reads or writes."""
