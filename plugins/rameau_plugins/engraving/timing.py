"""Look things up by their time."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Protocol


class Timed(Protocol):
    @property
    def start(self) -> int: ...


def during(items: Sequence[Timed], start: int, end: int) -> slice:
    """Return the slice of some items in time order that begin from tick `start` up to `end`."""
    return slice(*(bisect_left(items, tick, key=lambda item: item.start) for tick in (start, end)))
