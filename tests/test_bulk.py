"""A run on workers gives the bytes of a run in one process."""

import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import NOTES, packet_text, write_packets, write_period
from hypothesis import given, settings
from hypothesis import strategies as st
from months import TELLINGS, write_month
from msgspec.structs import replace
from running import PATIENCE, patched, scan_of, started, write_many

import tollcheck
from tollcheck import bulk, pipeline
from tollcheck.bulk import pieces
from tollcheck.bulk.dispatch import dispatching
from tollcheck.bulk.spool import Spool
from tollcheck.workers import Workers, cores
from tollcheck.workers.processes import Processes

FORMATS = ["table", "answer", "json", "csv"]
DEMO = Path(tollcheck.__file__).parent / "demo"


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """References booked again, carried stock, a load in transit, a candidate, refusals and awkward text."""
    top, t = tmp_path_factory.mktemp("mixed"), TELLINGS[1]
    many = write_many(top / "many", 24)
    (many / "P-7.txt").write_text("cut short")
    stock = {"carry_stock": True, "processor": 'Mill "Ä", Ltd', "transit_days": 3}
    late = {"I2": t.note("I2", "issue", 10, "2026-03-31")}
    write_month(top / "a" / "2026-04", t, {"I2": ("issue", 10)}, {"I2": None}, {"opening": 40}, **stock)
    write_month(top / "b" / "2026-03", t, notes=late, row={"consumed": 900, "closing": 50}, **stock)
    write_period(top / "c" / "2026-03", notes={"a.txt": NOTES["a.txt"].replace("DN-11", "DN-17")})
    return [top / "a", many, top / "nowhere", top / "b", top / "c", DEMO]


@pytest.fixture(scope="module")
def whole(mixed):
    return tollcheck.reconcile(*mixed)


@pytest.mark.parametrize("format_", FORMATS)
def test_worker_processes_give_the_bytes_of_one_process(mixed, whole, format_):
    topics = {each.topic for statement in whole.statements for each in statement.observations}
    assert {"booked-earlier", "stock-break", "in-transit", "near-match"} <= topics
    assert len(pipeline.in_tasks(pipeline.loaders(mixed, None, None))) > 4
    with started("reconcile", *mixed, "--format", format_, text=False) as process:
        out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (3, tollcheck.render(whole, format_).encode())
    assert err.decode().endswith("".join(f"tollcheck: {each}\n" for each in whole.refused))


def test_workers_that_cannot_be_forked_start_afresh_as_on_macos_and_windows(tmp_path):
    folder = write_many(tmp_path / "many", 24)
    command = patched("import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()")
    with started("reconcile", folder, command=command) as process:
        assert process.communicate(timeout=PATIENCE)[0] == tollcheck.render(tollcheck.reconcile(folder))


def test_the_number_of_cores_can_be_set(run, mixed, monkeypatch):
    monkeypatch.setenv("TOLLCHECK_CORES", "7")
    assert cores() == 7
    monkeypatch.setenv("TOLLCHECK_CORES", "0")
    assert '"0" is not a number of cores' in run("reconcile", *mixed).stderr


def test_the_joined_json_is_laid_out_as_one_document(whole):
    for result in (whole, replace(whole, statements=())):
        text = tollcheck.render(result, "json")
        assert text == json.dumps(json.loads(text), indent=1, ensure_ascii=False) + "\n"


def on_threads(paths, format_):
    loaders = pipeline.loaders(paths, None, None)
    with closing(Spool()) as spool, dispatching(loaders, Workers(2)) as dispatch:
        tasks = [[index] for index in range(len(loaders))]
        return "".join(bulk.reconcile(dispatch, tasks, format_, spool, lambda *_: None).text)


MONTH = st.tuples(
    st.integers(1, 4),
    st.sampled_from([{}, {"processor": "One"}, {"processor": "Two"}]),
    st.sampled_from([{}, {}, {"carry_stock": True}, {"transit_days": 25}]),
    st.sampled_from(["booked", "noted", "both", "neither"]),
)


