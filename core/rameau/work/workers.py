"""Where the work on each input is done, and how it is dealt out."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from rameau.inputs.music import Music
from rameau.inputs.selection import Input
from rameau.limits import MAX_SECONDS, TIMEOUT
from rameau.problems import UsageError, warn
from rameau.tracking import progress
from rameau.work.attempts import Outcome, T, Task, attempt

_CHUNK_FILES = 8  # Small files are sent to a worker together.
_CHUNK_BYTES = 100_000
_AHEAD = 16  # Chunks under way for each worker, which bounds the results that wait in memory.

_Chunk = tuple[int, list[Task[Any]]]
"""The index of its first task, and the tasks."""
_Attempt = Callable[[Sequence[Task[Any]]], list[Outcome[Any]]]


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """How many processes; `None` for one on each core, and 0 to work in this one."""
    scheduler: str | None = None
    """The address of a Dask cluster, which then does the work."""

    def __post_init__(self) -> None:
        if self.jobs is not None and (not isinstance(self.jobs, int) or self.jobs < 0):
            raise UsageError(f"jobs cannot be {self.jobs!r}", hint="give a whole number from 0")

    def for_inputs(self, count: int) -> "Workers":
        """A lone input has no others to be kept from."""
        return Workers(0) if count < 2 and not self.scheduler else self

    def run(
        self, tasks: Iterable[Task[T]], count: int
    ) -> Generator[tuple[int, Outcome[T]], None, None]:
        """The index and the outcome of each task, as it is finished."""
        here = self.jobs == 0 and not self.scheduler
        with ExitStack() as stack:
            done = enumerate(map(attempt, tasks)) if here else self._apart(tasks, stack)
            yield from progress(done, "Reading scores", count)

    def each(self, inputs: Sequence[Input], work: Callable[[Music], T]) -> Iterator[T]:
        """The results of the inputs that could be used, in order, with their problems reported."""
        early: dict[int, Outcome[T]] = {}
        turn, tasks = 0, ((item, work) for item in inputs)
        with closing(self.for_inputs(len(inputs)).run(tasks, len(inputs))) as finished:
            for index, own in finished:
                early[index] = own
                while outcome := early.pop(turn, None):
                    turn += 1
                    for problem in outcome.problems:
                        warn(problem)
                    if outcome.result is not None:
                        yield outcome.result

    def _apart(
        self, tasks: Iterable[Task[T]], stack: ExitStack
    ) -> Iterator[tuple[int, Outcome[T]]]:
        import loky

        from rameau.work.crew import Crew

        seconds, chunks = _seconds(), _chunks(tasks)
        crew = stack.enter_context(closing(Crew()))
        if self.scheduler:
            from rameau.work.cluster import Cluster

            cluster = stack.enter_context(closing(Cluster(self.scheduler, crew)))
            return _dealt(partial(cluster.attempt, seconds), chunks, cluster.width, stack)
        first = list(islice(chunks, self.jobs or loky.cpu_count()))
        crew.hire(len(first))
        return _dealt(partial(crew.attempt, seconds), chain(first, chunks), len(first), stack)


HERE = Workers(0)


def _seconds() -> float:
    given = os.environ.get(TIMEOUT) or MAX_SECONDS
    with suppress(ValueError):
        if 0 < float(given) <= 1e6:
            return float(given)
    raise UsageError(f'{TIMEOUT} cannot be "{given}"', hint="give some seconds, up to a million")


def _chunks(tasks: Iterable[Task[Any]]) -> Iterator[_Chunk]:
    first, size = 0, 0
    chunk: list[Task[Any]] = []
    for task in tasks:
        chunk.append(task)
        with suppress(OSError):
            size += os.path.getsize(task[0].path)
        if len(chunk) == _CHUNK_FILES or size > _CHUNK_BYTES:
            yield first, chunk
            first, size, chunk = first + len(chunk), 0, []
    if chunk:
        yield first, chunk


def _dealt(
    work: _Attempt, chunks: Iterator[_Chunk], width: int, stack: ExitStack
) -> Iterator[tuple[int, Outcome[Any]]]:
    """A thread waits on each worker, so that they stay busy while the caller saves results."""
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    threads = ThreadPoolExecutor(max(1, width))
    stack.callback(threads.shutdown, wait=False, cancel_futures=True)
    running = {threads.submit(work, own): at for at, own in islice(chunks, _AHEAD * width)}
    while running:
        # On Windows, only a wait that times out can be interrupted.
        for future in wait(running, 1, FIRST_COMPLETED).done:
            running |= {threads.submit(work, own): at for at, own in islice(chunks, 1)}
            yield from enumerate(future.result(), running.pop(future))
