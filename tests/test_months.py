"""What passes from one period to the next, and what shows only across them."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from months import TELLINGS, observed, statements, write_month

NOTHING = {"I1": None, "R1": None, "O1": None}
CUT_OFF = {"transit_days": 3}


@pytest.fixture(params=TELLINGS, ids=["plain", "twin"])
def t(request):
    return request.param


def carried(t, root, opening=380, loss=10, march_notes=None):
    options = {"authorised": 1400, "carry_stock": True}
    write_month(root / "2026-03", t, {"I1": ("issue", 1400)}, march_notes, {"opening": 0, "closing": 400}, **options)
    row = {"opening": opening, "consumed": opening - loss, "loss": loss, "closing": 0}
    write_month(root / "2026-04", t, NOTHING | {"O2": ("output", 345)}, row=row, **options)
    return root


def test_the_allowance_does_not_renew_and_a_break_in_stock_is_observed(t, tmp_path):
    _, april = statements(carried(t, tmp_path))
    (batch,) = april.batches
    assert (batch.balance, batch.tested.loss, batch.allowance) == (0, 15 * t.k, 14 * t.k)
    assert batch.verdict == "LOSS-OVER-ALLOWANCE"
    assert f"a break of {20 * t.k} kg" in observed(april, "stock-break")[0]


def test_yield_is_tested_to_date_whatever_order_the_periods_are_given_in(t, tmp_path):
    carried(t, tmp_path, opening=400, loss=9)
    april, _ = statements(tmp_path / "2026-04", tmp_path / "2026-03")
    assert (april.batches[0].verdict, april.batches[0].yield_bp, april.observations) == ("WITHIN-TERMS", 9284, ())
    (alone,) = statements(tmp_path / "2026-04")
    assert (alone.batches[0].verdict, len(observed(alone, "earlier-period-missing"))) == ("YIELD-BELOW-BAND", 1)


def test_an_earlier_output_with_no_note_leaves_the_yield_to_date_unknown(t, tmp_path):
    _, april = statements(carried(t, tmp_path, 400, 9, {"O1": None}))
    assert (april.batches[0].verdict, april.batches[0].yield_bp, len(observed(april, "no-yield"))) == (None, None, 1)


def late_load(t, root, day, books_it, **options):
    write_month(root / "2026-03", t, notes={"late": t.note("I5", "issue", 1000, day)}, **options)
    issue = "I5" if books_it else "I6"
    detail = NOTHING | {issue: ("issue", 1000), "R2": ("return", 45), "O2": ("output", 900)}
    write_month(root / "2026-04", t, detail, {"I5": None}, **options)
    return statements(root)


def test_a_load_in_transit_is_labelled_and_serves_the_next_period(t, tmp_path):
    march, april = late_load(t, tmp_path, "2026-03-29", True, **CUT_OFF)
    assert [(each.transit, each.booked_in) for each in march.not_booked] == [("in-transit", "2026-04")]
    assert not april.has_findings


def test_it_is_overdue_a_period_later(t, tmp_path):
    _, april = late_load(t, tmp_path, "2026-03-29", False, **CUT_OFF)
    assert [(each.note.ref, each.transit) for each in april.not_booked] == [(t.ref("I5"), "overdue")]


def test_a_load_before_the_window_is_simply_not_booked(t, tmp_path):
    march, april = late_load(t, tmp_path, "2026-03-27", False, **CUT_OFF)
    assert ([each.transit for each in march.not_booked], april.not_booked) == ([None], ())


def test_without_the_option_no_note_crosses_a_period(t, tmp_path):
    march, april = late_load(t, tmp_path, "2026-03-30", True)
    assert "transit_days" in observed(march, "option-off")[0]
    assert april.batches[0].verdict == "UNSUPPORTED"


def test_a_note_serves_once(t, tmp_path):
    for name in ("2026-03", "2026-05"):
        write_month(tmp_path / name, t, notes={"I1": None}, **CUT_OFF)
    write_month(
        tmp_path / "2026-04", t, {"I1": None, "I2": ("issue", 1000)}, {"I1": t.note("I1", "issue", 1000)}, **CUT_OFF
    )
    march, april, may = statements(tmp_path)
    assert [each.batches[0].provided for each in (march, may)] == [1000 * t.k, 0]
    assert april.not_booked == ()
    assert f"{t.ref('I1')} was booked in 2026-03 too" in observed(may, "booked-earlier")


def test_two_processors_keep_their_periods_apart(t, tmp_path, run):
    for name in ("Wendmere", "Kite"):
        write_month(tmp_path / name / "2026-03", t, processor=name, carry_stock=True)
    answers = [json.loads(line) for line in run("reconcile", tmp_path, "--format", "answer").stdout.splitlines()]
    assert [(each["processor"], each["observations"]) for each in answers] == [("Kite", []), ("Wendmere", [])]


def test_a_processor_who_is_always_just_inside_tolerance_stands_out(t, tmp_path, run):
    for name, notes in {"Fair": (1004, 997, 1002, 995), "Sharp": (1019, 1020, 1018, 1019)}.items():
        for month, noted in enumerate(notes, 1):
            changes = {"notes": {"I1": t.note("I1", "issue", noted)}, "weigh_tolerance_kg": 20 * t.k}
            write_month(tmp_path / name / f"2026-0{month}", t, processor=name, **changes)
    sharp, fair = json.loads(run("trend", tmp_path, "--format", "json").stdout)["processors"]
    assert (sharp["processor"], fair["stands_out"]) == ("Sharp", [])
    assert "4 of 4 differences within tolerance are in the processor's favour" in sharp["stands_out"][0]
    assert [each["favour"] for each in sharp["periods"]] == [each * t.k for each in (19, 20, 18, 19)]
    wanted = {"yield_bp": 9473, "loss": 20 * t.k, "allowance": 40 * t.k, "disagreeing_bp": 3333, "favour": -2 * t.k}
    assert wanted.items() <= fair["all"].items()
    assert "STANDS OUT" in run("trend", tmp_path).stdout.split("Fair")[0]


def test_a_batch_over_several_periods_counts_once_in_the_trend(t, tmp_path, run):
    whole = json.loads(run("trend", carried(t, tmp_path), "--format", "json").stdout)["processors"][0]["all"]
    assert (whole["loss"], whole["allowance"]) == (15 * t.k, 14 * t.k)


FLOWS = st.lists(
    st.tuples(st.integers(500, 9000), st.integers(1, 40), st.integers(0, 50), st.booleans()), min_size=2, max_size=5
)


def write_flows(root, t, flows, damaged=(), **options):
    """Months that close exactly. An issue that leaves late has its note in the folder of the month before."""
    stock = 0
    for at, (issued, returned, kept_per_cent, is_late) in enumerate(flows):
        closing = (stock + issued - returned - 3) * kept_per_cent // 100
        consumed = stock + issued - returned - 3 - closing
        detail = {f"I{at}": ("issue", issued), f"R{at}": ("return", returned), f"O{at}": ("output", consumed * 9 // 10)}
        notes = {f"I{at}": None} if is_late and at else {}
        if at + 1 < len(flows) and flows[at + 1][3]:
            notes[f"I{at + 1}"] = t.note(f"I{at + 1}", "issue", flows[at + 1][0], f"2026-0{at + 1}-28")
        for short, body in dict(damaged).items():
            if notes.get(short, short in detail):
                notes[short] = body and t.paper(short, {"I": "issue", "R": "return", "O": "output"}[short[0]], body)
        row = {"opening": stock, "consumed": consumed, "loss": 3, "closing": closing}
        write_month(root / f"2026-0{at + 1}", t, NOTHING | detail, notes, row, authorised=10**5, **options)
        stock = closing
    return statements(root)


@given(FLOWS, st.sampled_from(TELLINGS))
def test_material_is_conserved_from_period_to_period(flows, t):
    with tempfile.TemporaryDirectory() as root:
        results = write_flows(Path(root), t, flows, carry_stock=True, transit_days=5)
    batches = [each.batches[0] for each in results]
    used = sum(each.stated.consumed + each.returned + each.stated.loss for each in batches)
    assert sum(each.provided for each in batches) == sum(each[0] for each in flows) * t.k
    assert sum(each.provided for each in batches) == used + batches[-1].stated.closing
    assert [each.balance for each in batches] == [0] * len(flows)
    assert batches[-1].tested.output == sum(each.output for each in batches)
    assert not any(observed(each, "stock-break") or observed(each, "overdue") for each in results)


OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "carry_stock": st.booleans(),
        "weigh_tolerance_kg": st.integers(0, 10**6),
        "weigh_tolerance_bp": st.integers(0, 10**4),
        "transit_days": st.integers(0, 40),
        "output_basis": st.just("accepted"),
        "basis": st.just("dry"),
        "processor": st.just("Wendmere"),
    },
)
DAMAGE = st.sampled_from([None, "Net approx. 500 kg", "Net 5?0 kg", "Net 500 kg\nDry 450 kg\nThis weight is wrong."])


@given(FLOWS, st.sampled_from(TELLINGS), st.sampled_from("IRO"), st.integers(0, 1), DAMAGE, OPTIONS)
def test_no_option_turns_a_hold_or_a_missing_note_into_a_number(flows, t, letter, at, damage, options):
    with tempfile.TemporaryDirectory() as root:
        results = write_flows(Path(root), t, flows, {f"{letter}{at}": damage}, **options)
    batch = results[at].batches[0]
    movement = next(each for each in batch.movements if each.ref == t.ref(f"{letter}{at}"))
    figure = {"I": batch.provided, "R": batch.returned, "O": batch.output}[letter]
    assert (movement.noted, figure) == (None, None if movement.held else 0)
    assert batch.verdict not in ("WITHIN-TERMS", "YIELD-BELOW-BAND", "YIELD-ABOVE-BAND")
    if letter == "O" and options.get("carry_stock"):
        assert all(each.batches[0].yield_bp is None for each in results[at + 1 :])
