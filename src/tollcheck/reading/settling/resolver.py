"""Replay the events that stand over the printed figures."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from tollcheck.core.places import Line
from tollcheck.core.quantities import ZERO, is_slip_of_keys, plain
from tollcheck.core.readings import Part, Reason, Settled
from tollcheck.reading.paper import MATERIAL, WEIGHED, Figure, Role, Setting, Unsettled
from tollcheck.reading.particulars import batches_of
from tollcheck.reading.remarks.events import Act, Event, of, same_remark
from tollcheck.reading.settling.conversions import in_contract_unit
from tollcheck.reading.settling.order import is_known_later
from tollcheck.reading.settling.standing import standing
from tollcheck.reading.settling.sums import sum_of
from tollcheck.reading.settling.tally import tally
from tollcheck.reading.settling.targets import cancels_everything, target_of, unclear
from tollcheck.reading.working import Working


def resolve(printed: Sequence[Figure], events: Sequence[Event], setting: Setting, working: Working) -> Settled:
    ledger = _Ledger(printed, setting, working)
    applied = standing(events, working)
    for event in of(applied, Act.CANCEL):
        if cancels_everything(event, ledger.rows, ledger.quantity):
            if any(each.passage is not event.passage for each in of(applied[applied.index(event) :], Act.SET)):
                raise unclear(event, "a cancelled note is corrected")
            if any(each.leaf is not event.leaf and each.leaf.figures for each in of(events, Act.REPLACE)):
                raise unclear(event, "it may cancel the copy that is replaced")
            working.used(event.tokens[0].line, "cancels the note", "C-2")
            return Settled(ZERO, event.tokens[0].line, cancelled=True)
    for event in applied:
        ledger.apply(event)
    return ledger.settle()


class _Ledger:
    """The quantity as each event leaves it. While it has none, `failure` is why the printed figures give none."""

    def __init__(self, printed: Sequence[Figure], setting: Setting, working: Working) -> None:
        self.printed, self.setting, self.working = list(printed), setting, working
        self.rows = [each for each in printed if each.role in MATERIAL and not each.is_count]
        self.quantity: Decimal | None = None
        self.line: Line | None = None
        self.failure = Unsettled(Reason.NO_QUANTITY, ())
        self.changes: list[tuple[Event, Figure | None]] = []
        self.last_step: Decimal | None = None
        self._tally()

    def _tally(self) -> None:
        try:
            result = tally(self.printed, self.setting.measure)
        except Unsettled as failure:
            self.failure = failure
        else:
            self.quantity, self.rows, self.line = result.quantity, result.rows, result.governing.line

    def apply(self, event: Event) -> None:
        figure = event.figure and in_contract_unit(event.figure, self.setting.measure)
        if figure and figure.doubt:
            raise Unsettled(Reason.UNCLEAR_FIGURE, [figure.line], figure.doubt)
        target = target_of(event, figure, self.rows, self.printed)
        if self.changes and self._repeats_last_change(event, target):
            return
        if target:
            self._change_part(event, figure, target)
        elif figure and figure.role not in WEIGHED:
            self._change_whole(event, figure)
        else:
            return
        self.changes.append((event, target))
        self.line = figure.line if figure else event.lines[0]
        part = f", in {'one row' if target.role not in WEIGHED else target.role.value}" if target else ""
        self.working.used(self.line, f"{event.act.value}{part}" if figure else "voids a row", "C-2")

    def _repeats_last_change(self, event: Event, target: Figure | None) -> bool:
        """Whether an event only says again what the last one did. Raises if it differs from it, in no known order."""
        last, changed = self.changes[-1]
        is_same_target = (changed and changed.token) is (target and target.token)
        if not (event.figure and last.figure):
            return event.act is last.act and is_same_target
        if (event.act, event.figure.value) == (last.act, last.figure.value) and (
            is_same_target or event.act is not Act.SET
        ):
            if event.act is not Act.SET and not event.sentence.has("extra") and not same_remark(last, event):
                raise unclear(event, "it may repeat an earlier correction")
            return event.act is Act.SET or not event.sentence.has("extra")
        if Act.SET not in (event.act, last.act) or (target and changed and not is_same_target):
            return False
        # "4,455 kg, 45 kg less than shown" is one correction.
        if (
            event.act is not Act.SET
            and same_remark(last, event)
            and self.last_step == _after(event, event.figure, ZERO)
        ):
            return True
        if event.act is Act.SET and not target and event.figure.value == self.quantity:
            return False
        if last.sentence is event.sentence or not is_known_later(last, event):
            raise Unsettled(Reason.CORRECTION_ORDER, [*last.lines, *event.lines])
        if last.passage is event.passage and last.act is not Act.SET:
            raise Unsettled(Reason.FIGURES_DISAGREE, event.lines)
        return False

    def _change_part(self, event: Event, figure: Figure | None, target: Figure) -> None:
        unit = self.setting.measure.unit
        value = _after(event, figure, target.value)
        step = target.value - value if target.role is Role.TARE else value - target.value
        if any(changed is None and each.act is Act.SET for each, changed in self.changes):
            if step != self.last_step:
                raise unclear(event, "the whole quantity was corrected before")
            return
        is_far = not target.value <= value * 2 <= target.value * 4 and not is_slip_of_keys(value, target.value)
        if event.act is Act.SET and is_far and target.is_in(unit) and not target.doubt and not event.old:
            raise unclear(event, f"{plain(value)} is far from {plain(target.value)}")
        if not target.is_in(unit) and (self.quantity is not None or event.act in (Act.UP, Act.DOWN)):
            raise unclear(event)
        changed = replace(target, value=value, doubt="", unit=unit)
        self.printed = [changed if each.token is target.token else each for each in self.printed]
        self.rows = [changed if each.token is target.token else each for each in self.rows]
        if self.quantity is None:
            self._tally()
        else:
            self.quantity, self.last_step = self.quantity + step, step

    def _change_whole(self, event: Event, figure: Figure) -> None:
        before = self.quantity
        if event.act is Act.SET:
            self._check_is_of_the_quantity(event, figure)
        elif before is None:
            raise self.failure
        elif event.act is Act.DOWN and figure.value == before:
            raise unclear(event, "the difference is the whole quantity")
        self.quantity = _after(event, figure, before or ZERO)
        self.last_step = None if before in (None, self.quantity) else self.quantity - (before or ZERO)

    def _check_is_of_the_quantity(self, event: Event, figure: Figure) -> None:
        """A new figure must be near the quantity, or name it, and be nearer to it than to a gross or a tare."""
        old = event.old
        given = {each.value for each in self.printed} | {each.figure.value for each, _ in self.changes if each.figure}
        if old and self.quantity is not None and old.is_in(figure.unit) and old.value not in {*given, self.quantity}:
            raise unclear(event, f"the note does not give {plain(old.value)}")
        known = self.quantity or next(
            (row.value for row in self.rows if row.unit == figure.unit and not row.doubt), None
        )
        if not known:
            return
        is_near = known <= figure.value * 2 <= known * 4 or is_slip_of_keys(known, figure.value)
        if not is_near and not (old and old.value == known):
            raise unclear(event, f"{plain(figure.value)} is far from {plain(known)}")
        weighed = [each.value for each in self.printed if each.role in WEIGHED and each.is_in(figure.unit)]
        if figure.role is not Role.NET and any(
            abs(each - figure.value) < abs(known - figure.value) for each in weighed
        ):
            raise unclear(event, "it may be a gross or a tare")

    def settle(self) -> Settled:
        measure = self.setting.measure
        if self.quantity is None or self.line is None:
            raise self.failure
        if self.quantity < 0:
            raise Unsettled(Reason.CORRECTION_UNCLEAR, [self.line], "it leaves less than nothing")
        if self.quantity % Decimal(1).scaleb(-measure.decimals):
            raise Unsettled(Reason.FRACTION, [self.line], f"{plain(self.quantity)} {measure.unit}")
        for row in () if self.setting.watch else self.rows:
            rule = "C-5" if row.original else "C-3" if row.is_continued else "C-1"
            self.working.used(row.line, f"{plain(row.value)} {row.unit or measure.unit} is {row.role.value}", rule)
        parts = tuple(Part(row.value, row.line, batches_of(row, self.setting)) for row in self.rows)
        return Settled(self.quantity, self.line, parts if sum_of(self.rows) == self.quantity else ())


def _after(event: Event, figure: Figure | None, value: Decimal) -> Decimal:
    if figure is None:
        return ZERO
    return {Act.SET: figure.value, Act.UP: value + figure.value, Act.DOWN: value - figure.value}[event.act]
