"""The database: what it keeps, what it refuses, and what is left when a write is cut short."""

import json
import pickle
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest
from boards import HELD, MOVEMENT, Board, files_in

from tollcheck.core.errors import InputError
from tollcheck.store import cache, desk, schema
from tollcheck.store.database import Store
from tollcheck.store.decisions import Conflict

TABLES = ("originals", "periods", "versions", "files", "decisions")
# The server itself, but it is killed with a transaction open: just after it has written a row to one table.
DYING = """
import os, signal, sqlite3, sys
from tollcheck.cli import main

class Dying(sqlite3.Connection):
    def execute(self, query, *values):
        cursor = super().execute(query, *values)
        if query.startswith(f"INSERT INTO {sys.argv[1]} "):
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return cursor

connect = sqlite3.connect
sqlite3.connect = lambda *given, **named: connect(*given, **named, factory=Dying)
main(["serve", "--no-browser", "--port", "0", *sys.argv[2:]])
"""


@pytest.fixture
def folder(period):
    return period(notes=HELD)


@pytest.fixture
def board(tmp_path, folder):
    own = Board(tmp_path / "board.db", folder)
    own.settle()
    return own


def sql(db, query):
    with closing(sqlite3.connect(db)) as connection, connection:
        return connection.execute(query).fetchall()


def dump(db):
    with closing(sqlite3.connect(db)) as connection:
        return [*connection.iterdump(), *connection.execute("PRAGMA user_version")]


@pytest.mark.parametrize("table", TABLES)
def test_no_row_can_be_changed_or_removed(board, table):
    for query in (f"DELETE FROM {table}", f"UPDATE {table} SET rowid = rowid + 100"):
        with pytest.raises(sqlite3.IntegrityError, match="only ever added to"):
            sql(board.db, query)


def test_a_database_of_the_first_schema_keeps_its_meaning(tmp_path):
    """The file is never made again: it stands for the records that users already have."""
    with closing(sqlite3.connect(tmp_path / "old.db")) as connection:
        connection.executescript(Path(__file__).with_name("board_schema_1.sql").read_text("utf-8"))
    own = Board(tmp_path / "old.db")
    assert own.standings == ["undone", "recorded", "in force", "in force", "in force", "in force"]
    assert (own.batch.provided, own.batch.returned, own.batch.verdict) == (5040, 170, "UNRECONCILED")
    assert own.period.open_findings == []


def test_a_migration_that_fails_midway_leaves_all_as_it_was(board, monkeypatch):
    before, released, step = dump(board.db), schema.MIGRATIONS, "ALTER TABLE decisions ADD COLUMN later TEXT"
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (step,), ("CREATE TABLE more (id)", "this is no SQL")))
    with pytest.raises(InputError):
        Store(board.db)
    assert dump(board.db) == before
    monkeypatch.setattr(schema, "MIGRATIONS", (*released, (step,)))
    assert Board(board.db).standings == ["in force"]
    assert sql(board.db, "PRAGMA user_version") == [(len(released) + 1,)]


@pytest.mark.parametrize(
    ("pragma", "told"), [("user_version = 999", "a newer tollcheck"), ("application_id = 7", "not a tollcheck")]
)
def test_a_newer_or_foreign_database_is_refused_untouched(board, folder, run, pragma, told):
    sql(board.db, f"PRAGMA {pragma}")
    before = board.db.read_bytes()
    for command in (["serve", "--no-browser"], ["reconcile", folder]):
        result = run(*command, "--db", board.db)
        assert result.exit_code == 3 and told in result.stderr
    assert board.db.read_bytes() == before


def test_a_database_that_is_missing_or_is_text_is_named(folder, run, tmp_path):
    assert "no such database" in run("reconcile", folder, "--db", tmp_path / "none.db").stderr
    before = files_in(folder)
    result = run("serve", "--db", folder / "statement.csv")
    assert result.exit_code == 3 and "statement.csv" in result.stderr and files_in(folder) == before


