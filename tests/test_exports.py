"""ERP exports, weighbridge logs and day books as notes. Each is for the issue, return and output of one batch."""

import pytest
from conftest import NOTES, write_period
from hypothesis import given
from hypothesis import strategies as st
from months import statements
from workbooks import FORMATS

CLEAN = [5000, 170, 4400]
SAP = """Material;SLoc;MvT;S;Mat. Doc.;Qty in UnE;EUn;Reference;Vendor
RM-1;0001;541;;4900000001;5.300,000-;KG;DN-11;3004
RM-1;;541;O;4900000001;5.300,000;KG;DN-11;3004
RM-1;0001;542;;4900000002;300,000;KG;DN-11;3004
RM-1;;542;O;4900000002;300,000-;KG;DN-11;3004
RM-1;0001;542;;4900000003;170,000;KG;RT-21;3004
RM-1;;542;O;4900000003;170,000-;KG;RT-21;3004
RM-1;;543;O;5000000001;4.800,000-;KG;GR-31;3004
RM-1;0001;541;;4900000009;900,000-;KG;DN-12;7777
FG-1;0002;101;;5000000001;4.500,000;KG;GR-31;3004
FG-1;0002;102;;5000000002;100,000-;KG;GR-31;3004
FG-1;;;;;4.400,000;KG;;
"""
SAP_LIST = """|Material           Material Description      Plnt |
|SLoc MvT S Mat. Doc.  Item Pstng Date Quantity in UnE EUn Reference |
|RM-1               Cocoa nibs                1000 |
|0001 541   4900000001    1 02.03.2026      5.000,000- KG  DN-11     |
|     541 O 4900000001    2 02.03.2026      5.000,000  KG  DN-11     |
|0001 542   4900000003    1 09.03.2026        170,000  KG  RT-21     |
|FG-1               Cocoa liquor              1000 |
|0001 101   5000000001    1 10.03.2026      4.400,000  KG  GR-31     |
"""
LEDGER = """Item,Stock UOM,In Qty,Out Qty,Balance Qty,Voucher #,Warehouse,Voucher Type,Voucher #
NIB,Kg,0,-5000,1000,DN-11,Stores,Stock Entry,DN-11
NIB,Kg,5000,0,5000,DN-11,Mill,Stock Entry,DN-11
NIB,Kg,0,-170,4830,RT-21,Mill,Stock Entry,RT-21
NIB,Kg,170,0,1170,RT-21,Stores,Stock Entry,RT-21
NIB,Kg,0,-4800,30,GR-31,Mill,Subcontracting Receipt,GR-31
LIQ,Kg,4400,0,4400,GR-31,Finished,Subcontracting Receipt,GR-31
NIB,Kg,0,-30,0,DN-13,Mill,Stock Entry,DN-13
NIB,Kg,0,-90,1080,DN-12,Stores,Stock Entry,DN-12
NIB,Kg,90,0,90,DN-12,Lab,Stock Entry,DN-12
"""
MOVES = """Reference,From,To,Status,Stock Moves/Product,Stock Moves/Demand,Stock Moves/Quantity,Stock Moves/UoM
DN-11,WH/Stock,Subcontracting,Done,Nibs,3100,3000,kg
,,,,Dark nibs,2000,2000,kg
,,,,Euro pallet,5,5,Units
DN-12,WH/Stock,Subcontracting,Ready,Nibs,900,900,kg
DN-14,WH/Stock,Subcontracting,Cancelled,Nibs,900,900,kg
SB-1,Subcontracting,Virtual Locations/Production,Done,Nibs,4800,4800,kg
RT-21,Subcontracting,WH/Stock,Done,Nibs,170,170,kg
GR-31,Subcontracting,WH/Stock,Done,Liquor,4400,4400,kg
DN-13,WH/Stock,Partners/Customers,Done,Liquor,700,700,kg
"""
BRIDGE = """Ticket,Direction,Account,Reference,Gross,Tare,Net,Status,Remarks
7001,OUT,Wendmere,DN-11,17000,14000,3000,OK,
7001,OUT,Wendmere,DN-11,17000,14000,3000,Reprint,
7002,OUT,Wendmere,DN-11,16100,14000,2100,VOID,wrong lorry
7003,OUT,Wendmere,DN-11,,14000,,First weighing,
7003,OUT,Wendmere,DN-11,16000,14000,2000,OK,
7004,OUT,Ferrow,DN-12,19000,14000,5000,OK,
7005,IN,Wendmere,RT-21,14170,14000,170,OK,Driver waited an hour
7006,IN,Wendmere,GR-31,18400,14000,,OK,
7007,OUT,Cash sale,,15000,14000,1000,OK,
"""
BOOK = """Date,Note no.,Batch,Movement,Net kg,Cancelled,Remarks
02/03/2026,DN-11,A-1,Despatch,3000,,
ditto,ditto,ditto,ditto,2000,,
03/03/2026,DN-12,A-1,Despatch,800,Y,
09/03/2026,RT-21,A-1,Goods received,170,,
10/03/2026,GR-31,A-1,Goods received,4440,,
,,,,,,"Corrected to 4,400 kg"
,,A-1,,10410,,
"""
EXPORTS = {"sap": SAP, "sap-list": SAP_LIST, "ledger": LEDGER, "moves": MOVES, "bridge": BRIDGE, "book": BOOK}


@pytest.fixture
def read(period):
    def figures(*exports, site=None, **contract):
        folder = period(notes=dict.fromkeys(NOTES) | {f"{at}.csv": each for at, each in enumerate(exports)}, **contract)
        if site:
            (folder / "exports.toml").write_text(site)
        (statement,) = statements(folder)
        noted = [each.held.reason if each.held else each.noted for each in statement.batches[0].movements]
        return noted + [each.ref for each in statement.notes_not_booked]

    return figures


