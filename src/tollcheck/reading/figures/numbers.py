"""Which numbers are quantities, and which are tickets, bays, counts of things or sizes."""

import re
from collections.abc import Sequence

from tollcheck.core.quantities import UNITS, ZERO, is_slip_of_keys
from tollcheck.core.records import Measure
from tollcheck.reading.figures.units import LABELS, WEIGHT_LABELS, is_measure, unit_after, unit_in
from tollcheck.reading.figures.values import give_value
from tollcheck.reading.paper import Figure, Leaf, Sentence
from tollcheck.reading.remarks.subjects import is_about_a_number, is_another_number
from tollcheck.reading.tokens import Sort, Token, has, lower_words, says

_FILLERS = ": ? . = ( ) [ ] , - + ~ is of was in now at to by be"
_MAY_FOLLOW = "on please pls for after before going here today"
_CUES = "correct reweigh add deduct overstated understated equivalent say ask wrong later governs struck uncharged"
_DIRECTIONS = "add deduct overstated understated more less extra wrong"
_LETTER_LABELS = {"G": "gross", "T": "tare", "N": "net"}
_LESSER = {"kg": ("g",), "t": ("kg",), "lb": ("oz",), "quintal": ("kg",)}
_SMUDGED = re.compile(r"[\d?\ufffd][\d.,?\ufffd*#_a-z]*|.*[?\ufffd\[].*")


def tag_letter_labels(sentence: Sentence) -> None:
    """A weighbridge prints G, T and N, or IN and OUT. They are labels only where they stand as labels."""
    tokens = sentence.tokens
    for position, token in enumerate(tokens):
        if token.text in _LETTER_LABELS:
            following = [each for each in tokens[position + 1 : position + 3] if each.word != ":"][:1]
            is_free = token.opens_cell or not tokens[position - 1].is_number or sentence.has("gross")
            leads = is_free and any(each.is_number and len(each.word) > 2 for each in following)
            if leads or (token is tokens[-1] and tokens[position - 1].says("kg lb")):
                token.tags = frozenset({_LETTER_LABELS[token.text]})
                sentence.tags |= token.tags
    stands_apart = any(each.opens_cell or not each.is_word for each in tokens[1:2])
    if (
        tokens[0].says("in out")
        and stands_apart
        and not sentence.is_prose
        and any(each.word in UNITS for each in tokens)
    ):
        tokens[0].tags |= {"weighing"}


def figure_at(sentence: Sentence, position: int, mark: str, measure: Measure) -> Figure | None:
    tokens, token = sentence.tokens, sentence.tokens[position]
    if _lacks_its_number(tokens, position):
        return Figure(sentence, token, position, position, ZERO, UNITS[token.word], "its number is missing")
    if token.sort not in (Sort.NUMBER, Sort.CODE) or token.has("own foreign batch_id"):
        return None
    if token.heading and all(each.has("ticket numbered") for each in token.heading) and len(token.word) > 4:
        return None
    unit, last = unit_after(tokens, position, measure)
    figure = Figure(sentence, token, position, last, ZERO, unit)
    if token.sort is Sort.CODE:
        if not _is_damaged_weight(figure, measure):
            return None
        figure.unit = unit or measure.unit
    elif _is_a_measurement(figure) or not (_is_counted(figure, measure) if unit else _is_bare_figure(figure, measure)):
        return None
    figure.is_count = bool(figure.unit) and not is_measure(figure.unit, measure)
    give_value(figure, mark, measure)
    figure.doubt = _doubt_of_place(figure) or figure.doubt
    return figure


def _lacks_its_number(tokens: Sequence[Token], position: int) -> bool:
    """Whether a row has `kg net` and no weight before it, where one was left out or torn off."""
    is_unit = tokens[position].says("kg kgs lb lbs") and says(tokens[position + 1 : position + 2], "net nett")
    if not is_unit or not position or not (tokens[position].opens_cell or tokens[position - 1].word == "]"):
        return False
    return not tokens[position - 1].is_number and not any(
        each.is_number for each in tokens[position + 2 : position + 4]
    )


def drop_far_numbers(leaves: Sequence[Leaf]) -> None:
    """A loose number is kept only in a remark after a weight, and within a third of that weight."""
    weights = [each for leaf in leaves for each in leaf.figures if not each.is_loose and not each.is_count]
    for figure in [each for leaf in leaves for each in leaf.figures if each.is_loose]:
        own = [each for each in weights if each.leaf is figure.leaf]
        known = [each for each in own if each.line.number <= figure.sentence.lines[0].number] if own else weights
        is_near = any(
            each.value * 2 <= figure.value * 3 <= each.value * 4 or is_slip_of_keys(each.value, figure.value)
            for each in known
        )
        if not is_near or not lower_words(figure.sentence.tokens):
            figure.sentence.figures.remove(figure)


