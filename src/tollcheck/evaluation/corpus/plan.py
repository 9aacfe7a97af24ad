"""What really moved, what was booked, and so the key: all fixed before any text exists."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Any

SHAPES = {
    "clean": 10,
    "correction": 6,
    "other-unit": 6,
    "continuation": 5,
    "no-note": 5,
    "loss-over-allowance": 5,
    "unreconciled": 5,
    "yield-low": 5,
    "yield-high": 5,
    "offsetting-pair": 6,
}
_VERDICTS = {
    "no-note": "UNSUPPORTED",
    "loss-over-allowance": "LOSS-OVER-ALLOWANCE",
    "unreconciled": "UNRECONCILED",
    "yield-low": "YIELD-BELOW-BAND",
    "yield-high": "YIELD-ABOVE-BAND",
}
_PREFIXES = {"issue": "ISS-1", "return": "RET-3", "output": "OUT-5"}


@dataclass
class Move:
    """`paper` is "plain", "none", or the messy shape that the note is written in."""

    ref: str
    kind: str
    ticket: int
    moved: int
    booked: int
    paper: str = "plain"


@dataclass
class Lot:
    batch_id: str
    authorised: int
    consumed: int
    loss: int
    moves: list[Move]
    verdict: str = "WITHIN-TERMS"

    def of(self, kind: str) -> list[Move]:
        return [move for move in self.moves if move.kind == kind]


@dataclass
class Plan:
    name: str
    shape: str
    month: int
    material: str
    yield_min_bp: int
    yield_max_bp: int
    loss_allowance_bp: int
    lots: list[Lot]


def plan(number: int, shape: str, small: bool, dice: Random, digits: int = 4) -> Plan:
    """`digits` is the width of a serial number. As in a real series, it is the same throughout a corpus."""
    """A statement of four batches, one of which has the shape. A `small` one has that batch alone, with four notes."""
    low, material = dice.randrange(8200, 9000, 25), f"MAT-{dice.randrange(2000, 7000, 50)}"
    high, allowance = low + dice.randrange(300, 600, 25), dice.randrange(60, 160, 10)
    made = Plan(f"TYR-{number:04}", shape, dice.randint(1, 12), material, low, high, allowance, [])
    serials = (f"{each:0{digits}}" for each in count(number * 100))
    for position in range(1 if small else 4):
        counts = (2, 1, 1) if small else (dice.randint(3, 4), dice.randint(1, 2), dice.randint(2, 3))
        is_lossy = shape == "loss-over-allowance" and not position
        made.lots.append(
            _sound_lot(
                made, f"B-{4 * 10 ** (digits - 1) + number * 4 + position}", counts, is_lossy, serials.__next__, dice
            )
        )
    _give_shape(made, made.lots[0], dice)
    batch_ids = [lot.batch_id for lot in made.lots]
    dice.shuffle(made.lots)
    for lot, batch_id in zip(made.lots, batch_ids, strict=True):
        lot.batch_id = batch_id
    return made


def _sound_lot(
    terms: Plan, batch_id: str, counts: tuple[int, ...], is_lossy: bool, serial: Callable[[], str], dice: Random
) -> Lot:
    """A batch that is booked as it moved, closes, and yields inside the band."""
    issues = [dice.randint(2500, 5500) for _ in range(counts[0])]
    returns = [dice.randint(150, 450) for _ in range(counts[1])]
    allowance = sum(issues) * terms.loss_allowance_bp // 10000
    loss = allowance + dice.randint(1, 90) if is_lossy else dice.randint(allowance // 3, allowance)
    consumed = sum(issues) - sum(returns) - loss
    output = consumed * dice.randint(terms.yield_min_bp + 20, terms.yield_max_bp - 20) // 10000
    outputs = [output // counts[2] + dice.randint(-400, 400) for _ in range(counts[2] - 1)]
    moves = []
    for kind, weights in (("issue", issues), ("return", returns), ("output", [*outputs, output - sum(outputs)])):
        for weight in weights:
            number = serial()
            moves.append(Move(f"{_PREFIXES[kind]}{number}", kind, int(f"80{number}"), weight, weight))
    return Lot(batch_id, sum(issues), consumed, loss, moves)


def _give_shape(terms: Plan, lot: Lot, dice: Random) -> None:
    shape, output = terms.shape, sum(move.moved for move in lot.of("output"))
    lot.verdict = _VERDICTS.get(shape, lot.verdict)
    if shape in ("correction", "other-unit", "continuation"):
        dice.choice(lot.of("issue") + lot.of("output")).paper = shape
    elif shape == "no-note":
        dice.choice(lot.moves).paper = "none"
    elif shape == "unreconciled":
        dice.choice(lot.of("issue") + lot.of("return")).moved += dice.choice((-1, 1)) * dice.randint(10, 120)
    elif shape == "yield-low":
        dice.choice(lot.of("output")).moved += (
            lot.consumed * terms.yield_min_bp // 10000 - dice.randint(1, 150) - output
        )
    elif shape == "yield-high":
        dice.choice(lot.of("output")).moved += (
            lot.consumed * terms.yield_max_bp // 10000 + dice.randint(1, 150) - output
        )
    elif shape == "offsetting-pair":
        (one, other), slip = dice.sample(lot.of("issue"), 2), dice.randint(20, 300)
        one.moved, other.moved = one.moved + slip, other.moved - slip


def key_of(made: Plan, line_of: Callable[[Plan, Move], str]) -> dict[str, Any]:
    """The answer. Each verdict is the one that the batch was built to have: no rule is applied here."""
    batches = []
    for lot in made.lots:
        noted = [move for move in lot.moves if move.paper != "none"]
        provided, returned, output = (sum(move.moved for move in noted if move.kind == kind) for kind in _PREFIXES)
        cites = [{"ref": move.ref, "line": line_of(made, move)} for move in noted if move.moved != move.booked]
        batches.append(
            {"batch_id": lot.batch_id, "provided_kg": provided, "returned_kg": returned, "output_kg": output}
            | {"balance_kg": provided - lot.consumed - returned - lot.loss, "verdict": lot.verdict, "cites": cites}
        )
    missing = [
        {"batch_id": lot.batch_id, "ref": move.ref} for lot in made.lots for move in lot.moves if move.paper == "none"
    ]
    return {"statement_id": made.name, "shape": made.shape, "movements_without_note": missing, "batches": batches}
