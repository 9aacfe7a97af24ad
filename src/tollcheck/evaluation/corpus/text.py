"""A plan, written out as a packet and its contract."""

from collections.abc import Iterator
from random import Random

from tollcheck.evaluation.corpus.plan import Lot, Move, Plan

_BAR, _RULE = "=" * 78, "  " + "-" * 74
_CORRECTIONS = (
    "Keyed wrongly at the desk. Corrected to {} kg net.",
    "Reweighed before it was signed for: should read {} kg net.",
    "Quantity amended to {} kg net by the storekeeper.",
)
_EQUIVALENTS = ("Weighed in pounds. Equivalent {} kg.", "Metric equivalent: {} kg net")
_NOT_MATERIAL = (
    ("Pallets and returnable bins (not chargeable to the batch)", 40, 300, 0.65),
    ("Tare of the drums (not chargeable to the batch)", 30, 90, 0.35),
    ("Sample kept for the laboratory (not chargeable)", 2, 9, 0.45),
)
"""What it is, its least and greatest weight, and the share of notes that have it."""
_PROSE = (
    "The second line was down for two days for planned maintenance.",
    "All batches ran on the usual settings, and there is nothing to report.",
    "A new shift pattern began in the middle of the month.",
    "Our weighbridge had its yearly inspection in this period.",
)


def contract_of(plan: Plan) -> dict[str, object]:
    return {
        "yield_min_bp": plan.yield_min_bp,
        "yield_max_bp": plan.yield_max_bp,
        "loss_allowance_bp": plan.loss_allowance_bp,
        "contract_status": "in force",
        "authorised_provided_kg": {lot.batch_id: lot.authorised for lot in plan.lots},
    }


def packet_of(plan: Plan, dice: Random) -> str:
    moves = [(lot, move) for lot in plan.lots for move in lot.moves]
    band = f"{_per_cent(plan.yield_min_bp)} to {_per_cent(plan.yield_max_bp)}"
    lines = [
        _BAR,
        f"CONTRACT PROCESSING STATEMENT RECONCILIATION PACKET          {plan.name}",
        "Principal: Harrowfen Minerals (invented)",
        "Processor: Calderby Toll Works (invented)",
        f"Statement period: 2026-{plan.month:02}     Material: {plan.material}     Contract unit: kg"
        "     Procedure: TYR-2026",
        _BAR,
        "",
        "CONTRACT TERMS AS PRINTED ON THE STATEMENT",
        f"  Yield band             {band} pct of what was consumed",
        f"  Loss allowance         {_per_cent(plan.loss_allowance_bp)} pct of what was authorised",
        "  Contract status        in force",
        "",
        "STATEMENT AS SUBMITTED BY THE PROCESSOR",
        "  BATCH       PROVIDED  CONSUMED  RETURNED  ACCOUNTED LOSS    OUTPUT",
        *map(_row, plan.lots),
        "",
        "MOVEMENT DETAIL AS BOOKED BY THE PROCESSOR",
        "  The rows above are the totals of these lines.",
        "  BATCH      REFERENCE     KIND        QUANTITY",
        *(f"  {lot.batch_id:<10} {move.ref:<13} {move.kind:<10}{move.booked:>10}" for lot, move in moves),
        "",
        "GOODS MOVEMENT NOTES FROM THE PRINCIPAL'S OWN STORES",
        *(line for lot, move in moves if move.paper != "none" for line in _note(plan, lot, move, dice)),
        *(_RULE, "", "PROCESSOR NOTES", f"  {dice.choice(_PROSE)}", "", _BAR),
    ]
    return "\n".join(lines) + "\n"


def weight_line(plan: Plan, move: Move, weight: str = "") -> str:
    weight = f"{weight or f'{move.moved} kg'} net"
    return f"{move.kind.upper():<9} {plan.material}   {weight:<18} ticket {move.ticket}"


def _per_cent(basis_points: int) -> str:
    return f"{basis_points // 100}.{basis_points % 100:02}"


def _row(lot: Lot) -> str:
    provided, returned, output = (sum(move.booked for move in lot.of(kind)) for kind in ("issue", "return", "output"))
    return f"  {lot.batch_id:<10}{provided:>10}{lot.consumed:>10}{returned:>10}{lot.loss:>16}{output:>10}"


def _note(plan: Plan, lot: Lot, move: Move, dice: Random) -> Iterator[str]:
    heading = f"BATCH {lot.batch_id}     2026-{plan.month:02}-{dice.randint(1, 28):02}      Plant 01"
    yield from (_RULE, f"  NOTE {move.ref}     {heading}")
    if move.paper == "correction":
        printed = move.moved + dice.choice((-1, 1)) * dice.randint(20, 400)
        yield f"    {weight_line(plan, move, f'{printed} kg')}"
        yield f"    {dice.choice(_CORRECTIONS).format(move.moved)}"
    elif move.paper == "other-unit":
        yield f"    {weight_line(plan, move, f'{move.moved * 220462 // 100000} lb')}"
        yield f"    {dice.choice(_EQUIVALENTS).format(move.moved)}"
    elif move.paper == "continuation":
        first = move.moved * dice.randint(55, 80) // 100
        yield from (f"    {weight_line(plan, move, f'{first} kg')}", "    Continued on next sheet")
        yield from (_RULE, f"  CONTINUATION SHEET     {heading}")
        yield f"    {weight_line(plan, move, f'{move.moved - first} kg')}"
    else:
        yield f"    {weight_line(plan, move)}"
    for what, least, most, share in _NOT_MATERIAL:
        if dice.random() < share:
            yield f"    {what:<57} {dice.randint(least, most)}"
    yield f"    Recorded by store {dice.randint(1, 3)}      Countersigned at the weighbridge"
