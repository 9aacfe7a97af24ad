"""Replay the events that stand over the printed figures."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import ZERO, fits, plain, total
from tollcheck.core.readings import Part, Reason, Settled
from tollcheck.reading.events import Act, Event, same_remark
from tollcheck.reading.paper import MATERIAL, Figure, Role, Setting, Unsettled
from tollcheck.reading.particulars import numbers_after
from tollcheck.reading.references import shape_of
from tollcheck.reading.rows import pointed_rows
from tollcheck.reading.standing import is_known_later, standing
from tollcheck.reading.tally import Tally, in_contract_unit, tally
from tollcheck.reading.tokens import tags_of
from tollcheck.reading.working import Working

_WEIGHED = (Role.GROSS, Role.TARE)


def resolve(printed: Sequence[Figure], events: Sequence[Event], setting: Setting, working: Working) -> Settled:
    ledger = _Ledger(printed, setting, working)
    applied = standing(events, working)
    for event in applied:
        if event.act is Act.CANCEL and ledger.cancels_all(event):
            if any(each.act is Act.SET and each.passage is not event.passage for each in applied[applied.index(event) :]):
                raise Unsettled(Reason.CORRECTION_UNCLEAR, event.sentence.lines, "a cancelled note is corrected")
            line = event.tokens[0].line if event.tokens else event.sentence.lines[0]
            working.used(line, "cancels the note", "C-2")
            return Settled(ZERO, line, cancelled=True)
    for event in applied:
        ledger.apply(event)
    return ledger.settle()


class _Ledger:
    """The quantity as each event leaves it. `failure` is why the printed figures alone give none."""

    def __init__(self, printed: Sequence[Figure], setting: Setting, working: Working) -> None:
        self.printed, self.setting, self.working = list(printed), setting, working
        self.quantity: Decimal | None = None
        self.failure = Unsettled(Reason.NO_QUANTITY, ())
        self.line: Line | None = None
        self.rows = [each for each in printed if each.role in MATERIAL and not each.is_count]
        self.changes: list[tuple[Event, Figure | None]] = []
        self._retally()

    def _retally(self) -> None:
        try:
            result: Tally = tally(self.printed, self.setting.measure)
        except Unsettled as failure:
            self.failure = failure
        else:
            self.quantity, self.rows, self.line = result.quantity, list(result.rows), result.governing.line

    def cancels_all(self, event: Event) -> bool:
        pointed = pointed_rows(event, self.rows)
        names_note = tags_of(event.tokens) & {"own"} or any(token.word in ("note", "whole", "both", "all") for token in event.tokens)
        figures = [each for each in event.sentence.figures if not each.is_count and each.token in event.tokens]
        if any(each.value not in (self.quantity, *(row.value for row in self.rows)) for each in figures):
            raise Unsettled(Reason.CORRECTION_UNCLEAR, event.sentence.lines, "it cancels a part")
        if pointed is None:
            is_row = tags_of(event.tokens) & {"row"} and len(self.rows) > 1 and not names_note
            inline = [each for sentence in event.passage.sentences for each in sentence.figures if each in self.printed]
            if is_row or (inline and not names_note and not any(each.role in (*MATERIAL, Role.TOTAL, *_WEIGHED) for each in inline)):
                raise Unsettled(Reason.CORRECTION_UNCLEAR, event.sentence.lines, "it is not clear which row is void")
            if event.leaf.page and len(self.rows) > 1 and not names_note:
                raise Unsettled(Reason.CORRECTION_UNCLEAR, event.sentence.lines, "it may cancel one sheet, or all")
        return pointed is None or (len(pointed) == len(self.rows) and len({row.sentence.passage for row in pointed}) == 1)

    def apply(self, event: Event) -> None:
        figure = event.figure and in_contract_unit(event.figure, self.setting.measure) if self._needs_unit(event) else event.figure
        if figure and figure.doubt:
            raise Unsettled(Reason.UNCLEAR_FIGURE, [figure.line], figure.doubt)
        target = self._target(event, figure)
        if self._is_repeat(event, target):
            return
        line = figure.line if figure else event.sentence.lines[0]
        if target:
            self._change_part(event, figure, target)
        elif figure and figure.role not in (*_WEIGHED, Role.WEIGHING):
            self._change_whole(event, figure)
        else:
            return
        self.changes.append((event, target))
        self.line = line
        self.working.used(line, f"{event.act.value}{' of one row or weighing' if target and figure else ''}" if figure else "voids a row", "C-2")

    def _needs_unit(self, event: Event) -> bool:
        return event.figure is not None

    def _unclear(self, event: Event, detail: str = "") -> Unsettled:
        return Unsettled(Reason.CORRECTION_UNCLEAR, event.sentence.lines, detail)

    def _target(self, event: Event, figure: Figure | None) -> Figure | None:
        """The row, gross or tare that an event changes, or None for the whole quantity."""
        if figure and figure.role in (*_WEIGHED, Role.WEIGHING):
            same = [each for each in self.printed if each.role is figure.role and not each.is_count]
            named = [each for each in same if event.old and each.value == event.old.value]
            has_gross = any(each.role is Role.GROSS for each in self.printed)
            if len(named or same) == 1 and has_gross and figure.role in _WEIGHED:
                return (named or same)[0]
            if tags_of(event.sentence.tokens) & {"container", "carrier", "packaging"} and not has_gross:
                return None
            raise self._unclear(event, "it is not clear which weighing it changes")
        pointed = pointed_rows(event, self.rows)
        if pointed == [] and "row" in tags_of(event.sentence.tokens):
            raise self._unclear(event, "it is not clear which row it changes")
        if len(self.rows) < 2:
            if pointed == [] and event.act is Act.SET:
                raise self._unclear(event, "it may be the weight of a part")
            return None
        if pointed is None and figure and event.act is Act.SET:
            own = [row for row in self.rows if row.leaf is event.leaf and row.line.number <= figure.line.number]
            is_last = self.rows[-1] in own or not own
            whole = total(row.value for row in self.rows)
            nearest = min(abs(figure.value - row.value) for row in self.rows)
            if abs(figure.value - whole) * 2 < nearest and (is_last or figure.role is Role.TOTAL):
                return None
            pointed = own if nearest * 2 < abs(figure.value - whole) else []
        if pointed is None or (len(pointed) != 1 and event.act in (Act.UP, Act.DOWN)):
            return None
        if len(pointed) != 1:
            raise self._unclear(event, "it is not clear which row it changes")
        return pointed[0]

    def _is_repeat(self, event: Event, target: Figure | None) -> bool:
        """Whether an event only says again what the last one did. Raises if it contradicts it, in no known order."""
        for earlier, changed in reversed(self.changes):
            if not (event.figure and earlier.figure):
                return event.act is earlier.act and target is not None and changed is not None and changed.token is target.token
            same_target = (changed and changed.token) is (target and target.token)
            if event.act is earlier.act and event.figure.value == earlier.figure.value and (same_target or event.act is not Act.SET):
                is_further = event.sentence.has("extra")
                if event.act is Act.SET or (same_remark(earlier, event) and not is_further):
                    return earlier is self.changes[-1][0]
                if not is_further:
                    raise self._unclear(event, "it may repeat an earlier correction")
            elif Act.SET in (event.act, earlier.act) and (same_target or not target or not changed):
                agrees = event.act is Act.SET and not target and event.figure.value == self.quantity
                if event.act is not Act.SET and same_remark(earlier, event) and self._explains(event, earlier):
                    return True
                if not agrees and (earlier.sentence is event.sentence or not is_known_later(earlier, event)):
                    raise Unsettled(Reason.CORRECTION_ORDER, [*earlier.sentence.lines, *event.sentence.lines])
                if not agrees and earlier.passage is event.passage and earlier.act is not Act.SET:
                    raise Unsettled(Reason.FIGURES_DISAGREE, event.sentence.lines)
            return False
        return False

    def _explains(self, delta: Event, corrected: Event) -> bool:
        """`4,455 kg, 45 kg less than shown` is one correction."""
        return delta.figure is not None and self.last_step == (delta.figure.value if delta.act is Act.UP else -delta.figure.value)

    last_step: Decimal | None = None

    def _change_part(self, event: Event, figure: Figure | None, target: Figure) -> None:
        if any(changed is None and earlier.act is Act.SET for earlier, changed in self.changes):
            if figure and self.last_step == (figure.value - target.value) * (-1 if target.role is Role.TARE else 1):
                return
            raise self._unclear(event, "the whole quantity was corrected before")
        value = _after(event, figure, target.value)
        changed = replace(target, value=value, doubt="", unit=self.setting.measure.unit)
        if target.unit not in ("", self.setting.measure.unit) and event.act in (Act.UP, Act.DOWN):
            raise self._unclear(event)
        self.printed = [changed if each.token is target.token else each for each in self.printed]
        self.rows = [changed if each.token is target.token else each for each in self.rows]
        if self.quantity is None:
            self._retally()
        elif target.unit not in ("", self.setting.measure.unit):
            raise self._unclear(event)
        else:
            self.last_step = (value - target.value) * (-1 if target.role is Role.TARE else 1)
            self.quantity += self.last_step

    def _change_whole(self, event: Event, figure: Figure) -> None:
        before = self.quantity
        if before is None and event.act is not Act.SET:
            raise self.failure
        if event.act is Act.SET:
            known = before if before is not None else next((row.value for row in self.rows if row.unit == figure.unit and not row.doubt), None)
            is_named = event.old is not None and event.old.value == known
            if known and not is_named and not known <= figure.value * 2 <= known * 4 and not _is_slip_of_digits(known, figure.value):
                raise self._unclear(event, f"{plain(figure.value)} is far from {plain(known)}")
            weighed = [each.value for each in self.printed if each.role in _WEIGHED and each.unit in ("", figure.unit)]
            if known and figure.role is not Role.NET and any(abs(each - figure.value) < abs(known - figure.value) for each in weighed):
                raise self._unclear(event, "it may be a gross or a tare")
            if event.old and before is not None and event.old.unit in ("", figure.unit) and not self._was_given(event.old):
                raise self._unclear(event, f"the note does not give {plain(event.old.value)}")
        self.quantity = _after(event, figure, before or ZERO)
        self.last_step = None if before is None or self.quantity == before else self.quantity - before

    def _was_given(self, old: Figure) -> bool:
        given = [*self.printed, *(event.figure for event, _ in self.changes if event.figure)]
        return old.value == self.quantity or any(each.value == old.value for each in given)

    def settle(self) -> Settled:
        if self.quantity is None or self.line is None:
            raise self.failure
        measure = self.setting.measure
        if self.quantity < 0 or (self.quantity == 0 and self.changes and self.changes[-1][0].act is Act.DOWN and len(self.changes) > 1):
            raise Unsettled(Reason.CORRECTION_UNCLEAR, [self.line], "it leaves less than nothing")
        if not fits(self.quantity, measure.decimals):
            raise Unsettled(Reason.FRACTION, [self.line], f"{plain(self.quantity)} {measure.unit}")
        for row in self.rows:
            rule = "C-5" if row.original else "C-3" if row.leaf.page else "C-1"
            self.working.used(row.line, f"{plain(row.value)} {measure.unit if row.unit in ('', measure.unit) else row.unit} is {row.role.value}", rule)
        parts = tuple(Part(row.value, row.line, self._batches_of(row)) for row in self.rows)
        return Settled(self.quantity, self.line, parts if total(each.quantity for each in parts) == self.quantity else ())

    def _batches_of(self, row: Figure) -> frozenset[str]:
        tokens = row.sentence.passage.tokens
        shapes = self.setting.batches.shapes
        found = [each.identifier for line in row.sentence.lines for each in self.setting.batches.find(line.text)]
        labelled = [*numbers_after(tokens, "batch"), *(token for token in tokens if "batch" in tags_of(token.heading))]
        found += [token.text for token in labelled if shape_of(token.text) in shapes]
        if not found:
            # A row with no batch of its own comes under the last line that names one, where the sheet names several.
            passages = row.leaf.passages
            named = [[token.text for token in numbers_after(each.tokens, "batch") if shape_of(token.text) in shapes] for each in passages]
            if len({name for each in named for name in each}) > 1:
                found = next(filter(None, reversed(named[: passages.index(row.sentence.passage)])), [])
        return frozenset(map(identity, found))


def _after(event: Event, figure: Figure | None, value: Decimal) -> Decimal:
    if figure is None:
        return ZERO
    return {Act.SET: figure.value, Act.UP: value + figure.value, Act.DOWN: value - figure.value}[event.act]


def _is_slip_of_digits(one: Decimal, other: Decimal) -> bool:
    """Whether two figures differ by a slip of the keys: digits swapped, or one more or fewer."""
    first, second = sorted((plain(one), plain(other)), key=len)
    return sorted(first) == sorted(second) or any(second[:at] + second[at + 1 :] == first for at in range(len(second)))
