"""`reconcile` with a board's decisions, a model and an archive, all at once."""

import json
from decimal import Decimal

from conftest import NOTES
from scripted import MODEL, reading

from tollcheck.store.bundles import bundle_of
from tollcheck.store.database import Store
from tollcheck.store.decisions import About, Action, Decision, Subject
from tollcheck.store.desk import Desk

DOUBT = "Only half of this went.\n"


def settle_the_issue(folder, db):
    desk = Desk(Store(db, may_create=True))
    version = desk.add(bundle_of(folder), folder)
    period = desk.period(version.period_id)
    batch, held = period.holds[0]
    about, seen = Subject.of(About.FIGURE, batch.batch_id, held), period.docket.evidence.of_paper(held.note.lines)
    figure = {"quantity": Decimal(2500), "quote": DOUBT, "version": version.number}
    desk.store.append(version.period_id, Decision(about, 0, Action.SETTLE, seen, "Ada", "half", **figure))


def test_people_decide_first_then_the_model_proposes_and_the_archive_is_searched(run, period, tmp_path, server):
    folder = period(notes={"a.txt": NOTES["a.txt"] + DOUBT, "b.txt": None, "c.txt": NOTES["c.txt"] + DOUBT})
    settle_the_issue(folder, tmp_path / "board.sqlite")
    (tmp_path / "archive").mkdir()
    (tmp_path / "archive" / "misfiled.txt").write_text(NOTES["b.txt"])
    server.script = [reading(("Net weight: 4400 kg", 4400))]
    others = ("--db", tmp_path / "board.sqlite", "--archive", tmp_path / "archive", "--model", MODEL)
    done = run("reconcile", folder, tmp_path / "nowhere", *others, "--format", "json")
    result = json.loads(done.stdout)
    issue, returned, output = result["statements"][0]["batches"][0]["movements"]
    assert (issue["noted"], issue["read_by"]) == (2500, "Ada")
    assert [(each["ref"], each["in_archive"]) for each in returned["candidates"]] == [("RT-21", True)]
    assert (output["status"], output["proposal"]["quantity"]) == ("held", 4400)
    assert ["GR-31" in each for each in server.questions] == [True]
    assert (done.exit_code, len(result["refused"])) == (3, 1)


def test_a_models_options_need_a_model_with_a_database_too(run, period, tmp_path):
    Store(tmp_path / "board.sqlite", may_create=True)
    assert run("reconcile", period(), "--db", tmp_path / "board.sqlite", "--trust-model").exit_code == 2
