"""The description of every table, for `rameau schema`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.analyzers.sources import Sources
from rameau.base.problems import RameauError, UsageError, did_you_mean, warn
from rameau.engine.questions import statements_of
from rameau.engine.statements import empty_store, explained
from rameau.engine.views import Plan, table_names
from rameau.model.table import Table
from rameau.store.schema import TABLES, Column, quoted, visible_columns


def checked_names(given: Sequence[str]) -> list[str]:
    """Return the SQL names of the given tables, or of all. Raise for an unknown one."""
    names, known = [name.lower().replace("-", "_") for name in given], table_names()
    if unknown := [name for name in names if name not in known]:
        hint = did_you_mean(unknown[0], known, "`rameau schema` lists them")
        raise UsageError(f'there is no table called "{unknown[0]}"', hint=hint)
    return names or known


def describe_tables(names: Sequence[str] = ()) -> Table:
    """Return a row for each column of some tables, or of all. A broken query is a warning."""
    rows: list[tuple[str, ...]] = []
    for name in checked_names(names):
        try:
            rows += [(name, *column) for column in _columns(name)]
        except RameauError as error:
            warn(replace(error.problem, severity="warning"))
    return Table(("table", "column", "type", "comment"), rows)


def _columns(table: str) -> tuple[Column, ...]:
    if table in TABLES:
        return visible_columns(table)
    plan = Plan.of(f"FROM {quoted(table)}", Sources())
    if table in plan.columns:
        return plan.columns[table]
    try:
        with empty_store(plan) as connection:
            return columns_of(table, plan, connection)
    except duckdb.Error as error:
        question = plan.questions[-1]
        raise explained(error, statements_of(question), plan, question) from None


def columns_of(table: str, plan: Plan, connection: Connection) -> tuple[Column, ...]:
    """Return the columns of one of a plan's tables, on a connection that has its views."""
    if table in plan.columns:
        return plan.columns[table]
    [question] = (question for question in plan.questions if question.table == table)
    found = connection.sql(f"FROM {quoted(table)}")
    known = {c.name: c.comment for name in ("chords", "notes") for c in visible_columns(name)}
    known |= dict(re.findall(r"(\w+),? +-- (.*)", " ".join(question.views().values())))
    pairs = zip(found.columns, map(str, found.types), strict=True)
    return tuple(Column(name, type, known.get(name, name)) for name, type in pairs)
