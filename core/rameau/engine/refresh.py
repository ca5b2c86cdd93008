"""Bringing the store up to date for a command, and opening the command's own view of it."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.base.problems import Place, Problem, RameauError, collecting
from rameau.cache.digests import forget_code, stamp
from rameau.cache.location import discard, store_path
from rameau.engine.duplicates import Copy, duplicate_note, find_copies
from rameau.engine.given import Keys, create_given, missing_units
from rameau.engine.own_tables import load_tables
from rameau.engine.refinement import FoundPlaces
from rameau.engine.views import (
    COPIES,
    DESCRIPTIONS,
    PIECE_NAME,
    PROBLEMS,
    Plan,
    create_views,
)
from rameau.inputs.input import Input
from rameau.store import database
from rameau.store.schema import DESCRIBED_COLUMNS, TABLES, problem_row
from rameau.store.stages import (
    Passages,
    Payload,
    Reading,
    Stage,
    Unit,
    unit_slot,
)
from rameau.store.temporary import temporary_table
from rameau.workers.attempts import Task, failure
from rameau.workers.dispatch import Workers, largest_first

T = TypeVar("T")

_TRIES = 5
_COPY_COLUMNS = {"position": "INT", "score": "INT", "original": "VARCHAR", "counted": "BOOLEAN"}


@dataclass
class Session:
    """One command's inputs and plan. Of each input it keeps only a few keys or numbers."""

    inputs: Sequence[Input]
    plan: Plan
    problems: list[Problem] = field(default_factory=list)
    incomplete: set[str] = field(default_factory=set)
    """The inputs that were read, but on which some later stage failed."""
    _failed: set[tuple[str, str]] = field(default_factory=set)
    """The keys of units that could not be computed, and are not tried again."""
    _lost: set[int] = field(default_factory=set)
    """The inputs whose task failed altogether. Their rows from earlier commands are not used."""

    def run(
        self,
        use: Callable[[Connection], T],
        workers: Workers,
        before_work: Callable[[], object] = lambda: None,
    ) -> T:
        """Compute the stale units, and return what `use` gives on the plan's tables.

        Another command can replace rows between this one's writing and its reading, so what is
        there is checked on the very connection that will be used.
        """
        forget_code()
        if len({item.is_performance for item in self.inputs}) > 1:
            self.plan.unit(Passages())
        for _ in range(_TRIES):
            keys = Keys.of(self.inputs, self.plan.stages)
            try:
                with database.reading() as connection:
                    create_given(connection, self.plan, self.inputs, keys, self._lost)
                    if not (stale := self._stale(connection, keys)):
                        self._install(connection)
                        return use(connection)
            except duckdb.Error as error:
                if not database.is_damage(error):
                    raise
                discard(store_path())
                continue
            before_work()
            self._compute(stale, keys, workers.for_inputs(self.inputs))
        hint = "wait until no other program is changing the scores or the cache, and try again"
        raise RameauError("the results keep going out of date", Place(store_path()), hint)

    def install_empty(self, connection: Connection) -> None:
        """Create the plan's tables with no input in them."""
        create_given(connection, self.plan, (), Keys([], []), ())
        self._install(connection)

    def _stale(self, connection: Connection, keys: Keys) -> dict[int, list[int]]:
        """Return by the number of each input the indices of the stages that it still needs."""
        stale = missing_units(connection, self.plan)
        for number in list(stale) if self._failed or self._lost else ():
            key, stages = keys.inputs[number], keys.stages[number]
            stale[number] = [n for n in stale[number] if (key, stages[n]) not in self._failed]
            if number in self._lost or not stale[number]:
                del stale[number]
        return stale

    def _compute(self, stale: dict[int, list[int]], keys: Keys, workers: Workers) -> None:
        from rameau.store.batches import Batches
        from rameau.store.computing import compute

        numbers = largest_first(stale, self.inputs)
        stamps: dict[int, object] = {}
        problems: dict[int, Sequence[Problem]] = {}

        def stages_of(number: int) -> dict[str, Stage]:
            return {keys.stages[number][n]: self.plan.stages[n] for n in stale[number]}

        def task(number: int) -> Task[list[Payload | None]]:
            """Return an input's task, and note its files' stamps to detect later changes."""
            item = self.inputs[number]
            stamps[number] = stamp(item.file_names)
            if item.key() != keys.inputs[number] or (
                (item.sheets or item.trees)
                and Keys.of([item], self.plan.stages).stages != [keys.stages[number]]
            ):
                stamps[number] = None
            return item, partial(compute, list(stages_of(number).values()))

        finished = workers.run(map(task, numbers), len(numbers))
        with closing(Batches()) as batches, closing(finished):
            for index, outcome in finished:
                number, item = numbers[index], self.inputs[numbers[index]]
                if stamps.pop(number) != stamp(item.file_names):
                    continue
                if outcome.problems:
                    problems[number] = outcome.problems
                if outcome.result is None:
                    self._lost.add(number)
                    continue
                units = {}
                for (key, stage), rows in zip(
                    stages_of(number).items(), outcome.result, strict=True
                ):
                    if rows is None:
                        self._failed.add((keys.inputs[number], key))
                        self.incomplete.add(item.name)
                    else:
                        units[Unit(unit_slot(item, stage), keys.inputs[number], key)] = rows
                batches.add(number, units)
        for number, why in batches.unfit.items():
            message, hint = f"a value does not fit the tables: {why}", "look for it in the score"
            problems[number] = failure(self.inputs[number], message, hint).problems
        self._lost.update(batches.unfit)
        self.problems += [problem for number in sorted(problems) for problem in problems[number]]

    def _install(self, connection: Connection) -> None:
        """Create the plan's tables over the units of `GIVEN`."""
        copies = find_copies(connection, self.plan, self.inputs)
        temporary_table(connection, COPIES, _COPY_COLUMNS, copies)
        notes = [duplicate_note(copy, self.inputs) for copy in copies if not copy.counted]
        stored = self._stored_problems(connection)
        with collecting() as about_metadata:
            if self.plan.described:
                self._describe(connection, copies)
        self.problems = list(dict.fromkeys(self.problems + stored + notes + about_metadata))
        if "problems" in self.plan.views:
            columns = {"piece": "VARCHAR"} | {c.name: c.type for c in TABLES["problems"].stored}
            listed = ((p.piece, *problem_row(p))[: len(columns)] for p in self.problems)
            temporary_table(connection, PROBLEMS, columns, listed)
        if self.plan.found:
            load_places(connection, self.plan.found)
        load_tables(connection, self.plan.own_tables)
        create_views(connection, self.plan.views)

    def _describe(self, connection: Connection, copies: Sequence[Copy]) -> None:
        """Create the table `DESCRIPTIONS`."""
        from rameau.engine.descriptions import description_rows

        pieces = connection.execute(
            f"SELECT position, score FROM {self.plan.every_row('pieces', Reading())} ORDER BY ALL"
        ).fetchall()
        counted = set(pieces) - {copy[:2] for copy in copies if not copy.counted}
        stored = {column.name: column.type for column in TABLES["pieces"].stored}
        types = [
            *map(stored.__getitem__, DESCRIBED_COLUMNS),
            *(c.type for c in self.plan.user_columns),
        ]
        columns = {"position": "INT", "score": "INT"}
        columns |= {f"value{index}": type for index, type in enumerate(types)}
        rows = description_rows(self.inputs, pieces, counted, self.plan.metadata)
        temporary_table(connection, DESCRIPTIONS, columns, rows)

    def _stored_problems(self, connection: Connection) -> list[Problem]:
        found = connection.execute(
            f"SELECT {PIECE_NAME}, r.path, line, col, message, hint, excerpt, severity, kind"
            f" FROM {self.plan.rows_of_all('problems', self.plan.stages)}"
            f" WHERE named OR kind != 'no score' ORDER BY g.position, r.score, stage, number"
        ).fetchall()
        problems = []
        for piece, path, line, column, message, hint, excerpt, severity, kind in found:
            place = Place(Path(path), line, column) if path else None
            problems.append(Problem(message, place, hint, excerpt, severity, piece, kind))
        return problems


def load_places(connection: Connection, found: FoundPlaces) -> None:
    columns = {name: found.types.get(name, "VARCHAR") for name in found.rows.columns}
    temporary_table(connection, found.places_table, columns, found.rows.rows)
