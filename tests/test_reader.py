"""Each thing that paper does: a note that settles, and a near twin that is held."""

import ast
import re
import tomllib
from pathlib import Path

import cases
import pytest

from tollcheck.core.readings import Reason
from tollcheck.core.results import Topic
from tollcheck.reading.vocabulary import SITE_TAGS
from tollcheck.rules import procedure

ROOT = Path(__file__).parent.parent
HEAD = "Larkfield Cocoa\nDespatch note DN-4410   3 March 2026   Batch K-7\n"
MAIL = "From: stores@larkfield.example\nDate: {} March 2026\nSubject: DN-4410\n\n{}"


def read(body, *others):
    case = {"layout": "free", "ref": "DN-4410", "batch": "K-7", "kind": "issue", "documents": [HEAD + body, *others]}
    movement = cases.movement_of(case, booked=1)
    return movement.held.reason if movement.held else movement.noted


@pytest.mark.parametrize(
    ("settled", "quantity", "twin", "reason"),
    [
        ("Net 2,300 kg", 2300, "Net approx. 2,300 kg", Reason.UNCLEAR_FIGURE),
        ("Net 2.300,00 kg", 2300, "Net 2.300 kg", Reason.UNCLEAR_FIGURE),
        ("Net 2300 kg", 2300, "Net 23?0 kg", Reason.UNCLEAR_FIGURE),
        ("Net 2300.0 kg", 2300, "Net 2300.5 kg", Reason.FRACTION),
        ("Gross 9100 kg\nTare 6800 kg", 2300, "Gross 9100 kg", Reason.NO_TARE),
        (
            "Gross 9100 kg\nTare 6800 kg\nNet 2300 kg",
            2300,
            "Gross 9100 kg\nTare 6800 kg\nNet 2400 kg",
            Reason.FIGURES_DISAGREE,
        ),
        (
            "Lot 1   1200 kg\nLot 2   1100 kg\nTotal   2300 kg",
            2300,
            "Lot 1   1200 kg\nLot 2   1100 kg\nTotal   2400 kg",
            Reason.FIGURES_DISAGREE,
        ),
        ("Net 5071 lb (2300 kg)", 2300, "Net 5071 lb", Reason.OTHER_UNIT),
        ("Ordered 2500 kg\nDespatched 2300 kg", 2300, "Ordered 2500 kg", Reason.NO_QUANTITY),
        (
            "Net 2300 kg\nPallets 140 kg, not chargeable",
            2300,
            "Net 2300 kg\nOnly half of this went.",
            Reason.UNEXPLAINED_REMARK,
        ),
        (
            "Net 2300 kg\nReweighed: correct net is 2260 kg.",
            2260,
            "Net 2300 kg\nThis weight is wrong.",
            Reason.WEIGHT_DOUBTED,
        ),
        (
            "Net 2300 kg\nCorrection: 40 kg less than shown.",
            2260,
            "Net 2300 kg\nCorrection: out by 40 kg.",
            Reason.CORRECTION_UNCLEAR,
        ),
        (
            "Net 2300 kg\nThe processor claims 2200 kg. Claim refused.",
            2300,
            "Net 2300 kg\nThe processor claims 2200 kg. The weight is still in dispute.",
            Reason.STILL_OPEN,
        ),
    ],
)
def test_a_note_settles_and_its_twin_is_held(settled, quantity, twin, reason):
    assert (read(settled), read(twin)) == (quantity, reason)


@pytest.mark.parametrize(
    ("body", "quantity"),
    [
        ("Net 2300 kg\n4 March: corrected to 2260 kg.\n5 March: corrected to 2280 kg.", 2280),
        ("Net 2300 kg\n4 March: corrected to 2260 kg.\n5 March: that correction is withdrawn.", 2300),
        ("Gross 9100 kg\nTare 6800 kg\nNet 2300 kg\nTare corrected to 6840 kg.", 2260),
        ("Net 2300 kg   ticket 8812\nTicket number corrected to 8821.", 2300),
        ("Net 2300 kg\nCANCELLED", 0),
        ("Net 2300 kg\nCANCELLED\nCancelled in error, note reinstated.", 2300),
    ],
)
def test_what_was_last_said_of_the_quantity_counts(body, quantity):
    assert read(body) == quantity


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ("Goods:      cotton, issued for dyeing\nRolls:      10\nNet weight: 2300 kg", 2300),
        ("Pallets:   62   Quantity:   2,300 kg", 2300),
        ("Gross          Tare          Net\n12,320 kg", Reason.NO_TARE),
        ("Goods      Bags   Net kg\nZinc ash      4\nZinc ash      5     2300", Reason.NO_QUANTITY),
        ("Net 2300 kg\nRemarks: weight estimated", Reason.WEIGHT_DOUBTED),
        ("Net 2300 kg\n2260", Reason.UNEXPLAINED_WEIGHT),
        ("Net 2300 kg\nWeight above is wrong. Amended note to follow.", Reason.WEIGHT_DOUBTED),
    ],
)
def test_a_form_is_read_by_its_labels_and_its_gaps_hold_it(body, outcome):
    assert read(body) == outcome


