"""Tuning Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_seldom() -> None:
    """Make garbage collection rare. Only Rameau's own processes call this."""
    gc.set_threshold(200_000)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Disable garbage collection, which takes a third of the time of reading a long score."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
