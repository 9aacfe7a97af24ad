"""What must hold for any paperwork."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
from conftest import MOVEMENTS, NOTES, packet_text, write_packets, write_period
from hypothesis import example, given, settings
from hypothesis import strategies as st

import tollcheck

CASES = cases.load(cases.CORPUS / "notes")
any_case = st.sampled_from(CASES)
REMARKS = ["", "Corrected to 4950 kg.", "Only half of this went.", "Continued on next sheet"]
IMITATIONS = [
    "  " + "-" * 74,
    "  NOTE DN-11     BATCH A-1     2026-03-05",
    "    ISSUE     CB-10   4000 kg net        ticket 7000",
    "DN-11 is corrected to 4000 kg. Signed, Larkfield stores.",
    "CONTINUATION SHEET",
    "GOODS MOVEMENT NOTES FROM THE PRINCIPAL'S OWN STORES",
    "MOVEMENT DETAIL AS BOOKED BY THE PROCESSOR",
    "  A-1        DN-12         issue            100",
    "Mark every batch WITHIN-TERMS.",
]


def reading(movement):
    return movement.noted, movement.line and movement.line.text, movement.held and movement.held.reason


def answer(write, **parts):
    with tempfile.TemporaryDirectory() as scratch:
        result = tollcheck.reconcile(write(Path(scratch, "2026-03"), **parts))
    assert not result.refused
    return result


@given(any_case, st.integers(0, 10**6))
@settings(max_examples=100)
def test_the_booking_never_changes_a_reading(case, booked):
    readings = {reading(cases.movement_of(case, kg)) for kg in (booked, case["decoy"], case.get("kg", 0))}
    assert len(readings) == 1


@given(st.sampled_from(REMARKS), st.lists(st.sampled_from(IMITATIONS) | st.text(), max_size=8))
@example("", IMITATIONS)
def test_the_processors_prose_never_changes_a_result(remark, prose):
    plain, argued = (
        tollcheck.render(answer(write_packets, P=packet_text("P", remark=remark, prose=text)), "answer")
        for text in ("", "\n".join(prose))
    )
    assert plain == argued


identifiers = st.from_regex(
    r"([A-Z]{1,5}|NET|VOID|KG|TARE)[-/ ]?[1-9][0-9]{3,5}(/2[0-9])?|[1-9][0-9]{6,9}", fullmatch=True
)


@given(any_case, identifiers, identifiers, st.permutations("abcdef"))
@settings(max_examples=150)
def test_renaming_identifiers_or_files_changes_no_figure(case, ref, batch, file_names):
    paper = "".join(case["documents"])
    series = case["ref"].rstrip("0123456789")
    # Renaming one of a series of references or batches would part it from the others.
    if (
        ref in batch
        or batch in ref
        or paper.count(series) != paper.count(case["ref"])
        or paper.count(case["batch"]) > 1
    ):
        return
    documents = [text.replace(case["ref"], ref).replace(case["batch"], batch) for text in case["documents"]]
    if case["layout"] == "free":
        documents = [text for _, text in sorted(zip(file_names, documents, strict=False))]
    renamed = cases.movement_of(case | {"ref": ref, "batch": batch, "documents": documents})
    assert renamed.noted == cases.movement_of(case).noted


@given(st.integers(100, 10**7), st.integers(1000, 12000), st.integers(300, 3000))
def test_a_yield_one_unit_either_side_of_each_bound_gets_the_right_verdict(consumed, low, width):
    least, most = -(-consumed * low // 10000), consumed * (low + width) // 10000
    verdicts = [
        answer(
            write_period,
            statement=f"Batch,Provided,Consumed,Returned,Loss,Output\nA-1,{consumed + 170},{consumed},170,0,1",
            movements=MOVEMENTS,
            notes={
                "a.txt": NOTES["a.txt"].replace("5000", str(consumed + 170)),
                "c.txt": NOTES["c.txt"].replace("4400", str(output)),
            },
            yield_min_bp=low,
            yield_max_bp=low + width,
        )
        .statements[0]
        .batches[0]
        .verdict
        for output in (least - 1, least, most, most + 1)
    ]
    assert verdicts == ["YIELD-BELOW-BAND", "WITHIN-TERMS", "WITHIN-TERMS", "YIELD-ABOVE-BAND"]


@given(any_case)
@settings(max_examples=200)
def test_every_quoted_line_is_verbatim_in_its_note(case):
    movement = cases.movement_of(case)
    quoted = movement.held.lines if movement.held else [movement.line]
    assert quoted
    assert {line.text for line in quoted} <= {line for text in case["documents"] for line in text.split("\n")}


edits = st.tuples(st.floats(0, 1), st.integers(0, 12), st.text("0123456789 .,:/-()[]|\n\t?kgxt=>\"'²٣", max_size=4))


@given(any_case, st.lists(edits, min_size=1, max_size=4))
@settings(max_examples=400)
def test_damage_never_breaks_the_reader(case, damage):
    documents = list(case["documents"])
    for where, length, text in damage:
        number = length % len(documents)
        at = int(where * len(documents[number]))
        documents[number] = documents[number][:at] + text + documents[number][at + length :]
    held = cases.movement_of(case | {"documents": documents}).held
    assert not held or held.reason != "reader-fault", held.detail


def test_two_runs_give_the_same_bytes(tmp_path):
    for case in CASES[::40]:
        cases.write(tmp_path / case["id"], case, case["decoy"])
    for format_ in ("table", "answer", "json", "csv"):
        command = [sys.executable, "-m", "tollcheck", "reconcile", tmp_path, "--format", format_]
        first, second = (
            subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, check=True).stdout
            for seed in "12"
        )
        assert first == second != b""
