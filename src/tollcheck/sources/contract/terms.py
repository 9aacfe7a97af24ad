"""Each batch's terms, from keys or from a table with one row a batch."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import fits, plain
from tollcheck.core.records import Measure, Pin, Terms
from tollcheck.sources.contract.keys import Keys
from tollcheck.sources.statement import StatementFile
from tollcheck.sources.tables.figures import Figures
from tollcheck.sources.tables.headers import words_of
from tollcheck.sources.tables.rows import no_table
from tollcheck.sources.tables.shapes import CONTRACT_ROWS
from tollcheck.sources.tables.table import Row

BOUNDS = ("yield_min_bp", "yield_max_bp", "loss_allowance_bp")
AUTHORISED = "authorised_provided_kg"
TERM_KEYS = (*BOUNDS, AUTHORISED, "contract_status", "batches")

_TERM_COLUMNS = ("minimum", "maximum", "allowance")
# No process is agreed to yield 2 % at most, so such a figure was written on another scale.
_LEAST_MAXIMUM_BP = 200


def terms_from_keys(keys: Keys) -> dict[str, Terms]:
    if AUTHORISED not in keys.values:
        raise keys.error(AUTHORISED, "is missing")
    authorised, batches = keys.table(AUTHORISED), keys.table("batches")
    for batch_id in (each for each in batches.values if each not in authorised.values):
        raise batches.error(batch_id, "has no authorised quantity", f"Add it to {AUTHORISED}, spelt alike.")
    agreed = []
    common = None
    for batch_id in authorised.values:
        if batch_id in batches.values:
            bounds = _bounds_and_status(batch_id, batches.table(batch_id), keys)
        else:
            bounds = common = common or _bounds_and_status(batch_id, batches.table(batch_id), keys)
        agreed.append((Terms(batch_id, authorised.number(batch_id), *bounds), keys.file))
    return _each_once(agreed)


def _bounds_and_status(batch_id: str, own: Keys, keys: Keys) -> tuple[Decimal, Decimal, Decimal, str]:
    """A batch's `own` keys stand before the contract's."""
    own.check_known((*BOUNDS, "contract_status"))
    low, high, allowance = [basis_points(own if key in own.values else keys, key) for key in BOUNDS]
    if 0 < high <= _LEAST_MAXIMUM_BP:
        remedy = f"In basis points the band is {plain(low * 100)} to {plain(high * 100)}."
        raise keys.error("yield_max_bp", f"is {plain(high)}, which looks like a per cent", remedy)
    if low > high:
        raise keys.error("yield_min_bp", f"is above yield_max_bp for batch {batch_id}", "Swap the two.")
    return low, high, allowance, own.text("contract_status", keys.text("contract_status"))


def basis_points(keys: Keys, key: str, default: int | None = None) -> Decimal:
    if isinstance(written := keys.values.get(key), str) and written.endswith("%"):
        raise keys.error(key, "is a per cent", "Give it in basis points, with no quotation marks: 87.75 % is 8775.")
    if not fits(value := keys.number(key, default), 0):
        remedy = f"Give it in basis points: {plain(value)} % is {plain(value * 100)}."
        raise keys.error(key, "is not a whole number, and looks like a per cent", remedy)
    return value


def terms_from_table(lines: Sequence[Line], measure: Measure | None, pin: Pin) -> tuple[dict[str, Terms], Measure]:
    """With no measure given, the contract unit is that of the authorised quantities."""
    file = StatementFile(lines, measure or Measure(), pin, [CONTRACT_ROWS])
    rows = [row for table in file.tables for row in table.rows]
    if not rows:
        raise no_table(lines[0].file, lines, CONTRACT_ROWS, pin)
    if measure is None:
        measure = replace(Measure(), unit=file.figures.with_unit(rows[0], "authorised")[1])
        file = StatementFile(lines, measure, pin, [CONTRACT_ROWS])
    # Cells that are merged down a sheet give their terms once.
    for above, row in pairwise(rows):
        if row.line.sheet and not any(row[name] for name in _TERM_COLUMNS):
            row.update({name: above[name] for name in (*_TERM_COLUMNS, "status") if not row[name]})
    return _each_once([(_terms_in(row, file.figures), row.line) for row in rows]), measure


def _terms_in(row: Row, figures: Figures) -> Terms:
    low, high, allowance = _bounds(row, figures)
    if not row["batch"]:
        raise InputError(row.line, "the row names no batch", 'Name its batch; if it is a total, label it "Total".')
    if 0 < high <= _LEAST_MAXIMUM_BP:
        raise InputError(row.line, f"the yield's maximum is {plain(high / 100)} %", "Write 87.75 % as 87.75.")
    if low > high:
        raise InputError(row.line, "the yield's minimum is above its maximum", "Swap the two.")
    return Terms(row["batch"], figures.quantity(row, "authorised"), low, high, allowance, row["status"])


def _bounds(row: Row, figures: Figures) -> Iterator[Decimal]:
    for name in _TERM_COLUMNS:
        value, written = figures.number(row, name)
        label = written or row.head.column(name).heading
        if "%" not in label and (unit := figures.unit_in(label)):
            raise InputError(row.line, f"the {name} is in {unit}", "Give it as a per cent.")
        is_bp = words_of(label) & {"bp", "bps", "basis"}
        yield value if is_bp else value * 100


def _each_once(agreed: Sequence[tuple[Terms, Line | str]]) -> dict[str, Terms]:
    terms: dict[str, Terms] = {}
    for each, where in agreed:
        if terms.setdefault(identity(each.batch_id), each) is not each:
            raise InputError(where, f"batch {each.batch_id} is in the contract twice", "Give each batch once.")
    return terms
