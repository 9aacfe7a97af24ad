"""Weights that a note gives on another basis than the net that moved: dry, accepted and rejected.

They are taken out before the note is read, so that none is mistaken for a row or a correction.
"""

from collections.abc import Sequence
from decimal import Decimal

from msgspec import Struct, field
from msgspec.structs import replace

from tollcheck.core.places import Line
from tollcheck.core.quantities import fits, plain, total
from tollcheck.core.readings import Held, Note, Reason, Settled, Step
from tollcheck.core.records import Measure
from tollcheck.reading.filing import Filed
from tollcheck.reading.paper import Figure, Leaf, Role, Sentence, Unsettled
from tollcheck.reading.settling.conversions import in_contract_unit
from tollcheck.reading.tokens import Token, has, says

_NAMES = {"dry": "the dry weight", "accepted": "what was accepted", "rejected": "what was rejected"}
_WORDS = {
    "dry": "dry dmt dry_weight dry_wt dry_mass dry_matter dry_basis",
    "accepted": "accepted accept passed accepted_qty accepted_quantity accepted_weight",
    "rejected": "rejected reject rejects failed",
}
_GO_WITH_THEM = "matter basis solids substance content bone oven air qc inspection good as on at by of_which"
_UNSETTLES = "hedge open wrong including excluding unweighed already"
_SPEAKS_OF_A_CHANGE = "ask say amendment correct deduct add reweigh negation condition withdraw cancel"


class Bases(Struct):
    figures: dict[str, list[Figure]] = field(default_factory=dict)
    labels: list[Token] = field(default_factory=list)
    is_only_weight: bool = False
    awaited: Line | None = None

    def taken_out_of(self, filed: Filed) -> Filed:
        figures = [each for name, found in self.figures.items() for each in found if not self.stays(name)]
        tokens = [token for each in figures for token in each.sentence.tokens[each.first : each.last + 1]]
        sheets = [
            replace(
                sheet,
                ignored=sheet.ignored
                | {
                    (each.line.number, each.start, each.end)
                    for each in (*tokens, *self.labels)
                    if each.line in sheet.lines
                },
            )
            for sheet in filed.sheets
        ]
        return replace(filed, sheets=sheets)

    def stays(self, name: str) -> bool:
        return self.is_only_weight and name != "rejected"


def find_bases(leaves: Sequence[Leaf], may_be_output: bool) -> Bases:
    bases = Bases()
    weights = [each for leaf in leaves if not leaf.sheet.borrowed for each in leaf.figures if not each.is_count]
    labels: dict[str, list[Token]] = {}
    for figure in weights:
        for name in _WORDS if may_be_output else ["dry"]:
            if label := _label(figure, name):
                bases.figures.setdefault(name, []).append(figure)
                labels.setdefault(name, []).extend(label)
                break
    found = [each for figures in bases.figures.values() for each in figures]
    largest = max((each.value for each in found), default=0)
    bases.is_only_weight = not any(
        each.value >= largest and each.role is not Role.ASIDE for each in weights if each not in found
    )
    bases.labels = [token for name, label in labels.items() for token in label if not bases.stays(name)]
    for sentence in (each for leaf in leaves for each in leaf.sentences if may_be_output and not each.passage.table):
        _note_unweighed_rejects(sentence, bases)
    return bases


def _note_unweighed_rejects(sentence: Sentence, bases: Bases) -> None:
    """`Rejected: nil` says nothing. With `to follow`, or with no figure, what was accepted is not known."""
    tokens = sentence.tokens
    for at, token in enumerate(tokens):
        is_reject = token.says(_WORDS["rejected"]) and not sentence.has("ask say amendment correct party")
        following = [each for each in tokens[at + 1 : at + 3] if each.word != ":"][:1]
        if is_reject and (says(following, "nil none 0 - no") or has(tokens[max(0, at - 2) : at], "negation")):
            bases.labels += [token, *following]
        elif not sentence.weights and (is_reject or (token.says(_WORDS["accepted"]) and sentence.has("open"))):
            bases.awaited = bases.awaited or token.line


def _label(figure: Figure, name: str) -> list[Token]:
    """The words of a figure's cell, clause or column, if they name the basis and nothing else: not `dry yeast`."""
    sentence = figure.sentence
    if not says([*sentence.tokens, *figure.token.heading], _WORDS[name]):
        return []
    if sentence.has(_SPEAKS_OF_A_CHANGE) or figure.leaf.is_slip or (figure.leaf.headers and sentence.has("party")):
        return []
    before, after = figure.before(), figure.after()
    cell = figure.before(whole=True)[-6:]
    alone = not any(token.is_word for token in (*before, *after))
    cell = [token for token in cell if token.clause >= figure.token.clause - 3] if alone else []
    phrase = [token for token in before[-1:] if " " in token.word]
    for words in (figure.token.heading, before[-4:], after[:3], cell, phrase):
        named = [token for token in words if token.is_word and not token.says(f"{_WORDS[name]} {_GO_WITH_THEM}")]
        is_plain = all(
            token.has("net weight quantity total small equivalent breakdown") or token.word in ("kg", "t", "lb")
            for token in named
        )
        is_inspected = (
            name != "dry"
            and has(figure.leaf.tokens, "inward inward_hint")
            and not has(named, "packaging carrier sample")
        )
        is_next_to_it = says([*figure.token.heading, *before[-2:], *after[:2], *cell[:2]], _WORDS[name])
        if says(words, _WORDS[name]) and (
            is_plain or (is_inspected and is_next_to_it and not has(figure.leaf.tokens, "outward_hint"))
        ):
            if name == "rejected" and len(sentence.weights) == 1 and not sentence.has(_UNSETTLES):
                return [token for token in sentence.tokens if not token.has("own batch_id")]
            return [token for token in words if not token.is_number and (is_plain or token.says(_WORDS[name]))]
    return []


