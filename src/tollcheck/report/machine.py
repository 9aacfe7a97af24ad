"""The two JSON renderings: one short answer a statement, and the full result."""

from collections.abc import Iterable
from decimal import Decimal

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.proposals import Proposal
from tollcheck.core.quantities import plain
from tollcheck.core.readings import Settled
from tollcheck.core.records import Kind
from tollcheck.core.results import Batch, Movement, NotBooked, Reconciliation, StatementResult, Status
from tollcheck.rules import procedure

FORMAT_VERSION = 1

Json = dict[str, object]


def as_answer(result: Reconciliation) -> str:
    return "".join(msgspec.json.encode(_answer(statement)).decode() + "\n" for statement in result.statements)


def as_json(result: Reconciliation) -> str:
    document = {
        "format_version": FORMAT_VERSION,
        "procedure": procedure.NAME,
        "statements": [_statement(statement) for statement in result.statements],
        "refused": [_error(each) for each in result.refused],
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=1).decode() + "\n"


def number(value: Decimal | None) -> msgspec.Raw | None:
    return None if value is None else msgspec.Raw(plain(value))


def _given(**keys: object) -> Json:
    """The keys that say something. A result under no option has none of them."""
    return {key: value for key, value in keys.items() if value}


def _answer(statement: StatementResult) -> Json:
    return {
        "statement_id": statement.statement_id,
        **_given(processor=statement.processor, options=statement.options),
        "movements_without_note": [
            {"batch_id": batch.batch_id, "ref": each.ref} for batch, each in statement.movements(Status.NO_NOTE)
        ],
        "movements_held": [
            {"batch_id": batch.batch_id, "ref": each.ref, "why": procedure.why_held(each.held)}
            | _given(proposal=_proposal(each.proposal))
            for batch, each in statement.movements(Status.HELD)
            if each.held
        ],
        "notes_not_booked": [{"ref": each.note.ref, **_given(transit=each.transit)} for each in statement.not_booked],
        "batches": [_batch_answer(batch, statement) for batch in statement.batches],
        "observations": [{"topic": each.topic, "text": each.text} for each in statement.observations],
        "format_version": FORMAT_VERSION,
    }


def _batch_answer(batch: Batch, statement: StatementResult) -> Json:
    return {
        "batch_id": batch.batch_id,
        "provided_kg": number(batch.provided),
        "returned_kg": number(batch.returned),
        "output_kg": number(batch.output),
        **({"byproduct_kg": number(batch.byproduct)} if batch.has(Kind.BYPRODUCT) else {}),
        "balance_kg": number(batch.balance),
        "verdict": batch.verdict,
        "cites": [
            {"ref": each.ref, "line": each.line.text.strip()}
            | _given(within_tolerance=each.is_within_tolerance, read_by=each.decided and each.decided.by)
            for each in batch.movements
            if each.status is Status.CITED and each.line
        ],
        **_given(
            provisional=statement.is_provisional(batch),
            materials=[{"material": each.material, "balance_kg": number(each.balance)} for each in batch.materials],
            decided=[{"ref": each.ref, "read_by": each.decided.by} for each in batch.movements if each.decided],
        ),
    }


def _error(error: InputError) -> Json:
    return {"file": error.file, "line": error.line, "text": error.excerpt, "cause": error.cause, "remedy": error.remedy}


def _line(line: Line) -> Json:
    where = {"attachment": line.part, "sheet": line.sheet, "page": line.page, "box": line.box and list(line.box)}
    return {"file": line.file, "line": line.number, "text": line.text} | {key: at for key, at in where.items() if at}


def _lines(lines: Iterable[Line]) -> list[Json]:
    return [_line(line) for line in lines]


def _statement(statement: StatementResult) -> Json:
    return {
        "statement_id": statement.statement_id,
        "file": statement.file,
        "processor": statement.processor or None,
        "unit": statement.unit,
        "options": statement.options,
        "batches": [_batch(batch) | {"provisional": statement.is_provisional(batch)} for batch in statement.batches],
        "within_tolerance": {kind: number(each) for kind, each in statement.within_tolerance.items()},
        "notes_not_booked": [_not_booked(each) for each in statement.not_booked],
        "observations": [
            {"topic": each.topic, "text": each.text, "lines": _lines(each.lines)} for each in statement.observations
        ],
        "files_read": statement.files_read,
        "files_skipped": statement.files_skipped,
        "files_unread": [_error(each) for each in statement.files_unread],
    }


def _not_booked(each: NotBooked) -> Json:
    note = each.note
    noted = note.reading.quantity if isinstance(note.reading, Settled) else None
    return {
        "ref": note.ref,
        "noted": number(noted),
        "transit": each.transit,
        "booked_in": each.booked_in or None,
        "lines": _lines(note.lines),
    }


def _batch(batch: Batch) -> Json:
    def numbers(record: object, names: str) -> Json:
        return {name: number(getattr(record, name)) for name in names.split()}

    terms = batch.terms
    return {
        "batch_id": batch.batch_id,
        "verdict": batch.verdict,
        "rule": batch.verdict and procedure.TEST_OF[batch.verdict].rule,
        **numbers(batch, "provided returned output byproduct balance tolerated allowance shortfall excess"),
        "tested": numbers(batch.tested, "loss consumed output") | {"periods": batch.tested.periods},
        "materials": [
            {"material": each.material} | numbers(each, "provided returned balance") for each in batch.materials
        ],
        "yield_bp": batch.yield_bp,
        "stated": numbers(batch.stated, "opening provided consumed returned loss closing output")
        | {"line": _line(batch.stated.line)},
        "terms": terms
        and numbers(terms, "authorised yield_min_bp yield_max_bp loss_allowance_bp")
        | {"contract_status": terms.contract_status},
        "movements": [_movement(movement) for movement in batch.movements],
    }


def _proposal(proposal: Proposal | None) -> Json | None:
    if proposal is None:
        return None
    figures = [{"figure": number(each.signed), "line": _line(each.line)} for each in proposal.figures]
    said = {"model": proposal.model, "result": proposal.result, "why": proposal.why or None}
    return said | {"quantity": number(proposal.quantity), "figures": figures}


def _movement(movement: Movement) -> Json:
    held = movement.held
    return {
        "ref": movement.ref,
        "kind": movement.kind,
        "status": movement.status,
        "booked": number(movement.booked),
        "noted": number(movement.noted),
        "difference": number(movement.difference),
        "within_tolerance": movement.is_within_tolerance,
        "read_by": movement.decided.by if movement.decided else "rules",
        "reason": movement.decided and movement.decided.why,
        "line": movement.line and _line(movement.line),
        "booked_lines": _lines(movement.booked_lines),
        "candidates": [
            {"ref": each.ref or None, "line": _line(each.line), "reasons": each.reasons, "in_archive": each.in_archive}
            for each in movement.candidates
        ],
        "held": held
        and {
            "reason": held.reason,
            "why": procedure.why_held(held),
            "lines": _lines(held.lines),
            "candidates": [number(each) for each in held.candidates],
        },
        **_given(proposal=_proposal(movement.proposal)),
        "working": [
            _line(step.line) | {"used": step.used, "why": step.why, "rule": step.rule or None}
            for step in (movement.note.steps if movement.note else ())
        ],
    }
