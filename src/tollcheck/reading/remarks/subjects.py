"""What a remark is about: this note's quantity, or its packaging, its ticket, an order, another load."""

from collections.abc import Sequence

from tollcheck.core.quantities import UNITS, is_slip_of_keys
from tollcheck.reading.paper import Figure
from tollcheck.reading.tokens import Sort, Token, has, is_negated, listed, says

QUANTITY_WORDS = "net weight quantity total gross tare"
PACKING_WORDS = "packaging carrier vessel"
_OTHER_WORDS = "topic packaging carrier sample elsewhere ordered foreign"
_PREPOSITIONS = "on in at by from with off onto into per to"


def subject_of(tokens: Sequence[Token], cue: Token) -> list[Token]:
    """The noun that a cue is said of, if there is one: the nearest before it in its clause, or else after it."""
    nouns = f"{QUANTITY_WORDS} {_OTHER_WORDS} note own amendment row"
    at = tokens.index(cue)
    near = [*reversed(tokens[:at]), *tokens[at + 1 : at + 5]]
    return [token for token in near if token.clause == cue.clause and token.has(nouns)][:1]


def is_said_of_something_else(tokens: Sequence[Token], cue: Token) -> bool:
    subject = subject_of(tokens, cue)
    return has(subject, _OTHER_WORDS) and not has(subject, "own amendment") and not says(subject, "ticket tkt")


def _words_leading_to(figure: Figure) -> list[Token]:
    """A figure's remark up to the figure. On a slip or in a mail, the line above is part of it."""
    passages = figure.leaf.passages
    at = passages.index(figure.passage)
    is_message = bool(figure.leaf.headers) and at > 1 and not passages[at - 1].figures
    return [*(passages[at - 1].tokens if is_message else ()), *figure.passage.before(figure.token)]


def is_about_a_number(figure: Figure) -> bool:
    """Whether the words before a bare number make it a ticket's, trailer's or bin's number, and not a weight."""
    before = _words_leading_to(figure)
    for position in reversed(range(len(before))):
        token = before[position]
        if token.has(QUANTITY_WORDS) or token.says("kg kgs kilos"):
            return False
        leads = [word for each in before[max(0, position - 2) : position] for word in each.word.split()[-1:]]
        if token.has("topic ticket batch") and not token.has("party") and not listed(_PREPOSITIONS) & set(leads):
            return True
    return False


def is_another_number(figure: Figure) -> bool:
    """Whether a bare number is called a number, or is nearly one that the note has as something other than a weight."""
    before = _words_leading_to(figure)
    if any(
        word in ("number", "no", "nr", "ring", "tel", "ext", "phone") for token in before for word in token.word.split()
    ):
        return True
    weights = {each.token for each in figure.leaf.figures}
    others = [
        each for each in figure.leaf.tokens if each.values and each not in weights and each.line is not figure.line
    ]
    values = (figure.token.values or {}).values()
    return any(
        is_slip_of_keys(one, other) for one in values for each in others for other in (each.values or {}).values()
    )


def is_surely_a_weight(figure: Figure) -> bool:
    """A bare number is surely a weight if its remark speaks of weight, or names nothing else that it could be."""
    tokens, before = figure.passage.tokens, figure.passage.before(figure.token)
    if is_about_a_number(figure):
        return False
    if (
        has(tokens, f"{QUANTITY_WORDS} reweigh scale")
        or has(before, "row")
        or any(each.word in UNITS for each in tokens)
    ):
        return True
    named = sum(token.is_unknown and len(token.word) > 2 for token in before)
    return named < 2 and not has(before, "numbered container carrier ordered")


def changes_something_else(figure: Figure) -> bool:
    """Whether the thing that is said to be corrected or adjusted is not known to be this quantity."""
    clause = figure.sentence.clause(figure.token)
    before = clause[: clause.index(figure.token)]
    cue = next((at for at, token in enumerate(before) if token.has("correct governs")), 0)
    colon = max((at + 1 for at, token in enumerate(before[:cue]) if token.word == ":"), default=0)
    subject = [token for token in before[colon:cue] if token.is_word]
    if any(token.has("topic") and not token.has("note party vehicle") for token in subject):
        return True
    is_ours = has(subject, f"{QUANTITY_WORDS} note row own printed ours material moved reweigh scale amendment")
    return not is_ours and any(
        token.is_unknown and token.text.islower() and len(token.word) > 3 for token in subject[-2:]
    )


def is_about_another_load(figure: Figure) -> bool:
    """Whether another load is named before a figure, and nothing brings the sentence back to this one."""
    for token in reversed(figure.sentence.tokens[: figure.first]):
        if token.has("net actual reweigh") or token.word.split()[0] in ("this", "today", "today's", "present", "ours"):
            return False
        if token.has("elsewhere"):
            return True
    return False


def is_of_the_goods(figure: Figure) -> bool:
    """Whether a figure is said to be of the goods: by name, by code or as a net."""
    is_named = has([*figure.before()[-3:], *figure.after()[:3]], "net material") and not figure.is_labelled("excluding")
    return is_named or _has_code(figure.sentence.clause(figure.token))


def _has_code(tokens: Sequence[Token]) -> bool:
    return any(token.sort is Sort.CODE and not token.tags for token in tokens)


def is_about_packing(figure: Figure) -> bool:
    """Whether packaging is what a sentence opens with, or what its figure is said to consist of."""
    sentence, tokens = figure.sentence, figure.sentence.tokens
    if (figure.is_labelled("net material") and not sentence.has("excluding")) or _has_code(tokens):
        return False
    opening = [token for token in tokens[: figure.first] if token.is_word][:8]
    counted = {each.last for each in sentence.figures if each.is_count}
    return not sentence.has("material partial") and any(
        token.has("packaging") or (token.has(PACKING_WORDS) and token in opening and position not in counted)
        for position, token in enumerate(tokens)
        if not says(tokens[max(0, position - 3) : position], _PREPOSITIONS)
    )


def has_a_subject_of_its_own(figure: Figure) -> bool:
    """Whether some other thing is named as having this weight, as in "the hoops are 135 kg besides"."""
    before = [token for token in figure.before() if token.is_word and not token.has("small ours joint")]
    if is_of_the_goods(figure) or any(each.is_count and each.first < figure.first for each in figure.sentence.figures):
        return False
    after = figure.after()[:4]
    if says(after[:1], "of") and has(after, PACKING_WORDS) and not says(after, _PREPOSITIONS):
        return True
    for token in before[:3]:
        if (
            (token.has(PACKING_WORDS) and not token.has("container"))
            or token.has("packaging carrier")
            or (token.is_unknown and token.word.endswith("s") and token.word != "pls")
        ):
            return True
        if token.has("add extra moved"):
            break
    return False


def is_compared_with_theirs(figure: Figure) -> bool:
    """In "40 kg less than their advice" this note is compared with something else, and nothing changes."""
    after = figure.sentence.tokens[figure.last + 1 :]
    link = next((token for token in after[:4] if token.says("than of on against")), None)
    rest = [token for token in after[after.index(link) :] if token.clause == link.clause] if link else []
    return has(after[:3], "more less") and has(rest, "party ordered elsewhere")


def is_denied(figure: Figure) -> bool:
    """Whether the change or movement that governs a figure is negated, or only supposed."""
    clause = figure.sentence.clause(figure.token)
    is_negative = any(token.has("correct add deduct accept") and is_negated(clause, token) for token in clause)
    return is_negative or says(figure.before(), "if unless whether would")
