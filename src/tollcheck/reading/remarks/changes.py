"""The grammar of a weight in a remark: does it replace the quantity, move it, or only repeat it?"""

from collections.abc import Sequence

from tollcheck.reading.paper import Figure
from tollcheck.reading.remarks.events import Act
from tollcheck.reading.tokens import Sort, Token, has, says

DIRECTIONS = "add deduct overstated understated"
_ARROWS = "-> => →"


def words_before(figure: Figure) -> list[Token]:
    """The sentence back to the weight before this one."""
    start = max((each.last + 1 for each in figure.sentence.weights if each.last < figure.first), default=0)
    return figure.sentence.tokens[start : figure.first]


def _leading_words(figure: Figure) -> list[Token]:
    return [token for token in figure.before() if not token.says("the a an at of our be : net nett weight figure is")]


def is_replaced(figure: Figure) -> bool:
    """Whether the remark names this figure as the one that it does away with."""
    before, after, weights = _leading_words(figure), figure.after(whole=True), figure.sentence.weights
    lead = before[-1:]
    is_followed = any(each.first > figure.last for each in weights)
    is_preceded = any(each.last < figure.first for each in weights)
    if has(after[:4], "struck") or (has(before[-2:], "struck") and not is_preceded):
        return True
    if (says(figure.before()[-1:], "~~") and says(after[:1], "~~")) or (says(lead, "for") and says(after[-1:], "read")):
        return True
    if says(lead, "was"):
        is_in_brackets = all(token.sort is Sort.MARK for token in before[:-1])
        return (is_in_brackets and is_preceded) or (is_followed and has(after[:3], "correct governs"))
    if has(lead, "instead") or (is_preceded and len(before) == 2 and says(before, "(") and has(lead, "printed")):
        return True
    if says(lead, "from for") and is_followed:
        return says(after[:3], "to read please_read")
    if is_preceded and (says(lead, "for from") or has(lead, "replace")):
        return figure.sentence.has("correct replace")
    if has(after, "replaced") or says(after, "replaced_by superseded_by"):
        return True
    return says(after[:1], _ARROWS) if is_followed else has(lead, "replace") and not is_preceded


def change_of(figure: Figure) -> Act | None:
    """What the words round a figure would have it do. A difference with no direction is a doubt."""
    sentence, before, after = figure.sentence, figure.before(), figure.after()
    last = _leading_words(figure)[-1:]
    lead = last[0].word.split()[-1] if last else ""
    gives_result = lead in ("to", "=", "leaving", "leaves", "giving", "now", *_ARROWS.split()) or has(last, "total")
    if not gives_result and (direction := _direction(figure, before, after)):
        return direction
    if lead == "by" or says(after[:1], "out adrift"):
        return Act.DOUBT
    if has([*words_before(figure), *after], "correct reweigh") or (lead == "only" and sentence.has("moved")):
        return Act.SET
    if has([*before[-3:], *after[:3]], "governs") and not has(before, "moved sending"):
        return Act.SET
    if gives_result and has(words_before(figure), f"{DIRECTIONS} more less"):
        return Act.SET
    if direction := _said_next(figure):
        return direction
    if has([*before[-5:], *after[:4]], "actual") and sentence.has("weight net quantity moved printed"):
        return None if figure.token.heading else Act.SET
    return Act.SET if any(each is not figure and is_replaced(each) for each in sentence.weights) else None


def is_signed(figure: Figure) -> bool:
    return says(figure.before()[-1:], "+ -")


def is_spelt_out(figure: Figure, act: Act) -> bool:
    """Whether a change is put in so many words that the witness need only not be against it."""
    before, after = figure.before()[-5:], figure.after()[:6]
    if act is Act.SET:
        return has(before, "correct reweigh") or says(before, _ARROWS)
    than_printed = says(after[:3], "than") and has(after, "printed note")
    return than_printed or has(before[-3:], DIRECTIONS) or is_signed(figure) or _said_next(figure) is act


def _direction(figure: Figure, before: Sequence[Token], after: Sequence[Token]) -> Act | None:
    if says(before[-1:], "+"):
        return Act.UP
    if says(before[-1:], "-") and _is_minus(before[-1], figure):
        return Act.DOWN
    near = [*before[-8:], *figure.sentence.tokens[figure.first + 1 : figure.last], *after[:9]]
    acts = {Act.DOWN if token.has("overstated") else Act.UP for token in near if token.has("overstated understated")}
    compared = [token for token in near if _is_comparison(figure, token)]
    acts = acts or {
        *(Act.UP if token.has("add") else Act.DOWN for token in near if token.has("add deduct")),
        *(_compared(figure, token) for token in compared if not token.has("particle")),
    }
    acts = acts or {_compared(figure, token) for token in compared}
    if acts:
        return acts.pop() if len(acts) == 1 else Act.DOUBT
    is_off = says(after[:2], "off") and not has(after[:3], "vehicle")
    is_from_total = says(after[:1], "from") and has(after[:3], "total net printed")
    if says(before, "take took taken taking") and (is_off or is_from_total):
        return Act.DOWN
    return Act.UP if has(near, "extra") else None


def _is_minus(dash: Token, figure: Figure) -> bool:
    """A minus touches its figure, and has a space before it."""
    return dash.end == figure.token.start and not dash.line.text[: dash.start][-1:].isalnum()


def _is_comparison(figure: Figure, token: Token) -> bool:
    at = figure.sentence.tokens.index(token)
    distance = figure.first - at if at < figure.first else at - figure.last
    is_next_subtraction = token.word == "less" and at > figure.last + 1
    return token.has("more less") and not is_next_subtraction and (distance <= 2 or says(figure.before()[-1:], "by"))


def _compared(figure: Figure, cue: Token) -> Act:
    """The load that is "40 kg more than shown" goes up; the note that "shows 40 kg more" comes down."""
    act, opposite = (Act.UP, Act.DOWN) if cue.has("more") else (Act.DOWN, Act.UP)
    tokens = figure.sentence.tokens
    at = tokens.index(cue)
    rest = [token for token in tokens[max(at, figure.last) + 1 :][:6] if token.clause == cue.clause]
    is_linked = bool(rest) and rest[0].word.split()[0] in ("than", "of", "on", "the")
    subject = [token for token in tokens[: min(figure.first, at)] if token.clause == cue.clause]
    if (is_linked and (has(rest, "printed note") or says(rest, "wrote put said"))) or has(subject, "actual reweigh"):
        return act
    if cue.says("short shy") and has(subject, "note quantity"):
        return Act.DOUBT
    return opposite if has(subject, "printed scale note") else act


def _said_next(figure: Figure) -> Act | None:
    """The direction that the next sentence gives: "We weighed it, 240 kg. Please add this to the note"."""
    sentences = figure.passage.sentences
    for sentence in sentences[sentences.index(figure.sentence) + 1 :][:1]:
        refers = says(sentence.tokens, "this that it") and sentence.has("note quantity printed net total")
        is_plain = not sentence.figures and not sentence.has("negation already condition")
        if refers and is_plain and sentence.has("add") != sentence.has("deduct"):
            return Act.UP if sentence.has("add") else Act.DOWN
    return None
