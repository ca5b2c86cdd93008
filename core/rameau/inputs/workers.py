"""Doing the same work on every input, in worker processes when there is enough of it."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from rameau.child import end_with_parent
from rameau.inputs.music import Music
from rameau.inputs.selection import Input
from rameau.problems import NotAScoreError, Problem, RameauError, collecting, warn
from rameau.tracking import progress

T = TypeVar("T")
Task = tuple[Input, Callable[[Music], T]]

# Starting workers takes about as long as reading this much.
_WORTH_FILES = 40
_WORTH_BYTES = 300_000
_CHUNK = 8  # Files sent to a worker at once.
_AHEAD = 8  # Chunks under way for each worker, which bounds the results held in memory.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """The result for one input, or `None` if it failed or was passed over."""

    result: T | None
    problems: Sequence[Problem]


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """How many processes; `None` for one on each core."""

    def run(self, tasks: Sequence[Task[T]]) -> Iterator[Outcome[T]]:
        """The outcome of each task, in order. One that fails does not stop the others."""
        parallel = self.jobs != 1 and len(tasks) > 1 and _worth_workers([i for i, _ in tasks])
        outcomes = self._in_workers(tasks) if parallel else map(_attempt, tasks)
        yield from progress(outcomes, "Reading scores", len(tasks))

    def each(self, inputs: Sequence[Input], work: Callable[[Music], T]) -> Iterator[T]:
        """The results of the inputs that could be used. The problems are reported as they come."""
        for outcome in self.run([(item, work) for item in inputs]):
            for problem in outcome.problems:
                warn(problem)
            if outcome.result is not None:
                yield outcome.result

    def _in_workers(self, tasks: Sequence[Task[T]]) -> Iterator[Any]:
        import loky

        jobs = min(self.jobs or loky.cpu_count(), len(tasks))
        size = max(1, min(_CHUNK, len(tasks) // (_CHUNK * jobs)))
        running: deque[Any] = deque()
        pool = loky.ProcessPoolExecutor(jobs, initializer=end_with_parent, env=_ONE_THREAD)
        try:
            with _uninterrupted():
                pool.submit(int)  # Starts the workers. One that is half started would never end.
            # Not `pool.map`: it queues everything at once, and trips over its own cancelled tasks
            # when the workers are killed.
            for first in range(0, len(tasks), size):
                running.append(pool.submit(_attempt_all, tasks[first : first + size]))
                if len(running) > _AHEAD * jobs:
                    yield from running.popleft().result()
            while running:
                yield from running.popleft().result()
        except loky.BrokenProcessPool:
            hint = "it may have run out of memory; try again with --jobs 1"
            raise RameauError("a worker process died", hint=hint) from None
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _worth_workers(inputs: Sequence[Input]) -> bool:
    size = 0
    for item in inputs[:_WORTH_FILES]:
        with suppress(OSError):
            size += os.path.getsize(item.path)
    return len(inputs) >= _WORTH_FILES or size >= _WORTH_BYTES


def _attempt_all(tasks: Sequence[Task[T]]) -> list[Outcome[T]]:
    return [_attempt(task) for task in tasks]


def _attempt(task: Task[T]) -> Outcome[T]:
    item, work = task
    result = None
    with collecting() as problems, redirect_stdout(sys.stderr):
        try:
            result = work(Music(item))
        except RameauError as error:
            if item.named or not isinstance(error, NotAScoreError):
                warn(error.problem)
    return Outcome(result, [replace(p, piece=p.piece or item.name) for p in problems])
