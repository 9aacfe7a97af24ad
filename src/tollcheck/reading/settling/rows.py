"""Which figures are parallel rows of the material. Only those are ever added up."""

from collections.abc import Sequence

from tollcheck.reading.layout.columns import cells_of
from tollcheck.reading.paper import Figure, Role
from tollcheck.reading.settling.sums import sum_of
from tollcheck.reading.tokens import Sort, Token, has, says

NAMES_A_ROW = "row container carrier ticket batch numbered page"


def _description(figure: Figure) -> list[Token]:
    """What a figure's line says besides weights and their labels."""
    sentence = figure.sentence
    taken = {at for each in sentence.weights for at in range(each.first, each.last + 1)}
    named = [
        each
        for at, each in enumerate(sentence.tokens)
        if at not in taken and each.sort in (Sort.WORD, Sort.CODE, Sort.NUMBER)
    ]
    labels = "net gross tare weight quantity moved small actual equivalent own"
    return [token for token in named if not token.has(labels) and not token.says("kg kgs in_kg")]


def codes_of(figure: Figure) -> set[str]:
    return {token.spelling for token in figure.sentence.tokens if token.sort is Sort.CODE and not token.has("own")}


def _share_a_column(one: Figure, other: Figure) -> bool:
    return [token.spelling for token in one.token.heading] == [token.spelling for token in other.token.heading]


def _are_described_lines(one: Figure, other: Figure) -> bool:
    are_lines = not one.sentence.is_prose and not other.sentence.is_prose and one.passage is not other.passage
    return are_lines and one.token.has("spelt") == other.token.has("spelt") and all(map(_description, (one, other)))


def _are_numbered(one: Figure, other: Figure) -> bool:
    return all(
        each.first and each.sentence.tokens[0].is_number and len(each.sentence.tokens[0].word) < 5
        for each in (one, other)
    )


def _open_alike(one: Figure, other: Figure) -> bool:
    """Whether two lines open with the same goods, or with the same kind of movement and then the same goods."""
    start, other_start = one.sentence.tokens[0], other.sentence.tokens[0]
    named = _description(one)[0]
    is_same_movement = start.spelling == other_start.spelling and start.has("moved")
    return named.spelling == _description(other)[0].spelling and (
        is_same_movement or (start is named and not named.is_number)
    )


def are_same_kind_of_row(one: Figure, other: Figure) -> bool:
    """The strict test: one column, or lines that open with the same two words, after any row number."""
    if one.token.heading and other.token.heading:
        return one.passage is not other.passage and _share_a_column(one, other) and not _is_either_no_row(one, other)
    if not _are_described_lines(one, other):
        return False
    if _are_numbered(one, other):
        words = [[token.spelling for token in _description(each)[1:2]] for each in (one, other)]
        return bool(words[0]) and words[0] == words[1]
    openings = [[token.spelling for token in each.sentence.tokens[:2]] for each in (one, other)]
    return _open_alike(one, other) and openings[0] == openings[1]


def _is_a_check(row: Figure) -> bool:
    """Whether a row names no goods, only who weighed or when: `Actual`, `Received`, `Weighbridge`."""
    label = cells_of(row.sentence.tokens)[0]
    signs = "actual reweigh scale moved confirm note ours party correct weight quantity"
    return all(token.has(signs) or token.says("check checked :") for token in label)


def _is_either_no_row(one: Figure, other: Figure) -> bool:
    """Whether one of two in a column only checks the other, or is a field of the form that stands under the table."""
    short, full = sorted((one, other), key=lambda each: len(cells_of(each.sentence.tokens)))
    label, *values = cells_of(short.sentence.tokens)
    is_short = len(values) == 1 and len(cells_of(full.sentence.tokens)) > 2
    is_a_field = is_short and (short.is_bare != full.is_bare or has(label, "weight quantity net"))
    return is_a_field or _is_a_check(one) != _is_a_check(other)


def are_parallel(one: Figure, other: Figure) -> bool:
    if one.passage is other.passage:
        return _are_listed_on_one_line(one, other)
    if one.token.heading and other.token.heading:
        is_one_the_net = [each.sentence.tokens[0].has("net") for each in (one, other)].count(True) == 1
        return _share_a_column(one, other) and not is_one_the_net and not _is_either_no_row(one, other)
    if not _are_described_lines(one, other):
        return not (one.sentence.is_prose or other.sentence.is_prose) and _are_two_drafts(one, other)
    words, starts = [*_description(one), *_description(other)], [each.sentence.tokens[0] for each in (one, other)]
    if has(words, "party scale reweigh") and starts[0].spelling != starts[1].spelling:
        return False
    if _are_numbered(one, other) or codes_of(one) & codes_of(other):
        return True
    if one.role is not other.role and Role.NET in (one.role, other.role):
        return False
    if _open_alike(one, other) or all(token.has("ordinal") for token in starts):
        return True
    return _are_alike_neighbours(one, other) and not has(words, "correct governs replace later limit party scale ours")


