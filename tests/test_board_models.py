"""Proposals and runs on the board, and the key that is made from its decisions."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import Path
from threading import Event

import pytest
from conftest import MOVEMENTS, packet_text, write_packets, write_period
from scripted import FIRST, HELD_NOTE, KEY, MODEL, RIGHT, SECOND, reading, refusal
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from tollcheck.board import create_app
from tollcheck.cli.board_settings import extensions, port_of
from tollcheck.evaluation.graders import CELLS
from tollcheck.store.bundles import bundle_of
from tollcheck.store.database import Store
from tollcheck.store.desk import Desk

HOLD = "/periods/1/movement?ref=DN-11"


class Forms(HTMLParser):
    """Each form's action and fields."""

    def __init__(self, html):
        super().__init__()
        self.all = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.all.append((given["action"], {}))
        elif tag == "input" and "name" in given:
            self.all[-1][1][given["name"]] = given.get("value")


def proposal_on(board):
    return board.get(HOLD).text.partition('id="proposal"')[2].partition("</section>")[0]


def submit(board, html):
    ((action, fields),) = Forms(html).all
    return board.post(action, data=fields | {"reviewer": "Ines"})


@pytest.fixture
def board_of(no_settings, monkeypatch):
    monkeypatch.setattr("tollcheck.board.proposals._PATIENCE_S", 120)

    def board(*paths, model=None, runs=()):
        desk = Desk(Store(Path("board.sqlite"), may_create=True))
        for path in paths:
            desk.add(bundle_of(path), path)
        app = create_app(desk)
        app.extensions.update(extensions(tuple(map(Path, runs)), model, None, None))
        return app.test_client()

    return board


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    quiet = ("disable-background-networking", "disable-component-update", "disable-sync", "no-first-run")
    for flag in ("headless", "disable-gpu", *quiet, *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


@pytest.mark.skipif(not (shutil.which("chromium") and shutil.which("chromedriver")), reason="needs Chromium")
def test_a_slow_proposal_arrives_beside_its_hold_and_one_key_accepts_it(server, period, run):
    may_answer, folder = Event(), period(notes=HELD_NOTE)
    server.script = [lambda _: may_answer.wait(120) and RIGHT]
    options = ["--db", "board.sqlite", "--port", "0", "--no-browser", "--model", MODEL]
    command = [sys.executable, "-m", "tollcheck", "serve", folder, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as serving:
        try:
            with chromium() as browser:
                browser.get(serving.stdout.readline().strip().rstrip("/") + HOLD)
                assert "Asking the model" in browser.find_element("id", "proposal").text
                may_answer.set()
                WebDriverWait(browser, 60, 0.1).until(lambda _: "Proposed: 4,940 kg" in browser.page_source)
                webdriver.ActionChains(browser).send_keys("a").perform()
                WebDriverWait(browser, 60, 0.1).until(lambda _: "done=" in browser.current_url)
        finally:
            may_answer.set()
            serving.terminate()
    table = run("reconcile", folder, "--db", "board.sqlite").stdout
    assert all(each in table for each in ("noted 4,940 kg", f"Accepted the proposal of {MODEL}", SECOND))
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
