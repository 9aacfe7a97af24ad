"""Exact quantities, places, errors and the frozen records that the other packages share."""
