"""Answering untrusted SQL, in a process that can access no file but the store."""

import atexit
import re
from collections.abc import Generator, Iterable
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

from rameau.base.problems import Problem, UsageError, collecting, reporting, warn
from rameau.engine.asking import filtered, session_for
from rameau.engine.questions import Asked, statements_of
from rameau.engine.request import Request
from rameau.model.table import Table
from rameau.store import database
from rameau.store.schema import RowReducer
from rameau.workers.attempts import Outcome, Task
from rameau.workers.dispatch import Workers
from rameau.workers.process import Process

_STORE = re.compile(r"stored_[0-9a-f]{8}|rameau-store|\bu&['\"]")
"""The store's schema and its file, and the escapes in which they could be spelled."""
_CALL = re.compile(r"""([a-z0-9_]+)(?=["'`\s\x80-\U0010ffff]*(?:\(|/\*|--))""")
"""A name before a bracket or a comment. It errs towards too many, as inside a quoted text."""
_MAKING_ROWS = {"range", "generate_series", "unnest", "repeat", "json_each", "json_tree"}
"""The table functions that read nothing but their arguments."""

_process = Process("the query", 30, 1_500, "ask for less, or use `rameau sql`, which has no limits")
atexit.register(_process.stop)


def confined(request: Request) -> Request:
    """Return a request whose SQL can reach only its own scores, within limits of time and memory.

    The analysis has no limits. Nor has SQL that comes with a `reduce`, which is a command's own.
    """
    return _ConfinedRequest(**_arguments_of(request))


def _arguments_of(request: Request) -> dict[str, Any]:
    return {field.name: getattr(request, field.name) for field in fields(Request)}


class _ConfinedRequest(Request):
    def _table(self, asked: Asked, reduce: RowReducer) -> Table:
        if reduce is not list:
            return super()._table(asked, reduce)
        _refuse_other_scores(statements_of(asked)[-1][0])
        failures: list[Problem] = []
        table = _process.call(_answer, _StoredRequest(**_arguments_of(self)), asked)
        if table is None:
            session = session_for(asked, self.selection[0], self.sources, (), self.user_metadata[0])
            with collecting():  # The confined process reports them.
                session.run(lambda _: None, self.workers)
            failures = session.problems
            prepared = _StoredRequest(**_arguments_of(self), prepared=True)
            table = _process.call(_answer, prepared, asked)
        assert table is not None
        problems = list(dict.fromkeys([*table.problems, *failures]))
        with reporting():
            for problem in problems:
                warn(problem)
        return replace(table, problems=problems)

    def _filtered(self, table: Table, condition: str) -> Table:
        _refuse_other_scores(condition)
        return _process.call(_filtered, table, condition)


def _refuse_other_scores(sql: str) -> None:
    """Raise if SQL could read the store itself, which holds every score that any command read."""
    lower = sql.lower()
    if _STORE.search(lower) or not _table_functions().isdisjoint(_CALL.findall(lower)):
        hint = "name the tables themselves, as in FROM chords"
        raise UsageError("SQL may read only the tables of the chosen scores here", hint=hint)


@cache
def _table_functions() -> frozenset[str]:
    """Return the functions that can read a file, or a table whose name they are given as text."""
    query = "SELECT function_name FROM duckdb_functions() WHERE function_type LIKE 'table%'"
    with database.in_memory() as connection:
        return frozenset(name for (name,) in connection.execute(query).fetchall()) - _MAKING_ROWS


class _UnpreparedError(Exception):
    """The SQL is sound, but the store lacks its rows."""


@dataclass(frozen=True)
class _NoWorkers(Workers):
    """Workers that compute nothing. Once the store is prepared, any missing unit has failed."""

    prepared: bool = False

    def run(
        self, tasks: Iterable[Task[Any]], count: int, lead: float = 0
    ) -> Generator[Any, None, None]:
        if not self.prepared:
            raise _UnpreparedError
        yield from enumerate(Outcome(None, []) for _ in tasks)


@dataclass(frozen=True)
class _StoredRequest(Request):
    """A request that is answered from what the store holds."""

    prepared: bool = False

    @property
    def workers(self) -> Workers:
        return _NoWorkers(prepared=self.prepared)


def _answer(request: Request, asked: Asked) -> Table | None:
    database.confine()
    try:
        with collecting():
            return request._table(asked, list)
    except _UnpreparedError:
        return None


def _filtered(table: Table, condition: str) -> Table:
    database.confine()
    return filtered(table, condition)
