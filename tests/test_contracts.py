"""What real contracts need of one period. Every case runs in both tellings."""

import json
from decimal import Decimal

import paper
import pytest
from months import TELLINGS, cited, observed, statements, write_month

import tollcheck
from tollcheck.sources.pages import ocr


@pytest.fixture(params=TELLINGS, ids=["plain", "twin"])
def t(request):
    return request.param


@pytest.fixture
def month(t, tmp_path_factory):
    def reconciled(**changes):
        (statement,) = statements(write_month(tmp_path_factory.mktemp("case") / "2026-03", t, **changes))
        return statement, statement.batches[0]

    return reconciled


def test_the_base_is_within_terms(month):
    statement, batch = month()
    assert (batch.verdict, statement.has_findings, statement.options) == ("WITHIN-TERMS", False, ())


def test_a_dropped_return_is_a_note_not_booked(t, month):
    statement, batch = month(detail={"R1": None}, notes={"R1": t.note("R1", "return", 45)}, row={"consumed": 995})
    assert (batch.verdict, [each.ref for each in statement.notes_not_booked]) == ("WITHIN-TERMS", [t.ref("R1")])


@pytest.mark.parametrize("booked", [-60, 60])
def test_rework_is_taken_off_the_output(t, month, booked):
    said = t.say("60 kg of O1 sent back for rework", "Returned to the mill for regrinding, ex GRN-5501\nNet 420 kg")
    statement, batch = month(detail={"O2": ("output", booked)}, notes={"O2": f"Note {t.ref('O2')}\n{said}"})
    assert (batch.output, batch.verdict) == (840 * t.k, "YIELD-BELOW-BAND")
    assert (batch.shortfall, cited(statement)) == (15 * t.k, [t.ref("O2")] * (booked > 0))


def test_output_that_goes_back_for_no_given_reason_is_never_added(t, month):
    said = f"Note {t.ref('O2')}\n60 kg net\nSent back, ex {t.ref('O1')}"
    assert month(detail={"O2": ("output", 60)}, notes={"O2": said})[1].output is None


def test_a_reversal_is_negative_in_the_kind_that_it_reverses(t, month):
    said = t.say("Reverses 100 kg of I1", "Reversal of DN-7301 in part\nQuantity: -700 kg\nReason: posted twice")
    detail = {"I1": ("issue", 1100), "I2": ("issue", -100)}
    _, batch = month(detail=detail, notes={"I2": f"Note {t.ref('I2')}\n{said}"})
    assert (batch.provided, batch.verdict) == (1000 * t.k, "WITHIN-TERMS")


def test_a_negative_booking_with_an_ordinary_note_is_held(t, month):
    _, batch = month(detail={"O2": ("output", -60)}, notes={"O2": t.note("O2", "output", 60)})
    assert batch.output is None


def test_rejects_count_unless_the_basis_is_accepted(t, month):
    said = t.say("received 900 kg, accepted 840 kg, rejected 60 kg", "Net 6,300 kg\nRejected: 420 kg (off shade)")
    notes = {"O1": t.paper("O1", "output", said)}
    statement, batch = month(notes=notes)
    assert (batch.output, batch.verdict, len(observed(statement, "rejects"))) == (900 * t.k, "WITHIN-TERMS", 1)
    statement, batch = month(notes=notes, output_basis="accepted")
    assert (batch.output, batch.verdict, cited(statement)) == (840 * t.k, "YIELD-BELOW-BAND", [t.ref("O1")])
    assert statement.options == ("output_basis",)


@pytest.mark.parametrize("rest", ["Accepted: to follow", "Accepted 840 kg\nRejected 50 kg"])
def test_an_accepted_weight_in_doubt_is_held_only_on_that_basis(t, month, rest):
    notes = {"O1": t.paper("O1", "output", f"Received {900 * t.k} kg\n{rest}")}
    assert [month(notes=notes, output_basis=each)[1].output for each in ("received", "accepted")] == [900 * t.k, None]


def test_a_byproduct_needs_a_note_and_is_in_no_other_sum(t, month):
    detail, said = {"S1": ("byproduct", 30)}, t.say("edge trim 30 kg", "Offcuts, baled   210 kg net")
    _, batch = month(detail=detail, notes={"S1": t.paper("S1", "byproduct", said)})
    assert (batch.verdict, batch.output, batch.byproduct) == ("WITHIN-TERMS", 900 * t.k, 30 * t.k)
    assert month(detail=detail, notes={"S1": None})[1].verdict == "UNSUPPORTED"


