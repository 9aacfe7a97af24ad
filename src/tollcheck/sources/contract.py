"""The principal's contract, from TOML, JSON or a table."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Any

from tollcheck.core.errors import InputError
from tollcheck.core.identifiers import identity
from tollcheck.core.places import Line
from tollcheck.core.quantities import MAX_DECIMALS, MAX_DIGITS, fits, unit_of
from tollcheck.core.records import Contract, Kind, Measure, Pin, Terms
from tollcheck.sources.cells import Figures
from tollcheck.sources.headers import CONTRACT_ROWS, words_of
from tollcheck.sources.tables import find_tables, no_table
from tollcheck.sources.text import read_lines, read_text

FORMAT_VERSION = 1
WORDS_FILE = "vocabulary.toml"

_BOUNDS = ("yield_min_bp", "yield_max_bp", "loss_allowance_bp")
_AUTHORISED = "authorised_provided_kg"
_KEYS = {
    *_BOUNDS,
    _AUTHORISED,
    *("contract_status", "principal", "processor", "unit", "decimals", "conversions", "files", "format_version"),
    *("statement", "movement_detail"),
}


class Contracts:
    """Reads each contract file once, however many statements it serves."""

    def __init__(self) -> None:
        self._read: dict[Path, Contract | _Keys] = {}
        self._words: dict[Path, dict[str, tuple[str, ...]]] = {}

    def for_statement(self, path: Path, statement_id: str) -> Contract:
        if path not in self._read:
            self._words[path] = _site_words(path.parent / WORDS_FILE)
            self._read[path] = _read(path)
        found = self._read[path]
        if isinstance(found, _Keys):
            found = _from_keys(found.entry_for(statement_id))
        return replace(found, words=self._words[path])


class _Keys:
    """A table of TOML or JSON, whose values are checked as they are taken."""

    def __init__(self, file: str, values: Any, within: str = "") -> None:
        self.file, self.within = file, within
        if not isinstance(values, dict):
            raise InputError(file, f"{within.rstrip('.') or 'the file'} is not a table of keys", _SEE)
        self.values: dict[str, Any] = values

    def entry_for(self, statement_id: str) -> "_Keys":
        if any(key in self.values for key in (*_BOUNDS, _AUTHORISED)):
            return self
        if statement_id not in self.values:
            remedy = f'Give its terms at the top level, or under the key "{statement_id}".'
            raise InputError(self.file, f"the contract has no terms for statement {statement_id}", remedy)
        return self.table(statement_id)

    def error(self, key: str, fault: str, remedy: str = "") -> InputError:
        return InputError(self.file, f"{self.within}{key} {fault}", remedy or _SEE)

    def table(self, key: str) -> "_Keys":
        return _Keys(self.file, self.values.get(key, {}), f"{self.within}{key}.")

    def text(self, key: str, default: str = "") -> str:
        value = self.values.get(key, default)
        if not isinstance(value, str):
            raise self.error(key, "is not text", "Put it in quotation marks.")
        return value

    def number(self, key: str, default: int | None = None) -> Decimal:
        value = self.values.get(key, default)
        if value is None:
            raise self.error(key, "is missing")
        if isinstance(value, bool) or not isinstance(value, int | Decimal):
            raise self.error(key, "is not a number", "Write it in digits, with no quotation marks.")
        number = Decimal(value)
        if not number.is_finite() or number < 0 or abs(number.adjusted()) > 15 or len(str(number)) > MAX_DIGITS:
            raise self.error(key, "is out of range", "Give a number of 0 or more, with at most 15 digits.")
        return number

    def check_version(self) -> None:
        if self.number("format_version", FORMAT_VERSION) != FORMAT_VERSION:
            raise self.error("format_version", f"is not {FORMAT_VERSION}", "Upgrade tollcheck to read this file.")


_SEE = "`tollcheck init DIR` writes a contract that explains every key."


def _read(path: Path) -> Contract | _Keys:
    text = read_text(path)
    if text.lstrip().startswith("{") or path.suffix.lower() == ".json":
        return _parsed(path, text, "JSON")
    if path.suffix.lower() == ".toml" or re.search(r"^ *yield_min_bp *=", text, re.M):
        return _parsed(path, text, "TOML")
    return _from_table(path)


def _parsed(path: Path, text: str, language: str) -> _Keys:
    try:
        if language == "TOML":
            return _Keys(str(path), tomllib.loads(text, parse_float=Decimal))
        return _Keys(str(path), json.loads(text, parse_float=Decimal, object_pairs_hook=_each_key_once))
    except (ValueError, ArithmeticError) as error:
        raise InputError(str(path), f"this is not valid {language}: {error}", "Correct it at that place.") from error
    except RecursionError as error:
        raise InputError(str(path), "the file is nested too deeply", _SEE) from error


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise ValueError(f'the key "{key}" is given twice')
        values[key] = value
    return values


def _from_keys(keys: _Keys) -> Contract:
    keys.check_version()
    low, high, allowance = (keys.number(key) for key in _BOUNDS)
    for key, value in zip(_BOUNDS, (low, high, allowance), strict=True):
        if not fits(value, 0):
            raise keys.error(key, "is not a whole number", "Give it in basis points: 87.75 % is 8775.")
    if _AUTHORISED not in keys.values:
        raise keys.error(_AUTHORISED, "is missing")
    authorised, status = keys.table(_AUTHORISED), keys.text("contract_status")
    terms: dict[str, Terms] = {}
    for batch_id in authorised.values:
        _add(terms, Terms(batch_id, authorised.number(batch_id), low, high, allowance, status), keys.file)
    files = keys.table("files")
    return Contract(
        keys.file,
        terms,
        _measure(keys),
        keys.text("principal"),
        keys.text("processor"),
        {name: _pin(files.table(name)) for name in files.values},
        tuple(key for key in keys.values if key not in _KEYS),
    )


def _measure(keys: _Keys) -> Measure:
    decimals = keys.number("decimals", 0)
    if decimals not in range(MAX_DECIMALS + 1):
        raise keys.error("decimals", "is out of range", f"Give a whole number from 0 to {MAX_DECIMALS}.")
    conversions = keys.table("conversions")
    for unit in conversions.values:
        if not conversions.number(unit):
            raise conversions.error(unit, "is 0", "Give how much of the contract unit one of it makes.")
    factors = {unit_of(unit): conversions.number(unit) for unit in conversions.values}
    return Measure(unit_of(keys.text("unit", "kg")) or "kg", int(decimals), factors)


def _pin(keys: _Keys) -> Pin:
    if keys.text("decimal") not in ("", ".", ","):
        raise keys.error("decimal", "is not a decimal mark", 'Give "." or ",".')
    columns, kinds = keys.table("columns"), keys.table("kinds")
    for name in kinds.values:
        if name not in list(Kind):
            raise kinds.error(name, "is not a kind of movement", "Use issue, return or output.")
    return Pin(
        keys.text("decimal"),
        {name: columns.text(name) for name in columns.values},
        {name: kinds.text(name) for name in kinds.values},
    )


def _from_table(path: Path) -> Contract:
    lines = read_lines(path)
    tables = find_tables(lines, [CONTRACT_ROWS], {})
    if not tables:
        raise no_table(str(path), lines, CONTRACT_ROWS, {})
    cells = ((row, name) for table in tables for row in table.rows for name in CONTRACT_ROWS.required[1:])
    figures = Figures(cells, tables[0].separator == ";", Measure())
    terms: dict[str, Terms] = {}
    for table in tables:
        for row in table.rows:
            low, high, allowance = (
                figures.number(row, name)[0] * (1 if "bp" in words_of(table.heading(name)) else 100)
                for name in ("minimum", "maximum", "allowance")
            )
            authorised, status = figures.quantity(table, row, "authorised"), row.cells.get("status", "")
            _add(terms, Terms(row.cells["batch"], authorised, low, high, allowance, status), row.line)
    return Contract(str(path), terms)


def _add(terms: dict[str, Terms], agreed: Terms, where: Line | str) -> None:
    batch_id = agreed.batch_id
    if identity(batch_id) in terms:
        raise InputError(where, f"batch {batch_id} is in the contract twice", "Give each batch once.")
    if agreed.yield_min_bp > agreed.yield_max_bp:
        raise InputError(where, "the yield's minimum is above its maximum", "Correct the band.")
    terms[identity(batch_id)] = agreed


def _site_words(path: Path) -> dict[str, tuple[str, ...]]:
    """The words that a site adds to the reader's vocabulary."""
    if not path.exists():
        return {}
    keys = _parsed(path, read_text(path), "TOML")
    keys.check_version()
    words: Mapping[str, Any] = {tag: value for tag, value in keys.values.items() if tag != "format_version"}
    for tag, value in words.items():
        if not isinstance(value, list) or not all(isinstance(phrase, str) for phrase in value):
            raise keys.error(tag, "is not a list of words", f'Write it as {tag} = ["one phrase", "another"].')
    return {tag: tuple(value) for tag, value in words.items()}
