"""Statements, contracts and notes in workbooks and PDFs. Every file has a name that says nothing of its format."""

import json

import paper
import pytest
from conftest import MOVEMENTS, NOTES, STATEMENT
from months import observed, statements
from workbooks import FORMATS, xls, xlsx

import tollcheck

HEADER = ["Batch", "Provided", "Consumed", "Returned", "Loss", "Output"]
ROW = ["A-1", 5000, 4800, 170, 30, 4400]
DETAIL = [["Batch", "Document", "Movement", "Qty"], ["A-1", "DN-11", "Issue", 5000]]
DETAIL += [[None, "RT-21", "Return", "170"], [None, "GR-31", "Output", "4,400"], ["Subtotal A-1", None, None, 9570]]


def is_clean(folder):
    (statement,) = statements(folder)
    (batch,) = statement.batches
    stated = batch.stated
    assert (stated.provided, stated.consumed, stated.returned, stated.loss, stated.output) == tuple(ROW[1:])
    assert [(each.ref, each.booked) for each in batch.movements] == [("DN-11", 5000), ("RT-21", 170), ("GR-31", 4400)]
    return not statement.has_findings


@pytest.mark.parametrize("save", FORMATS)
def test_a_workbook_with_a_cover_two_tables_and_subtotals(period, save):
    book = save(Cover=[["Statement for March 2026"]], Detail=DETAIL, Summary=[["Summary"], [], HEADER, ROW])
    assert is_clean(period(statement=book, movements=None))


@pytest.mark.parametrize(
    "rows",
    [
        [["Job", "Raw material (kg)", None, None, None, "Product"], [None, *HEADER[1:]], ROW],
        [
            ["Batch", "Material", "Material", "Unused", "Accounted", "Finished"],
            ["no.", "provided", "consumed", "material", "loss", "goods"],
            ROW,
        ],
        [[*HEADER[:4], "Loss", None, "Output"], [None, "kg", "kg", "kg", "%", "kg", "kg"], [*ROW[:4], 0.6, *ROW[4:]]],
        [[*HEADER, "Expected output", "Output bags"], [*ROW, 4500, 176], [None, 0, 0, 0, 0, 0], ["Average", *ROW[1:]]],
        [HEADER, ROW, ["Summe", *ROW[1:]], [], ["Charge", "Tonnes", "Rate"], ["Milling", 4.8, 120]],
        [HEADER, ["A-1", 5000, -4800, -170, -30, 4400]],
        [HEADER, ["A-1", 5000, 0.1 * 3 * 16000, 170, "30*", 4400], ["* with 12 kg of purge"]],
    ],
    ids=["group-heading", "wrapped", "units-below", "lookalikes", "other-table", "signed", "dust-and-footnote"],
)
def test_a_sheets_habits_change_nothing(period, rows):
    assert is_clean(period(statement=xlsx(Sheet=rows)))


def test_headings_wrapped_in_their_cells_survive_saving_as_csv(period):
    assert is_clean(period(statement=STATEMENT.replace("Accounted loss", '"Accounted\nloss\n(kg)"')))


def test_a_batch_named_on_a_line_of_its_own_covers_the_rows_under_it(period):
    movements = (
        "Docket,Type,Net\nBatch A-2\nDN-12,issue,1\nBatch A-1 (cocoa)\n"
        + MOVEMENTS.replace("A-1,", "").partition("\n")[2]
    )
    (statement,) = statements(period(statement=STATEMENT + "A-2,1,1,0,0,0\n", movements=movements))
    assert [len(batch.movements) for batch in statement.batches] == [3, 1]


@pytest.mark.parametrize(
    "rows",
    [
        [["All quantities in tonnes"], HEADER, ["A-1", 5, 4.8, 0.17, 0.03, 4.4]],
        [HEADER, ["A-1", *((each / 1000, '0.000 "t"') for each in ROW[1:])]],
    ],
)
@pytest.mark.parametrize("save", [xlsx, xls])
def test_a_unit_in_a_title_or_a_number_format_is_not_lost(period, save, rows):
    assert is_clean(period(statement=save(Sheet=rows), conversions={"t": 1000}))


@pytest.mark.parametrize(("cell", "cause"), [("=B2-C2-D2", "no stored value"), ("#REF!", "an error")])
def test_a_cell_with_no_value_is_not_taken_for_nothing(period, cell, cause):
    (error,) = tollcheck.reconcile(period(statement=xlsx(March=[HEADER, [*ROW[:4], cell, 4400]]))).refused
    assert cause in error.cause
    assert "sheet March, row 2" in str(error)


@pytest.mark.parametrize("save", FORMATS)
def test_a_per_cent_cell_is_told_from_a_typed_per_cent(period, save):
    folder = period()
    (folder / "contract.json").write_text('{"decimals": 1}')
    rows = [
        ["Batch", "Authorised", "Yield min", "Yield max", "Loss allowance"],
        ["A-1", 5000, (0.8775, "0.00%"), 95, 0.9],
    ]
    (folder / "contract.dat").write_bytes(save(Terms=rows))
    terms = statements(folder)[0].batches[0].terms
    assert (terms.yield_min_bp, terms.yield_max_bp, terms.loss_allowance_bp) == (8775, 9500, 90)


