"""The label check: the key derived again from a generated packet's text, sharing nothing with the generator."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

_ROW = re.compile(r"^  (\S+) +\d+ +(\d+) +\d+ +(\d+) +\d+$", re.M)
_BOOKING = re.compile(r"^  (\S+) +(\S+) +(issue|return|output) +(\d+)$", re.M)
_KILOGRAMS = re.compile(r"(\d+) kg")


def disagreements(packet: str, contract: Mapping[str, Any], key: Mapping[str, Any]) -> Iterator[str]:
    notes, name = _notes(packet), key["statement_id"]
    bookings = _BOOKING.findall(packet)
    missing = [{"batch_id": batch_id, "ref": ref} for batch_id, ref, _, _ in bookings if ref not in notes]
    if missing != (keyed_missing := key.get("movements_without_note", [])):
        yield f"{name}: the text has no note for {missing}, and the key for {keyed_missing}"
    rows, keyed = _ROW.findall(packet), {batch["batch_id"]: batch for batch in key["batches"]}
    if [row[0] for row in rows] != list(keyed):
        yield f"{name}: the text and the key have different batches"
    for batch_id, consumed, loss in rows:
        own = [(ref, kind, int(booked)) for booked_to, ref, kind, booked in bookings if booked_to == batch_id]
        for field, value in _batch(batch_id, int(consumed), int(loss), own, notes, contract).items():
            if value != (said := keyed.get(batch_id, {}).get(field)):
                yield f"{name}, {batch_id}, {field}: the text gives {value}, and the key {said}"


def _notes(packet: str) -> dict[str, tuple[int, str]]:
    """Each reference's kilograms, and the last line that had a say in them."""
    notes: dict[str, tuple[int, str]] = {}
    ref = ""
    for line in packet.partition("GOODS MOVEMENT NOTES")[2].partition("PROCESSOR NOTES")[0].splitlines():
        words, weight = line.split(), _KILOGRAMS.search(line)
        if words[:1] == ["NOTE"]:
            ref = words[1]
            notes[ref] = (0, "")
        elif weight:
            is_row = words[0] in ("ISSUE", "RETURN", "OUTPUT")
            notes[ref] = (int(weight[1]) + (notes[ref][0] if is_row else 0), line.strip())
    return notes


def _batch(
    batch_id: str,
    consumed: int,
    loss: int,
    bookings: list[tuple[str, str, int]],
    notes: Mapping[str, tuple[int, str]],
    contract: Mapping[str, Any],
) -> dict[str, object]:
    sums, cites = dict.fromkeys(("issue", "return", "output"), 0), []
    for ref, kind, booked in bookings:
        if ref in notes:
            sums[kind] += notes[ref][0]
            cites += [{"ref": ref, "line": notes[ref][1]}] if notes[ref][0] != booked else []
    balance, yield_bp = sums["issue"] - sums["return"] - consumed - loss, Fraction(10000 * sums["output"], consumed)
    faults = {
        "LOSS-OVER-ALLOWANCE": loss * 10000
        > contract["authorised_provided_kg"][batch_id] * contract["loss_allowance_bp"],
        "UNSUPPORTED": any(ref not in notes for ref, _, _ in bookings),
        "UNRECONCILED": balance != 0,
        "YIELD-BELOW-BAND": yield_bp < contract["yield_min_bp"],
        "YIELD-ABOVE-BAND": yield_bp > contract["yield_max_bp"],
    }
    verdict = next((name for name, is_found in faults.items() if is_found), "WITHIN-TERMS")
    quantities = {"provided_kg": sums["issue"], "returned_kg": sums["return"], "output_kg": sums["output"]}
    return {**quantities, "balance_kg": balance, "verdict": verdict, "cites": cites}
