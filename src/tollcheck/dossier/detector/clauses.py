"""A text as clauses, which is as far as a hedge or a negation reaches."""

import re
from functools import lru_cache
from itertools import pairwise

Span = tuple[int, int]

_BREAK = re.compile(
    r"[\n;]| - |,? (?=(?:and|but|while|whereas|although|though|because|unlike|so that)\b)"
    r"|, (?=(?:which|who|where|so|yet|with|after|making|bringing|according|we|it|they|the|our|its|this|there)\b)",
    re.I,
)


@lru_cache(1 << 10)
def clauses(text: str) -> list[Span]:
    """They cover the text, and each but the first starts with what parts it from the last."""
    starts = [found.start() for found in _BREAK.finditer(text) if not _only_joins(text, found)]
    return list(pairwise(sorted({0, *starts, len(text)})))


def _only_joins(text: str, found: re.Match[str]) -> bool:
    """An "and" in a range, or after a sentence's first word or two, starts no clause."""
    before = ("\n" + text[: found.start()])[-40:]
    joins = re.search(r"\bbetween \S+(?: \S+)?$|\n(?!No |Never |Not )(?:\S+ )?\S+(?<!ed)$", before, re.I)
    return bool(joins) and text.startswith("and", found.end())


def clause_at(text: str, at: int) -> Span:
    return next((span for span in clauses(text) if at < span[1]), (0, len(text)))


def sentence_at(text: str, at: int) -> Span:
    end = text.find("\n", at)
    return text.rfind("\n", 0, at) + 1, len(text) if end < 0 else end