def _next_in_cell(figure: Figure) -> Token | None:
    return next((each for each in figure.sentence.tokens[figure.last + 1 :][:1] if not each.opens_cell), None)


def _numbers_a_thing(figure: Figure) -> bool:
    """Whether the word before a number makes it the number of something: ticket 80, bay 4, pallet 2."""
    before = [each for each in figure.sentence.tokens[max(0, figure.first - 3) : figure.first] if not each.says(". :")]
    names = says(before[-1:], "#") or has(before[-1:], "numbered ticket batch container carrier topic page")
    return names and not figure.token.opens_cell


def _is_a_measurement(figure: Figure) -> bool:
    """A density, a thickness, a temperature, or the factor between pounds and kilograms."""
    after = _next_in_cell(figure)
    if not figure.unit and figure.token.word.startswith(("0.45", "2.20")):
        return True
    if after is None:
        return False
    if after.word == "/":
        return says(figure.sentence.tokens[figure.last + 2 :][:1], "m3 m2 m l hl")
    if after.word == "x":
        return figure.unit in ("", "t")
    is_taken_off = after.word == "off" and (figure.sentence.has("deduct") or says(figure.sentence.tokens, "take took"))
    return not figure.unit and after.has("measure") and not is_taken_off


def _is_counted(figure: Figure, measure: Measure) -> bool:
    """Whether a number with a unit is a quantity. In `bay 4 drums` and `lot 7 T` it is not."""
    is_letter = figure.sentence.tokens[figure.last].text in ("G", "M", "T")
    return not _numbers_a_thing(figure) or (is_measure(figure.unit, measure) and not is_letter)


def _is_bare_figure(figure: Figure, measure: Measure) -> bool:
    """Whether a number with no unit after it is a quantity. It takes any unit that its label or heading gives."""
    token, sentence, after = figure.token, figure.sentence, _next_in_cell(figure)
    label, unit = _label_before(figure, measure)
    is_spelt = token.has("spelt")
    if _numbers_a_thing(figure) or (is_spelt and (len(token.text.split()) < 3 or not (label or token.heading))):
        return False
    if token.heading:
        return not (after and after.is_word and not after.has(LABELS)) and _heads_quantities(figure, measure)
    if unit:
        figure.unit = unit
        return True
    if has(label, LABELS):
        named = sentence.tokens[max(0, figure.first - len(label) - 1) : figure.first]
        counts_packages = not has(label, WEIGHT_LABELS) and has(named, "container carrier")
        counts_things = after is not None and after.is_unknown and not after.says(_MAY_FOLLOW)
        return not (counts_packages or counts_things or (sentence.is_prose and len(token.word) < 3))
    is_cued = has(sentence.passage.tokens, _CUES) or sentence.has("printed illegible tare gross actual")
    figure.is_loose = not is_cued and not (after and after.has("net"))
    return _may_be_weight(figure, after)


def _heads_quantities(figure: Figure, measure: Measure) -> bool:
    heading = figure.token.heading
    units = [unit for token in heading if (unit := unit_in(token, measure))]
    figure.unit = next((unit for unit in units if is_measure(unit, measure)), "")
    if units and not figure.unit and not has(heading, f"{WEIGHT_LABELS} unit_label"):
        figure.unit = units[0]
    is_label = has(heading, f"{LABELS} moved ordered running") and not has(heading, "numbered topic measure")
    return bool(figure.unit) or is_label or has(heading, WEIGHT_LABELS)


def _label_before(figure: Figure, measure: Measure) -> tuple[list[Token], str]:
    """The label that a number stands after, and the unit in it, less any word that ends the figure before."""
    tokens = figure.sentence.tokens
    label: list[Token] = []
    unit = ""
    for at in range(figure.first - 1, max(-1, figure.first - 9), -1):
        token = tokens[at]
        follows_number = at > 0 and not token.opens_cell and tokens[at - 1].is_number
        if is_measure(unit_in(token, measure), measure) and len(token.word) > 1:
            if follows_number:
                break
            unit = unit or unit_in(token, measure)
        elif token.has(LABELS):
            follows_figure = at > 1 and (follows_number or (not token.opens_cell and tokens[at - 1].word in UNITS))
            if follows_figure and not label and not has(tokens[:at], LABELS):
                break
        elif not token.says(f"{_FILLERS} /") and not token.has("moved ordered actual hedge correct equivalent"):
            break
        label.append(token)
    return label, unit


