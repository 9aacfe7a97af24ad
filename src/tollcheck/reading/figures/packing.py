"""Weights of the packing, of one package, or of goods with their packing."""

from collections.abc import Sequence

from tollcheck.reading.paper import Figure
from tollcheck.reading.tokens import Sort, Token, has, says


def is_net_of_something(label: Sequence[Token]) -> bool:
    return has(label, "net") and (has(label, "excluding") or says(label, "after less"))


def includes_packaging(figure: Figure) -> bool:
    """`410 kg incl. drums` is a gross weight; `incl. 30 kg of drums` is the drums'."""
    tokens = [*figure.token.heading, *figure.before(), *figure.after()]
    at = next((position for position, token in enumerate(tokens) if token.has("including")), len(tokens))
    is_object = figure.before()[-1:] == tokens[at : at + 1]
    is_denied = has(tokens[max(0, at - 2) : at], "negation")
    return has(tokens[at + 1 : at + 4], "packaging carrier container") and not is_object and not is_denied


def is_each(figure: Figure) -> bool:
    """Whether a weight is that of one package, a size or a factor."""
    return not figure.is_count and (_is_a_size(figure) or _is_led_by_each(figure) or _is_followed_by_each(figure))


def _is_a_size(figure: Figure) -> bool:
    heading, before = figure.token.heading, figure.sentence.tokens[: figure.first]
    is_factor = figure.token.word.startswith({"lb": "2.2", "kg": "0.45"}.get(figure.unit, "-"))
    is_rate = says(heading, "/") and says(heading[:1], "kg lb")
    is_size = says(before[-2:], "size") or any(token.word.endswith("size") for token in heading[-1:])
    return is_factor or is_rate or is_size or (figure.unit == "g" and not figure.is_labelled("net quantity total"))


def _is_led_by_each(figure: Figure) -> bool:
    before = figure.sentence.tokens[max(0, figure.first - 3) : figure.first]
    counts = [each for each in figure.sentence.figures if each.is_count]
    if len(counts) > 1 and says(before[:1], "1") and says(before[2:], "="):
        return True
    if has([*figure.token.heading, *figure.before()[-5:]], "each") and not figure.is_labelled("total"):
        return not says(before, "per") or bool(figure.token.heading) or figure.is_labelled("container")
    if says(before[-1:], "x @") and not figure.token.opens_cell:
        return True
    return says(before[-1:], "of at à a") and any(each.last == figure.first - 2 and each.value > 1 for each in counts)


def _is_followed_by_each(figure: Figure) -> bool:
    after = [token for token in figure.after(whole=True)[:4] if not token.says("net nett .")]
    if not after or after[0].opens_cell:
        return False
    first, second = after[0], after[1:2]
    if first.says("per /"):
        return has(second, "container carrier")
    if first.word == "x":
        return any(token.is_number for token in second)
    is_adjective = first.is_unknown and not first.says("in on from ex")
    return first.has("each container") or (is_adjective and has(second, "vessel") and has(second, "container"))


def is_packaging(figure: Figure, label: Sequence[Token]) -> bool:
    """Whether a packing word names what was weighed, and does not only say how the goods were packed."""
    if figure.is_count:
        return figure.is_labelled("packaging")
    tokens = figure.sentence.tokens
    if says(
        (each for each in tokens[max(0, figure.first - 4) : figure.first] if each.clause == figure.token.clause),
        "empty",
    ):
        return not figure.is_labelled("net")
    for token in label:
        if token not in tokens:
            if token.has("packaging carrier") and not has(figure.token.heading, "net"):
                return True
        elif (
            token.has("packaging carrier container")
            and not _only_holds_the_goods(figure, token, label)
            and (token.has("packaging") or _is_what_was_weighed(figure, token))
        ):
            return True
    return False


def _only_holds_the_goods(figure: Figure, token: Token, label: Sequence[Token]) -> bool:
    """ "On pallets", "net of tubes", "without crates"; but in "excl. crates (300 kg)" the second weight is theirs."""
    tokens = figure.sentence.tokens
    at = tokens.index(token)
    excluding = [
        position
        for position, each in enumerate(tokens[:at])
        if each.has("excluding") or (each.word == "net of" and each.clause == token.clause)
    ]
    if excluding:
        return not (at < figure.first and any(each.last < excluding[-1] for each in figure.sentence.weights))
    near = [each for each in tokens[max(0, at - 3) : at] if each.clause == token.clause]
    return says(near, "on in into from ex") or is_net_of_something(label)


def _is_what_was_weighed(figure: Figure, token: Token) -> bool:
    tokens = figure.sentence.tokens
    at = tokens.index(token)
    if _is_numbered(figure, at) or figure.is_labelled("material"):
        return False
    is_counted = any(each.is_count and each.last == at for each in figure.sentence.figures)
    is_load = figure.is_labelled("net moved")
    if token.has("carrier") and not (is_counted and is_load):
        return True
    if is_counted:
        return False
    if token.has("vessel") and has(tokens[:at], "weight") and says(tokens[max(0, at - 3) : at], "of"):
        return not figure.is_labelled("net")
    is_subject = not at or token.opens_cell or tokens[at - 1].says("the of ( , steel plastic")
    return is_subject and token.word.endswith("s") and not is_load and not token.heading


def _is_numbered(figure: Figure, at: int) -> bool:
    """`Pallet 2`, `first cage` and `crates 1-2` name rows of goods."""
    tokens = figure.sentence.tokens
    after = [each for each in tokens[at + 1 : at + 3] if not each.says("no # .")][:1]
    after = [each for each in after if each is not figure.token and not each.opens_cell and each.word != "x"]
    has_number = any(each.sort in (Sort.NUMBER, Sort.CODE) or (each.is_word and len(each.word) == 1) for each in after)
    is_one_or_range = not tokens[at].word.endswith("s") or any("-" in each.word for each in after)
    return (has_number or has(tokens[at - 1 : at], "ordinal")) and is_one_or_range
