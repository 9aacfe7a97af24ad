"""Counting, verdicts and observations, through the public API."""

import decimal
from decimal import Decimal

import pytest
from conftest import MOVEMENTS, NOTES, STATEMENT, packet_text, write_packets

import tollcheck
from tollcheck import Status

UNSURE = "Net weight: about 1 kg"


def checked(folder):
    result = tollcheck.reconcile(folder)
    assert not result.refused
    return result.statements[0]


def note(name, kg):
    return {name: NOTES[name].rsplit("Net", 1)[0] + (kg if isinstance(kg, str) else f"Net weight: {kg} kg")}


def topics(statement):
    return [observation.topic for observation in statement.observations]


def test_a_clean_batch_is_within_terms(period):
    statement = checked(period())
    batch = statement.batches[0]
    assert (batch.provided, batch.returned, batch.output, batch.balance) == (5000, 170, 4400, 0)
    assert (batch.verdict, batch.allowance, batch.yield_bp) == ("WITHIN-TERMS", 50, 9166)
    assert not statement.observations
    assert not statement.has_findings


@pytest.mark.parametrize(
    ("parts", "verdict"),
    [
        ({"loss_allowance_bp": 59, "notes": {"a.txt": None}}, "LOSS-OVER-ALLOWANCE"),
        ({"loss_allowance_bp": 60}, "WITHIN-TERMS"),
        ({"notes": {"a.txt": None, **note("c.txt", 1)}}, "UNSUPPORTED"),
        ({"notes": note("a.txt", 5001) | note("c.txt", 1)}, "UNRECONCILED"),
        ({"loss_allowance_bp": 59, "notes": note("a.txt", UNSURE)}, "LOSS-OVER-ALLOWANCE"),
        ({"notes": {"b.txt": None, **note("a.txt", UNSURE)}}, "UNSUPPORTED"),
        ({"notes": note("a.txt", 5001) | note("c.txt", UNSURE)}, "UNRECONCILED"),
        ({"notes": note("c.txt", UNSURE)}, None),
        ({"notes": note("b.txt", UNSURE) | note("c.txt", 1)}, None),
        ({"authorised_provided_kg": {"Z-9": 1}}, None),
    ],
)
def test_the_first_verdict_that_can_be_decided_is_given(period, parts, verdict):
    assert checked(period(**parts)).batches[0].verdict == verdict


def test_a_held_note_leaves_only_what_depends_on_it_empty(period):
    batch = checked(period(notes=note("a.txt", UNSURE))).batches[0]
    assert (batch.provided, batch.returned, batch.output, batch.balance) == (None, 170, 4400, None)


def test_a_missing_note_adds_nothing_and_is_not_cited(period):
    statement = checked(period(notes={"b.txt": None}))
    assert (statement.batches[0].returned, statement.batches[0].balance) == (0, 170)
    assert [each.ref for _, each in statement.movements(Status.NO_NOTE)] == ["RT-21"]
    assert not statement.movements(Status.CITED)


@pytest.mark.parametrize(("output", "shortfall", "excess"), [(4300, 20, None), (4570, None, 10), (4560, None, None)])
def test_shortfall_and_excess_are_measured_from_the_band(period, output, shortfall, excess):
    batch = checked(period(notes=note("c.txt", output))).batches[0]
    assert (batch.shortfall, batch.excess) == (shortfall, excess)


def test_errors_that_cancel_out_are_within_terms_and_both_cited(period):
    statement = checked(period(notes=note("a.txt", 5010) | note("b.txt", 180)))
    assert statement.batches[0].verdict == "WITHIN-TERMS"
    assert [(each.ref, each.difference) for _, each in statement.movements(Status.CITED)] == [
        ("DN-11", 10),
        ("RT-21", 10),
    ]
    assert statement.has_findings


def test_a_reference_on_two_lines_is_one_booking(period):
    movements = MOVEMENTS.replace("issue,5000", "issue,3000\nA-1,DN-11,issue,2000")
    batch = checked(period(movements=movements)).batches[0]
    assert (batch.provided, batch.movements[0].status) == (5000, Status.AGREES)