def test_a_band_may_lie_above_the_whole(month):
    detail = {"O1": ("output", 970)}
    assert month(detail=detail)[1].verdict == "YIELD-ABOVE-BAND"
    assert month(detail=detail, yield_max_bp=10500)[1].verdict == "WITHIN-TERMS"


def test_closing_stock_counts_only_where_stock_is_carried(t, month):
    changes = {"detail": {"I1": ("issue", 1400)}, "authorised": 1400, "row": {"closing": 400}}
    statement, batch = month(**changes)
    assert (batch.balance, batch.verdict) == (400 * t.k, "UNRECONCILED")
    assert "carry_stock" in observed(statement, "option-off")[0]
    _, batch = month(**changes, carry_stock=True)
    assert (batch.balance, batch.verdict) == (0, "WITHIN-TERMS")


def by_material(t, first, second, body):
    names = t.say(("resin A", "resin B"), ("Cocoa mass", "Cane sugar"))
    rows = [(first, first - 50, 45, 5, 900), (second, second, 0, 0, 0)]
    lines = [
        f"{t.batch},{name},{','.join(str(each * t.k) for each in row)}\n" for name, row in zip(names, rows, strict=True)
    ]
    statement = "batch,material,provided,consumed,returned,loss,output\n" + "".join(lines)
    return {"tables": {"statement.csv": statement}, "notes": {"I1": t.paper("I1", "issue", body)}}


def test_each_material_has_its_own_balance(t, month):
    body = t.say("resin A 600 kg\nresin B 400 kg", "Item          Net kg\nCocoa mass      4200\nCane sugar      2800")
    _, batch = month(**by_material(t, 650, 350, body))
    assert (batch.provided, batch.balance, batch.verdict) == (1000 * t.k, 0, "UNRECONCILED")
    assert [each.balance for each in batch.materials] == [-50 * t.k, 50 * t.k]
    assert month(**by_material(t, 600, 400, body))[1].verdict == "WITHIN-TERMS"
    _, batch = month(**by_material(t, 600, 400, body), yield_materials=[t.say("Resin A", "cocoa mass")])
    assert (batch.tested.consumed, batch.verdict) == (550 * t.k, "YIELD-ABOVE-BAND")


def test_a_note_that_does_not_divide_its_materials_is_held(t, month):
    _, batch = month(**by_material(t, 600, 400, t.weight.format(1000 * t.k)))
    assert (batch.movements[0].held.reason, batch.verdict) == ("not-divided", None)


def test_a_mention_is_not_a_note(t, month):
    made = t.say("900 kg\nmade from I1 and I2", "Net 6300 kg\nProduced from DN-7301 and DN-7302")
    detail = {"I1": ("issue", 600), "I2": ("issue", 400)}
    _, batch = month(detail=detail, notes={"I2": None, "O1": t.paper("O1", "output", made)})
    assert (batch.provided, batch.output, batch.verdict) == (600 * t.k, 900 * t.k, "UNSUPPORTED")


def test_nor_is_a_mention_on_a_note_of_another_series(t, month):
    other = f"Goods received note WE/88120\nMade from {t.ref('I1')}\nNet 900 kg"
    statement, batch = month(notes={"I1": None, "other": other})
    assert (batch.provided, [each.ref for each in statement.notes_not_booked]) == (0, ["WE/88120"])


def test_an_amended_note_stands_for_the_one_that_it_replaces(t, month):
    said = t.say("amends I1, 980 kg", "Replaces cancelled note DN-7301\nNet weight 6,860 kg")
    notes = {"I1": t.note("I1", "issue", 1000) + "CANCELLED", "new": t.paper("I1-1", "issue", said)}
    statement, batch = month(notes=notes)
    assert (batch.provided, batch.balance, statement.notes_not_booked) == (980 * t.k, -20 * t.k, ())
    assert batch.movements[0].line.text == said.split("\n")[-1]