def test_an_identifier_keeps_the_zeros_that_its_cell_shows(period, run):
    detail = xlsx(Sheet=[DETAIL[0], [4001, (4711, "000000"), "Issue", 5000]])
    folder = period(statement=STATEMENT.replace("A-1", "4001"), movements=detail, notes=dict.fromkeys(NOTES))
    answer = json.loads(run("reconcile", folder, "--format", "answer").stdout)
    assert answer["movements_without_note"] == [{"batch_id": "4001", "ref": "004711"}]


def test_a_pdf_statement_whose_table_runs_over_pages(period):
    header = "Batch     Reference    Kind        Quantity"
    first = ["                                    Accounted", "Batch  Provided  Consumed  Returned      loss  Output"]
    first += ["A-1       5,000     4,800       170        30   4,400", "", "Charges", "Service    Rate    Amount"]
    first += ["Milling    0.20       960", "", header, "A-1       DN-11        Issue          5,000"]
    first += ["Printed 01/04/2026                 Page 1 of 2"]
    second = [header, "          RT-21        Return           170", "          GR-31        Output         4,400"]
    assert is_clean(period(statement=paper.text_pdf(first, second), movements=None))


def test_a_cite_names_its_page_and_box_or_its_sheet_and_row(period, run):
    pages = [
        [*NOTES[name].replace("170", "171").splitlines(), f"Page {at} of 2"]
        for at, name in enumerate(("a.txt", "b.txt"), 1)
    ]
    typed = xlsx(
        Note=[
            ["Goods received note", "GR-31"],
            ["Goods", "Butter, received finished"],
            ["Bags", 176],
            ["Net weight (kg)", 4410],
        ]
    )
    folder = period(notes=dict.fromkeys(NOTES) | {"one": paper.text_pdf(*pages), "two": typed})
    issue, back, output = json.loads(run("reconcile", folder, "--format", "json").stdout)["statements"][0]["batches"][
        0
    ]["movements"]
    assert [each["noted"] for each in (issue, back, output)] == [5000, 171, 4410]
    assert (back["line"]["page"], len(back["line"]["box"])) == (2, 4)
    assert (output["line"]["sheet"], output["line"]["line"]) == ("Note", 4)


BAD_FILES = {
    "locked": lambda: paper.drawn_pdf(lambda canvas: paper.write(canvas, ["x"]), encrypt="secret"),
    "damaged": lambda: xlsx(Sheet=[HEADER])[:400],
    "empty": lambda: b"",
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_is_observed_among_the_notes_and_refused_as_a_statement(period, run, fault):
    folder = period(notes={"bad": BAD_FILES[fault]()})
    (said,) = observed(statements(folder)[0], "file-not-read")
    assert fault in said.replace(str(folder), "")
    assert "bad was not read" in said
    (folder / "statement.csv").write_bytes(BAD_FILES[fault]())
    done = run("reconcile", folder)
    assert (done.exit_code, fault in done.stderr.replace(str(folder), "")) == (3, True)


def test_a_copy_of_the_statement_in_another_format_is_no_evidence(period):
    (statement,) = statements(period(notes={"a.txt": None, "copy": xlsx(Summary=[HEADER, ROW], Detail=DETAIL)}))
    assert statement.batches[0].verdict == "UNSUPPORTED"


def test_every_file_is_accounted_for(period):
    folder = period(notes={"Thumbs.db": "x", "empty": "", "letter": "Dear customer"})
    (folder / "covering letter.txt").write_text("Our statement is enclosed.")
    (statement,) = statements(folder)
    named = [*statement.files_read, *statement.files_skipped, *(each.file for each in statement.files_unread)]
    assert sorted(named) == sorted(str(path) for path in folder.rglob("*") if path.is_file())


def test_inspect_shows_what_was_understood_and_a_pin_that_settles_a_doubt(period, run):
    doubled = "Batch,Our ref,Your ref,Kind,Quantity\n" + "".join(
        f"A-1,{at},{line[4:]}\n" for at, line in enumerate(MOVEMENTS.splitlines()[1:])
    )
    folder = period(movements=doubled + "Total,,,,9570\n")
    done = run("inspect", folder)
    assert done.exit_code == 3
    assert 'loss is "Accounted loss"' in done.stdout
    (folder / "contract.json").unlink()
    terms = (
        'yield_min_bp = 9000\nyield_max_bp = 9500\nloss_allowance_bp = 100\nauthorised_provided_kg = { "A-1" = 5000 }\n'
    )
    (folder / "contract.toml").write_text(terms + done.stderr[done.stderr.index("[files") :])
    assert is_clean(folder)
    shown = run("inspect", folder).stdout
    assert "passed over, as a total" in shown
    assert "1 note: DN-11 5,000" in shown