def with_bases(note: Note, bases: Bases, measure: Measure) -> Note:
    reading = note.reading
    if isinstance(reading, Held) or reading.cancelled:
        return note
    if bases.awaited and "accepted" not in bases.figures:
        note = replace(note, accepted=Held(Reason.STILL_OPEN, (bases.awaited,), detail="what was accepted"))
    if not bases.figures:
        return note
    stated = {name: _sum(figures, measure) for name, figures in bases.figures.items()}
    steps = [
        Step(each.line, False, f"{each.token.text} is {_NAMES[name]}")
        for name, found in bases.figures.items()
        for each in found
        if not bases.stays(name)
    ]
    note = replace(note, steps=(*note.steps, *steps))
    dry, accepted, rejects = (stated.get(name) for name in _NAMES)
    is_corrected = any(step.used and step.rule == "C-2" for step in note.steps)
    if isinstance(dry, Settled) and not bases.is_only_weight and (is_corrected or _is_of_some_rows(bases, reading)):
        dry = Held(Reason.NO_DRY_WEIGHT, (dry.line, reading.line), (dry.quantity,), "it may not be that of the whole")
    if isinstance(rejects, Settled) and not rejects.quantity:
        rejects = None
    note = replace(
        note,
        dry=reading if dry and bases.is_only_weight else dry,
        rejects=rejects if isinstance(rejects, Settled) else None,
    )
    if bases.is_only_weight and rejects:
        # Whether the rejects came in at all, the note does not say.
        figures = (reading.quantity, *([reading.quantity + rejects.quantity] if isinstance(rejects, Settled) else []))
        lines = (reading.line, *bases.figures["rejected"][0].sentence.lines)
        unclear = Held(Reason.UNEXPLAINED_WEIGHT, tuple(dict.fromkeys(lines)), figures, "it gives no received weight")
        return replace(note, reading=unclear, accepted=reading if accepted else None)
    return (
        note
        if bases.is_only_weight or note.accepted
        else replace(note, accepted=_accepted(reading, accepted, rejects, is_corrected))
    )


def _is_of_some_rows(bases: Bases, reading: Settled) -> bool:
    dry = bases.figures["dry"]
    rows = {part.line for part in reading.parts}
    return dry[-1].role is not Role.TOTAL and len(dry) < len(rows) and any(each.line in rows for each in dry)


def _sum(figures: Sequence[Figure], measure: Measure) -> Settled | Held:
    try:
        figures = [in_contract_unit(each, measure) for each in figures]
    except Unsettled as unsettled:
        return unsettled.held
    last, rows = figures[-1], figures[:-1]
    lines = tuple(dict.fromkeys(each.line for each in figures))
    if doubt := next((each.doubt for each in figures if each.doubt), ""):
        return Held(Reason.UNCLEAR_FIGURE, lines, detail=doubt)
    if rows and last.role is Role.TOTAL and last.value != total(each.value for each in rows):
        return Held(Reason.FIGURES_DISAGREE, lines, (last.value, total(each.value for each in rows)))
    are_rows = all(each.token.heading and each.leaf is last.leaf for each in figures)
    if last.role is not Role.TOTAL and not are_rows and len({each.value for each in figures}) > 1:
        return Held(Reason.UNEXPLAINED_WEIGHT, lines, tuple(each.value for each in figures))
    quantity: Decimal = (
        total(each.value for each in figures) if are_rows and last.role is not Role.TOTAL else last.value
    )
    if not fits(quantity, measure.decimals):
        return Held(Reason.FRACTION, (last.line,), detail=f"{plain(quantity)} {measure.unit}")
    return Settled(quantity, last.line)


def _accepted(
    received: Settled, accepted: Settled | Held | None, rejects: Settled | Held | None, is_corrected: bool
) -> Settled | Held | None:
    if isinstance(accepted, Held) or isinstance(rejects, Held):
        return accepted if isinstance(accepted, Held) else rejects
    worked = Settled(received.quantity - rejects.quantity, rejects.line) if rejects else None
    if accepted and ((worked and worked.quantity != accepted.quantity) or (is_corrected and not worked)):
        figures = (accepted.quantity, (worked or received).quantity)
        return Held(Reason.FIGURES_DISAGREE, (received.line, accepted.line), figures, "received less rejected differs")
    return accepted or worked
