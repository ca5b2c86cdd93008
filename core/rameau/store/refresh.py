"""Bringing the store up to date for a command, and opening the command's own view of it."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection as Connection

from rameau.inputs.selection import Input
from rameau.inputs.workers import Workers
from rameau.problems import Place, Problem, RameauError, UsageError
from rameau.store import database
from rameau.store.location import store_path
from rameau.store.rows import problem_row
from rameau.store.schema import TABLES, quoted
from rameau.store.stages import NO_SCORE, Payload, Unit, compute, json_text, units
from rameau.store.views import GIVEN, PIECE_NAME, PROBLEMS, Plan

# Results are saved in batches, so memory stays bounded and an interrupted run keeps its work.
_BATCH_CHARACTERS = 8_000_000
_BATCH_SECONDS = 10
_TRIES = 4


@dataclass
class Session:
    """One command's inputs and plan."""

    inputs: Sequence[Input]
    plan: Plan
    problems: list[Problem] = field(default_factory=list)
    _failed: set[str] = field(default_factory=set)

    @contextmanager
    def opened(self, workers: Workers, before_work: Callable[[], None]) -> Iterator[Connection]:
        """A read-only connection with the plan's tables. Only what is stale is computed first.

        Another command can replace rows between this one's writing and its reading, so what is
        there is checked on the very connection that will be used.
        """
        for _ in range(_TRIES):
            wanted = list(units(self.inputs, self.plan.stages))
            keys = {unit.key for row in wanted for unit in row} - self._failed
            with database.reading(keys) as (connection, ids):
                if keys <= ids.keys():
                    connection = connection or database.empty()
                    self.install(connection, [[ids.get(u.key) for u in row] for row in wanted])
                    yield connection
                    return
            before_work()
            self._compute(wanted, keys - ids.keys(), workers)
        hint = "wait until no other program is changing the scores or the cache, and try again"
        raise RameauError("the results keep going out of date", Place(store_path()), hint)

    def _compute(self, wanted: list[list[Unit]], stale: set[str], workers: Workers) -> None:
        tasks, expected = [], []
        for item, row in zip(self.inputs, wanted, strict=True):
            todo = {
                u: stage for u, stage in zip(row, self.plan.stages, strict=True) if u.key in stale
            }
            if todo:
                tasks.append((item, partial(compute, list(todo.values()))))
                expected.append(list(todo))
        batch: list[tuple[Unit, Payload]] = []
        size, due = 0, time.monotonic() + _BATCH_SECONDS
        for outcome, made in zip(workers.run(tasks), expected, strict=True):
            self.problems += outcome.problems
            for unit, payload in zip(made, outcome.result or [None] * len(made), strict=True):
                if payload is None:
                    self._failed.add(unit.key)
                else:
                    batch.append((unit, payload))
                    size += sum(map(len, payload.values()))
            if batch and (size > _BATCH_CHARACTERS or time.monotonic() > due):
                database.save(batch)
                batch, size, due = [], 0, time.monotonic() + _BATCH_SECONDS
        if batch:
            database.save(batch)

    def install(self, connection: Connection, ids: Sequence[Sequence[int | None]]) -> None:
        """Create the plan's tables over these units: a row of them for each input."""
        unit_columns = {f"unit{index}": "BIGINT" for index in range(len(self.plan.stages))}
        texts = dict.fromkeys(("name", "path", "collection", "duplicate_of"), "VARCHAR")
        _temporary(
            connection,
            GIVEN,
            {"position": "INTEGER", "named": "BOOLEAN"} | texts | unit_columns,
            [
                (position, item.named, item.name, str(item.path), *_membership(item), *row)
                for position, (item, row) in enumerate(zip(self.inputs, ids, strict=True))
            ],
        )
        self.problems = list(dict.fromkeys(self.problems + self._stored_problems(connection)))
        if "problems" in self.plan.views:
            columns = {"piece": "VARCHAR"} | {c.name: c.type for c in TABLES["problems"].stored}
            listed = [(p.piece, *problem_row(p))[: len(columns)] for p in self.problems]
            _temporary(connection, PROBLEMS, columns, listed)
        for name, select in self.plan.views.items():
            create, *more = connection.extract_statements(
                f"CREATE TEMP VIEW {quoted(name)} AS {select}"
            )
            if more:
                hint = "remove what follows its first semicolon"
                raise UsageError(
                    f"the query {name} must be exactly one SELECT statement", hint=hint
                )
            connection.execute(create)

    def _stored_problems(self, connection: Connection) -> list[Problem]:
        found = connection.execute(
            f"SELECT {PIECE_NAME}, r.path, line, col, message, hint, excerpt, severity"
            f" FROM {self.plan.rows_of_all('problems', self.plan.stages)}"
            f" WHERE named OR severity != '{NO_SCORE}' ORDER BY position, score, stage, number"
        ).fetchall()
        return [
            Problem(
                message,
                Place(Path(path), line, column) if path else None,
                hint,
                excerpt,
                "warning" if severity == "warning" else "error",
                piece,
            )
            for piece, path, line, column, message, hint, excerpt, severity in found
        ]


def _membership(item: Input) -> tuple[str | None, str | None]:
    collection = item.collection.item.name if item.collection else None
    original = item.member.duplicate_of if item.member else None
    return collection, original and f"{collection}:{original}"


def _temporary(
    connection: Connection, name: str, columns: dict[str, str], rows: Sequence[Sequence[object]]
) -> None:
    records = json_text([dict(zip(columns, row, strict=True)) for row in rows])
    connection.execute(
        f"CREATE TEMP TABLE {name} AS SELECT unnest(from_json(?, ?), max_depth := 2)",
        [records, json.dumps([columns])],
    )
