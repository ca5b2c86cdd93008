"""Showing how far long work has come, and stopping it. By default nothing is shown."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Display = Callable[[Iterable[Any], str, int], Iterable[Any]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)
is_cancelled: ContextVar[Callable[[], bool]] = ContextVar("is_cancelled", default=bool)
"""Returns whether the work in hand is no longer wanted."""


class Cancelled(BaseException):
    """Stops work that is no longer wanted. Like Ctrl-C, it is not taken for an input's fault."""


def progress(items: Iterable[T], doing: str, total: int = 0) -> Iterable[T]:
    """Return the items. On the command line, iterating over them moves a progress bar."""
    display = _display.get()
    total = len(items) if isinstance(items, Sized) else total
    return display(items, doing, total) if display and total > 1 else items


@contextmanager
def showing_progress(display: Display | None) -> Iterator[None]:
    outer = _display.set(display)
    try:
        yield
    finally:
        _display.reset(outer)


@contextmanager
def cancelled_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Make a block raise `Cancelled` if a condition holds while it waits for another process."""
    outer = is_cancelled.set(condition)
    try:
        yield
    finally:
        is_cancelled.reset(outer)


def check_cancelled() -> None:
    if is_cancelled.get()():
        raise Cancelled
