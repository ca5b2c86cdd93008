"""Answering untrusted SQL, in a process that can access no file but the store."""

import atexit
import threading
from collections.abc import Generator, Iterable
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from typing import Any

from rameau.base.problems import Problem, collecting, warn
from rameau.engine.asking import session_for
from rameau.engine.questions import Asked
from rameau.engine.request import Request
from rameau.model.table import Table, cell_text
from rameau.store import database
from rameau.workers.attempts import Outcome, Task
from rameau.workers.dispatch import Workers
from rameau.workers.process import Process

_MOST_ROWS = 1000
_MOST_DRAWN = 200_000
_LONGEST_CELL = 500
_process = Process("the query", 30, 1_500, "ask for less, or use `rameau sql`, which has no limits")
_lock = threading.Lock()
atexit.register(_process.stop)


def confined_table(request: Request, asked: Asked) -> tuple[Table, int]:
    """Return the first rows of an answer, and how many there are. The analysis has no limits.

    If rows are left out, the chart goes with an appendix that has them all.
    """
    failures: list[Problem] = []
    with _lock:
        answer = _process.call(_answer, _ConfinedRequest(**_arguments_of(request)), asked)
        if answer is None:
            metadata = request.user_metadata[0]
            inputs, resolved = request.selection[0], request.resolved(asked)
            session = session_for(resolved, inputs, request.sources, (), metadata)
            with collecting():  # The confined process reports them.
                session.run(lambda _: None, request.workers)
            failures = session.problems
            answer = _process.call(
                _answer, _ConfinedRequest(**_arguments_of(request), prepared=True), asked
            )
    assert answer
    for problem in dict.fromkeys([*answer[0].problems, *failures]):
        warn(problem)
    return answer


def _arguments_of(request: Request) -> dict[str, Any]:
    return {field.name: getattr(request, field.name) for field in fields(request)}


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
class _ConfinedRequest(Request):
    prepared: bool = False

    @property
    def workers(self) -> Workers:
        return _NoWorkers(prepared=self.prepared)


def _answer(request: Request, asked: Asked) -> tuple[Table, int] | None:
    database.confine()
    try:
        with collecting():
            table = request.table(asked)
    except _UnpreparedError:
        return None
    first = _plain_table(replace(table, rows=table.rows[:_MOST_ROWS]))
    if table.chart and len(table) > _MOST_ROWS:
        drawn = {"figure": _drawn(table)} if len(table) <= _MOST_DRAWN else {}
        first = replace(first, chart=None, appendices=drawn)
    return first, len(table)


def _drawn(table: Table) -> Table:
    """Return every row of a table, with only the columns that its figure may need."""
    assert table.chart
    if table.chart.value is None and not table.chart.interval:
        table = replace(table, details=frozenset(table.columns) - set(table.chart.labels))
    return _plain_table(replace(table.for_reading(), problems=()))


def _plain_table(table: Table) -> Table:
    return replace(table, rows=[tuple(map(_plain, row)) for row in table.rows])


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, bool | int | float | None):
        return value
    numbers = isinstance(value, list) and all(isinstance(item, int | None) for item in value)
    text = cell_text(value)
    if len(text) > _LONGEST_CELL:
        return f"{text[:_LONGEST_CELL]}…"
    return value if numbers else text
