"""Loading rows from Python into a table that lasts as long as its connection."""

import json
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import TypeVar

from duckdb import DuckDBPyConnection as Connection

from rameau.store.schema import quoted
from rameau.store.stages import json_text

T = TypeVar("T")

_SLICE = 10_000


def slices(items: Iterable[T]) -> Iterator[list[T]]:
    """Yield the items in lists of a size that DuckDB takes at once."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, _SLICE)), [])


def temporary_table(
    connection: Connection, name: str, columns: dict[str, str], rows: Iterable[Sequence[object]]
) -> None:
    declared = ", ".join(f"{quoted(column)} {type}" for column, type in columns.items())
    connection.execute(f"CREATE TEMP TABLE {name} ({declared})")
    for batch in slices(rows):
        records = json_text([dict(zip(columns, row, strict=True)) for row in batch], _as_json)
        insert = f"INSERT INTO {name} SELECT unnest(from_json(?, ?), max_depth := 2)"
        connection.execute(insert, [records, json.dumps([columns])])


def _as_json(value: object) -> object:
    return float(value) if isinstance(value, Fraction) else str(value)
