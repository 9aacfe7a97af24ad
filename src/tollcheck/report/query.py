"""A draft letter to the processor. It leaves out what is held or explained, the reviewers' reasons, and money."""

import re
from collections.abc import Callable, Iterator

from tollcheck.core.readings import Settled
from tollcheck.core.results import Batch, Movement, Transit, Verdict
from tollcheck.report.record import quoted_line
from tollcheck.report.wording import figure, per_cent, printable
from tollcheck.store.decisions import Action
from tollcheck.store.reviewed import Finding, Reviewed

_CURRENCY = (
    r"(?:[$£€¥₹]|(?<![a-z])(?:USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|ZAR|BRL|MXN|SGD|AED|Rs"
    r"|euros?|dollars?|rupees?|francs?|cents?|pence|(?:pounds? )?sterling)(?![a-z]))"
)
_AMOUNT = r"\d(?:[\d.,'’]{0,20}\d)?(?: \d{3}(?![\d]| ?kg))*(?:[.,]\d\d)?"
_PRICED = r"\b(?:price|cost|value|worth|amount due|invoice total|fee|charge)\b[ :=]{1,20}"
_MONEY = re.compile(
    rf"{_CURRENCY}\.? {{0,3}}{_AMOUNT}|(?<![\d.,]){_AMOUNT} {{0,3}}{_CURRENCY}(?! ?\d| ?-?pal)"
    rf"|{_PRICED}(?>{_AMOUNT})(?! ?(?:kg|t|lb)\b)"
    rf"|(?<![\d.,]){_AMOUNT}p? ?(?:/|per )(?:kg|kilo|t|mt|tonne|ton|lb)\b",
    re.I,
)


def as_query(period: Reviewed) -> bytes:
    return printable(_letter(period)).encode(errors="replace")


def _letter(period: Reviewed) -> Iterator[str]:
    statement, paperwork = period.statement, period.docket.month.paperwork
    expected = {each.note.ref for each in statement.not_booked if each.booked_in or each.transit is Transit.IN_TRANSIT}
    asked = [each for each in period.findings.values() if _is_to_ask(each, period, expected)]
    yield from (f"Subject: Your statement {statement.statement_id}", "")
    yield from (f"Dear {statement.processor or 'Sir or Madam'},", "")
    yield f"We have checked your statement {statement.statement_id} against our goods movement notes."
    yield "Please look into these points." if asked else "We have no query on it at present."
    number = 0
    for request, belongs in _SECTIONS:
        if own := list(filter(belongs, asked)):
            yield from ("", request)
        for finding in own:
            number += 1
            yield from ("", f"{number}. {_point(finding, statement.unit)}")
            if line := quoted_line(finding):
                yield f'   Our note reads: "{_MONEY.sub("[...]", line.text.strip())}"'
    if period.holds:
        refs = ", ".join(dict.fromkeys(each.ref for _, each in period.holds))
        yield from ("", f"We are still checking our own notes for {refs}, and may write again.")
    yield from ("", "Yours faithfully,", paperwork.contract.principal or paperwork.statement.principal)


def _is_to_ask(finding: Finding, period: Reviewed, expected: set[str]) -> bool:
    mark = period.in_force(finding.subject)
    if mark and mark.action is Action.EXPLAINED:
        return False
    if finding.note:
        return finding.note.ref not in expected
    if finding.movement:
        return not finding.is_tolerated
    return finding.batch is not None and finding.batch.verdict is not Verdict.UNSUPPORTED


_SECTIONS: tuple[tuple[str, Callable[[Finding], object]], ...] = (
    ("These bookings differ from our notes. Please correct or explain them.", lambda f: f.movement and f.movement.line),
    ("We have no note for these bookings. Please send your paperwork.", lambda f: f.movement and not f.movement.line),
    ("These movements are not on your statement. Please say where they are booked.", lambda f: f.note),
    ("On our figures, these batches are not within terms. Please explain.", lambda f: f.batch and not f.movement),
)


def _point(finding: Finding, unit: str) -> str:
    if finding.batch and finding.movement:
        return f"{finding.movement.ref}, batch {finding.batch.batch_id}: {_booking(finding.movement, unit)}."
    if finding.batch:
        return f"Batch {finding.batch.batch_id}: {_verdict(finding.batch, unit)}."
    reading = finding.note.reading if finding.note else None
    noted = f"{figure(reading.quantity)} {unit}" if isinstance(reading, Settled) else "a weight still to be confirmed"
    return f"{finding.subject.ref}: you book nothing; we have {noted}."


def _booking(movement: Movement, unit: str) -> str:
    booked = f"you book the {movement.kind} at {figure(movement.booked)} {unit}"
    if movement.noted is None or movement.difference is None:
        return booked
    reviewed = ", after our review of the note" if movement.decided else ""
    return f"{booked}; we have {figure(movement.noted)} {unit} ({figure(movement.difference, True)} {unit}){reviewed}"


def _verdict(batch: Batch, unit: str) -> str:
    to_date = " to date" * (batch.tested.periods > 1)
    if batch.verdict is Verdict.LOSS_OVER_ALLOWANCE and batch.allowance is not None:
        return f"the loss{to_date} is {figure(batch.tested.loss)} {unit}; {figure(batch.allowance)} {unit} is allowed"
    if batch.verdict is Verdict.UNRECONCILED:
        balances = [(each.material, each.balance) for each in batch.materials] or [("the balance", batch.balance)]
        left = ", ".join(f"{name} is out by {figure(each, True)} {unit}" for name, each in balances if each)
        return left or "the balance does not close"
    sides = ((batch.shortfall, "under"), (batch.excess, "over"))
    gap = next(f"{figure(quantity)} {unit} {side}" for quantity, side in sides if quantity is not None)
    band = f" of {per_cent(batch.terms.yield_min_bp)} to {per_cent(batch.terms.yield_max_bp)} %" if batch.terms else ""
    return f"the output{to_date} is {gap} the agreed yield{band}"