def test_a_server_killed_while_it_records_loses_nothing_and_the_form_can_be_sent_again(board):

    before, form = dump(board.db), board.form(MOVEMENT, "/figure")
    typed = {"quantity": "5040", "why": "second look", "reviewer": "clerk"}
    command = [sys.executable, "-c", DYING, "decisions", "--db", board.db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip().rstrip("/") + form[0]
            with pytest.raises(OSError):
                build_opener(ProxyHandler({})).open(url, urlencode(form[1] | typed).encode())
        finally:
            server.kill()
    assert board.db.with_name("board.db-journal").exists() and dump(board.db) == before
    again = Board(board.db)
    assert [again.send(form, **typed).status_code for _ in range(2)] == [200, 200]
    assert [each.quantity for each in again.store.decisions(1)] == [5000, 5040]


def test_a_server_killed_while_it_adds_a_period_keeps_no_half_of_it(board, folder):
    before, other = dump(board.db), shutil.copytree(folder, folder.with_name("2026-04"))
    subprocess.run([sys.executable, "-c", DYING, "files", other, "--db", board.db], timeout=120)
    assert board.db.with_name("board.db-journal").exists() and dump(board.db) == before
    assert len(Board(board.db, other).store.periods()) == 2


def test_decisions_sent_together_are_recorded_all_or_none(board):
    (first,) = board.store.decisions(1)
    with pytest.raises(Conflict):
        board.store.append(1, replace(first, follows=first.id, why="fits"), replace(first, why="out of date"))
    assert board.store.decisions(1) == [first]


def test_a_figure_that_a_model_proposed_says_so_everywhere(board, folder, run):
    (first,) = board.store.decisions(1)
    board.store.append(1, replace(first, follows=first.id, quantity=Decimal(5040), proposed_by="tiny-1"))
    assert sql(board.db, "SELECT proposed_by FROM decisions ORDER BY id") == [("",), ("tiny-1",)]
    for url in (MOVEMENT, "/periods/1/batch?batch=A-1", "/periods/1/exports/html"):
        assert "clerk, proposed by model tiny-1" in board.read(url)
    assert "proposed by model tiny-1" in run("reconcile", folder, "--db", board.db).stdout


def test_reconcile_applies_decisions_until_the_paper_changes(board, folder, run, tmp_path):
    def answer(path):
        result = run("reconcile", path, "--db", board.db, "--format", "answer")
        return json.loads(result.stdout)["batches"][0], result.stderr

    before, moved = board.db.read_bytes(), shutil.copytree(folder, tmp_path / "elsewhere" / "2026-03")
    (moved / "notes" / "a.txt").rename(moved / "notes" / "renamed.txt")
    batch, _ = answer(moved)
    assert batch["verdict"] == "WITHIN-TERMS" and batch["decided"] == [{"ref": "DN-11", "read_by": "clerk"}]
    (folder / "notes" / "a.txt").write_text(HELD["a.txt"].replace("17,400", "17,410"))
    batch, told = answer(folder)
    assert batch["verdict"] is None and "decision 1 is not applied" in told
    assert board.db.read_bytes() == before


def test_an_unchanged_folder_does_not_undo_what_was_added_on_the_board(board, folder):
    before = files_in(folder)
    board.add({"late.txt": "Despatch note DN-55\nNet weight: 10 kg\n"})
    assert "2026-03/notes/late.txt" in Board(board.db, folder).period.files
    assert files_in(folder) == before and sql(board.db, "SELECT count(*) FROM originals") == [(len(before) + 1,)]


def test_a_changed_folder_says_which_of_the_boards_files_it_leaves_behind(board, folder, run, monkeypatch):
    monkeypatch.setattr("tollcheck.board.server.Server.run", lambda server, *_, **__: server._socket.close())
    board.add({"late.txt": "Despatch note DN-55\nNet weight: 10 kg\n"})
    assert "late.txt" not in run("serve", folder, "--db", board.db, "--port", 0).stderr
    (folder / "notes" / "more.txt").write_text("Despatch note DN-56\nNet weight: 20 kg\n")
    assert "stay in version 2: 2026-03/notes/late.txt" in run("serve", folder, "--db", board.db, "--port", 0).stderr


def test_a_restart_reads_nothing_again_unless_the_cache_is_damaged_or_of_other_code(tmp_path, folder, monkeypatch):
    def reads_on_restart():
        reads.clear()
        assert Board(tmp_path / "board.db").period.statement == first
        return len(reads)

    monkeypatch.setenv("TOLLCHECK_CACHE", str(tmp_path / "cache"))
    first, reads, read_bundle = Board(tmp_path / "board.db", folder).period.statement, [], desk.read_bundle
    monkeypatch.setattr(desk, "read_bundle", lambda *given: reads.append(1) or read_bundle(*given))
    assert reads_on_restart() == 0
    (entry,) = (tmp_path / "cache" / "read").iterdir()
    entry.write_bytes(entry.read_bytes().replace(b"4400", b"4401"))
    assert (reads_on_restart(), reads_on_restart()) == (1, 0)
    entry.write_bytes(cache._seal(entry, data := pickle.dumps(Path())) + b"\n" + data)
    assert reads_on_restart() == 1
    monkeypatch.setattr(cache, "_installation", lambda: b"another release")
    assert reads_on_restart() == 1
