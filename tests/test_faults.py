"""A killed worker, a full disk, a damaged cache, a closed pipe and Ctrl-C: a message, and nothing left behind."""

import json
import os
import resource
import signal
import sys
from pathlib import Path

import psutil
import pytest
from conftest import NOTES, write_period
from running import PATIENCE, heed_ctrl_c, left_behind, patched, scan_of, started, until, write_many

from tollcheck.core.errors import InputError
from tollcheck.core.places import Box
from tollcheck.sources.pages.cache import Cache
from tollcheck.sources.pages.words import Word

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they use Linux's signals and devices")


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return write_many(tmp_path_factory.mktemp("faults") / "many", 40)


def held_up(flag):
    """The worker that gets to P-20 says so, and waits until the flag is taken away."""
    return patched(f"""
import os, pathlib, time
from tollcheck import pipeline
load, flag = pipeline.load, pathlib.Path({str(flag)!r})
def slow(path, *rest):
    if path.stem == "P-20":
        flag.write_text(str(os.getpid()))
        while flag.exists():
            time.sleep(0.01)
    return load(path, *rest)
pipeline.load = slow
""")


def waiting_worker(flag):
    return psutil.Process(int(until(lambda: flag.exists() and flag.read_text())))


def ends_with(process, code, message):
    out, err = process.communicate(timeout=PATIENCE)
    said = [line for line in err.splitlines() if not line.endswith(" statements")]
    assert (process.returncode, out or "") == (code, ""), err
    assert message in said[0]
    assert len(said) <= 2
    assert left_behind(process) == []


def test_a_killed_worker_ends_the_run_with_nothing_written(many, tmp_path):
    with started("reconcile", many, command=held_up(tmp_path / "flag")) as process:
        worker = waiting_worker(tmp_path / "flag")
        assert worker.ppid() == process.pid
        worker.kill()
        ends_with(process, 4, f"worker process {worker.pid} was killed")


def test_ctrl_c_stops_the_workers_too(many, tmp_path):
    with started("reconcile", many, command=held_up(tmp_path / "flag"), preexec_fn=heed_ctrl_c) as process:
        waiting_worker(tmp_path / "flag")
        for each in left_behind(process):
            each.send_signal(signal.SIGINT)
        ends_with(process, 130, "stopped by Ctrl-C")


def test_workers_leave_when_the_command_is_killed(many, tmp_path):
    with started("reconcile", many, command=held_up(tmp_path / "flag")) as process:
        waiting_worker(tmp_path / "flag")
        process.kill()
        (tmp_path / "flag").unlink()
        assert "Traceback" not in process.communicate(timeout=PATIENCE)[1]
        until(lambda: not left_behind(process))


@pytest.mark.parametrize("name", ["", "P-1.txt"])
def test_a_full_device_is_told(many, name):
    with Path("/dev/full").open("w") as full, started("reconcile", many / name, stdout=full) as process:
        ends_with(process, 4, "the output cannot be written: No space left on device")


def test_a_short_result_of_another_command_is_not_lost_in_silence(tmp_path):
    arguments, env = (
        ("find", "DN-11", "--path", "route", "--in", write_period(tmp_path / "p")),
        {"PYTHONUNBUFFERED": ""},
    )
    with Path("/dev/full").open("w") as full, started(*arguments, stdout=full, env=os.environ | env) as process:
        ends_with(process, 4, "the output cannot be written")


def test_a_log_that_cannot_be_written_does_not_stop_the_run(many):
    env = os.environ | {"PYTHONUNBUFFERED": ""}
    arguments = ("reconcile", many / "P-1.txt", many / "nowhere", "--format", "answer")
    with Path("/dev/full").open("w") as full, started(*arguments, stderr=full, env=env) as process:
        out, _ = process.communicate(timeout=PATIENCE)
    assert (process.returncode, json.loads(out)["statement_id"]) == (3, "P-1")


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_file_that_fills_up_is_left_as_it_was(many, tmp_path, unbuffered):
    results, env = tmp_path / "results", os.environ | {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    results.write_text("last night's results\n")
    options = {"preexec_fn": room_for(20_000), "env": env}
    with results.open("a") as file, started("reconcile", many, stdout=file, **options) as process:
        ends_with(process, 4, "the output cannot be written")
    assert results.read_text() == "last night's results\n"


def test_a_full_temporary_folder_is_told_and_left_empty(many, tmp_path):
    command = patched("from tollcheck.bulk import spool; spool.IN_MEMORY = 0")
    env = os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    with started("reconcile", many, command=command, preexec_fn=room_for(20_000), env=env) as process:
        ends_with(process, 4, "cannot be kept in the temporary folder")
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_cannot_be_laid_out_whole_gets_no_files(tmp_path):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    with started("init", tmp_path, preexec_fn=room_for(500), env=env) as process:
        ends_with(process, 3, "the folder cannot be written")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("name", ["", "P-1.txt"])
def test_a_closed_pipe_is_told(many, name):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe, started("reconcile", many / name, stdout=pipe) as process:  # noqa: PTH123
        ends_with(process, 141, "the output was closed")


def test_a_damaged_or_unwritable_cache_is_told_and_changes_no_result(run, tmp_path, monkeypatch):
    folder = write_period(tmp_path / "2026-03", notes={"a.txt": None})
    scan_of(folder / "notes" / "a.png", NOTES["a.txt"])
    monkeypatch.setenv("TOLLCHECK_CACHE", str(tmp_path / "cache"))
    first = run("reconcile", folder, "--format", "answer").stdout
    assert json.loads(first)["batches"][0]["provided_kg"] == 5000
    (entry,) = (tmp_path / "cache" / "ocr").iterdir()
    sound = entry.read_text()
    entry.write_text(sound.replace('"5000"', '"6000"'))
    done = run("reconcile", folder, "--format", "answer")
    assert (done.stdout, "has damaged entries" in done.stderr) == (first, True)
    assert entry.read_text() == sound
    monkeypatch.setenv("TOLLCHECK_CACHE", str(entry))
    done = run("reconcile", folder, "--format", "answer")
    assert (done.stdout, "cannot be written" in done.stderr) == (first, True)


def test_the_cache_keeps_to_its_size_and_drops_what_was_used_longest_ago(tmp_path, monkeypatch):
    monkeypatch.setenv("TOLLCHECK_CACHE", str(tmp_path))
    monkeypatch.setenv("TOLLCHECK_CACHE_MB", "1")
    cache, digest, words = Cache("engine"), "a" * 64, [Word("x" * 40_000, 0.0, 0.0, 1.0, 1.0, Box(0.0, 0.0, 1.0, 1.0))]
    (tmp_path / "ocr").mkdir()
    (tmp_path / "ocr" / "mine.json").write_text("{}")
    for page in range(60):
        cache.put(digest, page, words)
        os.utime(tmp_path / "ocr" / f"{digest}-{page}.json", (page, page))
        assert cache.get(digest, 0) == words
        assert sum(path.stat().st_size for path in (tmp_path / "ocr").iterdir()) <= 1_000_000
    assert (cache.get(digest, 1), cache.get(digest, 45)) == (None, words)
    assert (tmp_path / "ocr" / "mine.json").exists()
    monkeypatch.setenv("TOLLCHECK_CACHE_MB", "1 GB")
    with pytest.raises(InputError, match="whole number of megabytes"):
        Cache("engine")
