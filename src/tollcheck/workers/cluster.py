"""The workers of a Dask cluster. The scheduler gives the tasks of one that dies to another."""

import logging
import pickle
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

from tollcheck.core.errors import TollcheckError
from tollcheck.workers import Result, Task, Workers
from tollcheck.workers.errors import RunError

_SAME_INSTALL = "Install the same tollcheck, with the same extras, on the scheduler and on every worker."
_FEWEST_IN_FLIGHT = 32


class Cluster(Workers):
    """It keeps two tasks in flight for each thread that the cluster has at the start."""

    def __init__(self, address: str) -> None:
        self._address, self._client = address, _connect(address)
        super().__init__(max(2 * sum(self._client.nthreads().values()), _FEWEST_IN_FLIGHT))

    def call(self, function: Callable[[Task], Result], task: Task) -> Result:
        from distributed import KilledWorker

        # As bytes, so that Dask does not search the task for others, and the scheduler does not unpack it.
        packed = pickle.dumps((function, task))
        try:
            done = self._client.submit(_run, _build(), packed, pure=False).result()
        except TollcheckError:
            raise
        except KilledWorker as error:
            cause = "one task killed every cluster worker that it was given to"
            raise RunError(cause, "See the workers' logs; give each more memory.") from error
        except Exception as error:
            if isinstance(error, CancelledError) or self._client.status != "running":
                raise RunError(f"the cluster at {self._address} was lost", "Start it, and run again.") from error
            raise RunError(f"a task failed on the cluster: {error!r}", _SAME_INSTALL) from error
        return cast(Result, pickle.loads(done))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._client.close()
        super().close()


def _connect(address: str) -> Any:
    import dask.config
    import distributed

    # What goes wrong is told once, by a RunError. Large tasks are meant: workers have no other way to the files.
    for name in ("tornado", "asyncio", *(each for each in logging.root.manager.loggerDict if "distributed" in each)):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    warnings.filterwarnings("ignore", "Sending large graph")
    client_class: Any = distributed.Client
    try:
        client = client_class(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        remedy = "Give the address that `dask scheduler` printed, such as tcp://10.0.0.5:8786."
        raise RunError(f"no Dask scheduler could be reached at {address}: {error}", remedy) from error
    try:
        client.wait_for_workers(1, timeout=dask.config.get("distributed.comm.timeouts.connect"))
    except TimeoutError as error:
        client.close()
        raise RunError(f"the cluster at {address} has no workers", f"Start some: `dask worker {address}`.") from error
    return client


@cache
def _build() -> str:
    """A digest of the code and its word lists, since two installs of one version number may differ."""
    home = Path(__file__).parent.parent
    files = (path for path in home.rglob("*") if path.suffix in (".py", ".toml", ".tsv"))
    digests = sorted(sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest() for path in files)
    return sha256(b"".join(digests)).hexdigest()


def _run(build: str, packed: bytes) -> bytes:
    if build != _build():
        raise RunError("a cluster worker has another build of tollcheck", _SAME_INSTALL)
    function, task = pickle.loads(packed)
    return pickle.dumps(function(task))
