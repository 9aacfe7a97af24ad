"""The workbook, the report and the query, and the gate before them."""

import io
import re
import sqlite3
from contextlib import closing
from decimal import Decimal
from hashlib import sha256

import pytest
from boards import DIFFERS, HELD, MOVEMENT, Board
from conftest import MOVEMENTS, STATEMENT, packet_text, write_packets, write_period
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from openpyxl import load_workbook

from tollcheck.core.errors import GateError
from tollcheck.core.results import Verdict
from tollcheck.report.export import EXPORTS, export
from tollcheck.report.record import Table
from tollcheck.report.workbook import as_workbook
from tollcheck.store import applying
from tollcheck.store.reviewed import Reviewed


@pytest.fixture
def board(tmp_path, period):
    return lambda **parts: Board(tmp_path / "board.db", period(**parts))


def rows(book, title):
    headings, *values = book[title].values
    return [dict(zip(headings, each, strict=True)) for each in values]


def query(own):
    return own.client.get("/periods/1/exports/query").text


def test_the_workbook_has_figures_as_numbers_with_their_lines_readers_and_files(board, run, tmp_path):
    own = board(notes=HELD)
    own.settle("5040")
    for name, path in (("stored.xlsx", []), ("disk.xlsx", [tmp_path / "2026-03"])):
        assert run("export", *path, "--db", own.db, "--to", tmp_path / name).exit_code == 0
        book = load_workbook(tmp_path / name)
        (batch,), (decision,), (issue, back, _) = (rows(book, each) for each in ("Batches", "Decisions", "Movements"))
        assert (batch["Verdict"], batch["Provided"], batch["Balance"]) == ("UNRECONCILED", 5040, 40)
        assert (issue["Booked"], issue["Noted"], issue["Read by"], back["Read by"]) == (5000, 5040, "clerk", "rules")
        assert issue["Quoted line"] == HELD["a.txt"].splitlines()[-1]
        assert (decision["Reason"], decision["Standing"]) == ("checked the log", "in force")
        assert sha256(STATEMENT.encode()).hexdigest() in [each["SHA-256"] for each in rows(book, "Files")]


def test_what_is_held_is_never_a_number(board):
    own = board(notes=HELD)
    book = load_workbook(io.BytesIO(own.client.get("/periods/1/exports/xlsx").data))
    assert [(each["Provided"], each["Balance"]) for each in rows(book, "Batches")] == [("held", "held")]
    assert "still checking our own notes for DN-11" in query(own) and "5,040" not in query(own)


@given(st.sampled_from(["=", "+", "-", "@", "#N/A", "007"]), st.text(st.characters(categories=["L", "N", "P", "S"])))
def test_text_stays_text_in_a_cell(start, rest):
    cell = load_workbook(io.BytesIO(as_workbook([Table("One", ["Text"], [[start + rest]])])))["One"]["A2"]
    assert (cell.data_type, cell.value) == ("s", start + rest)


def test_a_figure_that_a_sheet_would_round_is_kept_whole():
    book = as_workbook([Table("One", ["Figure", "Text"], [[Decimal("12345678901234567"), "bell\x07"]])])
    assert list(load_workbook(io.BytesIO(book))["One"].values)[1] == ("12345678901234567", "bell\ufffd")


def test_the_report_fetches_nothing(board):
    html = board(notes=DIFFERS).client.get("/periods/1/exports/html").text
    assert "Net weight: 5040 kg" in html and "@page" in html
    assert not re.search(r"<script|<link|<img|href=|url\(", html)


def test_the_query_has_each_reference_both_figures_and_the_line_until_it_is_explained(board):
    own = board(notes=DIFFERS | {"b.txt": None, "d.txt": "Despatch note DN-55\nNet weight: 10 kg\n"})
    for said in ("DN-11", "5,000 kg; we have 5,040 kg", '"Net weight: 5040 kg"', "RT-21", "DN-55: you book nothing"):
        assert said in query(own)
    own.decide(MOVEMENT, "/mark", action="queried", why="for our eyes")
    assert "DN-11" in query(own) and "for our eyes" not in query(own)
    own.decide(MOVEMENT, "/mark", action="explained")
    assert "DN-11" not in query(own)