@pytest.mark.parametrize("name", EXPORTS)
def test_only_the_processors_movements_count_and_a_second_copy_adds_nothing(read, name):
    assert read(EXPORTS[name], "Downloaded again\n\n" + EXPORTS[name]) == CLEAN


@pytest.mark.parametrize("save", FORMATS)
@pytest.mark.parametrize("name", ["ledger", "moves", "bridge"])
def test_an_export_reads_the_same_from_a_workbook(read, name, save):
    rows = [
        [int(cell) if cell.lstrip("-").isdigit() else cell or None for cell in line.split(",")]
        for line in EXPORTS[name].splitlines()
    ]
    assert read(save(Sheet=rows)) == CLEAN


@pytest.mark.parametrize(
    ("export", "unbooked"),
    [
        (SAP.replace("7777", "3004"), "DN-12"),
        (LEDGER.replace("Lab", "Mill"), "DN-12"),
        (MOVES.replace("Ready", "Done"), "DN-12"),
        (BRIDGE.replace("Ferrow", "Wendmere"), "DN-12"),
    ],
)
def test_a_movement_with_the_same_party_is_a_note_not_booked(read, export, unbooked):
    assert read(export) == [*CLEAN, unbooked]


@pytest.mark.parametrize(
    ("export", "first"),
    [
        (SAP.replace("5.300,000;", "5.200,000;"), "figures-disagree"),
        (SAP.replace("5.300,000", "5.3O0,000"), "unclear-figure"),
        (SAP.replace(";KG;DN-11", ";TO;DN-11"), "other-unit"),
        (MOVES.replace("Done,Nibs,3100", "Disputed,Nibs,3100"), "unexplained-remark"),
        (MOVES.replace("Done,Nibs,3100", "Cancelled,Nibs,3100"), 0),
        (BRIDGE.replace("16000,14000,2000", "16000,14000,2020"), "figures-disagree"),
        (BRIDGE.replace("16000,14000,2000", "16000,,"), "no-tare"),
        (BRIDGE.replace("17000,14000,3000,Reprint", "17020,14000,3020,Reprint"), "copies-differ"),
        (BRIDGE.replace("2000,OK,", "2000,OK,weight estimated"), "weight-doubted"),
        (BRIDGE.replace("OUT,Wendmere", "IN,Wendmere"), "kind-contradicts"),
        (BOOK.replace("2000,,", "2000,,replaces the entry above"), "correction-unclear"),
        (BOOK.replace("Despatch,3000", "Swap,3000"), "kind-contradicts"),
    ],
)
def test_doubt_holds_only_the_reference_concerned(read, export, first):
    assert read(export)[:3] == [first, *CLEAN[1:]]


def test_the_two_sides_of_a_transfer_in_a_ledger_must_agree(read):
    assert read(LEDGER.replace("170,0,1170", "171,0,1170")) == [5000, "figures-disagree", 4400]


def test_points_that_may_mark_thousands_are_held(read):
    export = "Reference,Kind,Quantity\nDN-11,issue,5.000\nRT-21,return,170\nGR-31,output,4.400\n"
    assert read(export) == ["unclear-figure", 170, "unclear-figure"]


def test_a_pin_reads_another_language(read):
    pin = {"decimal": ",", "columns": {"reference": "Bolla", "kind": "Tipo", "quantity": "Peso"}}
    pin["kinds"] = {"issue": "Invio", "return": "Reso", "output": ["Prodotto", "Finito"]}
    export = "Bolla,Tipo,Peso\nDN-11,Invio,5.000\nRT-21,Reso,170\nGR-31,Finito,4.400\n"
    assert read(export, files={"notes/0.csv": pin}) == CLEAN


def test_a_site_can_change_a_movement_code(read):
    assert read(SAP.replace(";541;", ";Z41;"), site='[sap-mb51.kinds]\nissue = ["541", "Z41"]') == CLEAN


def test_a_site_can_add_a_system(read):
    site = """[ours]
    method = "moves"
    needs = ["from", "to"]
    columns = { reference = "Beleg", from = "Von", to = "Nach", item = "Artikel", quantity = "Menge" }
    """
    export = "Beleg;Von;Nach;Artikel;Menge\nDN-11;A;M;Nibs;5000\nRT-21;M;A;Nibs;170\nGR-31;M;A;Masse;4400\n"
    assert read(export, site=site) == CLEAN


def test_two_accounts_of_one_movement_must_agree(read):
    paper = NOTES["b.txt"].replace("170", "180")
    assert read(SAP, BRIDGE.replace("18400", "18420"), NOTES["a.txt"], paper) == [
        5000,
        "copies-differ",
        "copies-differ",
    ]


def test_downloads_that_follow_on_from_each_other_add_up(read):
    header, *rows = BRIDGE.splitlines(keepends=True)
    assert read("".join([header, *rows[:3], rows[6]]), "".join([header, *rows[3:]])) == CLEAN


def test_a_slip_may_correct_an_export(read):
    assert read(BRIDGE, "Correction to GR-31\nThe correct tare is 14,020 kg, not 14,000 kg.") == [5000, 170, 4380]


@given(st.sampled_from([SAP, LEDGER]), st.randoms())
def test_the_order_of_an_erps_rows_changes_nothing(tmp_path_factory, export, random):
    header, *rows = [line for line in export.splitlines() if ";;;;;" not in line]
    random.shuffle(rows)
    notes = dict.fromkeys(NOTES) | {"export": "\n".join([header, *rows])}
    (statement,) = statements(write_period(tmp_path_factory.mktemp("order") / "2026-03", notes=notes))
    assert [each.noted for each in statement.batches[0].movements] == CLEAN
