"""Loading rows from Python into a table that lasts as long as its connection."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice

from duckdb import DuckDBPyConnection as Connection

from rameau.store.json_text import exact_json_text
from rameau.store.schema import quoted

_SLICE = 10_000


def temporary_table(
    connection: Connection, name: str, columns: dict[str, str], rows: Iterable[Sequence[object]]
) -> None:
    values = ", ".join(f"unnest(from_json(?, ?)) AS {quoted(column)}" for column in columns)
    shapes = [json.dumps([type]) for type in columns.values()]
    action, rest = f"CREATE TEMP TABLE {name} AS", iter(rows)
    while (batch := list(islice(rest, _SLICE))) or action.startswith("CREATE"):
        texts = map(exact_json_text, zip(*batch, strict=True)) if batch else ["[]"] * len(columns)
        parameters = [each for pair in zip(texts, shapes, strict=True) for each in pair]
        connection.execute(f"{action} SELECT {values}", parameters)
        action = f"INSERT INTO {name}"
