"""Tables that the user brings to SQL: DataFrames, and the results of other questions."""

import re
from collections.abc import Container, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from duckdb import DuckDBPyConnection as Connection

from rameau.base.problems import UsageError
from rameau.model.table import Table
from rameau.store.schema import MAP, SQL_TYPES, quoted
from rameau.store.temporary import temporary_table


def check_names(tables: Mapping[str, Any], taken: Container[str]) -> None:
    """Raise unless each table has a plain name that no other has, and columns that differ."""
    folded = [str(name).lower() for name in tables]
    for name, table in tables.items():
        if not (isinstance(name, str) and re.fullmatch(r"[^\W\d_]\w*", name)) or "__" in name:
            hint = "use letters, digits and single underscores, and start with a letter"
            raise UsageError(f"{name!r} cannot be the name of a table", hint=hint)
        if name.lower() in taken or folded.count(name.lower()) > 1:
            hint = f"give yours another name, such as my_{name}"
            raise UsageError(f'there is a table or a query called "{name}" already', hint=hint)
        columns = {column.lower() for column in table.columns}
        if not columns or len(columns) < len(table.columns):
            message = f"the table {name} must have columns, each with a name of its own"
            raise UsageError(message, hint="rename or drop those that repeat")


def load_tables(connection: Connection, tables: Mapping[str, Any]) -> None:
    for name, table in tables.items():
        if isinstance(table, Table):
            temporary_table(connection, quoted(name), column_types(table), table.rows)
        else:
            connection.register(name, table)


def column_types(table: Table) -> dict[str, str]:
    """Return the SQL type of each column: the one that it came with, or else that of its values."""
    return {name: table.types.get(name) or sql_type(table.column(name)) for name in table.columns}


def sql_type(values: Sequence[object]) -> str:
    """Return the SQL type that holds some values."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds and kinds <= {list, tuple}:
        lists = (value for value in values if isinstance(value, list | tuple))
        return f"{sql_type([item for items in lists for item in items])}[]"
    if kinds == {dict}:
        return MAP
    if any(issubclass(kind, float | Fraction | Decimal) for kind in kinds) and str not in kinds:
        return "DOUBLE"
    return SQL_TYPES.get(kinds.pop(), "VARCHAR") if len(kinds) == 1 else "VARCHAR"
