"""What a remark is about: this note's quantity, or its packaging, its ticket, an order, another load."""

from collections.abc import Sequence

from tollcheck.reading.paper import Figure
from tollcheck.reading.tokens import Sort, Token, tags_of

QUANTITY_WORDS = frozenset({"net", "weight", "quantity", "total", "gross", "tare"})
PACKING_WORDS = frozenset({"packaging", "carrier", "vessel"})
_PREPOSITIONS = {"on", "in", "at", "by", "from", "with", "off", "onto", "into", "per", "to"}


def is_about_a_number(before: Sequence[Token]) -> bool:
    """Whether the words before a bare number make it a ticket's, trailer's or bin's number, and not a weight."""
    for position in reversed(range(len(before))):
        token = before[position]
        if token.has(*QUANTITY_WORDS) or token.word in ("kg", "kgs", "kilos"):
            return False
        is_governed = any(each.word in _PREPOSITIONS for each in before[max(0, position - 2) : position])
        if token.has("topic", "ticket", "batch") and not token.has("party") and not is_governed:
            return True
    return False


def is_about_another_load(figure: Figure) -> bool:
    """Whether another load is named before a figure, and nothing brings the sentence back to this one."""
    before = figure.sentence.tokens[: figure.first]
    at = next((position for position in reversed(range(len(before))) if before[position].has("elsewhere")), None)
    return at is not None and not any(
        token.has("net", "actual", "reweigh") or token.word.split()[0] in ("this", "today", "today's", "present", "ours")
        for token in before[at:]
    )


def is_about_packing(figure: Figure) -> bool:
    """Whether packaging is what a sentence opens with, or what its figure is said to consist of."""
    sentence = figure.sentence
    if (figure.label & {"net", "material"} and "excluding" not in sentence.tags) or any(token.sort is Sort.CODE and not token.tags for token in sentence.tokens):
        return False
    words = [token for token in sentence.tokens[: figure.first] if token.sort is Sort.WORD]
    loaded = {each.last for each in sentence.figures if each.is_count}
    named = [
        token
        for position, token in enumerate(sentence.tokens)
        if token.has("packaging") or (token.has(*PACKING_WORDS) and token in words[:8] and position not in loaded)
        if not any(each.word in _PREPOSITIONS for each in sentence.tokens[max(0, position - 3) : position])
    ]
    return bool(named) and not tags_of(sentence.tokens) & {"material", "partial"}


def is_compared_with_theirs(figure: Figure) -> bool:
    """"40 kg less than their advice" compares this note with something else, and changes nothing."""
    after = figure.sentence.tokens[figure.last + 1 :]
    at = next((position for position, token in enumerate(after[:4]) if token.word in ("than", "of", "on", "against")), None)
    rest = [] if at is None else [token for token in after[at:] if token.clause == after[at].clause]
    return bool(tags_of(rest) & {"party", "ordered", "elsewhere"}) and bool(tags_of(after[:3]) & {"more", "less"})
