"""The principal's contract: keys in TOML or JSON, a table of terms, or one of each."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tollcheck.core.errors import InputError
from tollcheck.core.places import Line
from tollcheck.core.quantities import MAX_DECIMALS, unit_of
from tollcheck.core.records import Contract, Kind, Lists, Measure, Pin, System, pin_for
from tollcheck.sources.contract.keys import Keys, parse, read_site_file
from tollcheck.sources.contract.options import OPTION_KEYS, read_options
from tollcheck.sources.contract.systems import read_systems
from tollcheck.sources.contract.terms import AUTHORISED, BOUNDS, TERM_KEYS, terms_from_keys, terms_from_table
from tollcheck.sources.formats import read_lines

_MEASURE_KEYS = ("unit", "decimals", "conversions")
_KEYS = (*TERM_KEYS, *_MEASURE_KEYS, *OPTION_KEYS, "principal", "processor", "files", "format_version")
# A packet's contract may repeat the processor's figures, which are never read from it.
_UNREAD_KEYS = ("statement", "movement_detail")


class Contracts:
    """Reads each contract file once, however many statements it serves."""

    def __init__(self) -> None:
        self._read: dict[Path, Keys | Sequence[Line]] = {}
        self._sites: dict[Path, _Site] = {}

    def for_statement(self, paths: Sequence[Path], statement_id: str) -> Contract:
        for path in (path for path in paths if path not in self._read):
            self._read[path] = _read(path)
        read = [self._read[path] for path in paths]
        keyed, tables = [each for each in read if isinstance(each, Keys)], [e for e in read if not isinstance(e, Keys)]
        if len(keyed) > 1 or len(tables) > 1 or (keyed and tables and AUTHORISED in keyed[0].values):
            names = " and ".join(path.name for path in paths)
            raise InputError(str(paths[0].parent), f"{names} could each be the contract", "Move or rename one.")
        keys = Keys(str(paths[0]), {}) if not keyed else keyed[0] if tables else _entry(keyed[0], statement_id)
        keys.check_version()
        for table in (keys.table(name) for name in (AUTHORISED, "conversions")):
            for key in (key for key in table.values if key in _KEYS):
                raise table.error(key, "is under the wrong heading", "Move it above the first [heading].")
        keys.check_known((*_KEYS, *_UNREAD_KEYS))
        files, measure = keys.table("files"), _measure(keys)
        pins = {name: _pin(files.table(name)) for name in files.values}
        if tables:
            for key in (key for key in TERM_KEYS if key in keys.values):
                raise keys.error(key, f"belongs in {tables[0][0].file}, which has the terms", "Remove it here.")
            given = measure if keyed else None
            terms, measure = terms_from_table(tables[0], given, pin_for(pins, tables[0][0].file))
        else:
            terms = terms_from_keys(keys)
        folder = paths[0].parent
        if folder not in self._sites:
            self._sites[folder] = _site(folder)
        principal, processor = keys.text("principal"), keys.text("processor")
        return Contract(keys.file, terms, measure, read_options(keys), principal, processor, pins, *self._sites[folder])


class _Site(NamedTuple):
    """What a site adds, in files beside its contract."""

    words: Lists
    systems: Mapping[str, System]
    files: tuple[str, ...]


def site_only(folder: Path) -> Contract:
    """No terms, and only what the site's files in a folder add."""
    site = _site(folder)
    return Contract("", {}, words=site.words, systems=site.systems, site_files=site.files)


def _site(folder: Path) -> _Site:
    paths = folder / "vocabulary.toml", folder / "exports.toml"
    words, systems = map(read_site_file, paths)
    found = tuple(str(path) for path in paths if path.exists())
    return _Site({tag: words.texts(tag) for tag in words.values}, read_systems(systems), found)


def _read(path: Path) -> Keys | Sequence[Line]:
    lines = read_lines(path)
    text = "\n".join(line.text for line in lines)
    if text.lstrip().startswith("{") or path.suffix.lower() == ".json":
        return parse(str(path), text, "JSON")
    if path.suffix.lower() == ".toml" or re.search(r"^ *yield_min_bp *=", text, re.M):
        return parse(str(path), text, "TOML")
    return lines


def _entry(keys: Keys, statement_id: str) -> Keys:
    """One file may hold the contracts of many statements, each under its id."""
    if any(key in keys.values for key in (*BOUNDS, AUTHORISED)) or not all(
        isinstance(each, dict) for each in keys.values.values() if each != 1
    ):
        return keys
    if statement_id not in keys.values:
        remedy = f'Give its terms at the top level, or under the key "{statement_id}".'
        raise InputError(keys.file, f"the contract has no terms for statement {statement_id}", remedy)
    return keys.table(statement_id)


def _measure(keys: Keys) -> Measure:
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
