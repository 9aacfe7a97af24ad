"""The grammar of a weight in a remark: does it replace the quantity, move it, or only repeat it?"""

from collections.abc import Sequence

from tollcheck.reading.events import Act
from tollcheck.reading.paper import Figure
from tollcheck.reading.tokens import Sort, Token, tags_of

_DIRECTIONS = ("more", "less", "add", "deduct", "overstated", "understated")
_OPPOSITE = {Act.UP: Act.DOWN, Act.DOWN: Act.UP}
_SKIPPED = {"the", "a", "an", "at", "of", "our", "be", ":", "net", "nett", "weight", "figure", "is"}


def words_before(figure: Figure) -> list[Token]:
    """The clause before a figure, reaching back over counts: they are not figures that divide it."""
    sentence = figure.sentence
    start = max((each.last + 1 for each in sentence.figures if each.last < figure.first and not each.is_count), default=0)
    return sentence.tokens[start : figure.first]


def is_replaced(figure: Figure) -> bool:
    """Whether the remark names this figure as the one that it does away with."""
    before = [token for token in figure.before() if token.word not in _SKIPPED]
    after = figure.after(whole=True)
    following = [each for each in figure.sentence.figures if each.first > figure.last and not each.is_count]
    preceded = any(each.last < figure.first and not each.is_count for each in figure.sentence.figures)
    if "struck" in tags_of(after[:4]) or (before and before[-1].word == "for" and after and after[-1].word == "read") or ("struck" in tags_of(before[-2:]) and not preceded):
        return True
    if figure.before()[-1:] and figure.before()[-1].word == "~~" and after and after[0].word == "~~":
        return True
    if before and before[-1].word == "was":
        opens = all(token.sort is Sort.MARK for token in before[:-1])
        return (opens and preceded) or bool(following and tags_of(after[:3]) & {"correct", "governs"})
    if before and before[-1].has("instead") or (preceded and len(before) == 2 and before[0].word == "(" and before[1].has("printed")):
        return True
    if before and before[-1].word in ("from", "for") and following:
        return any(token.word in ("to", "read", "please read") for token in after[:3])
    if before and preceded and (before[-1].word in ("for", "from") or before[-1].has("replace")):
        return figure.sentence.has("correct", "replace")
    if "replaced" in tags_of(after) or any(token.word.endswith("ed by") and token.has("correct") for token in after) or (before and before[-1].has("replace") and not preceded and not following):
        return True
    return bool(following and after and after[0].word in ("->", "=>", "→"))


def change_of(figure: Figure) -> Act | None:
    """What the words round a figure would have it do."""
    before, after = figure.before(), figure.after()
    last = [token for token in before if token.word not in _SKIPPED][-1:]
    lead = last[0].word.split()[-1] if last else ""
    gives_result = lead in ("to", "=", "->", "=>", "→", "leaving", "leaves", "giving", "now") or (last and last[0].has("total"))
    if not gives_result and (direction := _direction(figure, before, after)):
        return direction
    if lead == "by" or (last and last[0].word in ("out by", "off by")) or (after and after[0].word in ("out", "adrift")):
        return Act.DOUBT
    reach = tags_of(words_before(figure))
    if reach & {"correct", "reweigh"} or tags_of(after) & {"correct", "reweigh"} or (lead == "only" and "moved" in figure.sentence.tags):
        return Act.SET
    if "governs" in tags_of([*before[-3:], *after[:3]]) and not tags_of(before) & {"moved", "sending"}:
        return Act.SET
    if gives_result and reach.intersection(_DIRECTIONS):
        return Act.SET
    if direction := _said_next(figure):
        return direction
    if "actual" in tags_of([*before[-5:], *after[:4]]) and figure.sentence.tags & {"weight", "net", "quantity", "moved", "printed"}:
        return Act.SET if not figure.token.heading else None
    others = [each for each in figure.sentence.figures if each is not figure and not each.is_count]
    return Act.SET if any(is_replaced(each) for each in others) else None


