"""The rows of `analyze`, kept on disk until the last piece has shown which columns there are."""

import json
from collections.abc import Iterable, Iterator
from fractions import Fraction
from tempfile import SpooledTemporaryFile

from rameau.cli.parts import Parts
from rameau.evaluation.side_by_side import ComparisonRow, as_table
from rameau.model.table import Table

_MEMORY_BYTES = 10_000_000


class Spool:
    def __init__(self, pieces: Iterable[tuple[list[str], list[ComparisonRow]]]) -> None:
        """Take for each piece the names of its sheets' columns, and its rows."""
        self._file = SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115
        self._sheets: dict[str, object] = {}
        self._columns: dict[str, object] = {}
        parts = Parts(self._noted(*piece) for piece in pieces)
        for part in parts:
            self._file.write(json.dumps(part, default=Fraction.as_integer_ratio).encode() + b"\n")
        self.count = parts.count

    def _noted(self, sheets: list[str], rows: list[ComparisonRow]) -> list[ComparisonRow]:
        self._sheets |= dict.fromkeys(sheets)
        for row in rows:
            self._columns |= row.cells
        return rows

    def tables(self) -> Iterator[Table]:
        """Yield the rows in parts, which all have the same columns."""
        self._file.seek(0)
        for line in self._file:
            rows = [
                ComparisonRow((*at[:3], Fraction(*at[3]), Fraction(*at[4]), *at[5:]), cells, marks)
                for at, cells, marks in json.loads(line)
            ]
            yield as_table(rows, [*self._sheets, *self._columns])

    def close(self) -> None:
        self._file.close()
