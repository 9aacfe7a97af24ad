"""The board's pages and decisions, as a reviewer uses them."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from html import unescape
from importlib.resources import files
from pathlib import Path

import pytest
from boards import DIFFERS, HELD, MOVEMENT, Board, files_in, words
from conftest import MOVEMENTS, NOTES, STATEMENT, packet_text, write_packets, write_period
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

import tollcheck
from tollcheck.board import forms
from tollcheck.board.server import token_for
from tollcheck.core.records import Measure
from tollcheck.sources.discovery import discover

RENUMBERED = {"a.txt": NOTES["a.txt"].replace("DN-11", "DN-97")}
TWO_ISSUES = MOVEMENTS.replace("A-1,DN-11,issue,5000", "A-1,DN-11,issue,2500\nA-1,DN-12,issue,2500")


@pytest.fixture
def board(tmp_path, period):
    return lambda **parts: Board(tmp_path / "board.db", period(**parts))


@pytest.fixture
def empty(tmp_path):
    return Board(tmp_path / "board.db")


def test_every_link_in_the_demo_opens_and_the_verdicts_are_the_commands(tmp_path):
    months = discover(Path(str(files("tollcheck") / "demo")))
    board, waiting, seen = Board(tmp_path / "board.db", *months), ["/"], {"/"}
    while waiting:
        response = board.client.get(url := waiting.pop())
        assert response.status_code == 200, url
        if response.mimetype == "text/html":
            links = {unescape(each) for each in re.findall(r'(?:href|src|action)="([^"#]+)', response.text)}
            assert all(each.startswith("/") for each in links), url
            new = {unescape(each) for each in re.findall(r'(?:href|src)="([^"#]+)', response.text)} - seen
            seen |= new
            waiting += [each for each in new if each.startswith(("/periods/", "/holds", "/trends", "/static/"))]
    shown = {each.statement.statement_id: each.statement for account in board.desk.accounts() for each in account}
    assert len(shown) == 7 and len(seen) > 100
    for statement in tollcheck.reconcile(*months).statements:
        own = shown[statement.statement_id].batches
        assert [(each.verdict, each.balance) for each in own] == [(b.verdict, b.balance) for b in statement.batches]


def test_an_empty_board_says_so(empty):
    assert "No periods yet" in empty.read("/")
    assert "Nothing is held" in empty.read("/holds")
    assert "Nothing to chart" in empty.read("/trends")
    assert [empty.client.get(f"/periods/{each}").status_code for each in (1, 10**30)] == [404, 404]


def test_a_movement_shows_the_governing_line_and_what_was_set_aside(board):
    page = board(notes={"a.txt": NOTES["a.txt"] + "Pallets (not chargeable) 88 kg\n"}).read(MOVEMENT)
    assert "Net weight: 5000 kg ▶ Governs" in page and "88 kg Set aside" in page and "Read by rules" in page


def test_the_mark_on_a_page_lies_over_the_print_of_the_governing_line(board):
    canvas = Canvas(pdf := io.BytesIO(), (400, 300))
    for y, text in ((260, "Despatch note DN-11"), (240, "Batch A-1"), (60, "Net weight: 5000 kg")):
        canvas.drawString(40, y, text)
    canvas.save()
    client = board(notes={"a.txt": None, "a.pdf": pdf.getvalue()}).client
    html = client.get(MOVEMENT).text
    mark = re.search(r'<rect class="governs" x="(.*?)" y="(.*?)" width="(.*?)" height="(.*?)"', html)
    x, y, width, height = map(float, mark.groups())
    picture = Image.open(io.BytesIO(client.get(unescape(re.search(r'src="(/periods[^"]+)', html)[1])).data))
    lower = picture.convert("L").point(lambda value: value < 128)
    lower.paste(0, (0, 0, picture.width, picture.height // 2))
    left, top, right, bottom = (edge / size for edge, size in zip(lower.getbbox(), picture.size * 2, strict=True))
    assert x <= left < right <= x + width < 0.5 and 0.7 < y <= top < bottom <= y + height < 0.9


def test_settling_recomputes_the_verdict_and_names_who_read_it(board):
    own = board(notes=HELD)
    assert own.batch.verdict is None and "1 held" in own.read("/")
    form = own.form(MOVEMENT, "/figure")
    candidate = next(each for each in form[2] if Decimal(each) == 5040)
    assert "Batch A-1 is now ✕ Unreconciled" in words(own.send(form, candidate=candidate))
    assert (own.batch.provided, own.batch.balance) == (5040, 40)
    assert "Read by ✎ clerk" in own.read(MOVEMENT) and "The rules held it" in own.read(MOVEMENT)
    (decision,) = own.store.decisions(1)
    assert "Net 5,040 kg" in decision.quote and decision.rules_read.startswith("held") and decision.tollcheck


def test_an_override_and_its_undo_are_both_kept(board):
    own = board(notes=DIFFERS)
    own.settle("5 000 kg")
    assert own.batch.verdict == "WITHIN-TERMS" and "The rules read 5,040 kg" in own.read(MOVEMENT)
    own.decide(MOVEMENT, "/undo")
    assert own.batch.verdict == "UNRECONCILED"
    assert [each.action for each in own.store.decisions(1)] == ["override", "undo"]
    assert own.standings == ["undone", "recorded"]


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ({"quantity": "about 5000"}, "is not a figure"),
        ({"quantity": "5 t"}, "in kg"),
        ({"quantity": "-5000"}, "reversal"),
        ({"quantity": "5000.5"}, "0 decimals"),
        ({"quantity": "NaN"}, "is not a figure"),
        ({"quantity": ""}, "Pick a figure"),
        ({"quantity": "5000", "why": " "}, "Give a reason"),
        ({"quantity": "5000", "reviewer": "Rules"}, "your own name"),
    ],
)
def test_a_mistake_is_named_and_records_nothing(board, typed, told):
    own = board(notes=HELD)
    response = own.send(own.form(MOVEMENT, "/figure"), **typed)
    assert response.status_code == 422 and told in words(response) and own.store.decisions(1) == []


@given(st.integers(0, 10**9), st.sampled_from(["", ",", ".", " ", "'"]), st.sampled_from(["", "kg", " KGS"]))
def test_a_whole_figure_is_read_however_it_is_grouped(value, mark, unit):
    assert forms.quantity(f"{value:,}".replace(",", mark) + unit, Measure()) == value


def test_a_figure_that_reads_two_ways_is_not_guessed():
    with pytest.raises(forms.Mistake, match=r"4\.8 or 4 800"):
        forms.quantity("4,800", Measure(decimals=3))


def test_many_clicks_at_once_record_one_decision(board):
    own = board(notes=HELD)
    action, hidden, _ = own.form(MOVEMENT, "/figure")
    data = hidden | {"quantity": "5000", "why": "log", "reviewer": "clerk"}
    with ThreadPoolExecutor(6) as pool:
        sent = pool.map(lambda _: own.client.application.test_client().post(action, data=data), range(6))
        assert {each.status_code for each in sent} == {303}
    assert len(own.store.decisions(1)) == 1


def test_the_second_of_two_tabs_is_told_and_keeps_what_it_typed(board):
    own = board(notes=HELD)
    form = own.form(MOVEMENT, "/figure")
    own.send(form, quantity="5000")
    late = own.send(form, candidate="5040.0000000", why="the ticket says so")
    assert late.status_code == 409 and "another window" in words(late) and "Settled at 5,000 kg" in words(late)
    assert 'value="5040"' in late.text and 'value="the ticket says so"' in late.text
    assert [each.quantity for each in own.store.decisions(1)] == [5000]


def test_a_form_for_paper_that_has_since_changed_is_refused(board):
    own = board(notes=HELD)
    form = own.form(MOVEMENT, "/figure")
    own.add({"2026-03/notes/a.txt": HELD["a.txt"].replace("5,040", "5,090")})
    assert own.send(form, quantity="5040").status_code == 409 and own.store.decisions(1) == []


def test_changed_paper_reopens_a_decision_and_other_paper_does_not(board):
    own = board(notes=HELD)
    own.settle()
    own.add({"other.txt": "Despatch note DN-55\nNet weight: 10 kg\n"})
    assert own.standings == ["in force"]
    assert "1 decision reopened" in own.add({"mail.txt": "Despatch note DN-11\nThe weighbridge was faulty.\n"})
    assert own.standings == ["reopened"] and own.batch.provided is None


def test_a_link_gives_a_booking_its_note_once(board):
    own = board(notes=RENUMBERED)
    assert own.batch.verdict == "UNSUPPORTED" and "DN-11 · issue" in own.read("/periods/1/note?ref=DN-97")
    form = own.form(MOVEMENT, "/link")
    assert [own.send(form, note=form[2][0]).status_code for _ in range(2)] == [200, 200]
    assert own.batch.verdict == "WITHIN-TERMS" and not own.period.findings and own.standings == ["in force"]
    assert "rules, linked by clerk" in own.read(MOVEMENT)


@pytest.mark.parametrize(
    ("paper", "ending"), [("Despatch note DN-97\nNet weight: 2500 kg\n", "/link"), ("Net weight: 2500 kg\n", "/figure")]
)
def test_one_paper_never_counts_for_two_bookings(board, paper, ending):
    own = board(movements=TWO_ISSUES, notes={"a.txt": paper})
    tabs = [own.form(f"/periods/1/movement?ref={ref}", ending) for ref in ("DN-11", "DN-12")]
    sent = [own.send(form, note="".join(form[2][:1]), quantity="2500") for form in tabs]
    assert [each.status_code for each in sent] == [200, 409] and own.batch.provided == 2500


def test_a_mark_changes_no_verdict_and_is_reopened_by_new_figures(board):
    own = board(notes=DIFFERS)
    form = own.form("/periods/1/findings", "/mark")
    for _ in range(2):
        own.send(form, finding=form[2], action="queried")
    assert own.standings == ["in force"] * 2 and own.batch.verdict == "UNRECONCILED" and "2 queried" in own.read("/")
    own.add({"statement.csv": STATEMENT.replace("4800", "4810")})
    assert own.standings == ["reopened", "in force"]


def test_a_difference_within_tolerance_asks_for_nothing(board):
    own = board(notes=DIFFERS, weigh_tolerance_kg=50)
    assert "Nothing open" in own.read("/") and "Within tolerance" in own.read("/periods/1/findings")


def test_a_restated_statement_shows_what_changed_whatever_its_file_is_called(board):
    own = board()
    page = own.add({"March rev 2.tsv": STATEMENT.replace(",30,", ",70,").replace(",", "\t")}, role="statement")
    assert "stated loss 30 70" in page and "verdict WITHIN-TERMS LOSS-OVER-ALLOWANCE" in page
    assert own.client.get("/periods/1/original?name=2026-03/statement.csv&version=1").text == STATEMENT


@pytest.mark.parametrize("name", ["Movements rev 2.csv", "2026-04/movements.csv"])
def test_what_may_be_the_processors_own_table_is_not_filed_as_a_note_unasked(board, name):
    own = board()
    assert "may not be a note" in own.add({name: MOVEMENTS}) and own.period.version.number == 1
    own.add({name: MOVEMENTS}, role="notes")
    assert f"2026-03/notes/{name}" in own.period.files


def test_a_new_contract_takes_the_place_of_the_old(board):
    own = board()
    terms = "yield_min_bp = 9400\nyield_max_bp = 9500\nloss_allowance_bp = 100\nauthorised_provided_kg.A-1 = 5000"
    own.add({"terms.toml": terms}, role="contract")
    assert own.batch.verdict == "YIELD-BELOW-BAND" and "2026-03/contract.json" not in own.period.files


def test_late_paper_never_takes_the_place_of_a_note_with_its_name(board):
    own = board()
    for _ in range(2):
        own.add({"a.txt": "Despatch note DN-55\nNet weight: 10 kg\n"})
    assert own.batch.verdict == "WITHIN-TERMS" and own.period.version.number == 2
    assert [each.ref for each in own.period.statement.notes_not_booked] == ["DN-55"]


def test_a_file_that_is_left_out_stays_in_the_record_with_the_reason(board):
    own = board()
    page = own.decide("/periods/1/files", "/leave-out", name="2026-03/notes/a.txt", why="not ours")
    assert "by clerk: not ours" in page and own.batch.verdict == "UNSUPPORTED"
    assert own.client.get("/periods/1/original?name=2026-03/notes/a.txt&version=1").text == NOTES["a.txt"]
    refused = own.send(own.form("/periods/1/files", "/leave-out"), name="2026-03/contract.json")
    assert "no contract" in words(refused) and own.period.version.number == 2


def test_a_withdrawn_period_leaves_the_queue_and_can_be_put_back(board):
    own = board(notes=HELD)
    assert "Withdrawn" in own.decide("/periods/1/files", "/withdraw")
    assert "Nothing is held" in own.read("/holds") and "withdrawn" in words(own.client.get("/periods/1"))
    own.decide("/", "/restore")
    assert "DN-11" in own.read("/holds") and "Period withdrawn" in own.read("/periods/1/decisions")


def test_folders_loose_files_and_packets_can_be_dropped(empty, period, tmp_path):
    folder = files_in(period())
    for _ in range(2):
        assert "Within terms" in empty.drop(folder | {"2026-03/.DS_Store": b"\0"})
    loose = {name.rpartition("/")[2]: data for name, data in folder.items()} | DIFFERS
    assert "need a statement id" in empty.drop(loose)
    assert "Unreconciled" in empty.drop(loose, statement_id="2026-04")
    packets = write_packets(tmp_path / "packets", **{"P-1": packet_text(), "P-2": ""})
    assert "Not all was added" in empty.drop({path.name: path.read_bytes() for path in packets.iterdir()})
    stored = [(each.statement_id, each.number) for each in empty.store.periods()]
    assert stored == [("2026-03", 1), ("2026-04", 1), ("P-1", 1)]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"2026-03/statement.csv": STATEMENT.replace("4800", "lots")}, "2026-03/statement.csv, line 2"),
        ({"2026-03/contract.json": "{"}, "2026-03/contract.json"),
        ({"2026-03/../../escaped.txt": "x"}, "not the name of a file within a folder"),
    ],
)
def test_a_drop_that_is_refused_says_where_and_keeps_nothing(empty, period, change, told):
    page = empty.drop(files_in(period()) | change)
    assert told in page and "tollcheck-" not in page and empty.store.periods() == []


def test_an_upload_past_the_limit_is_refused(empty, period):
    empty.client.application.config["MAX_CONTENT_LENGTH"] = 500
    assert "An upload may have" in empty.drop(files_in(period())) and empty.store.periods() == []


def test_two_processors_may_use_one_statement_id(tmp_path):
    folders = [write_period(tmp_path / name / "2026-03", processor=name) for name in ("Ash", "Elm")]
    assert [each.processor for each in Board(tmp_path / "board.db", *folders).store.periods()] == ["Ash", "Elm"]


def test_naming_the_processor_later_keeps_the_period_and_its_decisions(board, tmp_path):
    own = board(notes=HELD)
    own.settle()
    contract = tmp_path / "2026-03" / "contract.json"
    for name in ("Wendmeer", "Wendmere"):
        contract.write_text(json.dumps(json.loads(contract.read_text()) | {"processor": name}))
        again = Board(own.db, contract.parent)
        assert [each.processor for each in again.store.periods()] == [name] and again.standings == ["in force"]
    assert "No figure or verdict changed" in again.read("/periods/1/files")


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
)
def test_a_post_from_another_site_is_refused(board, headers):
    own = board(notes=HELD)
    action, hidden, _ = own.form(MOVEMENT, "/figure")
    data = hidden | {"quantity": "5000", "why": "log", "reviewer": "clerk"}
    assert own.client.post(action, data=data, headers=headers).status_code == 403 and own.store.decisions(1) == []
    assert own.client.post(action, data=data, headers={"Origin": "http://localhost"}).status_code == 303


def test_only_a_loopback_name_is_answered(empty):
    hosts = {"localhost:8740": 200, "127.0.0.1": 200, "[::1]:80": 200, "other.example": 403, "localhost.example": 403}
    assert {host: empty.client.get("/", headers={"Host": host}).status_code for host in hosts} == hosts


def test_any_other_address_needs_a_token(tmp_path):
    token = token_for("0.0.0.0", "")
    assert token_for("127.0.0.1", "") == "" and len(token) >= 32
    client = Board(tmp_path / "board.db", token=token).client
    assert [client.get(url).status_code for url in ("/", "/static/board.css", "/?token=wröng")] == [403] * 3
    assert client.get(f"/?token={token}", follow_redirects=True).status_code == 200


def test_no_file_outside_the_period_is_served(board, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("private")
    client = board().client
    urls = [f"/periods/1/{route}?name={name}" for route in ("original", "page") for name in (outside, "../outside.txt")]
    assert {client.get(url).status_code for url in [*urls, "/static/../__init__.py"]} == {404}


def test_text_from_documents_and_reviewers_stays_text(tmp_path):
    markup = "<script>alert(1)</script>"
    notes = {'x"<script>.txt': HELD["a.txt"] + markup + "\n", "a.txt": None}
    own = Board(tmp_path / "board.db", write_period(tmp_path / "<script>", notes=notes, processor=f'"{markup};'))
    own.settle("5040", why=markup, reviewer=markup)
    tabs = ("", "/findings", "/decisions", "/files", "/exports", "/exports/html", "/batch?batch=A-1")
    for url in ("/", "/trends", MOVEMENT, *(f"/periods/1{tab}" for tab in tabs)):
        html = own.client.get(url).text
        assert "<script>" not in html and "&lt;script&gt;" in html, url
    header = own.client.get("/periods/1/exports/xlsx").headers["Content-Disposition"]
    assert re.fullmatch(r'attachment; filename="[\w ().]+"', header)


def test_a_long_list_comes_in_pages_and_can_be_searched(board):
    rows = "".join(f"B-{n},0,0,0,0,0\n" for n in range(70))
    own = board(statement=STATEMENT + rows)
    assert "B-69" not in own.read("/periods/1") and "B-69" in own.read("/periods/1?page=2")
    found = own.read("/periods/1?q=rt-21")
    assert "A-1" in found and "B-1" not in found
