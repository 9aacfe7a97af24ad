"""Rows of material: which figures are parallel rows, and which row a remark points to."""

from collections.abc import Sequence

from tollcheck.core.quantities import total
from tollcheck.reading.columns import cells_of
from tollcheck.reading.events import Event
from tollcheck.reading.paper import Figure, Role
from tollcheck.reading.tokens import Sort, Token, tags_of

_ORDINALS = {"first": 0, "1st": 0, "top": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "4th": 3}
_ORDINALS |= {"fifth": 4, "5th": 4, "last": -1, "bottom": -1, "lower": -1, "upper": 0}
_LABELS = ("net", "weight", "quantity", "moved", "small", "actual", "equivalent")
_NAMES_ROW = ("row", "container", "carrier", "ticket", "batch", "numbered", "page")


def _description(figure: Figure) -> list[Token]:
    """What a figure's line says besides figures and their labels."""
    sentence = figure.sentence
    taken = {at for each in sentence.figures if not each.is_count for at in range(each.first, each.last + 1)}
    return [
        token
        for at, token in enumerate(sentence.tokens)
        if at not in taken
        and token.sort in (Sort.WORD, Sort.CODE, Sort.NUMBER)
        and not token.has(*_LABELS, "gross", "tare", "own")
        and token.word not in ("kg", "kgs", "in kg")
    ]


def are_parallel(one: Figure, other: Figure, strictly: bool = False) -> bool:
    """Whether two figures are rows of one list. `strictly` asks for a shared column, or a shared code or opening."""
    passages = one.sentence.passage, other.sentence.passage
    if passages[0] is passages[1]:
        return not strictly and _are_listed(one, other)
    if one.token.heading and other.token.heading:
        return [token.word for token in one.token.heading] == [token.word for token in other.token.heading]
    if one.sentence.is_prose or other.sentence.is_prose:
        return False
    first, second = _description(one), _description(other)
    if not first or not second:
        return not strictly and _are_weighings(one, other)
    starts = one.sentence.tokens[0], other.sentence.tokens[0]
    is_list = all(token.sort is Sort.NUMBER and len(token.word) < 5 for token in starts) and one.first and other.first
    if one.token.has("spelt") != other.token.has("spelt") or tags_of([*first, *second]) & {"party", "scale", "reweigh"} and not strictly and starts[0].word != starts[1].word:
        return False
    same_start = first[0].word == second[0].word and starts[0] is first[0] and first[0].sort is not Sort.NUMBER
    same_start = same_start or starts[0].word == starts[1].word and starts[0].has("moved") and first[0].word == second[0].word
    if strictly:
        return same_start and starts[0].word == starts[1].word and one.sentence.tokens[1].word == other.sentence.tokens[1].word or bool(is_list) and len(first) > 1 and len(second) > 1 and first[1].word == second[1].word
    codes = [{token.word for token in each if token.sort is Sort.CODE} for each in (first, second)]
    if one.role is not other.role and Role.NET in (one.role, other.role) and not is_list and not codes[0] & codes[1]:
        return False
    if is_list or same_start or codes[0] & codes[1] or all(token.has("ordinal") for token in starts):
        return True
    leaf = passages[0].leaf
    adjacent = leaf is passages[1].leaf and abs(leaf.passages.index(passages[0]) - leaf.passages.index(passages[1])) == 1
    aligned = one.token.opens_cell and other.token.opens_cell and one.token.end == other.token.end
    is_field = any(token.word == ":" for each in (one, other) for token in each.sentence.tokens)
    alike = one.role is other.role and (one.role is Role.NET or (aligned and one.role is Role.LISTED and not is_field))
    shapes = {(len(cells_of(each.sentence.tokens)), "net" in tags_of(each.before())) for each in (one, other)}
    alike = alike and len(shapes) == 1 and not tags_of([*first, *second]) & {"correct", "governs", "replace", "later", "limit"}
    return adjacent and alike and one.value != other.value and not tags_of([*first, *second]) & {"party", "scale", "ours"}


def _are_listed(one: Figure, other: Figure) -> bool:
    """`lot 1 500 kg, lot 2 640 kg` on one line."""
    leads = [[token for token in each.before() if token.sort is not Sort.MARK][-2:] for each in (one, other)]
    return all(len(lead) == 2 and lead[0].has(*_NAMES_ROW) for lead in leads) and leads[0][0].word == leads[1][0].word and leads[0][1].word != leads[1][1].word


def _are_weighings(one: Figure, other: Figure) -> bool:
    """Two nets are two drafts where each has its own gross."""
    leaves = dict.fromkeys((one.leaf, other.leaf))
    figures = [each for leaf in leaves for passage in leaf.passages for sentence in passage.sentences for each in sentence.figures]
    grosses = {each.value for each in figures if each.role is Role.GROSS and "total" not in each.label}
    again = any(sentence.has("reweigh", "correct") for leaf in leaves for passage in leaf.passages for sentence in passage.sentences)
    return one.role is other.role is Role.NET and len(grosses) > 1 and not again and one.value != other.value