def test_a_number_style_must_show_itself(t, month):
    written = [f"{t.k}.000,00 kg", f"{t.k},000.00 kg", f"{t.k}.000 kg"]
    provided = [month(notes={"I1": t.paper("I1", "issue", each)})[1].provided for each in written]
    assert provided == [1000 * t.k, 1000 * t.k, None]


def test_a_date_that_reads_two_ways_is_not_called_outside(t, month):
    days = t.say(("03/04/2026", "13/04/2026"), ("11-03-26", "2 April 2026"))
    found = [observed(month(notes={"I1": t.note("I1", "issue", 1000, day)})[0], "outside-period") for day in days]
    assert list(map(len, found)) == [0, 1]


def test_dry_weight_counts_only_on_that_basis(t, month):
    said = t.say("net 1250 kg, moisture 20 %, dry 1000 kg", "Net weight 8,750 kg\nMoisture 20 %\nDry weight 7,000 kg")
    notes = {"I1": t.paper("I1", "issue", said)}
    statement, batch = month(notes=notes)
    assert (batch.provided, batch.verdict) == (1250 * t.k, "UNRECONCILED")
    assert 'basis = "dry"' in observed(statement, "option-off")[0]
    _, batch = month(notes=notes, basis="dry")
    assert (batch.provided, batch.movements[1].held.reason) == (1000 * t.k, "no-dry-weight")


@pytest.mark.parametrize(("noted", "verdict"), [(1020, "WITHIN-TERMS"), (980, "WITHIN-TERMS"), (1021, "UNRECONCILED")])
def test_a_difference_within_tolerance_is_cited_and_passes(t, month, noted, verdict):
    statement, batch = month(notes={"I1": t.note("I1", "issue", noted)}, weigh_tolerance_kg=20 * t.k)
    assert (batch.provided, batch.balance, batch.verdict) == (noted * t.k, (noted - 1000) * t.k, verdict)
    assert (cited(statement), batch.movements[0].is_within_tolerance) == ([t.ref("I1")], verdict == "WITHIN-TERMS")


def test_the_larger_tolerance_applies_on_the_notes_figure(t, month):
    options = {"weigh_tolerance_kg": 1, "weigh_tolerance_bp": 200}
    verdicts = [month(notes={"I1": t.note("I1", "issue", noted)}, **options)[1].verdict for noted in (1020, 980)]
    assert verdicts == ["WITHIN-TERMS", "UNRECONCILED"]


def test_tolerance_does_not_cover_a_statement_that_does_not_close(t, month):
    _, batch = month(notes={"I1": t.note("I1", "issue", 1010)}, row={"consumed": 951}, weigh_tolerance_kg=20 * t.k)
    assert batch.verdict == "UNRECONCILED"


def test_the_allowance_is_of_what_was_authorised(t, month):
    _, batch = month(detail={"I1": ("issue", 1200), "R1": ("return", 239)}, row={"loss": 11})
    assert (batch.allowance, batch.verdict) == (10 * t.k, "LOSS-OVER-ALLOWANCE")


def test_tenths_add_up_exactly(t, month):
    detail = {"I1": ("issue", Decimal("0.1")), "I2": ("issue", Decimal("0.2")), "R1": None, "O1": None}
    _, batch = month(detail=detail, row={"consumed": Decimal("0.3"), "loss": 0}, decimals=1)
    assert batch.balance == 0


def test_an_exports_row_with_no_reference_goes_on_from_the_one_above(t, month):
    export = t.say(
        "reference,material,quantity\nI1,resin,600\n,resin,400\nTotal,,1000\n",
        "Docket;Goods;Net kg\nDN-7301;mass;4.200,0\n;sugar;2.800,0\n;;7.000,0\n",
    )
    assert month(notes={"I1": None, "export.csv": export})[1].provided == 1000 * t.k


def test_a_scan_is_read_by_ocr_and_without_it_the_verdict_is_provisional(t, month, monkeypatch):
    lines = t.paper("I1", "issue", f"Net weight: {1000 * t.k} kg").replace("Note I1", "Note no. DN-41").splitlines()
    changes = {"notes": {"I1": None, "scan.pdf": paper.scan(lines, kind="PDF")}}
    changes["tables"] = {"aliases.csv": f"booked,note\n{t.ref('I1')},DN-41\n"}
    with monkeypatch.context() as patch:
        patch.setattr(ocr, "find_spec", lambda _: None)
        statement, batch = month(**changes)
    assert (batch.verdict, statement.is_provisional(batch)) == ("UNSUPPORTED", True)
    assert "pip install" in observed(statement, "file-not-read")[0]
    assert month(**changes)[1].verdict == "WITHIN-TERMS"


