"""A child process for work that may crash, hang or use too much memory."""

import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import IO, TypeVar

from rameau.base.forking import Fork, can_fork
from rameau.base.interrupts import deferred
from rameau.base.memory import collect_seldom
from rameau.base.problems import RameauError
from rameau.base.progress import check_cancelled, is_cancelled
from rameau.plugin.faults import problem_of

T = TypeVar("T")
Child = subprocess.Popen[bytes] | Fork

_WATCH_SECONDS = 0.05
_ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class ProcessLostError(RameauError):
    """The process crashed, or was stopped at a limit."""

    timed_out = False


@dataclass(eq=False)
class Process:
    """A child process that starts at the first call and restarts after a failure.

    Threads take turns with it. Calls and results are pickled, and pass only through its pipes.
    """

    work: str
    """What it does, as the subject of a sentence."""
    seconds: float
    megabytes: int | None = None
    hint: str | None = None
    quiet: bool = True
    """Whether what it prints is discarded."""
    _child: Child | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def start(self) -> Child:
        """Return the running process, which ignores Ctrl-C and ends with its parent."""
        if not self._child or self._child.poll() is not None:
            self.stop()
            with deferred():  # Ctrl-C here would leave an orphan process.
                forked = partial(serve, os.getpid())
                self._child = Fork(forked, self.quiet) if can_fork() else self._spawned()
        return self._child

    def _spawned(self) -> Child:
        program = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as p; p.serve"
        return subprocess.Popen(
            [sys.executable, "-c", f"{program}({os.getpid()})", *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if self.quiet else None,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Run a function in the child process, and return its result or raise its error."""
        import cloudpickle

        request = cloudpickle.dumps((function, arguments))
        with self._lock:
            try:
                answer = self._exchange(self.start(), request)
            except BaseException:
                self.stop()
                raise
        result: T | RameauError = pickle.loads(answer)
        if isinstance(result, RameauError):
            raise result
        return result

    def stop(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            child.wait()
            for pipe in filter(None, [child.stdin, child.stdout]):
                with suppress(OSError):
                    pipe.close()

    def _exchange(self, child: Child, request: bytes) -> bytes:
        assert child.stdin and child.stdout
        done, error = threading.Event(), ProcessLostError(f"{self.work} crashed", hint=self.hint)
        errors = [error]
        watched = child, done, errors, is_cancelled.get()
        threading.Thread(target=self._watch, args=watched, daemon=True).start()
        try:
            _send(child.stdin, request)
            return _receive(child.stdout)
        except (OSError, EOFError, ValueError):
            check_cancelled()
            raise errors[-1] from None
        finally:
            done.set()

    def _watch(
        self,
        child: Child,
        done: threading.Event,
        errors: list[ProcessLostError],
        cancelled: Callable[[], bool],
    ) -> None:
        """Kill the process if it is cancelled, or if it passes a limit, which `errors` is told."""
        deadline = time.monotonic() + self.seconds
        while not done.wait(_WATCH_SECONDS):
            if cancelled():
                child.kill()
                return
            if timed_out := time.monotonic() > deadline:
                cost = f"took more than {self.seconds:g} seconds"
            elif self.megabytes and _memory(child.pid) > self.megabytes * 1e6:
                cost = f"needed more than {self.megabytes:,} MB"
            else:
                continue
            error = ProcessLostError(f"{self.work} {cost}, which is the limit", hint=self.hint)
            error.timed_out = timed_out
            errors.append(error)
            child.kill()
            return


def _memory(pid: int) -> int:
    import psutil

    with suppress(psutil.Error):
        launcher = psutil.Process(pid)  # On Windows, Python is its child.
        family = [launcher, *(launcher.children() if os.name == "nt" else ())]
        return sum(member.memory_info().rss for member in family)
    return 0


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message


def serve(parent: int) -> None:
    """Answer the parent's calls until it ends."""
    import cloudpickle

    collect_seldom()
    gc.freeze()  # What a forked child inherits is then neither scanned nor copied.
    os.environ.update(_ENVIRONMENT)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A plugin must not read a call,
    os.dup2(2, 1)  # and what it prints must not pass for an answer.
    with suppress(EOFError, BrokenPipeError):
        while request := _receive(calls):
            try:
                function, arguments = pickle.loads(request)
                answer = cloudpickle.dumps(function(*arguments))
            except RameauError as error:
                answer = pickle.dumps(error)
            except Exception as error:
                answer = pickle.dumps(RameauError.of(problem_of(error)))
            sys.stdout.flush()
            _send(answers, answer)
    os._exit(0)


def _end_with(parent: int) -> None:
    time.sleep(1)
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(1)