def _are_alike_neighbours(one: Figure, other: Figure) -> bool:
    """Lines that follow each other, with different goods in the same layout."""
    passages = one.leaf.passages
    if one.leaf is not other.leaf or abs(passages.index(one.passage) - passages.index(other.passage)) != 1:
        return False
    are_aligned = one.token.opens_cell and other.token.opens_cell and one.token.end == other.token.end
    is_a_list = (
        one.role is Role.LISTED and are_aligned and not says([*one.sentence.tokens, *other.sentence.tokens], ":")
    )
    layouts = {(each.role, len(cells_of(each.sentence.tokens)), has(each.before(), "net")) for each in (one, other)}
    return len(layouts) == 1 and (one.role is Role.NET or is_a_list) and one.value != other.value


def are_listed_together(count: Figure, row: Figure) -> bool:
    """Whether a count is the next line of a list of goods, as `Powder   22 cartons` is under `Slices   640 kg`."""
    passages = row.leaf.passages
    is_next = count.leaf is row.leaf and passages.index(count.passage) == passages.index(row.passage) + 1
    are_plain = all(
        each.role is Role.LISTED
        and each.first
        and len(each.sentence.figures) == 1
        and not says(each.sentence.tokens, ":")
        for each in (count, row)
    )
    return (
        is_next
        and are_plain
        and row.token.opens_cell
        and all(each.is_unknown for each in count.sentence.tokens[: count.first])
    )


def _are_listed_on_one_line(one: Figure, other: Figure) -> bool:
    """As in `lot 1: 500 kg, lot 2: 640 kg`."""
    first, second = ([token for token in each.before() if token.sort is not Sort.MARK][-2:] for each in (one, other))
    are_named = len(first) == len(second) == 2 and first[0].has(NAMES_A_ROW)
    return are_named and first[0].spelling == second[0].spelling and first[1].spelling != second[1].spelling


def _are_two_drafts(one: Figure, other: Figure) -> bool:
    """Two nets are two drafts where each has its own gross, and neither is a reweighing."""
    if not (one.role is other.role is Role.NET and one.value != other.value):
        return False
    leaves = (one.leaf,) if one.leaf is other.leaf else (one.leaf, other.leaf)
    grosses = {
        each.value
        for leaf in leaves
        for each in leaf.figures
        if each.role is Role.GROSS and not each.is_labelled("total")
    }
    return len(grosses) > 1 and not any(has(leaf.tokens, "reweigh correct") for leaf in leaves)


def is_packing_row(figure: Figure, material: Sequence[Figure]) -> bool:
    """A row that describes only a bag, drum or pallet, and weighs as one does beside the goods."""
    words = [token for token in _description(figure) if token.is_word and token.start < figure.token.start]
    if not has(words[-3:], "vessel packaging carrier") or figure.is_extra or has(figure.after(), "net"):
        return False
    others = [each for each in material if each is not figure]
    is_light = any(figure.value * 8 < each.value for each in others)
    if (
        has(words[-3:], "carrier packaging")
        and is_light
        and not any(are_same_kind_of_row(figure, each) for each in others)
    ):
        return True
    is_counted = any(
        each.is_count and each.first < figure.first and not each.token.heading for each in figure.sentence.figures
    )
    if len(words) > 4 or is_counted or has(figure.before(), "net") or not has(words[-2:], "vessel packaging carrier"):
        return False
    goods = {token.spelling for each in others for token in _description(each)}
    return (is_light or figure.is_count) and not goods & {token.spelling for token in words}


def is_bare_sum(last: Figure, rows: Sequence[Figure]) -> bool:
    """Whether the last figure of a column is its total, although it is not labelled so."""
    width, description = len(cells_of(last.sentence.tokens)), _description(last)
    is_short = all(
        width < len(cells_of(row.sentence.tokens)) or len(description) < len(_description(row)) for row in rows
    )
    counts_the_rows = any(each.is_count and each.value == len(rows) for each in last.sentence.figures)
    is_nameless = bool(last.token.heading) and not any(
        each.sort is Sort.CODE or each.is_unknown for each in description
    )
    is_large = last.value == sum_of(rows) or (is_nameless and all(last.value * 2 > row.value * 3 for row in rows))
    return (is_short or counts_the_rows) and is_large and not last.is_extra
