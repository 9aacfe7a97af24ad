"""`reconcile` with a board's decisions, a model and an archive, all at once."""

import json
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import NOTES

from tollcheck.store.bundles import bundle_of
from tollcheck.store.database import Store
from tollcheck.store.decisions import About, Action, Decision, Subject
from tollcheck.store.desk import Desk

DOUBT = "Only half of this went.\n"


@pytest.fixture
def model(tmp_path, monkeypatch):
    """A server that always reads 4400 kg. It keeps the questions."""
    asked = []
    reply = {"can_tell": True, "figures": [{"line": "Net weight: 4400 kg", "figure": 4400, "action": "add"}]}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": json.dumps(reply)}}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOLLCHECK_CACHE", str(tmp_path / "cache"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield ("--model", "scripted", "--base-url", f"http://127.0.0.1:{server.server_port}/v1"), asked
        server.shutdown()


def settle_the_issue(folder, db):
    desk = Desk(Store(db, may_create=True))
    version = desk.add(bundle_of(folder), folder)
    period = desk.period(version.period_id)
    batch, held = period.holds[0]
    about, seen = Subject.of(About.FIGURE, batch.batch_id, held), period.docket.evidence.of_paper(held.note.lines)
    figure = {"quantity": Decimal(2500), "quote": DOUBT, "version": version.number}
    desk.store.append(version.period_id, Decision(about, 0, Action.SETTLE, seen, "Ada", "half", **figure))


def test_people_decide_first_then_the_model_proposes_and_the_archive_is_searched(run, period, tmp_path, model):
    folder = period(notes={"a.txt": NOTES["a.txt"] + DOUBT, "b.txt": None, "c.txt": NOTES["c.txt"] + DOUBT})
    settle_the_issue(folder, tmp_path / "board.sqlite")
    (tmp_path / "archive").mkdir()
    (tmp_path / "archive" / "misfiled.txt").write_text(NOTES["b.txt"])
    flags, asked = model
    others = ("--db", tmp_path / "board.sqlite", "--archive", tmp_path / "archive", *flags)
    done = run("reconcile", folder, tmp_path / "nowhere", *others, "--format", "json")
    result = json.loads(done.stdout)
    issue, returned, output = result["statements"][0]["batches"][0]["movements"]
    assert (issue["noted"], issue["read_by"]) == (2500, "Ada")
    assert [(each["ref"], each["in_archive"]) for each in returned["candidates"]] == [("RT-21", True)]
    assert (output["status"], output["proposal"]["quantity"]) == ("held", 4400)
    assert ["GR-31" in each for each in asked] == [True]
    assert (done.exit_code, len(result["refused"])) == (3, 1)


def test_a_models_options_need_a_model_with_a_database_too(run, period, tmp_path):
    Store(tmp_path / "board.sqlite", may_create=True)
    assert run("reconcile", period(), "--db", tmp_path / "board.sqlite", "--trust-model").exit_code == 2