def _may_be_weight(figure: Figure, after: Token | None) -> bool:
    """Whether a number with no unit or label stands where a remark would put a weight."""
    token, sentence, position = figure.token, figure.sentence, figure.first
    if after and after.says("net nett gross tare in_kg in_kilos"):
        return position > 0 or len(token.word) > 2
    if not 2 <= len(token.word) <= 7 or re.fullmatch(r"0.*|\d\d?\.\d\d?", token.word):
        return False
    if after and (_is_plate_letters(after) or (after.is_unknown and not after.says(f"{_FILLERS} {_MAY_FOLLOW}"))):
        return False
    earlier = [each for each in sentence.tokens[:position] if each.sort is not Sort.MARK]
    if sentence.has("uncharged") or has([*earlier[-5:], *sentence.tokens[position : position + 3]], "struck"):
        return bool(earlier)
    if after and ((after.sort is Sort.CODE and "/" in after.word) or (after.is_number and len(after.word) > 3)):
        return False
    if earlier:
        before = sentence.tokens[position - 1]
        if (
            token.opens_cell
            or before.sort in (Sort.NUMBER, Sort.CODE)
            or (_is_plate_letters(before) and not before.tags)
        ):
            return False
    if _has_direction(figure):
        figure.is_loose = False
    elif len(token.word) < 3:
        return False
    elif is_about_a_number(figure):
        # Even so, a number as near as a slip of the keys is looked at, unless it is plainly some other number.
        figure.is_loose = True
        return not is_another_number(figure)
    return bool(earlier or after)


def _has_direction(figure: Figure) -> bool:
    tokens, at = figure.sentence.tokens, figure.first
    lead = [
        each for each in tokens[max(0, at - 2) : at] if each.clause == figure.token.clause and not each.has("small")
    ][-1:]
    is_time_of_day = says(tokens[max(0, at - 2) : at - 1], "back home away ready there done")
    lead = [each for each in lead if not each.has("particle") and not is_time_of_day]
    return (
        has(lead, _DIRECTIONS)
        or says(lead, "by")
        or (
            has(tokens[at + 1 : at + 2], "overstated understated more less")
            and not has(tokens[at + 1 : at + 2], "particle")
        )
    )


def _is_plate_letters(token: Token) -> bool:
    return token.is_word and len(token.word) < 4 and token.text.isupper()


def _is_damaged_weight(figure: Figure, measure: Measure) -> bool:
    """Whether something that is not a number stands where a weight should: `4?30 kg`, `47O4 kg`, `400-450 kg`."""
    token, unit = figure.token, figure.sentence.tokens[figure.last]
    beside_unit = is_measure(figure.unit, measure) and len(unit.word) > 1 and not unit.opens_cell
    in_place = (
        has(_label_before(figure, measure)[0], "net gross tare correct") and not is_about_a_number(figure)
    ) or has(token.heading, WEIGHT_LABELS)
    is_mostly_digits = sum(map(str.isdigit, token.word)) * 2 >= len(token.word) - 3
    is_smudged = in_place and is_mostly_digits and _SMUDGED.fullmatch(token.word)
    return bool(beside_unit or is_smudged or re.search(r"\d.*(?:kgs?|lbs?)$", token.word))


def _doubt_of_place(figure: Figure) -> str:
    token, tokens = figure.token, figure.sentence.tokens
    before = tokens[figure.first - 1 : figure.first]
    is_named = has(before, "row batch container carrier") or says(before, "bay silo no")
    if " " in token.word and not token.has("spelt") and is_named and _numbers_a_thing(figure):
        return "its first digits may be a number of their own"
    beside = tokens[figure.last + 1 : figure.last + 3]
    if (
        figure.unit
        and len(beside) == 2
        and beside[0].is_number
        and not beside[0].opens_cell
        and UNITS.get(beside[1].word) in _LESSER.get(figure.unit, ())
    ):
        return f"it goes on in {beside[1].text}"
    if (
        figure.is_bare
        and len(
            {UNITS[each.word] for each in tokens[max(0, figure.first - 7) : figure.first] if each.says("kg kgs lb lbs")}
        )
        > 1
        and says(beside[:1], "/")
    ):
        return "its label has two units"
    is_in_a_series = bool(beside) and beside[0].is_number and len(beside[0].word) > 2
    if figure.is_bare and not token.heading and is_in_a_series and all(each.opens_cell for each in beside):
        return "the line has several figures after one label"
    return ""
