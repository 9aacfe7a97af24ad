"""The two JSON renderings: one short answer a statement, and the full result."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.proposals import Proposal
from tollcheck.core.quantities import plain
from tollcheck.core.readings import Settled
from tollcheck.core.records import Kind
from tollcheck.core.results import Batch, Movement, NotBooked, Observation, StatementResult
from tollcheck.report.layout import Layout, Rendered
from tollcheck.rules import procedure

FORMAT_VERSION = 1

Json = dict[str, object]


class Answer(Layout):
    def around(self, statement: StatementResult) -> tuple[str, str]:
        return f'{_compact(_answer(statement))[:-1]},"observations":', f',"format_version":{FORMAT_VERSION}}}\n'

    def observation(self, observation: Observation) -> str:
        return _compact({"topic": observation.topic, "text": observation.text})

    def listed(self, observations: Sequence[str]) -> str:
        return f"[{','.join(observations)}]"


class Full(Layout):
    """A line break is never inside a JSON string, so a key's own line marks the place of its list."""

    shows_candidates = True

    def around(self, statement: StatementResult) -> tuple[str, str]:
        return _split(_indented(_statement(statement), 2), "observations", 3)

    def observation(self, observation: Observation) -> str:
        return _indented({"topic": observation.topic, "text": observation.text, "lines": _lines(observation.lines)}, 4)

    def listed(self, observations: Sequence[str]) -> str:
        return "".join(_array(observations, 3))

    def framed(self, statements: Sequence[Rendered], refused: Sequence[InputError]) -> Iterator[str]:
        frame = {"format_version": FORMAT_VERSION, "procedure": procedure.NAME, "statements": []}
        before, after = _split(_indented(frame | {"refused": [_error(each) for each in refused]}, 0), "statements", 1)
        yield before
        yield from _array(map(self.whole, statements), 1)
        yield f"{after}\n"


def _encoded(value: Json) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return msgspec.json.encode(_escaped(value))


def _escaped(value: object) -> object:
    """A file's name may hold bytes that are no characters. They are written as the other formats write them."""
    if isinstance(value, dict):
        return {key: _escaped(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_escaped, value))
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _compact(value: Json) -> str:
    return _encoded(value).decode()


def _indented(value: Json, depth: int) -> str:
    return msgspec.json.format(_encoded(value), indent=1).decode().replace("\n", "\n" + " " * depth)


def _split(text: str, key: str, depth: int) -> tuple[str, str]:
    """The text on either side of a key's empty list."""
    label = f'\n{" " * depth}"{key}": '
    before, _, after = text.rpartition(f"{label}[]")
    return before + label, after


def _array(items: Iterable[str], depth: int) -> Iterator[str]:
    mark = "["
    for item in items:
        yield f"{mark}\n{' ' * (depth + 1)}{item}"
        mark = ","
    yield "[]" if mark == "[" else f"\n{' ' * depth}]"


def number(value: Decimal | None) -> msgspec.Raw | None:
    return None if value is None else msgspec.Raw(plain(value))


def _given(**keys: object) -> Json:
    """The keys that say something. A result under no option has none of them."""
    return {key: value for key, value in keys.items() if value}


def _answer(statement: StatementResult) -> Json:
    unsettled = [(batch, each) for batch in statement.batches for each in batch.movements if each.noted is None]
    return {
        "statement_id": statement.statement_id,
        **_given(processor=statement.processor, options=statement.options),
        "movements_without_note": [
            {"batch_id": batch.batch_id, "ref": each.ref} for batch, each in unsettled if not each.held
        ],
        "movements_held": [
            {"batch_id": batch.batch_id, "ref": each.ref, "why": procedure.why_held(each.held)}
            | _given(proposal=_proposal(each.proposal))
            for batch, each in unsettled
            if each.held
        ],
        "notes_not_booked": [{"ref": each.note.ref, **_given(transit=each.transit)} for each in statement.not_booked],
        "batches": [_batch_answer(batch, statement) for batch in statement.batches],
    }


def _batch_answer(batch: Batch, statement: StatementResult) -> Json:
    return {
        "batch_id": batch.batch_id,
        "provided_kg": number(batch.provided),
        "returned_kg": number(batch.returned),
        "output_kg": number(batch.output),
        **(
            {"byproduct_kg": number(batch.byproduct)}
            if Kind.BYPRODUCT in [each.kind for each in batch.movements]
            else {}
        ),
        "balance_kg": number(batch.balance),
        "verdict": batch.verdict,
        "cites": [
            {"ref": each.ref, "line": each.line.text.strip()}
            | _given(within_tolerance=each.is_within_tolerance, read_by=each.decided and each.decided.by)
            for each in batch.movements
            if each.difference and each.line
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
        "observations": [],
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
