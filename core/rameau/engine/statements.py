"""Running one statement, and saying what is wrong with it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.base.problems import Place, RameauError, UsageError, did_you_mean, excerpt
from rameau.engine.needs import words_of
from rameau.engine.questions import Statement
from rameau.engine.refinement import Refinement
from rameau.engine.refresh import Session
from rameau.engine.views import Plan, table_names
from rameau.model.table import Table
from rameau.store import database
from rameau.store.schema import RowReducer

_SCHEMA_HINT = "`rameau schema` lists the tables and their columns"
_COLUMN_HINT = (
    "the columns are those of each place, before any are counted, such as piece, measure and beat; "
    "text goes in single quotes, and SQL can join other tables"
)


def run_select(connection: Connection, sql: str, reduce: RowReducer = list) -> Table:
    if not _only_reads(connection, sql):
        hint = "the tables cannot be changed; save a result with -o FILE"
        raise UsageError("give exactly one SELECT statement", hint=hint)
    result = connection.execute(sql)
    rows = chain.from_iterable(iter(partial(result.fetchmany, 10_000), []))
    columns = [(name, str(type)) for name, type, *_ in result.description]
    return Table(tuple(name for name, _ in columns), reduce(rows), types=dict(columns))


def _only_reads(connection: Connection, sql: str) -> bool:
    """Return whether SQL is one statement that only reads, even behind EXPLAIN or a PIVOT."""
    kinds = [statement.type.name for statement in connection.extract_statements(sql)]
    if kinds not in (["EXPLAIN"], ["MULTI"]):
        return kinds == ["SELECT"]
    words = (word for word in words_of(sql) if word not in ("explain", "analyze", "analyse"))
    return next(words, "") in ("select", "from", "with", "pivot", "unpivot", "values", "table")


@contextmanager
def empty_store(plan: Plan) -> Iterator[Connection]:
    with database.empty() as connection:
        Session([], plan).install_empty(connection)
        yield connection


def dry_run(sql: str, plan: Plan) -> None:
    """Run SQL on an empty store to find mistakes. A PIVOT is skipped: it needs its rows."""
    if "pivot" not in words_of(sql):
        with empty_store(plan) as connection:
            run_select(connection, sql)


def explained(
    error: duckdb.Error, texts: Sequence[Statement], plan: Plan, asked: Refinement | None
) -> RameauError:
    """Return a DuckDB error as Rameau's, located in the first statement that fails.

    Each statement is run again with every table present, for better hints.
    """
    for sql, origin in texts:
        try:
            whole = Plan.of(sql, plan.sources, True, asked, plan.metadata)
            dry_run(sql, replace(whole, own_tables=plan.own_tables))
        except duckdb.Error as fuller:
            return reworded(fuller, sql, origin, generated=bool(asked and not origin))
    return reworded(error, *texts[-1], generated=bool(asked))


def reworded(
    error: duckdb.Error,
    sql: str,
    origin: Path | None,
    generated: bool,
    exported: Sequence[str] = (),
) -> RameauError:
    """Return a DuckDB error with a place and a hint. SQL that Rameau `generated` is not shown."""
    text, _, pointer = str(error).partition("\n\nLINE ")
    message, *advice = re.sub(r"^[A-Za-z ]+ Error: ", "", text.strip()).split("\n")
    hint = "; ".join([*(line.strip() for line in advice[:1]), _SCHEMA_HINT])
    if table := re.match(r'Table with name "?(.+?)"? does not exist', message):
        message = f'there is no table called "{table[1]}"'
        listed = f"the export has {', '.join(exported)}" if exported else _SCHEMA_HINT
        hint = did_you_mean(table[1], exported or table_names(), listed)
    elif isinstance(error, duckdb.ParserException):
        hint = "look for a mistyped keyword, or a missing comma, quote or bracket, just before it"
    elif generated and (column := re.match(r'Referenced column "(.+?)" not found', message)):
        message = f'there is no column "{column[1]}"'
        hint = did_you_mean(column[1], re.findall(r'"(\w+)"', " ".join(advice[:1])), _COLUMN_HINT)
    if generated:
        return UsageError(message, hint=hint)
    place = _place(sql, pointer, origin or Path("SQL"))
    return UsageError(message, place, hint, excerpt(sql, place))


def _place(sql: str, pointer: str, path: Path) -> Place:
    """Return the place that DuckDB's `3: SELECT …` and the caret under it point to."""
    match = re.match(r"(\d+): (\.\.\.)?(.*?)(?:\.\.\.)?\n( *)\^", pointer)
    line = sql.split("\n")[int(match[1]) - 1 :][:1] if match else []
    if not match or not line or match[3].strip() not in line[0]:
        return Place(path)
    indent = len(f"LINE {match[1]}: {match[2] or ''}")
    column = max(0, line[0].find(match[3])) + len(match[4]) - indent + 1
    return Place(path, int(match[1]), column)
