"""Distributing the work on each input to this process, to worker processes or to a cluster."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from math import inf
from typing import TYPE_CHECKING, Any

from rameau.base.limits import MAX_SECONDS, TIMEOUT
from rameau.base.problems import UsageError, check_at_least, warn
from rameau.base.progress import check_cancelled, progress
from rameau.inputs.input import Input
from rameau.workers.attempts import Outcome, T, Task, attempt, attempt_in_time

if TYPE_CHECKING:
    from rameau.inputs.loading import LoadedScore

_CHUNK_FILES = 8  # Small files are sent to a worker together.
_CHUNK_BYTES = 100_000
_FEWEST_CHUNKS = 16  # For each worker, so that all finish at about the same time.
_FEW_FILES = 100  # With more files than this, their order hardly changes the total time.
_FEW_HEADS = 5_000  # Notes that are analysed in the time that workers take to start.
_AHEAD = 16  # Chunks under way for each worker, which bounds the results that wait in memory.
_LEAD = 1000  # Results that may wait for a slow one, where they are wanted in order.

_Chunk = tuple[int, list[Task[Any]]]
"""The index of its first task, and the tasks."""
_Attempt = Callable[[Sequence[Task[Any]]], list[Outcome[Any]]]


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """How many processes; `None` for one on each core, and 0 to work in this one."""
    scheduler: str | None = None
    """The address of a Dask cluster, which then does the work."""
    timed: bool = False
    """Whether work in this process has the time limit that a worker's has."""

    def __post_init__(self) -> None:
        if self.jobs is not None:
            check_at_least("jobs", self.jobs, 0)

    def for_inputs(self, inputs: Sequence[Input]) -> Workers:
        """Return the workers for some inputs.

        By default a single input runs in this process. So do a few small pieces that are in
        memory, which take less time than it takes to start a worker.
        """
        sizes = (item.held.heads if item.held else inf for item in inputs)
        few = len(inputs) < 2 or sum(sizes) < _FEW_HEADS
        return Workers(0, timed=True) if few and self == Workers() else self

    def run(
        self, tasks: Iterable[Task[T]], count: int, lead: float = inf
    ) -> Generator[tuple[int, Outcome[T]], None, None]:
        """Yield the index and the outcome of each task as it finishes.

        No task starts while one that is more than `lead` places before it is unfinished.
        """
        here = self.jobs == 0 and not self.scheduler
        work = partial(attempt_in_time, _timeout()) if self.timed else attempt
        with ExitStack() as stack:
            done = (
                enumerate(map(work, tasks)) if here else self._parallel(tasks, count, lead, stack)
            )
            yield from progress(done, "Reading scores", count)

    def each(self, inputs: Sequence[Input], work: Callable[[LoadedScore], T]) -> Iterator[T]:
        """Yield the result of each usable input, in order, and report the problems of all."""
        waiting: dict[int, Outcome[T]] = {}
        next_index, tasks = 0, ((item, work) for item in inputs)
        with closing(self.for_inputs(inputs).run(tasks, len(inputs), _LEAD)) as finished:
            for index, finished_outcome in finished:
                waiting[index] = finished_outcome
                while outcome := waiting.pop(next_index, None):
                    next_index += 1
                    for problem in outcome.problems:
                        warn(problem)
                    if outcome.result is not None:
                        yield outcome.result

    def flattened(
        self, inputs: Sequence[Input], work: Callable[[LoadedScore], Iterable[T]]
    ) -> list[T]:
        """Return in one list all the items that `work` gives for the inputs."""
        return [item for items in self.each(inputs, work) for item in items]

    def _parallel(
        self, tasks: Iterable[Task[T]], count: int, lead: float, stack: ExitStack
    ) -> Iterator[tuple[int, Outcome[T]]]:
        from rameau.workers.pool import WorkerPool

        seconds, jobs = _timeout(), self.jobs or _cores()
        chunks = _chunks(tasks, min(_CHUNK_FILES, count // (jobs * _FEWEST_CHUNKS)))
        pool = stack.enter_context(closing(WorkerPool()))
        if self.scheduler:
            from rameau.workers.cluster import Cluster

            cluster = stack.enter_context(closing(Cluster(self.scheduler, pool, jobs)))
            return _submit(partial(cluster.attempt, seconds), chunks, cluster.width, lead, stack)
        first = list(islice(chunks, jobs))
        pool.start(len(first))
        return _submit(
            partial(pool.attempt, seconds), chain(first, chunks), len(first), lead, stack
        )


IN_PROCESS = Workers(0)


def largest_first(numbers: Collection[int], inputs: Sequence[Input]) -> list[int]:
    """Return the numbers of some inputs, sorted from the largest down if they are few.

    A large file that is started last would keep one worker busy while the others wait.
    """
    if len(numbers) > _FEW_FILES:
        return list(numbers)
    return sorted(numbers, key=lambda number: _size(inputs[number]), reverse=True)


def _size(item: Input) -> int:
    with suppress(OSError):
        return len(item.held.text) if item.held else os.path.getsize(item.file)
    return 0


def _cores() -> int:
    """Return how many cores this process may use, within any limit of its container."""
    import loky

    return int(loky.cpu_count())


def _timeout() -> float:
    given = os.environ.get(TIMEOUT) or MAX_SECONDS
    with suppress(ValueError):
        if 0 < float(given) <= 1e6:
            return float(given)
    raise UsageError(f'{TIMEOUT} cannot be "{given}"', hint="give some seconds, up to a million")


def _chunks(tasks: Iterable[Task[Any]], most_files: int) -> Iterator[_Chunk]:
    first, size = 0, 0
    chunk: list[Task[Any]] = []
    for task in tasks:
        chunk.append(task)
        size += _size(task[0])
        if len(chunk) >= most_files or size > _CHUNK_BYTES:
            yield first, chunk
            first, size, chunk = first + len(chunk), 0, []
    if chunk:
        yield first, chunk


def _submit(
    work: _Attempt, chunks: Iterator[_Chunk], width: int, lead: float, stack: ExitStack
) -> Iterator[tuple[int, Outcome[Any]]]:
    """Yield the indexed outcomes. Threads keep the workers busy while the caller saves results."""
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    threads = ThreadPoolExecutor(max(1, width))
    stack.callback(threads.shutdown, wait=False, cancel_futures=True)
    running: dict[Any, int] = {}
    following = next(chunks, None)
    while following or running:
        while following and len(running) < _AHEAD * width:
            if running and following[0] - min(running.values()) > lead:
                break
            running[threads.submit(work, following[1])] = following[0]
            following = next(chunks, None)
        check_cancelled()
        # On Windows, only a wait that times out can be interrupted.
        for future in wait(running, 1, FIRST_COMPLETED).done:
            yield from enumerate(future.result(), running.pop(future))
