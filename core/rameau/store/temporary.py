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
    values = ", ".join("unnest(from_json(?, ?))" for _ in columns)
    shapes = [json.dumps([type]) for type in columns.values()]
    for batch in slices(rows):
        texts = (json_text(column, _as_json) for column in zip(*batch, strict=True))
        parameters = [each for pair in zip(texts, shapes, strict=True) for each in pair]
        connection.execute(f"INSERT INTO {name} SELECT {values}", parameters)


def _as_json(value: object) -> object:
    return float(value) if isinstance(value, Fraction) else str(value)
