"""Proposals and runs on the board, and the key that is made from its decisions."""

import json
from pathlib import Path
from threading import Event

import pytest
import test_browser
from boards import MOVEMENT as HOLD
from boards import Board, Forms, served
from conftest import MOVEMENTS, packet_text, write_packets, write_period
from scripted import FIRST, HELD_NOTE, KEY, MODEL, RIGHT, SECOND, reading, refusal
from test_browser import press, see

from tollcheck.cli.board import extras_of, port_of
from tollcheck.evaluation.graders import CELLS

browser, downloads = test_browser.browser, test_browser.downloads


def proposal_on(board):
    return board.get(HOLD).text.partition('id="proposal"')[2].partition("</section>")[0]


def submit(board, html):
    ((action, fields, _),) = Forms(html).found
    return board.post(action, data=fields | {"reviewer": "Ines"})


@pytest.fixture
def board_of(no_settings, monkeypatch):
    monkeypatch.setattr("tollcheck.board.proposals._PATIENCE_S", 120)

    def board(*paths, model=None, runs=()):
        return Board(Path("board.sqlite"), *paths, extras=extras_of([*map(Path, runs)], model)).client

    return board


def test_a_slow_proposal_arrives_beside_its_hold_and_one_key_accepts_it(browser, server, period, run):
    may_answer, folder = Event(), period(notes=HELD_NOTE)
    server.script = [lambda _: may_answer.wait(120) and RIGHT]
    with served("serve", folder, "--db", "board.sqlite", "--model", MODEL) as (url, _):
        browser.get(url + HOLD)
        see(browser, "Asking the model")
        may_answer.set()
        see(browser, "Proposed: 4,940 kg")
        press(browser, "a")
        see(browser, "Recorded.")
    table = run("reconcile", folder, "--db", "board.sqlite").stdout
    assert all(each in table for each in ("noted 4,940 kg", f"proposed by model {MODEL}", SECOND))
    assert len(server.requests) == 1 and KEY.encode() not in Path("board.sqlite").read_bytes()


def test_a_board_asks_nothing_without_the_flag(server, board_of, period):
    board = board_of(period(notes=HELD_NOTE))
    assert (board.get(HOLD).status_code, proposal_on(board), server.requests) == (200, "", [])


def test_a_failure_names_no_model_or_server_and_may_be_asked_again(server, board_of, period):
    server.script = [refusal(404, f"{server.url} has no {MODEL} for {KEY}"), RIGHT]
    board = board_of(period(notes=HELD_NOTE), model=MODEL)
    page = board.get(HOLD).text
    assert "No proposal" in page and not any(each in page for each in (MODEL, KEY, "127.0.0.1", 'data-key="a"'))
    assert submit(board, proposal_on(board)).status_code == 303
    assert "Proposed: 4,940 kg" in proposal_on(board) and len(server.requests) == 2


def test_a_reply_that_fails_its_checks_cannot_be_accepted(server, board_of, period):
    server.script = [reading((FIRST, 5900))]
    shown = proposal_on(board_of(period(notes=HELD_NOTE), model=MODEL))
    assert "does not carry" in shown and "<form" not in shown


def test_a_proposal_cannot_be_accepted_once_its_paper_has_changed(server, board_of, period):
    folder = period(notes=HELD_NOTE)
    shown = proposal_on(board_of(folder, model=MODEL))
    (folder / "notes/a.txt").write_text(HELD_NOTE["a.txt"].replace("60 kg", "90 kg"))
    assert submit(board_of(folder), shown).status_code == 409


def test_recorded_runs_replay_with_no_key(board_of):
    board = board_of()
    page = board.get("/runs/").text
    assert all(each in page for each in ("corpus-reader", "corpus-booked", "False clears", "TYR-0001", "held-"))
    statement = board.get("/runs/corpus-reader/statement?id=TYR-0006").text
    assert statement.count("station; it said WITHIN-TERMS") == 1 and ">Key<" in statement
    assert "The reply as it came" in board.get("/runs/held-note-model-1/statement?id=HELD-01").text
    assert {board.get(url).status_code for url in ("/runs/none/", "/runs/corpus-stub/statement?id=x")} == {404}


def test_a_statements_rows_come_from_the_graders(board_of, monkeypatch):
    board, url = board_of(), "/runs/corpus-reader/statement?id=TYR-0001"
    assert all(f"B-4004 {name}<" in board.get(url).text for name in CELLS)
    monkeypatch.delitem(CELLS, "balance")
    assert "B-4004 balance<" not in board.get(url).text


def test_the_board_opens_on_the_pair_that_is_set_and_shows_replies_as_text(server, board_of, period, run, monkeypatch):
    server.script, folder = ["<script>alert(1)</script>"], period()
    for repeat, out in enumerate(("runs/a", "runs/b", "elsewhere", "runs/broken"), 1):
        run("eval", "run", folder, "--arm", "packet-model", "--repeat", repeat, "--out", out)
    Path("runs/broken/outcomes.jsonl").write_text("{")
    monkeypatch.setenv("RECORDED_RUN", "b")
    monkeypatch.setenv("TOLLCHECK_REPEAT_RUN", "elsewhere")
    board = board_of(runs=["runs"])
    page = board.get("/runs/").text
    assert page.index("elsewhere against b") < page.index("a against b") and "the record is damaged" in page
    statement = board.get("/runs/b/statement?id=2026-03").text
    assert "&lt;script&gt;alert" in statement and "<script>alert" not in statement


def test_the_port_is_a_setting_too(no_settings, monkeypatch):
    assert port_of(None) is None
    monkeypatch.setenv("PORT", "8123")
    assert (port_of(None), port_of(0)) == (8123, 0)


def test_reviewed_periods_become_a_test_set(server, board_of, run, tmp_path):
    decided = write_period(tmp_path / "a/2026-03", notes=HELD_NOTE, processor="Wendmere")
    held = write_period(tmp_path / "b/2026-03", notes=HELD_NOTE, processor="Ashcombe")
    unseen = write_period(tmp_path / "b/2026-04", movements=MOVEMENTS.replace("170", "171"), processor="Ashcombe")
    packets = [write_packets(tmp_path / it, **{it: packet_text(it)}) / f"{it}.txt" for it in ("P-1", "P-2")]
    board = board_of(decided, held, unseen, model=MODEL)
    refused = run("eval", "key", "set", "--db", "board.sqlite")
    assert (refused.exit_code, Path("set").exists()) == (3, False)

    assert submit(board, proposal_on(board)).status_code == 303
    board_of(*packets)
    made = run("eval", "key", "set", "--db", "board.sqlite")
    assert "2026-03 of Ashcombe: 1 note still held" in made.stderr and "2026-04 of Ashcombe: it has" in made.stderr
    key = json.loads(Path("set/gold.jsonl").read_text().splitlines()[0])
    assert (key["processor"], key["batches"][0]["provided_kg"]) == ("Wendmere", 4940)
    for arm, right in (("reader", 0), ("note-model", 1)):
        said = json.loads(run("eval", "run", "set", "--arm", arm, "--out", arm, "--format", "json").stdout)
        shapes = {shape: [*counts.values()] for shape, counts in said["by_shape"].items()}
        assert (said["statements"], shapes) == (5, {"decided": [1, right], "as-read": [2, 2]})
    assert "not empty" in run("eval", "key", "set", "--db", "board.sqlite").stderr
