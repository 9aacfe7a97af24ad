"""A real Dask scheduler on loopback, with two worker processes to which the user's paths mean nothing."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, chdir, contextmanager
from types import SimpleNamespace

import cloudpickle
import dask.config
import pytest
from conftest import NOTES, write_period
from distributed import Client
from running import PATIENCE, heed_ctrl_c, scan_of, started, until, write_many

import tollcheck
from tollcheck.workers import cluster as cluster_module
from tollcheck.workers.errors import RunError

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # Workers cannot import this file.


@contextmanager
def dask_cluster(folder):
    file = folder / "scheduler.json"
    options = {"command": [sys.executable, "-m"], "cwd": folder, **QUIET}
    options["env"] = os.environ | {"TOLLCHECK_CACHE": str(folder / "cache"), "DASK_TEMPORARY_DIRECTORY": str(folder)}
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            started("distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", file, **options)
        )
        worker = ("distributed.cli.dask_worker", *LOOPBACK, "--scheduler-file", file, "--nthreads", 1, "--no-nanny")
        workers = [stack.enter_context(started(*worker, **options)) for _ in range(2)]
        until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False, timeout=PATIENCE) as client:
            client.wait_for_workers(2, timeout=PATIENCE)
            yield SimpleNamespace(address=address, client=client, workers=workers, scheduler=scheduler, folder=folder)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def locally(folder, *paths):
    with chdir(folder):
        return tollcheck.render(tollcheck.reconcile(*paths), "json")


def test_packets_scans_and_refusals_give_the_local_bytes(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("TOLLCHECK_CACHE", str(tmp_path / "cache"))
    write_many(tmp_path / "many", 20)
    for month in ("2026-03", "2026-04"):
        write_period(tmp_path / "mill" / month, notes={"a.txt": None}, carry_stock=True)
    scan_of(tmp_path / "mill" / "2026-03" / "notes" / "a.png", NOTES["a.txt"])
    paths = ("many", "mill", "nowhere")
    with started("reconcile", *paths, "--format", "json", "--cluster", cluster.address, cwd=tmp_path) as process:
        out, err = process.communicate(timeout=PATIENCE)
    assert process.returncode == 3, err
    assert '"file": "mill/2026-03/notes/a.png"' in out
    assert out == locally(tmp_path, *paths)
    assert any(cluster.client.run(lambda: "onnxruntime" in sys.modules).values())
    assert not (cluster.folder / "cache").exists()


def test_a_worker_with_other_code_is_refused(cluster, monkeypatch):
    with cluster_module.Cluster(cluster.address) as workers:
        assert workers.call(abs, -1) == 1
        monkeypatch.setattr(cluster_module, "_build", lambda: "another")
        with pytest.raises(RunError, match="another build"):
            workers.call(abs, -1)


def stall(flag):
    """The worker does a few statements, and stops in the middle of its task until the flag is taken away."""
    import time
    from pathlib import Path

    from tollcheck.bulk import pieces

    close, seen = pieces.close_together, []

    def stalling(*arguments):
        seen.append(None)
        if len(seen) == 4:
            Path(flag).touch()
            while Path(flag).exists():
                time.sleep(0.01)
        return close(*arguments)

    pieces.close_together = stalling


def test_a_worker_killed_halfway_changes_nothing(cluster, tmp_path):
    write_many(tmp_path / "many", 48)
    victim, flag = cluster.workers[0], tmp_path / "stalled"
    (address,) = (each for each, pid in cluster.client.run(os.getpid).items() if pid == victim.pid)
    cluster.client.run(stall, flag=str(flag), workers=[address])
    with started("reconcile", "many", "--format", "json", "--cluster", cluster.address, cwd=tmp_path) as process:
        until(flag.exists)
        victim.kill()
        out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (0, locally(tmp_path, "many")), err


def test_ctrl_c_leaves_no_task_on_the_cluster(cluster, tmp_path):
    folder, flag = write_many(tmp_path / "many", 48), tmp_path / "stalled"
    cluster.client.run(stall, flag=str(flag))
    with started("reconcile", folder, "--cluster", cluster.address, preexec_fn=heed_ctrl_c) as process:
        until(flag.exists)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=PATIENCE)
    flag.unlink()
    assert (process.returncode, out) == (130, "")
    assert "Traceback" not in err, err
    until(lambda: not cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))


def test_a_scheduler_that_goes_away_ends_the_run_with_a_message(cluster, tmp_path):
    """The last test of the cluster, since it ends it."""
    write_many(tmp_path / "many", 48)
    flag, soon = tmp_path / "stalled", os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
    cluster.client.run(stall, flag=str(flag))
    cluster.client.close()
    with started("reconcile", tmp_path / "many", "--cluster", cluster.address, env=soon) as process:
        until(flag.exists)
        cluster.scheduler.kill()
        out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (4, "")
    assert "was lost" in err
    assert "Traceback" not in err, err


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "pigeon://127.0.0.1:{port}"])
def test_no_scheduler_at_the_address_is_told(run, period, address):
    with socket.socket() as unheard, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        unheard.bind(("127.0.0.1", 0))
        done = run("reconcile", period(), "--cluster", address.format(port=unheard.getsockname()[1]))
    assert (done.exit_code, done.stdout) == (4, "")
    assert "no Dask scheduler could be reached" in done.stderr
