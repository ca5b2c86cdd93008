"""Starting a child process as a copy of this one, which spares it every import."""

import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context

_MOST_KILOBYTES = 200_000  # A larger process would soon have its memory twice.
_closers: list[Callable[[], object]] = []


def close_before_fork(close: Callable[[], object]) -> None:
    """Have a function called before each fork, to close what two processes must not share."""
    _closers.append(close)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=close)


def can_fork() -> bool:
    """Return whether forking is safe: on Linux, with no other thread, not even a library's."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return False
    for close in _closers:
        close()
    with suppress(OSError), open("/proc/self/status", encoding="utf-8") as file:
        status = dict(line.split(":", 1) for line in file)
        return int(status["Threads"]) == 1 and int(status["VmRSS"].split()[0]) < _MOST_KILOBYTES
    return False


class Fork:
    """A forked child in a session of its own, with what is needed of `subprocess.Popen`."""

    def __init__(self, work: Callable[[], object], quiet: bool) -> None:
        (their_input, to_child), (from_child, their_output) = os.pipe(), os.pipe()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        self._status: int | None = None
        self.pid = os.fork()
        if not self.pid:
            try:
                _become_child(their_input, their_output, quiet)
                os.close(to_child)
                os.close(from_child)
                Context().run(work)
            finally:
                os._exit(1)
        os.close(their_input)
        os.close(their_output)
        self.stdin, self.stdout = os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")

    def poll(self, options: int = getattr(os, "WNOHANG", 0)) -> int | None:
        """Return the child's status, or `None` while it runs."""
        if self._status is None:
            try:
                ended, status = os.waitpid(self.pid, options)
            except ChildProcessError:
                ended, status = self.pid, 0
            self._status = status if ended else None
        return self._status

    def wait(self) -> int | None:
        return self.poll(0)

    def kill(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def _become_child(input: int, output: int, quiet: bool) -> None:
    os.setsid()
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGALRM:
        signal.signal(number, signal.SIG_DFL)
    os.dup2(input, 0)
    os.dup2(output, 1)
    os.close(input)
    os.close(output)
    if quiet:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