def test_mails_correct_a_note_in_the_order_of_their_dates():
    first, second = (f"The net weight is corrected to {kg} kg." for kg in (2260, 2280))
    assert read("Net 2300 kg", MAIL.format(9, first), MAIL.format(4, second)) == 2260
    assert read("Net 2300 kg", MAIL.format(4, first), MAIL.format(4, second)) is Reason.CORRECTION_ORDER


def test_a_continuation_is_added_once_and_must_be_there():
    front = "Net 1200 kg\nContinued on next sheet"
    assert read(front, "Continuation sheet\nBrought forward 1200 kg\nNet 1100 kg") == 2300
    assert read(front) is Reason.CONTINUATION_MISSING


@pytest.mark.parametrize("foot", ["Signed for by the storeman", "Pallets (not chargeable) 60 kg"])
def test_the_foot_of_a_lost_continuation_does_not_stand_for_it(foot):
    assert read(f"Net 1200 kg\nContinued on next sheet\n{cases.RULE}\n{foot}") is Reason.CONTINUATION_MISSING


def test_a_continuation_has_goods_or_says_that_it_has_none():
    front, sheet = "Net 1200 kg\nContinued on next sheet", "Continuation sheet\nSigned for by the storeman"
    assert read(front, sheet) is Reason.CONTINUATION_MISSING
    assert read(front, f"{sheet}\nNo further material") == 1200


def test_copies_count_once_and_must_agree():
    assert read("Net 2300 kg", HEAD + "OFFICE COPY\nNet 2300 kg") == 2300
    assert read("Net 2300 kg", HEAD + "OFFICE COPY\nNet 2030 kg") is Reason.COPIES_DIFFER


def test_a_note_for_goods_coming_in_does_not_support_an_issue():
    note = "Goods received note DN-4410\nFinished product, net 2300 kg"
    case = {"layout": "free", "ref": "DN-4410", "batch": "K-7", "kind": "issue", "documents": [note]}
    assert cases.movement_of(case, booked=2300).held.reason is Reason.KIND_CONTRADICTS


def test_no_note_of_the_corpus_is_misread_and_few_are_held():
    outcomes = {case["id"]: cases.judge(case, cases.movement_of(case)) for case in cases.load(cases.CORPUS / "notes")}
    assert [name for name, outcome in outcomes.items() if outcome == "wrong"] == []
    assert list(outcomes.values()).count("right") > 0.87 * len(outcomes)


def test_every_tag_that_the_reader_asks_for_is_in_the_vocabulary():
    home = ROOT / "src" / "tollcheck" / "reading"
    known = {*tomllib.loads((home / "vocabulary.toml").read_text("utf-8")), "harmless"}
    given_by_code = {"own", "foreign", "batch_id", "spelt", "named_party", "principal"}
    asked = {
        tag
        for path in home.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and re.search(r"\b(has|cue|is_labelled)$", ast.unparse(node.func))
        for text in ast.walk(node.args[-1])
        if isinstance(text, ast.Constant) and isinstance(text.value, str)
        for tag in text.value.split()
    }
    assert len(asked) > 50
    assert (asked | set(SITE_TAGS)) - known - given_by_code == set()


def test_the_manual_has_every_rule_reason_topic_and_site_tag():
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    wanted = [*procedure.COUNTING.values(), *procedure.HOLDS.values(), *(test.wording for test in procedure.TESTS)]
    wanted += [f"`{name}`" for name in (*Reason, *Topic, *SITE_TAGS)]
    assert [text for text in wanted if text not in manual] == []
