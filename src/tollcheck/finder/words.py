"""The words of a query that are worth searching for."""

import re

_MOST_WORDS = 40
_EMPTY = """
    a about after all an and any anything are as at be because been before but by can could did do does find for
    from get got had has have how i if in into is it its me my of on one or our s show so some someone something t
    that the their them then there these they this those to us was we were what when where which while who whose
    why will with would you your
"""
_LABELS = """
    batch begins beginning date dated document ending ends like lot maybe no note nr number paperwork ref reference
    starting starts ticket tkt
"""
_KINDS = """
    advice challan delivery despatch dispatch docket goods grn issue missing movement net output receipt received
    return slip voucher weighbridge weighing weight
"""
KINDS = frozenset(_KINDS.split())
"""Words that, beside a number, only say what it is the number of."""
IDLE = frozenset((_EMPTY + _LABELS).split())
"""Words that say nothing of which paper is meant."""


def keywords(text: str) -> list[str]:
    words = re.findall(r"[^\W\d_]{2,}", text.casefold())
    return [word for word in dict.fromkeys(words) if word not in IDLE][:_MOST_WORDS]
