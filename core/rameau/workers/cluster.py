"""The same work on a Dask cluster. Each of its threads drives a process of a `WorkerPool`."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rameau.base.problems import RameauError
from rameau.cache.entries import save_entries
from rameau.plugin.faults import describe
from rameau.plugin.packages import CORE_PACKAGES, package_files
from rameau.plugin.registry import registry
from rameau.workers.attempts import Outcome, T, Task
from rameau.workers.file_transfer import Files, MirrorFolder, for_sending, packed
from rameau.workers.pool import WorkerPool

Code = dict[str, str | None]
"""The hash of each package, by name."""

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 30
_FEWEST_THREADS = 16  # Workers may yet join.
_SAME_CODE_HINT = (
    "install the same Rameau and plugins on the scheduler and every worker, and restart them"
)


class Cluster:
    def __init__(self, address: str, local_pool: WorkerPool, jobs: int) -> None:
        """Connect. Inputs that cannot be sent run in `local_pool`, at most `jobs` at a time."""
        if not find_spec("distributed"):
            hint = 'in a clone of Rameau, run pip install ".[cluster]"'
            raise RameauError("--scheduler needs Dask", hint=hint)
        from distributed import Client

        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._address, self._pool, self._slots = address, local_pool, threading.Semaphore(jobs)
        names = {*CORE_PACKAGES, *(i.entry.module.partition(".")[0] for i in registry().installed)}
        self._code = {name: _digest(name) for name in names}
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            hint = "start one with `dask scheduler`, and give its address, as tcp://host:8786"
            raise RameauError(f"no Dask scheduler answers at {address}", hint=hint) from None
        try:
            self._client.wait_for_workers(1, _FIRST_WORKER_SECONDS)
            # A worker that lacks a plugin would die of a task that needs it.
            self._client.run(_check_code, self._code)
            self.width = max(_FEWEST_THREADS, 2 * sum(self._client.nthreads().values()))
        except Exception as error:
            self.close()
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> RameauError:
        cluster = f"the cluster at {self._address}"
        if isinstance(error, RameauError):
            return error
        if isinstance(error, TimeoutError):
            hint = f"start some with `dask worker {self._address}`"
            return RameauError(f"{cluster} has no workers", hint=hint)
        if isinstance(error, CancelledError | OSError):
            return RameauError(f"{cluster} has gone", hint="try again, which goes on from here")
        return RameauError(f"{cluster} failed: {describe(error)}", hint=_SAME_CODE_HINT)

    def attempt(self, seconds: float, tasks: Sequence[Task[T]]) -> list[Outcome[T]]:
        items = [for_sending(item) for item, _ in tasks]
        sent = [(item, work) for item, (_, work) in zip(items, tasks, strict=True)]
        # As arguments, Dask would look for tasks of its own in them.
        call = partial(_on_worker, self._code, seconds, sent, list(map(packed, items)))
        try:
            outcomes = self._client.submit(call, pure=False).result()
        except Exception as error:
            raise self._explained(error) from None
        for outcome, (item, _) in zip(outcomes, tasks, strict=True):
            save_entries(item.identity, outcome.entries if outcome else {})
        pairs = zip(outcomes, tasks, strict=True)
        return [outcome or self._attempt_locally(seconds, task) for outcome, task in pairs]

    def _attempt_locally(self, seconds: float, task: Task[T]) -> Outcome[T]:
        with self._slots:
            return self._pool.attempt(seconds, [task])[0]

    def close(self) -> None:
        self._client.close()


@cache
def _digest(package: str) -> str | None:
    """Return a hash of a package's files, or `None` if it is not installed."""
    files = package_files(package, neighbours=False)
    hashes = (hashlib.blake2b(Path(file).read_bytes()).digest() for file in files)
    return hashlib.blake2b(b"".join(sorted(hashes))).hexdigest() if files else None


def _check_code(code: Code) -> None:
    """Raise unless this worker has the client's code, under whose hash results are cached."""
    for package in sorted(code):
        if _digest(package) != code[package]:
            which = "another" if _digest(package) else "no"
            raise RameauError(
                f"a worker of the cluster has {which} {package}", hint=_SAME_CODE_HINT
            )


@cache
def _pool() -> WorkerPool:
    return WorkerPool()


def _on_worker(
    code: Code, seconds: float, tasks: Sequence[Task[T]], bundles: Sequence[Files | None]
) -> list[Outcome[T] | None]:
    """Return the outcome of each task, or `None` for one that must run on the client."""
    _check_code(code)
    with TemporaryDirectory(prefix="rameau-", ignore_cleanup_errors=True) as folder:
        mirror = MirrorFolder(Path(folder))
        moved = {}
        for index, ((item, work), files) in enumerate(zip(tasks, bundles, strict=True)):
            if files is not None and (mirrored := mirror.unpacked(item, files)):
                moved[index] = mirrored, work
        done = dict(zip(moved, _pool().attempt(seconds, list(moved.values())), strict=True))
    return [mirror.restored(done.get(index)) for index in range(len(tasks))]
