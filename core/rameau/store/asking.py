"""Answering SQL over the scores that a command was given."""

from collections.abc import Sequence
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.analyzers.sources import Source
from rameau.inputs.selection import Input
from rameau.inputs.workers import Workers
from rameau.problems import (
    Problem,
    counted,
    warn,
)
from rameau.store import database
from rameau.store.database import quoted
from rameau.store.needs import Needs
from rameau.store.refresh import Session
from rameau.store.stages import Reading
from rameau.store.statements import empty_store, explained, run_select
from rameau.store.views import PIECE_NAME, Plan
from rameau.table import Table


def ask(
    sql: str,
    inputs: Sequence[Input],
    source: Source,
    workers: Workers,
    known: Sequence[Problem] = (),
    origin: Path | None = None,
) -> Table | None:
    """The rows, or `None` if no piece could be used. `origin` is the file that the SQL is in.

    Problems are reported, after the `known` ones, which the `problems` table includes.
    """
    catalogue = Needs.of(sql).catalogue
    session = Session(inputs, Plan.of(sql, source, every_table=catalogue), list(known))

    def check() -> None:
        """Find a mistake now, and not after a long analysis."""
        with empty_store(session.plan) as connection:
            run_select(connection, sql)

    try:
        with session.opened(workers, check) as connection:
            if catalogue:
                _comment(connection, session.plan)
            columns, rows = run_select(connection, sql)
            basis, unlabelled = _basis(connection, session.plan)
    except duckdb.Error as error:
        raise explained(error, sql, source, origin) from None
    for problem in session.problems + unlabelled:
        warn(problem)
    usable = basis is not None or "problems" in session.plan.views
    return Table(columns, rows, basis) if usable else None


def _comment(connection: Connection, plan: Plan) -> None:
    for table, columns in plan.columns.items():
        for column in columns:
            comment = column.comment.replace("'", "''")
            target = f"{quoted(table)}.{quoted(column.name)}"
            connection.execute(f"COMMENT ON COLUMN {target} IS '{comment}'")


def _basis(connection: Connection, plan: Plan) -> tuple[str | None, list[Problem]]:
    """What the result rests on, and a warning for each piece that it lacks keys for."""
    select = f"SELECT {PIECE_NAME}"
    rows = plan.rows("pieces", Reading())
    if not plan.labelled_by:
        [(count,)] = connection.execute(f"SELECT count(*) FROM {rows}").fetchall()
        return counted(count, "piece") if count else None, []
    pieces = connection.execute(
        f"{select}, a.source, a.key FROM {rows} LEFT JOIN {database.stored('pieces_analysed')} a"
        f" ON a.unit = {plan.unit(plan.labelled_by)} AND a.score = r.score"
        " ORDER BY g.position, r.score"
    ).fetchall()
    sources = [source for _, source, _ in pieces]
    shares = [f"{name or 'none'} ({sources.count(name):,})" for name in dict.fromkeys(sources)]
    problems = []
    for piece, source, key in pieces:
        if source and not key:
            message = "the labels name no key, so questions about keys leave it out"
            problems.append(Problem(message, hint="try another --source", piece=piece))
        elif not source and not plan.labelled_by.source.method:
            hint = "leave out --source sheet to analyse it"
            problems.append(
                Problem("no sheet fits, so there are no labels", hint=hint, piece=piece)
            )
    basis = f"{counted(len(pieces), 'piece')}; labels from {', '.join(shares)}"
    return basis if pieces else None, problems