def test_a_booking_may_go_by_a_second_number_that_one_note_labels(t, month):
    def note(number):
        label = t.say("Their ref:", "Weigh ticket")
        return f"Despatch note {number}\n{label} {t.ref('I1')}\nNet {1010 * t.k} kg"

    slip = f"Correction to note WS/771\nThe net weight is corrected to {1000 * t.k} kg."
    statement, batch = month(notes={"I1": note("WS/771"), "slip": slip})
    assert (batch.provided, statement.notes_not_booked) == (1000 * t.k, ())
    _, batch = month(notes={"I1": note("WS/771"), "rival": note("WS/772")})
    assert batch.movements[0].held.reason == "two-notes"


def test_a_near_match_is_suggested_and_counts_only_as_an_alias(t, month):
    notes = {"I1": t.note("I7", "issue", 1000)}
    statement, batch = month(notes=notes)
    assert batch.verdict == "UNSUPPORTED"
    assert f'"{t.ref("I1")},{t.ref("I7")}"' in observed(statement, "near-match")[0]
    aliases = t.say("booked,note\nI1,I7\n", "Note;Booked\r\n\r\ndn-7307;DN-7301\r\n")
    statement, _ = month(notes=notes, tables={"aliases.csv": aliases})
    assert not statement.has_findings
    _, batch = month(notes={"other": notes["I1"]}, tables={"aliases.csv": aliases})
    assert batch.movements[0].held.reason == "two-notes"


def test_direction_decides_the_kind_whoever_is_at_the_other_end(t, month):
    notes = {
        "I1": f"Goods receipt {t.ref('I1')}\nDelivered direct to Wendmere by Polymer Supply\nNet {1000 * t.k} kg",
        "O1": f"Despatch note {t.ref('O1')}\nFinished goods sent on from Wendmere to Kite Plating\nNet {900 * t.k} kg",
    }
    assert month(notes=notes, processor="Wendmere Milling")[1].verdict == "WITHIN-TERMS"


def test_terms_may_differ_by_batch(t, month):
    assert month(batches={t.batch: {"yield_max_bp": 9400}})[1].verdict == "YIELD-ABOVE-BAND"


def test_an_answer_under_no_option_has_no_further_key_in_its_batches(t, tmp_path):
    answer = json.loads(tollcheck.render(tollcheck.reconcile(write_month(tmp_path / "2026-03", t)), "answer"))
    assert list(answer["batches"][0]) == [
        "batch_id",
        "provided_kg",
        "returned_kg",
        "output_kg",
        "balance_kg",
        "verdict",
        "cites",
    ]


@pytest.mark.parametrize(
    ("keys", "cause", "remedy"),
    [
        ({"carry_stok": True}, "carry_stok is not a key", "carry_stock"),
        ({"yield_min_bp": 9600}, "yield_min_bp is above yield_max_bp", "Swap"),
        ({"yield_min_bp": 90, "yield_max_bp": 95}, "looks like a per cent", "9000 to 9500"),
        ({"loss_allowance_bp": 0.9}, "loss_allowance_bp is not a whole number", "0.9 % is 90"),
        ({"weigh_tolerance_bp": "0.5%"}, "weigh_tolerance_bp is a per cent", "basis points"),
        ({"basis": "wet"}, 'basis is "wet"', '"dry"'),
        ({"carry_stock": "yes"}, "carry_stock is neither", "true or false"),
        ({"period_end": "31/03/2026"}, "period_end is not a date", "2026-03-31"),
        ({"conversions": {"transit_days": 3}}, "under the wrong heading", "Move it"),
    ],
)
def test_a_mistaken_contract_is_refused_with_the_key_and_the_fix(tmp_path, keys, cause, remedy):
    (error,) = tollcheck.reconcile(write_month(tmp_path / "2026-03", TELLINGS[0], **keys)).refused
    assert cause in error.cause
    assert remedy in error.remedy
