"""Answering SQL over the scores that a command was given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.analyzers.sources import MODAL, Sources
from rameau.base.problems import Problem, UsageError, counted, warn
from rameau.cache.digests import MANY_FILES
from rameau.engine.counting import Counting
from rameau.engine.needs import needs_of
from rameau.engine.own_tables import sql_type
from rameau.engine.questions import Asked, statements_of
from rameau.engine.refinement import Refinement
from rameau.engine.refresh import Session
from rameau.engine.statements import dry_run, explained, reworded, run_select
from rameau.engine.views import COPIES, PIECE_NAME, Plan
from rameau.inputs.input import Input
from rameau.inputs.user_table import UserMetadata
from rameau.model.table import Table
from rameau.model.terms import PARTLY_CHECKED, SHEET
from rameau.store import database
from rameau.store.schema import RowReducer, quoted, text_literal
from rameau.store.stages import Reading
from rameau.store.temporary import temporary_table
from rameau.workers.dispatch import Workers


def plan_for(
    asked: Asked, sources: Sources, metadata: UserMetadata | None = None, large: bool = False
) -> Plan:
    sql = statements_of(asked)[-1][0]
    question = asked if isinstance(asked, Refinement) else None
    return Plan.of(sql, sources, needs_of(sql).catalogue, question, metadata, large)


def session_for(
    asked: Asked,
    inputs: Sequence[Input],
    sources: Sources,
    known: Sequence[Problem] = (),
    metadata: UserMetadata | None = None,
) -> Session:
    """Return the session that computes what a question needs."""
    plan = plan_for(asked, sources, metadata, len(inputs) >= MANY_FILES)
    if sources.names_trees() and "tree" not in plan.layers:
        name = sources.name("tree")
        message = f"this asks nothing of time-span trees, so {name} has nothing to give"
        raise UsageError(message, hint="leave it out, or use the table tree_nodes")
    return Session(inputs, plan, list(known))


def ask(asked: Asked, session: Session, workers: Workers, reduce: RowReducer) -> Table | None:
    """Return the rows of a question and report its problems; `None` if no piece could be used."""
    question, texts = asked if isinstance(asked, Refinement) else None, statements_of(asked)
    sql = texts[-1][0]

    def use(connection: Connection) -> tuple[Table, list[Problem]]:
        if needs_of(sql).catalogue:
            _comment(connection, session.plan)
        table = run_select(connection, sql, reduce)
        basis, unlabelled = basis_of(connection, session.plan)
        return replace(table, basis=basis), unlabelled

    try:
        # A mistake is found in a dry run, and not after a long analysis.
        table, unlabelled = session.run(use, workers, partial(dry_run, sql, session.plan))
    except duckdb.Error as error:
        raise explained(error, texts, session.plan, question) from None
    lacking = {p.piece for p in session.problems if p.kind == "left out"}
    for problem in session.problems + [p for p in unlabelled if p.piece not in lacking]:
        warn(problem)
    lacking |= {p.piece for p in unlabelled if question and p.kind == "unused sheet"}
    lacking |= session.incomplete
    if table.basis and lacking:
        return replace(table, basis=f"{table.basis}; {len(lacking):,} left out")
    return table if table.basis or "problems" in session.plan.views else None


def count(table: Table, counting: Counting) -> Table:
    """Return the frequencies of rows that are not in the store, such as the hits of a search."""
    names = dict.fromkeys([*counting.within, *counting.by])
    if counting.example:
        names |= dict.fromkeys(["piece", "measure"])
    values = [table.column(name) for name in names]
    columns = dict(zip(names, map(sql_type, values), strict=True))
    with database.empty() as connection:
        temporary_table(connection, "places", columns, zip(*values, strict=True))
        counts = run_select(connection, counting.sql("FROM places"))
    return replace(counts, basis=table.basis, problems=table.problems)


def filtered(table: Table, condition: str) -> Table:
    """Return the rows of a table that meet a condition in SQL."""
    columns = {name: sql_type(table.column(name)) for name in table.columns}
    with database.empty() as connection:
        rows = ((*row, number) for number, row in enumerate(table.rows))
        temporary_table(connection, "counts", columns | {"_row": "BIGINT"}, rows)
        try:
            kept = run_select(connection, f"SELECT _row FROM counts WHERE\n{condition}\n")
        except duckdb.Error as error:
            raise reworded(error, condition, None, generated=True) from None
    numbers = {number for (number,) in kept.rows}
    return replace(table, rows=[row for n, row in enumerate(table.rows) if n in numbers])


def _comment(connection: Connection, plan: Plan) -> None:
    for table, columns in plan.columns.items():
        for column in columns:
            target = f"{quoted(table)}.{quoted(column.name)}"
            connection.execute(f"COMMENT ON COLUMN {target} IS {text_literal(column.comment)}")


def basis_of(connection: Connection, plan: Plan) -> tuple[str | None, list[Problem]]:
    """Return the line on a result's pieces and sources, and a warning for each keyless piece."""
    rows = plan.rows("pieces", Reading())
    named = {analyzer.layer for analyzer in plan.sources.chosen} - {"harmony"} | {"tree"}
    shown = sorted(plan.layers & named)
    others = "".join(f"; {x.replace('tree', 'trees')} from {plan.sources.name(x)}" for x in shown)
    [(copies,)] = connection.execute(f"SELECT count(*) FROM {COPIES} WHERE NOT counted").fetchall()
    dropped = f", without {counted(copies, 'duplicate')}" if copies else ""
    if not plan.labelled_by:
        [(total,)] = connection.execute(f"SELECT count(*) FROM {rows}").fetchall()
        return counted(total, "piece") + dropped + others if total else None, []
    pieces = connection.execute(
        f"SELECT {PIECE_NAME}, a.source, a.key FROM {rows}"
        f" LEFT JOIN {database.stored('pieces_analysed')} a"
        f" ON a.unit = {plan.unit(plan.labelled_by)} AND a.score = r.score"
        " ORDER BY g.position, r.score"
    ).fetchall()
    sources = Counter(source for _, source, _ in pieces)
    shares = [f"{name or 'none'} ({count:,})" for name, count in sources.items()]
    if "phrases" in plan.layers - named and sources.keys() & {SHEET, PARTLY_CHECKED}:
        others += f"; phrases and cadences from {plan.sources.name('phrases')}, unless marked"
    problems = []
    for piece, source, key in pieces:
        if source and source != MODAL and not key:
            message = "the labels name no key, so questions about keys leave it out"
            problems.append(Problem(message, hint="try another --source", piece=piece))
        elif not source and plan.labelled_by.sources.sheets == "only":
            hint = "leave out --source sheet to analyse it"
            message = "no sheet fits, so there are no labels"
            problems.append(Problem(message, hint=hint, piece=piece, kind="unused sheet"))
    basis = f"{counted(len(pieces), 'piece')}{dropped}; labels from {', '.join(shares)}{others}"
    return basis if pieces else None, problems
