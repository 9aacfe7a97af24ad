"""The answer shape, which every arm gives and every key is written in."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import MAX_DIGITS
from tollcheck.core.records import Kind
from tollcheck.core.results import Reconciliation, StatementResult, Verdict
from tollcheck.llm import Number
from tollcheck.report import render

QUANTITIES = {"provided_kg": Kind.ISSUE, "returned_kg": Kind.RETURN, "output_kg": Kind.OUTPUT}
KEY_FILE = "gold.jsonl"

encode = msgspec.json.Encoder(decimal_format="number").encode

_VerdictText = Annotated[str, msgspec.Meta(extra_json_schema={"enum": [each.value for each in Verdict]})]
"""A server is asked for one of the verdicts, but any text is taken, and graded."""


class Cite(msgspec.Struct, frozen=True):
    ref: str
    line: str = ""


class Reference(msgspec.Struct, frozen=True):
    batch_id: str
    ref: str


class BatchAnswer(msgspec.Struct, frozen=True):
    batch_id: str
    provided_kg: Number | None
    returned_kg: Number | None
    output_kg: Number | None
    balance_kg: Number | None
    verdict: _VerdictText | None
    cites: tuple[Cite, ...] = ()

    def __post_init__(self) -> None:
        if not all(map(_is_quantity, (self.provided_kg, self.returned_kg, self.output_kg, self.balance_kg))):
            raise ValueError("a quantity is not an ordinary number")

    @property
    def folded_verdict(self) -> str | None:
        return self.verdict and self.verdict.upper()


class Answer(msgspec.Struct, frozen=True, omit_defaults=True):
    statement_id: str
    batches: tuple[BatchAnswer, ...]
    movements_without_note: tuple[Reference, ...] = ()
    movements_held: tuple[Reference, ...] = ()
    confidence: float | None = None

    def by_batch(self) -> dict[str, BatchAnswer]:
        """By the identity of their ids. A batch that is answered twice has no answer."""
        times = Counter(identity(batch.batch_id) for batch in self.batches)
        return {name: batch for batch in self.batches if times[name := identity(batch.batch_id)] == 1}

    def missing(self) -> set[tuple[str, str]]:
        return {(identity(each.batch_id), identity(each.ref)) for each in self.movements_without_note}


class Key(Answer, frozen=True, omit_defaults=True):
    """`shape` groups statements in the report. `processor` tells apart statements that share an id."""

    shape: str = ""
    processor: str = ""


def answer_of(statement: StatementResult) -> Answer:
    """What `reconcile --format answer` prints, gate and all."""
    return msgspec.json.decode(render(Reconciliation((statement,), ()), "answer"), type=Answer)


def as_lines(records: Iterable[object]) -> bytes:
    return b"".join(encode(each) + b"\n" for each in records)


def read_keys(path: Path) -> list[Key]:
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except (OSError, UnicodeError):
        raise InputError(str(path), "the key cannot be read", "Save it as UTF-8 text.") from None
    keys: dict[tuple[str, str], Key] = {}
    for line in (Line(str(path), number, each) for number, each in enumerate(text.split("\n"), 1) if each.strip()):
        key = _key(line)
        if keys.setdefault((identity(key.statement_id), identity(key.processor)), key) is not key:
            raise InputError(line, f"{key.statement_id} is keyed twice", "Keep one of the two lines.")
    return list(keys.values())


def _key(line: Line) -> Key:
    try:
        key = msgspec.json.decode(line.text, type=Key)
    except (msgspec.DecodeError, RecursionError) as error:
        remedy = "Write one statement a line, as `tollcheck reconcile --format answer` does."
        raise InputError(line, f"this is not an answer: {error}", remedy) from None
    if len(key.by_batch()) < len(key.batches):
        raise InputError(line, "a batch is keyed twice", "Keep one of the two.")
    for batch in key.batches:
        if batch.folded_verdict not in (None, *Verdict):
            raise InputError(line, f"{batch.verdict!r} is not a verdict", f"Use null or one of {', '.join(Verdict)}.")
    return key


def _is_quantity(value: Decimal | None) -> bool:
    """Small enough for exact arithmetic, however a model writes it."""
    if value is None:
        return True
    return value.is_finite() and abs(value.adjusted()) <= MAX_DIGITS and len(value.as_tuple().digits) <= MAX_DIGITS
