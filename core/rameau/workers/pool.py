"""A pool of worker processes, in which one may crash or hang without affecting the others."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError

from rameau.workers.attempts import TIMEOUT_HINT, WORK, Outcome, T, Task, attempt_all, failure
from rameau.workers.process import Process, ProcessLostError


class WorkerPool:
    """Each process serves one thread at a time."""

    def __init__(self) -> None:
        self._all: list[Process] = []
        self._idle: list[Process] = []
        self._lock = threading.Lock()
        self._closed = False

    def start(self, count: int) -> None:
        """Start some processes now, so that they are ready when their tasks are."""
        for _ in range(count):
            self._all.append(Process(WORK, 0, quiet=False))
            self._idle.append(self._all[-1])
            self._all[-1].start()

    def attempt(self, seconds: float, tasks: Sequence[Task[T]]) -> list[Outcome[T]]:
        """Return the outcomes. If the process is lost, each task is tried again alone."""
        with self._lock:
            if self._closed:
                raise CancelledError
            if not self._idle:
                self.start(1)
            process = self._idle.pop()
        try:
            process.seconds = seconds
            return process.call(attempt_all, tasks)
        except ProcessLostError as error:
            message, hint = error.problem.message, TIMEOUT_HINT
            if not error.timed_out:
                message += ", or ran out of memory"
                hint = "leave it out; --jobs 0 with PYTHONFAULTHANDLER=1 shows where a crash is"
        finally:
            self._idle.append(process)
        if len(tasks) == 1:
            return [failure(tasks[0][0], message, hint)]
        return [outcome for task in tasks for outcome in self.attempt(seconds, [task])]

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for process in self._all:
            process.stop()
