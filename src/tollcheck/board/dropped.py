"""From files that were dropped on a page to the periods that they make."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain, count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tollcheck.core.errors import InputError
from tollcheck.sources.discovery import discover
from tollcheck.sources.notes import is_system_file
from tollcheck.store.bundles import SITE_FILES, Bundle, bundle_of, lay_out, without_folder

_TABLES = ("statement", "movements", "contract", "aliases")

Files = Mapping[str, bytes]


def named(files: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    """By their paths within what was dropped, without the files that systems leave about."""
    found: dict[str, bytes] = {}
    for name, data in files:
        parts = re.split(r"[/\\]", name)
        if any(part in ("", ".", "..") or re.search(r"[\x00-\x1f]|^\w:", part) for part in parts):
            raise InputError(repr(name), "this is not the name of a file within a folder", "Rename the file.")
        if not any(is_system_file(Path(part)) for part in parts) and found.setdefault("/".join(parts), data) != data:
            raise InputError(name, "two different files have this name", "Rename one, or drop their folder.")
    if not found:
        raise InputError("the upload", "it has no files", "Choose a period's folder, or its files.")
    return found


def bundles(files: Files, statement_id: str) -> tuple[list[Bundle], list[InputError]]:
    """Period folders and packets as they are; or one period's loose files, which need its id."""
    if any("/" not in name and _stem(name) == "statement" for name in files):
        if not statement_id or re.search(r"[/\\\x00]|^[.~]", statement_id):
            remedy = "Type one with no slash, such as 2026-03, or drop the folder that has the files."
            raise InputError("the upload", "loose files need a statement id", remedy)
        return [Bundle(statement_id, _in_period(statement_id, files))], []
    found, refused = [], []
    with TemporaryDirectory(prefix="tollcheck-") as scratch:
        lay_out(files, Path(scratch))
        for path in _discover(Path(scratch), files):
            try:
                found.append(bundle_of(path))
            except InputError as error:
                refused.append(without_folder(error, scratch))
    return found, refused


def _discover(folder: Path, files: Files) -> list[Path]:
    has_contract = any(_stem(name) == "contract" for name in files)
    try:
        found = [each for each in discover(folder) if each != folder and (each.is_dir() or has_contract)]
    except InputError:
        found = []
    if not found:
        remedy = 'A period has files named "statement" and "contract", and its notes. A packet needs its contract.json.'
        raise InputError("the upload", "no statement with its contract is among the files", remedy)
    return found


def amended(bundle: Bundle, files: Files, role: str = "") -> Bundle:
    """A period with files added. `role` says which table a single file is, whatever it is called; or "notes".

    A table takes the place of the old one. A note does so only if it comes within the period's own folder.
    """
    if bundle.entry in bundle.files:
        return _amended_packet(bundle, files, role)
    if role in _TABLES:
        name, data = _only(files)
        files = {role + PurePosixPath(name).suffix: data}
    elif role == "notes":
        files = {f"notes/{name}": data for name, data in files.items()}
    own = f"{bundle.entry}/"
    if not role:
        _refuse_other_tables(name.removeprefix(own) for name in files)
    notes = next((name.split("/")[1] for name in bundle.files if _is_note(name)), "notes")
    placed = _in_period(bundle.entry, {name.removeprefix(own): data for name, data in files.items()}, notes)
    replaced = {_slot(name) for name in placed if not _is_note(name)}
    kept = {name: data for name, data in bundle.files.items() if _is_note(name) or _slot(name) not in replaced}
    for name, data in placed.items():
        kept[_free_name(name, data, kept) if _is_note(name) and name not in files else name] = data
    return Bundle(bundle.entry, kept)


def _refuse_other_tables(names: Iterable[str]) -> None:
    """The processor's figures must not be filed as notes, where they would be evidence for themselves."""
    for name in names:
        is_placed = name.casefold().startswith("notes/") or ("/" not in name and _stem(name) in _TABLES)
        if not is_placed and re.search("statement|movements|movement.detail|contract", _stem(name)):
            remedy = 'Say what it is under "Take as". Add another period on the first page.'
            raise InputError(name, "by its name this may not be a note", remedy)


def _slot(name: str) -> tuple[str, bool]:
    """A period has one file of each name, but a contract's keys may stand beside its table of terms."""
    return _stem(name), _stem(name) == "contract" and name.casefold().endswith((".toml", ".json"))


def _amended_packet(bundle: Bundle, files: Files, role: str) -> Bundle:
    if name := {"statement": bundle.entry, "contract": "contract.json"}.get(role):
        files = {name: _only(files)[1]}
    for name in (name for name in files if name not in (*bundle.files, *SITE_FILES)):
        raise InputError(name, "a packet has its notes within it", f"Add a new {bundle.entry} or contract.json.")
    return Bundle(bundle.entry, {**bundle.files, **files})


def without(bundle: Bundle, name: str) -> Bundle:
    return Bundle(bundle.entry, {each: data for each, data in bundle.files.items() if each != name})


def _only(files: Files) -> tuple[str, bytes]:
    if len(files) > 1:
        raise InputError("the upload", "several files cannot all be that table", "Add it by itself.")
    return next(iter(files.items()))


def _is_note(name: str) -> bool:
    return name.count("/") > 1


def _free_name(name: str, data: bytes, files: Files) -> str:
    """A scanner calls every page scan.pdf, so a name that is taken by other paper gets a number."""
    path = PurePosixPath(name)
    names = chain([name], (str(path.with_stem(f"{path.stem} ({number})")) for number in count(2)))
    return next(each for each in names if files.get(each, data) == data)


def _in_period(entry: str, files: Files, notes: str = "notes") -> dict[str, bytes]:
    def path(name: str) -> str:
        is_own = _stem(name) in _TABLES or name in SITE_FILES if "/" not in name else False
        return f"{entry}/{name}" if is_own else f"{entry}/{notes}/{re.sub('(?i)^notes/', '', name)}"

    placed = {path(name): data for name, data in files.items()}
    if len(placed) < len(files):
        raise InputError("the upload", "a file is both in notes and beside it", "Rename one of the two.")
    return placed


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.casefold()