@settings(max_examples=15)
@given(st.lists(MONTH, min_size=2, max_size=5), st.sampled_from(FORMATS))
def test_any_mix_of_periods_and_options_gives_the_same(tmp_path_factory, months, format_):
    top, t = tmp_path_factory.mktemp("months"), TELLINGS[1]
    for number, (month, name, options, has) in enumerate(months):
        detail = {"I2": ("issue", 10)} if has in ("booked", "both") else {}
        note = t.note("I2", "issue", 10, f"2026-0{month}-20") if has in ("noted", "both") else None
        folder = top / f"2026-0{month} {number}"
        write_month(folder, t, detail, {"I2": note}, **name, **options)
    paths = sorted(top.iterdir(), key=lambda path: path.name[-1])
    assert on_threads(paths, format_) == tollcheck.render(tollcheck.reconcile(*paths), format_)


def test_text_that_outgrows_memory_and_a_long_account_give_the_same(mixed, whole, monkeypatch):
    monkeypatch.setattr("tollcheck.bulk.MOST_PERIODS_A_TASK", 2)
    monkeypatch.setattr("tollcheck.bulk.spool.IN_MEMORY", 20_000)
    assert on_threads(mixed, "json") == tollcheck.render(whole, "json")


def test_a_gate_that_fails_on_the_last_statement_leaves_nothing_written(run, tmp_path, monkeypatch):
    close = pieces.Account.close

    def tampered(account):
        for each in close(account):
            yield replace(each, batches=(replace(each.batches[0], output=1),)) if each.statement_id == "P-9" else each

    monkeypatch.setattr(pieces.Account, "close", tampered)
    monkeypatch.setattr("tollcheck.cli.reconciling._connect", lambda *_: Workers(2))
    done = run("reconcile", write_many(tmp_path / "many", 10), "--format", "answer", "--cluster", "threads")
    assert (done.exit_code, done.stdout) == (4, "")
    assert "P-9.txt, batch A-1: the output total" in done.stderr


def test_a_workers_scans_are_recognised_as_tasks_and_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("TOLLCHECK_CACHE", str(tmp_path / "cache"))
    folder = write_period(tmp_path / "2026-03", notes={"a.txt": None})
    scan_of(folder / "notes" / "a.png", NOTES["a.txt"])
    paths = [write_many(tmp_path / "many", 24), folder]
    with started("reconcile", *paths, "--format", "answer") as process:
        out, _ = process.communicate(timeout=PATIENCE)
    assert json.loads(out.splitlines()[-1])["batches"][0]["provided_kg"] == 5000
    assert len(list((tmp_path / "cache" / "ocr").iterdir())) == 1
    assert out == tollcheck.render(tollcheck.reconcile(*paths), "answer")


def _pid(_):
    return os.getpid()


def _nothing():
    pass


def test_processes_last_for_many_tasks_and_hand_back_errors():
    with Processes(2, _nothing) as workers:
        assert len(set(workers.map(_pid, range(20))) - {os.getpid()}) == 2
        assert list(workers.map(int, "123")) == [1, 2, 3]
        with pytest.raises(ValueError, match="invalid literal"):
            workers.call(int, "x")


def loaded_by(code, *arguments):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


def test_a_small_run_starts_no_workers_and_loads_no_other_command(tmp_path):
    folder = write_packets(tmp_path, A=packet_text("A").replace("NOTE DN-11", "NOTE DN-17"))
    loaded = loaded_by("from tollcheck.cli import main; main()", "reconcile", folder, "--format", "answer")
    assert "tollcheck.report.machine" in loaded
    unwanted = ("workers", "bulk", "finder", "store", "cli.board", "cli.grading", "cli.evaluation", "report.table")
    assert not loaded & {"multiprocessing", *(f"tollcheck.{name}" for name in unwanted)}


def test_the_api_starts_no_processes_so_a_script_needs_no_guard(tmp_path):
    code = "import tollcheck; assert len(tollcheck.reconcile(sys.argv[1]).statements) == 30"
    assert not loaded_by(code, write_many(tmp_path / "many", 30)) & {"multiprocessing", "tollcheck.bulk"}
