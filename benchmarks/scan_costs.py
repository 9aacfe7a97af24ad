"""What one scanned page costs a worker, the command and Dask. It needs the `all` extra, and Linux.

python benchmarks/scan_costs.py [--quality office]
"""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import psutil
from distributed import LocalCluster
from tickets import write_period

from tollcheck import bulk, pipeline
from tollcheck.bulk.dispatch import dispatching
from tollcheck.bulk.spool import Spool
from tollcheck.workers.cluster import Cluster

TASKS = 500


def cpu_seconds() -> tuple[float, float]:
    """Of this process, and of its workers."""
    return time.process_time(), sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children())


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def reconcile(warm_up: Path, period: Path, pages: int) -> None:
    loaders = pipeline.loaders([warm_up, period], None, None)
    with closing(Spool()) as spool, dispatching(loaders, None) as dispatch:
        for index, what in ((0, ""), (1, "new"), (1, "cached")):
            before = cpu_seconds()
            report = bulk.reconcile(dispatch, [[index]], "answer", spool, lambda *_: None)
            assert not report.refused
            own, workers = ((now - then) * 1000 / pages for now, then in zip(cpu_seconds(), before, strict=True))
            if what:
                print(f"a {what} page: {workers:.1f} ms of the workers' CPU, {own:.1f} ms of the command's")
        print(f"a worker's peak memory: {max(map(peak_megabytes, psutil.Process().children())):.0f} MB")


def send(scans: Sequence[bytes]) -> None:
    """Tasks that carry a page and do nothing. The scheduler runs in this process."""
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as local, Cluster(local.scheduler_address) as cluster:
        list(cluster.map(len, scans))
        before = time.process_time()
        list(cluster.map(len, (scans[each % len(scans)] for each in range(TASKS))))
        print(f"sending a page: {(time.process_time() - before) * 1000 / TASKS:.1f} ms of the command and scheduler")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quality", default="office", help="as in tickets.py")
    quality = parser.parse_args().quality
    with tempfile.TemporaryDirectory(prefix="tollcheck-scans-") as scratch:
        cache, period, warm_up = (Path(scratch, name) for name in ("cache", "period", "warm-up"))
        os.environ |= {"TOLLCHECK_CACHE": str(cache), "TOLLCHECK_CORES": "2"}
        write_period(period, 7, quality)
        shutil.copytree(period, warm_up)
        for path in sorted((warm_up / "notes").iterdir())[4:]:
            path.unlink()
        for path in sorted((period / "notes").iterdir())[:4]:
            path.unlink()
        scans = [path.read_bytes() for path in sorted((period / "notes").iterdir())]
        print(f"{len(scans)} pages of {sum(map(len, scans)) / len(scans) / 1000:.0f} kB each")
        reconcile(warm_up, period, len(scans))
        entries = [path.stat().st_size for path in cache.rglob("*.json")]
        print(f"a page in the cache: {sum(entries) / len(entries) / 1000:.1f} kB")
        send(scans)


if __name__ == "__main__":
    main()
