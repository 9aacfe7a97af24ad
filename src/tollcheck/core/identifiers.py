"""Batch ids and references, which are any text."""

from functools import lru_cache


@lru_cache(maxsize=4096)
def identity(identifier: str) -> str:
    """What two spellings of one identifier share: letter case, spacing and leading zeros do not count."""
    text = " ".join(identifier.split()).casefold()
    return (text.lstrip("0") or "0") if text.isdigit() else text
