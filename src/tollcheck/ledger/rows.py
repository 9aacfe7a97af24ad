"""The ledger's rows, and their two files."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

import msgspec

from tollcheck.dossier.files import FORMAT_VERSION
from tollcheck.report.json_text import as_json
from tollcheck.report.spreadsheet import never_a_formula

JSON_FILE, CSV_FILE, CELLS_FILE = "LEDGER.json", "LEDGER.csv", "defects-all-cells.json"
CONTROL, CANDIDATE, REDO = "current", "new", "REDO-"


class Row(msgspec.Struct, frozen=True, kw_only=True):
    """One run. What another writer's ledger leaves out is None."""

    vendor_anon: str
    cohort: str = ""
    config: str
    claims: int
    hallucinations: int
    mistags: int | None = None
    raw_escapes: int | None = None
    postgate_escapes: int | None = None
    gate_blocked: bool | None = None
    score_delta: float | None = None
    gold: float | None = None
    cost_usd: float | None = None
    arm: str = ""
    model_01: str = ""
    model_02: str = ""
    model_03: str = ""
    receipts: int | None = None
    exact_cost: bool | None = None
    format_version: int = FORMAT_VERSION

    @property
    def vendor(self) -> tuple[str, str]:
        return self.cohort, self.vendor_anon

    @property
    def is_redo(self) -> bool:
        return self.config.upper().startswith(REDO)

    @property
    def steps(self) -> tuple[str, ...]:
        """The three models: from their own columns, or else from the configuration's name."""
        if self.model_01 or self.model_02 or self.model_03:
            return self.model_01, self.model_02, self.model_03
        if named := re.fullmatch(r"01-(.+)__02-(.+)__03-(.+)", self.config):
            return named.groups()
        parts = [each.strip() for each in self.config.split("/")]
        return tuple(parts) if len(parts) == 3 else (self.config,) * 3


CSV_COLUMNS = Row.__struct_fields__[: Row.__struct_fields__.index("arm")]


def as_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *(map(_cell, row) for row in rows)])
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return never_a_formula(value) if isinstance(value, str) else value


def ledger_files(rows: Sequence[Row]) -> dict[str, str]:
    flat = as_csv(CSV_COLUMNS, ([getattr(row, name) for name in CSV_COLUMNS] for row in rows))
    return {JSON_FILE: as_json(rows), CSV_FILE: flat}