@pytest.mark.parametrize(
    ("rows", "provided"),
    [("Beans  batch A-1  5000 kg net\nBeans  batch A-2  900 kg net", [5000, 900]), ("Beans 5900 kg net", [None, None])],
)
def test_a_reference_booked_to_two_batches_needs_a_note_that_divides_it(period, rows, provided):
    folder = period(
        statement=STATEMENT + "A-2,900,900,0,0,0\n",
        movements=MOVEMENTS + "A-2,DN-11,issue,900\n",
        notes={"a.txt": f"Despatch note DN-11\n{rows}"},
    )
    assert [batch.provided for batch in checked(folder).batches] == provided


def test_decimals_and_conversions_are_exact_whatever_the_callers_context(period):
    folder = period(decimals=2, conversions={"Tonnes": 1000}, notes=note("a.txt", "Net weight: 5.00025 t"))
    with decimal.localcontext(prec=2):
        assert checked(folder).batches[0].balance == Decimal("0.25")


def test_a_stated_equivalent_beats_the_contracts_factor(period):
    folder = period(conversions={"lb": 0.5}, notes=note("a.txt", "Net weight: 11,020 lb\nEquivalent 5000 kg"))
    assert checked(folder).batches[0].provided == 5000


def test_an_agreed_factor_for_bags_covers_a_count(period):
    assert (
        checked(period(conversions={"bag": 25}, notes=note("a.txt", "Net quantity: 199 Bags"))).batches[0].provided
        == 4975
    )


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ({"notes": {"d.txt": "Despatch note DN-12\nNet 90 kg"}}, ["note-not-booked"]),
        ({"notes": {"d.txt": "Despatch note DN-12\nNet 90 kg\nCANCELLED"}}, []),
        ({"notes": {"d.txt": "Dear all,\nThe canteen is shut on Friday."}}, ["note-not-tied"]),
        ({"notes": {"d.pdf": b"%PDF-1.7 ..."}}, ["file-not-read"]),
        ({"notes": {"Thumbs.db": b"\0\1", "~$lock.xlsx": b"\0", "copy/a.txt": NOTES["a.txt"]}}, []),
        ({"notes": {"a.txt": NOTES["a.txt"].replace("A-1", "A-7")}}, ["other-batch"]),
        ({"notes": {"a.txt": NOTES["a.txt"] + "Date 2 April 2026"}}, ["outside-period"]),
        ({"notes": {"a.txt": NOTES["a.txt"] + "Date 03/04/2026"}}, []),
        ({"notes": {name: text + "Ticket 8801" for name, text in NOTES.items()}}, ["ticket-twice"]),
        ({"statement": STATEMENT.replace("5000", "5100")}, ["row-not-total"]),
        ({"statement": "Loss allowance 2 %\n" + STATEMENT}, ["printed-terms"]),
        ({"authorised_provided_kg": {"A-1": 4999}}, ["above-authorised"]),
        ({"authorised_provided_kg": {"A-1": 5000, "A-2": 1}}, ["batch-not-stated"]),
        ({"contract_status": "expired"}, ["not-in-force"]),
    ],
)
def test_observations_reach_the_reviewer_and_change_no_verdict(period, parts, expected):
    statement = checked(period(**parts))
    assert topics(statement) == expected
    assert statement.batches[0].verdict == "WITHIN-TERMS"


def test_a_note_for_another_material_is_observed(tmp_path):
    text = packet_text().replace("ISSUE     CB-10", "ISSUE     CB-99")
    assert topics(checked(write_packets(tmp_path, **{"P-1": text}))) == ["other-material"]


def test_a_reference_that_an_earlier_period_booked_is_observed_on_the_later(tmp_path):
    write_packets(tmp_path, A=packet_text("A", period="2026-04"), B=packet_text("B", period="2026-03"))
    april, march = tollcheck.reconcile(tmp_path).statements
    assert (topics(april), topics(march)) == (["booked-earlier"] * 3, [])