def _direction(figure: Figure, before: Sequence[Token], after: Sequence[Token]) -> Act | None:
    sentence = figure.sentence
    sign = before[-1] if before and before[-1].word in "+-" else None
    if sign and (sign.word == "+" or sign.end == figure.token.start) and (sign.word == "+" or _stands_alone(sign)):
        return Act.UP if sign.word == "+" else Act.DOWN
    inside = sentence.tokens[figure.first + 1 : figure.last]
    near = [*before[-8:], *inside, *after[:9]]
    if erred := {Act.DOWN if token.has("overstated") else Act.UP for token in near if token.has("overstated", "understated")}:
        return erred.pop() if len(erred) == 1 else Act.DOUBT
    by = bool(before) and before[-1].word == "by"
    compared = [token for token in near if token.has("more", "less") and not (token.word == "less" and token in after[1:]) and (by or _distance(figure, token) <= 2)]
    acts = {Act.UP if token.has("add") else Act.DOWN for token in near if token.has("add", "deduct")}
    acts |= {_compared(figure, token) for token in compared if not token.has("particle")}
    acts = acts or {_compared(figure, token) for token in compared}
    if not acts and after and (after[0].word in ("off", "back") and after[:2][-1].word in ("off", "the", "this") or after[0].word == "from" and tags_of(after[:3]) & {"total", "net", "printed"}) and not tags_of(after[1:3]) & {"vehicle"}:
        acts = {Act.DOWN} if any(token.word in ("take", "took", "taken", "taking") for token in before) else set()
    if len(acts) > 1:
        return Act.DOUBT
    return acts.pop() if acts else Act.UP if "extra" in tags_of(near) else None


def _said_next(figure: Figure) -> Act | None:
    """The direction in "We weighed it, 240 kg. Please add this to the note." """
    sentences = figure.sentence.passage.sentences
    for sentence in sentences[sentences.index(figure.sentence) + 1 :][:1]:
        refers = any(token.word in ("this", "that", "it") for token in sentence.tokens) and sentence.has("note", "quantity", "printed", "net", "total")
        if refers and not sentence.figures and not sentence.has("negation", "already", "condition") and sentence.has("add") != sentence.has("deduct"):
            return Act.UP if sentence.has("add") else Act.DOWN
    return None


def _stands_alone(sign: Token) -> bool:
    """A minus has a space before it; a dash between a word and a figure has none."""
    return not sign.line.text[: sign.start][-1:].isalnum()


def _distance(figure: Figure, token: Token) -> int:
    at = figure.sentence.tokens.index(token)
    return figure.first - at if at < figure.first else max(0, at - figure.last)


def _compared(figure: Figure, cue: Token) -> Act:
    """The load that is "40 kg more than shown" goes up; the note that "shows 40 kg more" comes down."""
    act = Act.UP if cue.has("more") else Act.DOWN
    tokens = figure.sentence.tokens
    at = max(tokens.index(cue), figure.last)
    rest = [token for token in tokens[at + 1 : at + 7] if token.clause == cue.clause]
    if rest and rest[0].word.split()[0] in ("than", "of", "on", "the") and (tags_of(rest) & {"printed", "note"} or any(token.word in ("wrote", "put", "said") for token in rest)):
        return act
    subject = [token for token in tokens[: min(figure.first, tokens.index(cue))] if token.clause == cue.clause and token.sort is Sort.WORD]
    if tags_of(subject) & {"actual", "reweigh"}:
        return act
    if tags_of(subject) & {"note", "quantity"} and cue.word in ("short", "shy"):
        return Act.DOUBT
    return _OPPOSITE[act] if tags_of(subject) & {"printed", "scale", "note"} else act


def is_spelt_out(figure: Figure, act: Act) -> bool:
    """Whether a change is put in so many words that the witness need only not be against it."""
    before, after = figure.before()[-5:], figure.after()[:6]
    if act is Act.SET:
        return bool(tags_of(before) & {"correct", "reweigh"}) or any(token.word in ("->", "→") for token in before)
    than_printed = any(token.word == "than" for token in after[:3]) and bool(tags_of(after) & {"printed", "note"})
    return than_printed or _said_next(figure) is act or bool(tags_of(before[-3:]) & {"add", "deduct", "overstated", "understated"}) or any(token.word in "+-" for token in before[-1:])
