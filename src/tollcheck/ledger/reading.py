"""Anyone's ledger, as JSON or as a table that a spreadsheet has saved."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.quantities import values_of
from tollcheck.dossier.files import FORMAT_VERSION, read_json
from tollcheck.ledger.rows import JSON_FILE, Row
from tollcheck.sources.formats import read_lines
from tollcheck.sources.formats.cells import Stored
from tollcheck.sources.tables.splitting import ALIGNED, SHEET, separators_in, split, split_record

_NEEDED = ("vendor_anon", "config", "claims", "hallucinations")
_TEXTS = ("vendor_anon", "cohort", "config", "arm", "model_01", "model_02", "model_03")
_COUNTS = ("claims", "hallucinations", "mistags", "raw_escapes", "postgate_escapes")
_AMOUNTS = ("score_delta", "gold", "cost_usd")
_FLAGS = ("gate_blocked", "exact_cost")
_YES = ("true", "yes", "y", "t", "1", "1.0", "wahr", "vrai", "verdadero", "waar", "vero")
_NO = ("false", "no", "n", "f", "0", "0.0", "falsch", "faux", "falso", "onwaar")
_EMPTY = ("", "-", "na", "n/a", "nan", "null", "none")
_NUMBER = re.compile(r"([-+(]?)(?:US)?\$? ?(-?)([\d.,' ]+?)(e[-+]?\d{1,2})? ?(?:\$|USD)?\)?", re.I)
_TOTAL = re.compile(r"(?:grand |sub)?totals?:?|sum", re.I)
_LARGEST = 10**9


class _Record(NamedTuple):
    where: Line | str
    cells: Mapping[str, Any]


def ledger_file(path: Path) -> Path:
    return path / JSON_FILE if path.is_dir() else path


def read_ledger(path: Path) -> list[Row]:
    lines = [line for line in read_lines(path) if not line.text.startswith("```")]
    first = next((line.text.strip() for line in lines if line.text.strip()), "")
    records = list(_of_json(path) if first.startswith(("[", "{")) else _of_table(lines, path))
    if not records:
        raise InputError(str(path), "the ledger has no rows", "Run `tollcheck ledger run` first.")
    mark = _decimal_mark(records)
    return list(_spelt_alike(_row(record, mark) for record in records))


def _spelt_alike(rows: Iterable[Row]) -> Iterator[Row]:
    """A name that differs from an earlier one only in case, spacing or a last full stop is that one."""
    first: dict[tuple[str, str], str] = {}

    def spelt(column: str, name: str) -> str:
        key = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name))).casefold().replace(" ", "")
        return first.setdefault((column, key.rstrip(".")), name)

    for row in rows:
        yield replace(row, **{name: spelt(name, getattr(row, name)) for name in ("vendor_anon", "cohort", "config")})


def _name(heading: str) -> str:
    return "_".join(re.findall(r"[a-z0-9]+", heading.lower()))


def _of_json(path: Path) -> Iterator[_Record]:
    rows = read_json(path)
    rows = rows.get("rows") if isinstance(rows, dict) else rows
    if not isinstance(rows, list) or not all(isinstance(each, dict) for each in rows):
        raise InputError(str(path), "this is not a ledger", "A ledger is a list with one object for each run.")
    for number, row in enumerate(rows, 1):
        yield _Record(f"{path}, row {number}", {_name(key): value for key, value in row.items()})


def _of_table(lines: Sequence[Line], path: Path) -> Iterator[_Record]:
    """Titles above the header, empty rows, comments, a repeated header and a row of totals are passed over."""
    at, separator, names = _header(lines, path)
    while (at := at + 1) < len(lines):
        line = lines[at]
        cells, taken = (
            (split(line, separator), 1) if separator in (SHEET, ALIGNED) else split_record(lines, at, separator)
        )
        at += taken - 1
        filled = [cell for cell in cells if cell.strip("-:| \x1a")]
        if not filled or filled[0].startswith("#") or [*map(_name, cells)] == names:
            continue
        record = dict(zip(names, cells, strict=False))
        is_total = _TOTAL.fullmatch(filled[0]) and not (record.get("config") and record.get("vendor_anon"))
        is_remark = len(filled) == 1 and " " in filled[0] and not re.search(r"[,;\t]\d+[,;\t]", filled[0])
        if is_total or is_remark:
            continue
        if any(cells[len(names) :]) or any(names[len(cells) :]):
            cause = f"the row has {len(cells)} cells, and the header {len(names)}"
            raise InputError(line, cause, "Complete the row, and put quotation marks round a cell that has a comma.")
        yield _Record(line, record)


def _header(lines: Sequence[Line], path: Path) -> tuple[int, str, list[str]]:
    nearest: list[str] = []
    for at, line in enumerate(lines[:100]):
        for separator in separators_in(line):
            names = [_name(cell) for cell in split(line, separator)]
            if {*_NEEDED} <= {*names}:
                for name in (name for name in Row.__struct_fields__ if names.count(name) > 1):
                    raise InputError(line, f"there are two columns {name}", "Keep one.")
                return at, separator, names
            nearest = max(nearest, [name for name in _NEEDED if name in names], key=len)
    absent = ", ".join(name for name in _NEEDED if name not in nearest)
    raise InputError(str(path), f"there is no column {absent}", "docs/ledger.md lists the columns.")


def _decimal_mark(records: Sequence[_Record]) -> str:
    """Scores and costs do not run into thousands, so a comma in one with no point after it is a decimal comma."""
    cells = (record.cells.get(name) for record in records for name in _AMOUNTS)
    typed = [each for each in cells if isinstance(each, str) and not isinstance(each, Stored)]
    return "," if any("," in each and not re.search(r",\d{3}\.", each) for each in typed) else "."


def _row(record: _Record, mark: str) -> Row:
    given = {name: value for name, value in record.cells.items() if value is not None and str(value).strip()}
    fields: dict[str, Any] = {
        name: re.sub(r"^'\s*(?=[-=+@])", "", str(given[name]).strip()) for name in _TEXTS if name in given
    }
    given = {name: value for name, value in given.items() if str(value).strip().lower() not in _EMPTY}
    fields |= {name: _count(record, name, mark) for name in _COUNTS if name in given}
    fields |= {name: float(_number(record, name, mark)) for name in _AMOUNTS if name in given}
    fields |= {name: _flag(record, name) for name in _FLAGS if name in given}
    receipts = given.get("receipts")
    fields["receipts"] = len(receipts) if isinstance(receipts, list) else receipts if type(receipts) is int else None
    for name in (name for name in _NEEDED if name not in fields):
        raise InputError(record.where, f"the row has no {name}", "Fill it in. A failed build has 0 claims.")
    if str(given.get("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
        raise InputError(record.where, f"format_version is not {FORMAT_VERSION}", "Upgrade tollcheck to read it.")
    row = Row(**fields)
    if max(row.hallucinations, row.mistags or 0) > row.claims:
        raise InputError(record.where, "the row has more defects than claims", "Count each claim once.")
    if (row.cost_usd or 0) < 0:
        raise InputError(record.where, "cost_usd is below 0", "Correct it.")
    return row


def _number(record: _Record, name: str, mark: str) -> Decimal:
    value = record.cells[name]
    text = " ".join(str(value).replace("−", "-").replace("’", "'").split())
    mark = mark if isinstance(value, str) and not isinstance(value, Stored) else "."
    if found := _NUMBER.fullmatch(text):
        digits = re.sub(r"^(?=[.,])", "0", found[3])
        readings = (
            {mark: Decimal(digits.replace(",", "."))}
            if re.fullmatch(rf"\d+(?:[{mark}]\d+)?", digits)
            else values_of(digits)
        )
        if readings:
            number = readings.get(mark, next(iter(readings.values()))).scaleb(int((found[4] or "e0")[1:]))
            if number < _LARGEST:
                return -number if found[1] in ("-", "(") or found[2] else number
    raise InputError(record.where, f'{name} is "{text[:40]}", which is not a usable number', "Correct it.")


def _count(record: _Record, name: str, mark: str) -> int:
    number = _number(record, name, mark)
    if number < 0 or number != int(number):
        raise InputError(record.where, f"{name} is {record.cells[name]}, which is not a count", "Correct it.")
    return int(number)


def _flag(record: _Record, name: str) -> bool:
    text = str(record.cells[name]).strip().lower()
    if text not in (*_YES, *_NO):
        raise InputError(record.where, f'{name} is "{text[:40]}"', "Write true or false.")
    return text in _YES