def is_packing_row(figure: Figure, material: Sequence[Figure]) -> bool:
    """A row that describes only a bag or a drum, and weighs as one does beside the goods."""
    words = [token for token in _description(figure) if token.sort is Sort.WORD and token.start < figure.token.start]
    is_counted = any(each.is_count and each.first < figure.first and not each.token.heading for each in figure.sentence.figures)
    if tags_of(words[-3:]) & {"carrier", "packaging"} and "net" not in tags_of(figure.after()) and not figure.is_extra:
        if any(figure.value * 8 < each.value for each in material) and not any(are_parallel(figure, each, True) for each in material if each is not figure):
            return True
    if not words or len(words) > 4 or is_counted or figure.is_extra or "net" in tags_of(figure.before() + figure.after()):
        return False
    others = [each for each in material if each is not figure]
    names = {token.word for each in others for token in _description(each) if token.sort is not Sort.NUMBER}
    is_vessel = any(token.has("vessel", "packaging", "carrier") for token in words[-2:]) and not names & {token.word for token in words}
    return is_vessel and (figure.is_count or any(figure.value * 8 < each.value for each in others))


def is_bare_sum(last: Figure, rows: Sequence[Figure]) -> bool:
    """Whether the last figure of a column is its total, although it is not labelled so."""
    width = len(cells_of(last.sentence.tokens))
    is_short = all(width < len(cells_of(row.sentence.tokens)) or len(_description(last)) < len(_description(row)) for row in rows)
    is_short = is_short or any(each.is_count and each.value == len(rows) for each in last.sentence.figures)
    has_name = any(token.sort is Sort.CODE or (token.sort is Sort.WORD and not token.tags) for token in _description(last))
    adds_up = last.value == total(row.value for row in rows)
    return is_short and not last.is_extra and (adds_up or (bool(last.token.heading) and not has_name and last.value > max(row.value for row in rows) * 3 / 2))


def pointed_rows(event: Event, rows: Sequence[Figure]) -> list[Figure] | None:
    """The rows that a remark could mean. None if it points to no row, and empty if to one that is not there."""
    inline = [row for row in rows if row.sentence.passage is event.passage]
    if inline:
        return inline
    if event.old and (same := [row for row in rows if event.old.value in (row.value, row.original and row.original.value)]):
        named = _pointer(event.sentence.tokens, rows, event) if len(same) > 1 else None
        return [row for row in same if row in named] if named else same
    figure = event.figure
    sentences = event.passage.sentences
    own = event.sentence.tokens[: figure.first] if figure else list(event.tokens)
    earlier = [token for sentence in sentences[: sentences.index(event.sentence)] for token in sentence.tokens]
    scopes = [own, figure.after() if figure else event.sentence.tokens, earlier]
    for tokens in scopes:
        if tokens is own and figure and (figure.role is Role.TOTAL or "whole" in {token.word for token in figure.before()}):
            return None
        if (found := _pointer(tokens, rows, event)) is not None:
            return found
    named = [each.value for sentence in sentences for each in sentence.figures if each is not figure and not each.is_count]
    return [row for row in rows if row.value in named] or None


def _pointer(tokens: Sequence[Token], rows: Sequence[Figure], event: Event) -> list[Figure] | None:
    for position in reversed(range(len(tokens))):
        token = tokens[position]
        after = [each for each in tokens[position + 1 : position + 4] if each.word not in ("no", ".", "#")][:1]
        word = token.word.split()[0] if token.word else ""
        noun = token if " " in token.word else after[0] if after else token
        if word in (*_ORDINALS, "middle") and (noun.word in ("one", "of") and len(rows) > 1 or noun.has(*_NAMES_ROW, "extra", "continuation") and not noun.has("scale", "elsewhere")):
            if noun.word.endswith(("sheet", "page")):
                return _on_page(rows, _ORDINALS.get(word, 0) + 1)
            index = _ORDINALS.get(word, 1 if len(rows) == 3 else 99)
            return [rows[index]] if index < len(rows) and (len(rows) > 1 or noun.has("row")) else []
        if word == "this" and after and after[0].has("page"):
            return [row for row in rows if row.leaf is event.leaf] or None
        is_weight = after and any(each.token is after[0] and not each.is_count for sentence in event.passage.sentences for each in sentence.figures)
        if token.has(*_NAMES_ROW) and after and not is_weight and (after[0].sort in (Sort.NUMBER, Sort.CODE) or len(after[0].word) == 1 and after[0].text.isupper()):
            number = after[0]
            if token.has("page") and number.word.isdecimal():
                return _on_page(rows, int(number.word))
            found = [row for row in rows if _names(row, token, number)]
            if not found and token.has("row") and number.word.isdecimal() and 0 < int(number.word) <= len(rows):
                found = [rows[int(number.word) - 1]]
            if found and len(found) < len(rows) or (token.has("row", "container", "carrier") and not number.has("own", "batch_id") and len(found) <= 1):
                return found
        elif token.sort is Sort.CODE and not token.tags:
            found = [row for row in rows if any(each.word == token.word for each in row.sentence.passage.tokens)]
            if len(found) == 1 < len(rows):
                return found
    return None


def _on_page(rows: Sequence[Figure], page: int) -> list[Figure]:
    return [row for row in rows if (row.leaf.page or 1) == page]


def _names(row: Figure, label: Token, number: Token) -> bool:
    tokens = row.sentence.passage.tokens
    for position, token in enumerate(tokens):
        if token.word.lstrip("0") == number.word.lstrip("0") and token is not row.token:
            beside = [*tokens[max(0, position - 2) : position], *token.heading]
            if any(each.word.rstrip("s") == label.word.rstrip("s") for each in beside) or len(number.word) > 3:
                return True
            if not position and (label.has("row") or bool(token.heading)):
                return True
    return False
