"""Which row a remark points to: "the second line", "ticket 80210", "pallet 2", "on this sheet"."""

from collections.abc import Sequence

from tollcheck.reading.paper import Figure, Role
from tollcheck.reading.remarks.events import Event
from tollcheck.reading.settling.rows import NAMES_A_ROW, codes_of
from tollcheck.reading.tokens import Sort, Token, says

_PLACES = ("first 1st top upper", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th")
_ORDINALS = {word: place for place, words in enumerate(_PLACES) for word in words.split()}
_ORDINALS |= dict.fromkeys(("last", "bottom", "lower"), -1)


def pointed_rows(event: Event, rows: Sequence[Figure]) -> list[Figure] | None:
    """The rows that a remark could mean. None if it points to no row, and empty if to one that is not there."""
    figure, sentence, old = event.figure, event.sentence, event.old
    if inline := [row for row in rows if row.passage is event.passage]:
        return inline
    if old and (same := [row for row in rows if old.value in (row.value, (row.original or row).value)]):
        named = _pointer(sentence.tokens, rows, event) if len(same) > 1 else None
        return [row for row in same if row in named] if named else same
    if figure and (figure.role is Role.TOTAL or says(figure.before(), "whole")):
        return None
    own = (sentence.tokens[: figure.first], figure.after()) if figure else (event.tokens, sentence.tokens)
    for tokens in (*own, event.passage.before(sentence.tokens[0])):
        if (found := _pointer(tokens, rows, event)) is not None:
            return found
    mentioned = {each.value for each in event.passage.figures if each is not figure and not each.is_count}
    return [row for row in rows if row.value in mentioned] or None


def _pointer(tokens: Sequence[Token], rows: Sequence[Figure], event: Event) -> list[Figure] | None:
    weights = [each.token for each in event.passage.figures if not each.is_count]
    for position in reversed(range(len(tokens))):
        token = tokens[position]
        after = next((each for each in tokens[position + 1 : position + 4] if not each.says("no . #")), token)
        found = _by_place(token, after, rows)
        if token.word == "this" and after.has("page"):
            return [row for row in rows if row.leaf is event.leaf] or None
        if found is None and token.has(NAMES_A_ROW) and _is_a_name(after) and after not in weights:
            found = _by_name(token, after, rows)
        if found is None and token.sort is Sort.CODE and not token.tags:
            coded = [row for row in rows if token.spelling in codes_of(row)]
            found = coded if len(coded) == 1 < len(rows) else None
        if found is not None:
            return found
    return None


def _is_a_name(token: Token) -> bool:
    return token.sort in (Sort.NUMBER, Sort.CODE) or (len(token.word) == 1 and token.text.isupper())


def _by_place(token: Token, after: Token, rows: Sequence[Figure]) -> list[Figure] | None:
    word, noun = token.word.split()[0], token if " " in token.word else after
    is_a_row = noun.has(f"{NAMES_A_ROW} extra continuation") and not noun.has("scale elsewhere")
    if word not in (*_ORDINALS, "middle") or not (is_a_row or (noun.says("one of") and len(rows) > 1)):
        return None
    if noun.word.endswith(("sheet", "page")):
        return _on_page(rows, _ORDINALS.get(word, 0) + 1)
    place = _ORDINALS.get(word, 1 if len(rows) == 3 else len(rows))
    return [rows[place]] if rows and place < len(rows) and (len(rows) > 1 or noun.has("row")) else []


def _by_name(label: Token, name: Token, rows: Sequence[Figure]) -> list[Figure] | None:
    number = int(name.digits) if name.word.isdecimal() and len(name.word) < 4 else 0
    if label.has("page") and number:
        return _on_page(rows, number)
    found = [row for row in rows if _is_named(row, label, name)]
    if not found and label.has("row") and 0 < number <= len(rows):
        found = [rows[number - 1]]
    names_a_part = label.has("row container carrier") and not name.has("own batch_id") and len(found) <= 1
    return found if names_a_part or 0 < len(found) < len(rows) else None


def _on_page(rows: Sequence[Figure], page: int) -> list[Figure]:
    return [row for row in rows if (row.leaf.page or 1) == page]


def _is_named(row: Figure, label: Token, name: Token) -> bool:
    tokens = row.passage.tokens
    for position, token in enumerate(tokens):
        if token.spelling.lstrip("0") == name.spelling.lstrip("0") and token is not row.token:
            beside = [*tokens[max(0, position - 2) : position], *token.heading]
            has_label = any(each.spelling.rstrip("s") == label.spelling.rstrip("s") for each in beside)
            if has_label or len(name.word) > 3 or (not position and (label.has("row") or token.heading)):
                return True
    return False
