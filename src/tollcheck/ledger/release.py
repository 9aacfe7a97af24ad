"""A copy of a ledger that can be shared, and the check that its figures are its rows'."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from tollcheck.core.errors import GateError, InputError
from tollcheck.disk.writing import write_new_folder
from tollcheck.dossier.evidence.bundle import digest
from tollcheck.dossier.files import FORMAT_VERSION, read_json, shaped
from tollcheck.ledger.aliases import KEY_FILE, Key, aliases, is_alias
from tollcheck.ledger.cells import Arm, Cell, Defect, read_cells
from tollcheck.ledger.figures import report_of
from tollcheck.ledger.reading import read_ledger
from tollcheck.ledger.rows import CELLS_FILE, JSON_FILE, REDO, Row, ledger_files
from tollcheck.ledger.scrubbing import Scrubber
from tollcheck.ledger.tables import result_files
from tollcheck.report.json_text import as_json
from tollcheck.sources.formats.blobs import read_blob

RECORD_FILE, DICTIONARY_FILE = "release.json", "DATA-DICTIONARY.md"
SCORED = "Scored fields"


class Record(msgspec.Struct, frozen=True):
    """What the figures were computed with, and the hashes of the files that nothing else can be checked against."""

    control: list[str]
    redo_cost_usd: Annotated[float, msgspec.Meta(ge=0, lt=10**9)]
    sha256: dict[str, str]
    format_version: int = FORMAT_VERSION


def release(rows: Sequence[Row], folder: Path, controls: list[str], redo_cost: float, out: Path) -> None:
    """`folder` is the ledger's. Raises GateError, and writes nothing, if a name, a domain or a receipt survives."""
    path, cells = folder / KEY_FILE, read_cells(folder)
    key = shaped(read_json(path), Key, path, "ledger") if path.exists() else None
    if key is None and cells:
        cause = "without this key, nothing can tell whether the cells still name a vendor"
        raise InputError(str(path), cause, f"Run the ledger again, or release it from a folder with no {CELLS_FILE}.")
    key = key or Key()
    golds = {row.vendor: row.gold for row in rows}
    alias = dict(zip(golds, aliases([(cohort, gold) for (cohort, _), gold in golds.items()]), strict=True))
    names = [each.name for each in key.vendors] + [name for cohort, name in golds if not is_alias(name, cohort)]
    scrubber = Scrubber(names, (domain for each in key.vendors for domain in each.domains), key.receipts)
    rows = [replace(row, vendor_anon=alias[row.vendor]) for row in rows]
    cells = [
        replace(
            cell,
            vendor_anon=alias[vendor],
            arms={name: _reduced(arm, scrubber, key) for name, arm in cell.arms.items()},
        )
        for cell in cells
        if (vendor := (cell.cohort_id, cell.vendor_anon)) in alias
    ]
    for text in sorted(set(_texts(msgspec.to_builtins([rows, cells])))):
        if what := scrubber.survivor(text):
            raise GateError(f"{what} survives in “{text[:80]}”, so nothing was released. Rename what holds it.")
    for fault in _disagreements(rows, cells):
        raise GateError(f"{fault}, so nothing was released.")
    files = _computed(rows, controls, redo_cost) | {CELLS_FILE: as_json(cells)}
    files[DICTIONARY_FILE] = Path(__file__).with_name("data-dictionary.md").read_text("utf-8")
    hashes = {name: digest(files[name].encode()) for name in (JSON_FILE, CELLS_FILE)}
    files[RECORD_FILE] = as_json(Record(controls, redo_cost, hashes))
    write_new_folder(out, files)


def _reduced(arm: Arm, scrubber: Scrubber, key: Key) -> Arm:
    def defect(each: Defect) -> Defect:
        section = SCORED if each.section in key.sections else scrubber.scrubbed(each.section)
        return replace(each, section=section, why=scrubber.scrubbed(each.why))

    return replace(
        arm,
        vd_gate_fails=tuple(map(scrubber.scrubbed, arm.vd_gate_fails)),
        validate_dossier={name: status.partition(":")[0] for name, status in arm.validate_dossier.items()},
        ungrounded=tuple(map(defect, arm.ungrounded)),
        mistagged=tuple(map(defect, arm.mistagged)),
    )


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _computed(rows: Sequence[Row], controls: list[str], redo_cost: float) -> dict[str, str]:
    report = report_of(rows, controls, redo_cost)
    return ledger_files(rows) | result_files(rows, report) | {"report.json": as_json(report)}


def _disagreements(rows: Sequence[Row], cells: Sequence[Cell]) -> Iterator[str]:
    arms = {
        (c.vendor_anon, c.config_id): arm for c in cells if not c.config_id.startswith(REDO) for arm in c.arms.values()
    }
    for row in rows:
        run, escapes = f"{row.vendor_anon} under {row.config}", row.hallucinations + (row.mistags or 0)
        if row.mistags is not None and row.raw_escapes not in (None, escapes):
            yield f"{run}: raw_escapes is not hallucinations plus mistags"
        if row.gate_blocked and row.postgate_escapes:
            yield f"{run}: it was blocked, and has postgate_escapes"
        arm = arms.get((row.vendor_anon, row.config))
        counted = arm and (arm.claims_total, len(arm.ungrounded), len(arm.mistagged), arm.gate_blocks_publish)
        if cells and counted != (row.claims, row.hallucinations, row.mistags, row.gate_blocked):
            yield f"{run}: its row and its cell disagree"


def differences(folder: Path) -> Iterator[str]:
    """Every file of a release is made again from its ledger, and compared. Line endings do not count."""
    record = shaped(read_json(folder / RECORD_FILE), Record, folder / RECORD_FILE, "ledger")

    def published(name: str) -> bytes:
        return read_blob(folder / name).data.replace(b"\r\n", b"\n") if (folder / name).exists() else b""

    for name in (JSON_FILE, CELLS_FILE):
        if digest(published(name)) != record.sha256.get(name):
            yield f"{name}: it is not the file that was released"
    try:
        rows, cells = read_ledger(folder / JSON_FILE), read_cells(folder)
    except InputError as error:
        yield f"{error.place}: {error.cause}"
        return
    yield from _disagreements(rows, cells)
    for name, text in _computed(rows, record.control, record.redo_cost_usd).items():
        pairs = zip_longest(published(name).decode(errors="replace").splitlines(), text.splitlines(), fillvalue="")
        for number, (theirs, ours) in enumerate(pairs, 1):
            if theirs != ours:
                yield f"{name}:{number}: it has “{theirs.strip()[:200]}”, and the ledger gives “{ours.strip()[:200]}”"
                break