@pytest.mark.parametrize("money", ["£2,310.50", "EUR 2 310", "2310 dollars", "value: 2310.00", "at 2.31/kg"])
def test_the_query_names_no_money_even_in_a_quote(board, money):
    own = board(notes={"a.txt": f"Despatch note DN-11\nNet weight: 5040 kg   {money}\n"})
    own.settle("5040")
    assert "Net weight: 5040 kg" in query(own) and not re.search(r"2\D?31|£|EUR|dollars", query(own))


def in_issue(**changes):
    def changed(batch):
        issue = batch.movements[0]
        own = {name: each(issue) if callable(each) else each for name, each in changes.items()}
        return replace(batch, movements=(replace(issue, **own), *batch.movements[1:]))

    return changed


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda batch: replace(batch, provided=Decimal(5041)), "not the sum of its notes"),
        (lambda batch: replace(batch, verdict=Verdict.YIELD_BELOW_BAND), "verdict"),
        (lambda batch: replace(batch, allowance=Decimal(900)), "allowance"),
        (lambda batch: replace(batch, shortfall=Decimal(7)), "shortfall"),
        (in_issue(booked=Decimal(4999)), "not the sum of its lines"),
        (in_issue(difference=Decimal(41)), "difference"),
        (in_issue(line=lambda issue: replace(issue.line, text="Net 5,040 kg")), "is not there"),
    ],
)
def test_the_gate_stops_every_export_of_a_spoilt_result(board, spoil, told):
    own = board(notes=HELD)
    own.settle("5040")
    spoilt = Reviewed(replace(own.period.statement, batches=(spoil(own.batch),)), own.period.docket)
    for format_ in EXPORTS:
        with pytest.raises(GateError, match=told):
            export(spoilt, format_, own.desk.sources(own.period))


def test_paper_that_changes_during_an_export_gives_exit_4_and_no_file(period, run, tmp_path, monkeypatch):
    folder, load = period(notes=DIFFERS), applying.load

    def changed_first(*given):
        (folder / "notes" / "a.txt").write_text(DIFFERS["a.txt"].replace("5040", "5041"))
        return load(*given)

    monkeypatch.setattr(applying, "load", changed_first)
    result = run("export", folder, "--to", tmp_path / "query.txt")
    assert result.exit_code == 4 and "a.txt:3" in result.stderr and list(tmp_path.iterdir()) == [folder]


def test_a_damaged_original_gives_exit_4_and_no_download(board, run, tmp_path):
    own = board()
    with closing(sqlite3.connect(own.db)) as connection, connection:
        connection.execute("DROP TRIGGER originals_no_update")
        connection.execute("UPDATE originals SET data = x'00' WHERE data = ?", [MOVEMENTS.encode()])
    result = run("export", "--db", own.db, "--to", tmp_path / "out.xlsx")
    assert result.exit_code == 4 and "movements.csv" in result.stderr and not (tmp_path / "out.xlsx").exists()
    assert own.client.get("/periods/1/exports/xlsx").status_code == 409


def test_export_asks_which_statement_and_never_writes_over_a_file(run, tmp_path):
    packets = write_packets(tmp_path / "packets", **{name: packet_text(name, 5010) for name in ("P-1", "P-2")})
    to = tmp_path / "query.txt"
    assert "--id" in run("export", packets, "--to", to).stderr
    assert run("export", packets, "--id", "P-2", "--to", to).exit_code == 0 and "statement P-2" in to.read_text()
    assert run("export", packets, "--id", "P-1", "--to", to).exit_code == 3 and "statement P-2" in to.read_text()
    assert run("export", packets, "--id", "P-1", "--to", tmp_path / "query.pdf").exit_code == 2


def test_a_note_that_lies_in_the_month_before_is_shown_and_passes_the_gate(tmp_path):
    late = {"late.txt": "Despatch note DN-12\nDate: 2026-02-28\nNet weight: 5020 kg\n"}
    terms = {"processor": "Wendmere", "transit_days": 3}
    march = write_period(tmp_path / "2026-03", movements=MOVEMENTS.replace("DN-11", "DN-12"), **terms)
    own = Board(tmp_path / "board.db", march, write_period(tmp_path / "2026-02", notes=late, **terms))
    assert "2026-02/notes/late.txt" in own.read("/periods/1/movement?ref=DN-12")
    assert '"Net weight: 5020 kg"' in query(own)
