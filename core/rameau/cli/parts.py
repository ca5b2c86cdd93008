"""Long listings, in parts that each fit in memory."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from rameau.base.problems import NothingUsableError

T = TypeVar("T")

_PART_ROWS = 10_000  # Columns are as wide as the first part needs, and widen later if they must.


class Parts(Generic[T]):
    """The rows of some results, regrouped. Iterating raises if there is no result at all."""

    def __init__(self, results: Iterable[Sequence[T]]) -> None:
        self._results = results
        self.count = 0
        """How many results there have been."""

    def __iter__(self) -> Iterator[list[T]]:
        part: list[T] = []
        for rows in self._results:
            if len(part) >= _PART_ROWS:
                yield part
                part = []
            part += rows
            self.count += 1
        if not self.count:
            raise NothingUsableError
        yield part
