"""Bringing the store up to date for a command, and opening the command's own view of it."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

import duckdb
from duckdb import DuckDBPyConnection as Connection

from rameau.base.problems import Place, Problem, RameauError, collecting
from rameau.base.unpacked_paths import shown_path
from rameau.cache.digests import forget_code, stamp
from rameau.cache.location import discard, store_path
from rameau.engine.duplicates import Copy, duplicate_note, find_copies
from rameau.engine.own_tables import load_tables
from rameau.engine.refinement import FoundPlaces
from rameau.engine.views import (
    COPIES,
    DESCRIPTIONS,
    GIVEN,
    PIECE_NAME,
    PROBLEMS,
    Plan,
    create_views,
)
from rameau.inputs.selection import Input
from rameau.model.piece import folder_name
from rameau.store import database
from rameau.store.batches import Batches
from rameau.store.rows import problem_row
from rameau.store.schema import DESCRIBED_COLUMNS, TABLES
from rameau.store.stages import (
    Passages,
    Payload,
    Reading,
    Stage,
    Unit,
    compute,
    unit_keys,
    unit_slot,
)
from rameau.store.temporary import slices, temporary_table
from rameau.workers.attempts import Task, failure
from rameau.workers.dispatch import Workers

T = TypeVar("T")

_TRIES = 5
_MISSING = 0
_COPY_COLUMNS = {"position": "INT", "score": "INT", "original": "VARCHAR", "counted": "BOOLEAN"}


@dataclass
class Session:
    """One command's inputs and plan. Of each input it keeps only a few keys or numbers."""

    inputs: Sequence[Input]
    plan: Plan
    problems: list[Problem] = field(default_factory=list)
    incomplete: set[str] = field(default_factory=set)
    """The inputs that were read, but on which some later stage failed."""
    _failed: set[str] = field(default_factory=set)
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
            keys = list(map(" ".join, unit_keys(self.inputs, self.plan.stages)))
            try:
                with database.reading() as connection:
                    ids = list(_ids(connection, keys))
                    usable = (n for n in range(len(ids)) if n not in self._lost)
                    stale = [n for n in usable if self._stale(keys[n], ids[n])]
                    if not stale:
                        for number in self._lost:
                            ids[number] = [_MISSING] * len(self.plan.stages)
                        self.install(connection, ids)
                        return use(connection)
            except duckdb.Error as error:
                if not database.is_damage(error):
                    raise
                discard(store_path())
                continue
            before_work()
            self._compute(stale, keys, ids, workers.for_inputs(len(self.inputs)))
        hint = "wait until no other program is changing the scores or the cache, and try again"
        raise RameauError("the results keep going out of date", Place(store_path()), hint)

    def _stale(self, keys: str, ids: Sequence[int]) -> dict[str, Stage]:
        """Return the stages that one input still needs, by the keys of their units."""
        if _MISSING not in ids:
            return {}
        units = zip(keys.split(), ids, self.plan.stages, strict=True)
        return {
            key: stage for key, id, stage in units if id == _MISSING and key not in self._failed
        }

    def _compute(
        self, stale: list[int], keys: list[str], ids: Sequence[Sequence[int]], workers: Workers
    ) -> None:
        stamps: dict[int, object] = {}
        problems: dict[int, Sequence[Problem]] = {}

        def task(number: int) -> Task[list[Payload | None]]:
            """Return an input's task, and note its files' stamps to detect later changes."""
            item, stages = self.inputs[number], self._stale(keys[number], ids[number])
            stamps[number] = stamp(item.files)
            if next(unit_keys([item], self.plan.stages)) != keys[number].split():
                stamps[number] = None
            return item, partial(compute, list(stages.values()))

        finished = workers.run(map(task, stale), len(stale))
        with closing(Batches()) as batches, closing(finished):
            for index, outcome in finished:
                number, item = stale[index], self.inputs[stale[index]]
                if stamps.pop(number) != stamp(item.files):
                    continue
                if outcome.problems:
                    problems[number] = outcome.problems
                if outcome.result is None:
                    self._lost.add(number)
                    continue
                stages = self._stale(keys[number], ids[number])
                units = {}
                for (key, stage), payload in zip(stages.items(), outcome.result, strict=True):
                    if payload is None:
                        self._failed.add(key)
                        self.incomplete.add(item.name)
                    else:
                        units[Unit(unit_slot(item, stage), key)] = payload
                batches.add(number, units)
        for number, why in batches.unfit.items():
            message, hint = f"a value does not fit the tables: {why}", "look for it in the score"
            problems[number] = failure(self.inputs[number], message, hint).problems
        self._lost.update(batches.unfit)
        self.problems += [problem for number in sorted(problems) for problem in problems[number]]

    def install(self, connection: Connection, ids: Sequence[Sequence[int]]) -> None:
        """Create the plan's tables over these units: a row of them for each input."""
        unit_columns = {f"unit{index}": "BIGINT" for index in range(len(self.plan.stages))}
        texts = dict.fromkeys(("name", "path", "folder", "collection", "duplicate_of"), "VARCHAR")
        columns = {"position": "INTEGER", "named": "BOOLEAN"} | texts | unit_columns
        given = (
            (position, item.named, item.name, *_location(item), *_membership(item), *row)
            for position, (item, row) in enumerate(zip(self.inputs, ids, strict=True))
        )
        temporary_table(connection, GIVEN, columns, given)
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


def _location(item: Input) -> tuple[str | None, str | None]:
    path = shown_path(item.path)
    return str(path) if item.is_from_file else None, folder_name(path) or None


def _membership(item: Input) -> tuple[str | None, str | None]:
    collection = item.collection.item.name if item.collection else None
    original = item.member.duplicate_of if item.member else None
    return collection, original and f"{collection}:{original}"


def _ids(connection: Connection, keys: Sequence[str]) -> Iterator[Sequence[int]]:
    for batch in slices(keys):
        found = database.unit_ids(connection, "key", batch)
        yield from (array("q", [found.get(key, _MISSING) for key in row.split()]) for row in batch)


def load_places(connection: Connection, found: FoundPlaces) -> None:
    columns = {name: found.types.get(name, "VARCHAR") for name in found.rows.columns}
    temporary_table(connection, found.places_table, columns, found.rows.rows)
