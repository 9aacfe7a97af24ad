"""One batch's month in two tellings, so that each case is also tried in other figures and words."""

import json
from dataclasses import dataclass

import tollcheck

COLUMNS = {"issue": "provided", "return": "returned", "output": "output"}


@dataclass(frozen=True)
class Telling:
    """Cases are written in the first telling. The second has `k` times the figures, and its own identifiers."""

    k: int
    batch: str
    series: dict
    titles: dict
    weight: str

    def ref(self, short):
        return self.series[short[0]] + short[1:]

    def say(self, first, second):
        return first if self.k == 1 else second

    def note(self, short, kind, quantity, day="2026-03-10"):
        return self.paper(short, kind, self.weight.format(quantity * self.k), day)

    def paper(self, short, kind, body, day="2026-03-10"):
        return f"{self.titles[kind]} {self.ref(short)}\nDate: {day}\nBatch {self.batch}\n{body}\n"


TELLINGS = [
    Telling(
        1,
        "B1",
        {letter: letter for letter in "IROS"},
        dict.fromkeys(("issue", "return", "output", "byproduct"), "Note"),
        "{} kg",
    ),
    Telling(
        7,
        "LOT-26/88",
        {"I": "DN-730", "R": "RT-410", "O": "GRN-550", "S": "BP-900"},
        {"issue": "Despatch note", "return": "Return note", "output": "Goods received note", "byproduct": "Receipt"},
        "Net weight:   {:,} kg",
    ),
]
BASE = {"I1": ("issue", 1000), "R1": ("return", 45), "O1": ("output", 900)}


def write_month(folder, t, detail=None, notes=None, row=None, authorised=1000, tables=None, **contract):
    """`detail` and `notes` are laid over the base, and None takes an entry out. The batch row follows the detail."""
    detail = {short: entry for short, entry in (BASE | (detail or {})).items() if entry}
    notes = {short: t.note(short, *entry, f"{folder.name[:7]}-10") for short, entry in detail.items()} | (notes or {})
    sums = {name: sum(q for each, q in detail.values() if each == kind) for kind, name in COLUMNS.items()}
    row = {**sums, "consumed": 950, "loss": 5, **(row or {})}
    terms = {"yield_min_bp": 9000, "yield_max_bp": 9500, "loss_allowance_bp": 100}
    lines = [f"{t.batch},{t.ref(short)},{kind},{quantity * t.k}\n" for short, (kind, quantity) in detail.items()]
    files = {
        "contract.json": json.dumps({**terms, "authorised_provided_kg": {t.batch: authorised * t.k}, **contract}),
        "statement.csv": f"batch,{','.join(row)}\n{t.batch},{','.join(str(each * t.k) for each in row.values())}\n",
        "movements.csv": "batch,reference,kind,quantity\n" + "".join(lines),
        **{f"notes/{name}" + ".txt" * ("." not in name): text for name, text in notes.items() if text},
        **(tables or {}),
    }
    (folder / "notes").mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def statements(*paths):
    result = tollcheck.reconcile(*paths)
    assert [str(error) for error in result.refused] == []
    tollcheck.render(result)
    return result.statements


def cited(statement):
    return [movement.ref for _, movement in statement.movements(tollcheck.Status.CITED)]


def observed(statement, topic):
    return [each.text for each in statement.observations if each.topic == topic]
