"""Step 5: the report. The same record gives the same bytes."""

import hashlib
from collections.abc import Iterator, Sequence

from tollcheck.disk.writing import write_into
from tollcheck.grading.figures import THRESHOLDS, Figures, figures, flagged, strata_of
from tollcheck.grading.limits import Decision, how_drawn, what_it_decides, who_rated
from tollcheck.grading.record import Record, require
from tollcheck.report.json_text import as_json
from tollcheck.report.table import in_columns
from tollcheck.report.wording import counted, printable
from tollcheck.sources.formats.blobs import read_blob

_INPUTS = ("sample.tsv", "consensus.tsv")
_HEADINGS = ("Path", "Score", "Offered on", "Documents", "At score", "First pick", "With one", "Wilson 95 %")


def report(record: Record, format_: str, decision: Decision) -> str:
    """The report as `text` or `json`. The text is also kept in the record, as grade.txt."""
    values = record.values("consensus.tsv")
    require(record.items, values, record.folder / "consensus.tsv", "`tollcheck grade consensus` settles every item.")
    rows, missing = list(figures(record, values)), flagged(record, values)
    digests = {name: hashlib.sha256(read_blob(record.folder / name).data).hexdigest() for name in _INPUTS}
    if format_ == "json":
        document = {"rows": rows, "missing": missing, "sha256": digests, "format_version": 1}
        return as_json(document)
    lines = ["Blind grade of the finder", "", *(f"SHA-256 of {name}: {each}" for name, each in digests.items())]
    for stratum, prompts in strata_of(record).items():
        size = counted(len(prompts), "query", "queries")
        lines += ["", f"Stratum {stratum}: {size}, {missing[stratum]} with a needed document missing"]
        lines += _table([row for row in rows if row.stratum == stratum]) if prompts else []
    limits = (*who_rated(record, values), *how_drawn(record), *what_it_decides(record, rows, decision))
    text = printable([*lines, "", "What the figures cannot say", *(f"- {each}" for each in limits)])
    write_into(record.folder, {"grade.txt": text})
    return text


def _table(rows: Sequence[Figures]) -> Iterator[str]:
    def cells(row: Figures) -> list[str]:
        counts = row.prompts_offered_on, row.documents, row.documents_at, row.first_offered_at, row.prompts_with_one
        interval = "-" if row.wilson_low is None else f"{row.wilson_low:.4f} to {row.wilson_high:.4f}"
        return [row.path, f"{row.threshold}{'+' * (row.threshold < max(THRESHOLDS))}", *map(str, counts), interval]

    return (f"  {line}" for line in in_columns([_HEADINGS, *map(cells, rows)]))
