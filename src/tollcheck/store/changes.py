"""What differs between two versions of a period."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from tollcheck.core.identifiers import identity
from tollcheck.core.results import StatementResult

Value = Decimal | str | None
_STATED = ("opening", "provided", "consumed", "returned", "loss", "closing", "output")
_TERMS = ("authorised", "yield_min_bp", "yield_max_bp", "loss_allowance_bp")


@dataclass(frozen=True, slots=True)
class Change:
    """`before` or `after` is None where that version does not have the thing at all."""

    batch_id: str
    ref: str
    what: str
    before: Value
    after: Value


def changes(before: StatementResult, after: StatementResult) -> list[Change]:
    old, new = (
        {(identity(batch), identity(ref), what): (batch, ref, value) for batch, ref, what, value in _facts(each)}
        for each in (before, after)
    )
    found = [
        Change(batch, ref, key[2], old[key][2] if key in old else None, new[key][2] if key in new else None)
        for key, (batch, ref, _) in (old | new).items()
    ]
    return [each for each in found if each.before != each.after]


def _facts(statement: StatementResult) -> Iterator[tuple[str, str, str, Value]]:
    for batch in statement.batches:
        yield batch.batch_id, "", "verdict", batch.verdict or "no verdict"
        yield from ((batch.batch_id, "", f"stated {name}", getattr(batch.stated, name)) for name in _STATED)
        yield from ((batch.batch_id, "", f"contract's {name}", getattr(batch.terms, name, None)) for name in _TERMS)
        for each in batch.movements:
            yield batch.batch_id, each.ref, f"booked {each.kind}", each.booked
            yield batch.batch_id, each.ref, f"noted {each.kind}", each.status if each.noted is None else each.noted


def changed_files(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """Given each file's hash by its name."""
    return {
        name: "added" if name not in before else "removed" if name not in after else "replaced"
        for name in sorted({*before, *after})
        if before.get(name) != after.get(name)
    }
