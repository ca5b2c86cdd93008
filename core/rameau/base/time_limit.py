"""A limit on the time that work may take in this process."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager


class TimeIsUp(BaseException):
    """Like Ctrl-C, it passes through code that catches an input's faults."""


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """Return a context that raises `TimeIsUp` in its block once so many seconds have passed.

    An alarm also wakes a thread that waits, but only the main thread can have one, and not on
    Windows. Neither way interrupts a single call of compiled code.
    """
    in_main = threading.current_thread() is threading.main_thread()
    if in_main and hasattr(signal, "setitimer") and not signal.getitimer(signal.ITIMER_REAL)[0]:
        return _by_alarm(seconds)
    return _by_timer(seconds)


@contextmanager
def _by_alarm(seconds: float) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise TimeIsUp

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous or signal.SIG_DFL)


@contextmanager
def _by_timer(seconds: float) -> Iterator[None]:
    import ctypes

    arguments = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(TimeIsUp)
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, arguments)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
