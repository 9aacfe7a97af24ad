"""The principal's contract: keys in TOML or JSON, a table of terms, or one of each."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.quantities import MAX_DECIMALS, unit_of
from tollcheck.core.records import Contract, Kind, Lists, Measure, Pin, System, pin_for
from tollcheck.sources.contract.keys import Keys, parse, read_site_file
from tollcheck.sources.contract.options import OPTION_KEYS, read_options
from tollcheck.sources.contract.systems import read_systems
from tollcheck.sources.contract.terms import AUTHORISED, BOUNDS, TERM_KEYS, terms_from_keys, terms_from_table
from tollcheck.sources.formats import Format, format_of, read_lines, text_of
from tollcheck.sources.formats.blobs import read_blob
from tollcheck.sources.formats.text import with_plain_line_ends

_MEASURE_KEYS = ("unit", "decimals", "conversions")
_KEYS = dict.fromkeys((*TERM_KEYS, *_MEASURE_KEYS, *OPTION_KEYS, "principal", "processor", "files", "format_version"))
# A packet's contract may repeat the processor's figures, which are never read from it.
_KNOWN_KEYS = dict.fromkeys((*_KEYS, "statement", "movement_detail"))
_MOST_KEPT = 32


class Contracts:
    """Reads each contract file once, however many statements it serves. Only the latest files are kept."""

    def __init__(self) -> None:
        self._read: dict[tuple[Path, ...], _Files | InputError] = {}

    def for_statement(self, paths: Sequence[Path], statement_id: str) -> Contract:
        files = self._files(tuple(paths))
        keys, table = _entry(files.keys, statement_id) if files.is_by_statement else files.keys, files.table
        _check_keys(keys)
        pinned, measure = keys.table("files"), _measure(keys)
        pins = {name: _pin(pinned.table(name)) for name in pinned.values}
        if table:
            for key in (key for key in TERM_KEYS if key in keys.values):
                raise keys.error(key, f"belongs in {table[0].file}, which has the terms", "Remove it here.")
            given = measure if len(paths) > 1 else None
            terms, measure = terms_from_table(table, given, pin_for(pins, table[0].file))
        else:
            terms = terms_from_keys(keys)
        principal, processor = keys.text("principal"), keys.text("processor")
        return Contract(keys.file, terms, measure, read_options(keys), principal, processor, pins, *files.site)

    def _files(self, paths: tuple[Path, ...]) -> "_Files":
        if (files := self._read.get(paths)) is None:
            try:
                files = _read_files(paths)
            except InputError as error:
                files = error
            if len(self._read) >= _MOST_KEPT:
                self._read.clear()
            self._read[paths] = files
        if isinstance(files, InputError):
            raise InputError(*files.args)
        return files


class _Site(NamedTuple):
    """What a site adds, in files beside its contract."""

    words: Lists
    systems: Mapping[str, System]
    files: tuple[str, ...]


class _Files(Struct, frozen=True):
    """A contract's keys and its table, of which one may be empty. The keys may be those of many statements."""

    keys: Keys
    is_by_statement: bool
    table: Sequence[Line]
    site: _Site


def site_only(folder: Path) -> Contract:
    """No terms, and only what the site's files in a folder add."""
    site = _site(folder)
    return Contract("", {}, words=site.words, systems=site.systems, site_files=site.files)


def _site(folder: Path) -> _Site:
    paths = folder / "vocabulary.toml", folder / "exports.toml"
    words, systems = map(read_site_file, paths)
    found = tuple(str(path) for path in paths if path.exists())
    return _Site({tag: words.texts(tag) for tag in words.values}, read_systems(systems), found)


def _read_files(paths: Sequence[Path]) -> _Files:
    read = [_read(path) for path in paths]
    keyed, tables = [each for each in read if isinstance(each, Keys)], [e for e in read if not isinstance(e, Keys)]
    if len(keyed) > 1 or len(tables) > 1 or (keyed and tables and AUTHORISED in keyed[0].values):
        names = " and ".join(path.name for path in paths)
        raise InputError(str(paths[0].parent), f"{names} could each be the contract", "Move or rename one.")
    keys = keyed[0] if keyed else Keys(str(paths[0]), {})
    return _Files(keys, not tables and _is_by_statement(keys), tables[0] if tables else (), _site(paths[0].parent))


def _read(path: Path) -> Keys | Sequence[Line]:
    blob = read_blob(path)
    text = with_plain_line_ends(text_of(blob)) if format_of(blob) is Format.TEXT else ""
    if text.strip() and (text.lstrip().startswith("{") or path.suffix.lower() == ".json"):
        return parse(str(path), text, "JSON")
    if text.strip() and (path.suffix.lower() == ".toml" or re.search(r"^ *yield_min_bp *=", text, re.M)):
        return parse(str(path), text, "TOML")
    return read_lines(path)


def _check_keys(keys: Keys) -> None:
    keys.check_version()
    for table in (keys.table(name) for name in (AUTHORISED, "conversions") if name in keys.values):
        for key in filter(_KEYS.__contains__, table.values):
            raise table.error(key, "is under the wrong heading", "Move it above the first [heading].")
    keys.check_known(_KNOWN_KEYS)


def _is_by_statement(keys: Keys) -> bool:
    """One file may hold the contracts of many statements, each under its id."""
    has_terms = any(key in keys.values for key in (*BOUNDS, AUTHORISED))
    return not has_terms and all(isinstance(each, dict) for each in keys.values.values() if each != 1)


def _entry(keys: Keys, statement_id: str) -> Keys:
    if statement_id not in keys.values:
        remedy = f'Give its terms at the top level, or under the key "{statement_id}".'
        raise InputError(keys.file, f"the contract has no terms for statement {statement_id}", remedy)
    return keys.table(statement_id)


def _measure(keys: Keys) -> Measure:
    if keys.values.keys().isdisjoint(_MEASURE_KEYS):
        return Measure()
    decimals = keys.number("decimals", 0)
    if decimals not in range(MAX_DECIMALS + 1):
        raise keys.error("decimals", "is out of range", f"Give a whole number from 0 to {MAX_DECIMALS}.")
    conversions = keys.table("conversions")
    for unit in conversions.values:
        if not conversions.number(unit):
            raise conversions.error(unit, "is 0", "Give how much of the contract unit one of it makes.")
    factors = {unit_of(unit): conversions.number(unit) for unit in conversions.values}
    return Measure(unit_of(keys.text("unit", "kg")) or "kg", int(decimals), factors)


def _pin(keys: Keys) -> Pin:
    keys.check_known(("decimal", "columns", "kinds", "system", "location"))
    columns, kinds = keys.table("columns"), keys.table("kinds")
    kinds.check_known([*Kind, "inward"])
    return Pin(
        keys.choice("decimal", (".", ",")),
        {name: columns.text(name) for name in columns.values},
        {name: kinds.texts(name) for name in kinds.values},
        keys.text("system"),
        keys.texts("location"),
    )
