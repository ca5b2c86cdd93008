"""The one path by which the command line, the Python API and the page ask a question."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from rameau.analyzers.choosing import GivenModel
from rameau.analyzers.lookup import PieceLookup
from rameau.analyzers.sources import Sources
from rameau.base.options import comma_separated
from rameau.base.problems import NothingUsableError, Problem, UsageError, collecting, reporting
from rameau.engine.charts import with_chart
from rameau.engine.grouping import Grouping, group_column
from rameau.engine.provenance import Origin
from rameau.engine.questions import Asked, Question
from rameau.engine.refinement import FoundPlaces, Refinement
from rameau.inputs.input import Input, ScoreName, files_of
from rameau.inputs.selection import select
from rameau.inputs.tree_files import with_trees
from rameau.inputs.user_table import UserMetadata
from rameau.inputs.values import Scores, listed_scores
from rameau.model.report import Report
from rameau.model.table import Table
from rameau.model.terms import Style
from rameau.plugin.extensions import Task
from rameau.store.schema import RowReducer, visible_columns
from rameau.workers.dispatch import Workers

if TYPE_CHECKING:
    from rameau.analyzers.comparing import Comparison

_PLACE_DETAILS = frozenset({"onset", "duration", "notes", "release", "measure_name"})
_OWN_COLUMNS = frozenset({"piece", "key", "mode", "source", "fit"})
"""The columns of `pieces` that a place does not take over: its own key may be another."""


@dataclass(frozen=True)
class Request:
    """The scores to ask about, the sources of their layers, and where to do the work.

    The fields are the options of `rameau query`. DuckDB is only imported to answer.
    """

    scores: Sequence[Scores | Input] | None = None
    source: str | Sequence[str] | None = None
    model: GivenModel | None = None
    trees: GivenModel | None = None
    sheets: ScoreName | None = None
    keep_duplicates: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    _: KW_ONLY
    task: Task | None = None
    db: ScoreName | None = None
    metadata: ScoreName | Table | None = None
    style: Style | None = None
    tables: Mapping[str, object] = field(default_factory=dict, compare=False)
    """The user's own, for SQL: DataFrames and `Table`s by name."""

    @cached_property
    def sources(self) -> Sources:
        sources = Sources.named(self.source, self.model, self.task, self.trees)
        if self.style not in (None, *get_args(Style)):
            raise UsageError(f'there is no style "{self.style}"', hint="give tonal or modal")
        return replace(sources, style=self.style)

    @property
    def workers(self) -> Workers:
        return Workers(self.jobs, self.scheduler)

    @cached_property
    def selection(self) -> tuple[list[Input], list[Problem]]:
        """The inputs, and the problems met in finding them."""
        with collecting() as problems:
            inputs = select(listed_scores(self.scores or ()), self.sheets)
        if self.keep_duplicates:
            inputs = [replace(item, always_counted=True) for item in inputs]
        return with_trees(inputs, self.sheets) if self.sources.analysts_trees else inputs, problems

    @cached_property
    def user_metadata(self) -> tuple[UserMetadata | None, list[Problem]]:
        """The table that `metadata` names, and the problems met in reading it."""
        if not self.metadata:
            return None, []
        from rameau.engine.descriptions import read_metadata

        with collecting() as problems:
            return read_metadata(self.metadata), problems

    def table(self, asked: Asked, reduce: RowReducer = list) -> Table:
        """Return the rows of a query, of SQL, or of a file of SQL, passed through `reduce`.

        A query's `where` is about its places or, if it only makes sense so, about its counts.
        """
        return self._answer(self.resolved(asked), reduce)[0]

    def report(self, asked: Asked, reduce: RowReducer = list) -> Report:
        """Return the table of a question with its title, its places and its pieces."""
        asked = self.resolved(asked)
        table, group_of = self._answer(asked, reduce)
        places = None
        if isinstance(asked, Refinement) and asked.counts:
            places = partial(self._places, asked, table, group_of)
        music = None if self.db else self.pieces(asked)
        report = Report(table, music=music, places=places, files=partial(self._files, asked))
        return self.described(report, asked, group_of)

    def described(
        self, report: Report, asked: Asked, groups: Mapping[str, object] | None = None
    ) -> Report:
        """Return a report that states a question, these settings, the pieces and the versions."""
        origin = Origin(asked, self.table, self.sources, None if self.db else self.selection[0])
        return origin.described(report, vars(self), groups or {})

    def pieces(self, asked: Asked) -> PieceLookup:
        """Return a function from a piece's name to the piece, with the labels that are used."""
        return PieceLookup(self.selection[0], cache(partial(self._comparison, asked)))

    def _comparison(self, asked: Asked) -> "Comparison":
        from rameau.analyzers.comparing import Comparison
        from rameau.engine.asking import plan_for

        sources = asked.sources(self.sources) if isinstance(asked, Question) else [self.sources]
        comparison = Comparison((*sources[1:], sources[0]))
        if isinstance(asked, Question) and not plan_for(asked, self.sources).reads_harmony:
            comparison = replace(comparison, modal_numerals=False)
        return comparison

    def export(self, target: ScoreName, tables: str | Sequence[str] | None, force: bool) -> str:
        """Write an export, and return the line that says what it rests on."""
        from rameau.engine.exporting import export_plan, write_export
        from rameau.engine.refresh import Session

        path, (inputs, known) = Path(os.path.realpath(os.path.expanduser(target))), self.selection
        with reporting():
            metadata, flaws = self.user_metadata
            names, plan = export_plan(comma_separated(tables), self.sources, metadata)
            session = Session(inputs, plan, known + flaws)
            basis = write_export(path, names, session, force, self.workers)
            if not basis:
                raise NothingUsableError
        return basis

    def _answer(self, asked: Asked, reduce: RowReducer) -> tuple[Table, Mapping[str, object]]:
        """Return a table and, if it compares groups, the group of each piece."""
        if not isinstance(asked, Refinement):
            return self._table(asked, reduce), {}
        if asked.by and asked.places:
            counts, group_of = self._answer(replace(asked, places=False), reduce)
            places = self._places(asked, counts, group_of)
            *own, group = places.columns
            columns = *own, group_column(group, own)
            return replace(places, columns=columns, problems=counts.problems), {}
        try:
            return self._refined(asked, reduce)
        except UsageError:
            if asked.where and asked.counts:
                with suppress(UsageError):
                    return self._refined(replace(asked, filters_counts=True), reduce)
            raise

    def _refined(self, asked: Refinement, reduce: RowReducer) -> tuple[Table, Mapping[str, object]]:
        table = self._found(asked) if isinstance(asked, FoundPlaces) else self._table(asked, reduce)
        if not (asked.grouping and asked.counts):
            table = with_chart(table, asked)
            if "measure" not in table.columns:
                return table, {}
            empty = {c for c in table.columns if table and all(x is None for x in table.column(c))}
            return replace(table, details=_PLACE_DETAILS | empty), {}
        from rameau.engine.comparing import compare, has_one_category

        default = None if asked.count_by or asked.filters_counts else asked.categories
        if asked.where and default and has_one_category(table, default):
            return self._refined(replace(asked, rates=True), reduce)
        with reporting() as problems:
            compared, group_of = compare(table, asked.grouping, asked.categories)
            if asked.where and asked.filters_counts:
                compared = self._filtered(compared, asked.where)
        return replace(with_chart(compared, asked), problems=[*table.problems, *problems]), group_of

    def _filtered(self, table: Table, condition: str) -> Table:
        from rameau.engine.asking import filtered

        return filtered(table, condition)

    def _found(self, asked: FoundPlaces) -> Table:
        """Return the answer about places that have been found, with their basis and problems."""
        from rameau.engine.asking import count

        if asked.where or asked.facts:
            with collecting():  # They were reported when the places were found.
                table = self._table(asked, list)
        elif asked.counts and asked.categories:
            table = count(asked.rows, asked.categories)
        else:
            table = asked.rows
        return replace(table, basis=asked.rows.basis, problems=asked.rows.problems)

    def resolved(self, asked: Asked) -> Asked:
        """Return a question with its grouping, and with the columns that it takes from `pieces`."""
        if not isinstance(asked, Refinement):
            return asked
        if not (asked.where or asked.count_by or asked.by is not None):
            return asked
        columns = {column.name for column in visible_columns("pieces")}
        with collecting():  # The question itself reports any problems.
            if self.db:
                columns |= set(self._table("FROM pieces LIMIT 0", list).columns)
            elif metadata := self.user_metadata[0]:
                columns |= set(metadata.added)
        named = re.findall(r"\w+", " ".join([asked.where or "", *asked.count_by]).lower())
        joined = (n for n in named if n in columns - _OWN_COLUMNS and not asked.has_column(n))
        asked = replace(asked, piece_columns=tuple(dict.fromkeys(joined)))
        if asked.by is None:
            return asked
        grouping = Grouping.parse(asked.by, columns)
        if grouping.looks_mistyped(columns):  # To say so now, and not after a long analysis.
            with collecting():
                items = self._table("SELECT DISTINCT unnest(map_keys(metadata)) FROM pieces", list)
            grouping.checked_name([name for (name,) in items.rows], columns)
        if asked.where:
            from rameau.engine.needs import terms_about

            condition = terms_about(asked.where, {*asked.piece_columns, "piece"})
            grouping = grouping._replace(condition=condition)
        return replace(asked, grouping=grouping)

    def _table(self, asked: Asked, reduce: RowReducer) -> Table:
        from rameau.store.instance import shared_instance

        shared_instance().start_early()
        from rameau.engine.asking import ask, session_for

        with reporting() as problems:
            if self.db:
                exported = self._from_export(asked, Path(self.db).expanduser().absolute(), reduce)
                return replace(exported, problems=problems)
            (metadata, flaws), (inputs, known) = self.user_metadata, self.selection
            session = session_for(asked, inputs, self.sources, known + flaws, metadata)
            session.plan.own_tables = self.tables
            try:
                table = ask(asked, session, self.workers, reduce)
            except UsageError:
                problems += flaws  # They may say why a column has another name or type.
                raise
            if table is None:
                raise NothingUsableError
        return replace(table, problems=problems)

    def _from_export(self, asked: Asked, path: Path, reduce: RowReducer) -> Table:
        from rameau.engine.exported import ask_export

        if self.metadata:
            hint = "give the table to `rameau export`, which keeps its columns"
            raise UsageError("an export has its own metadata", hint=hint)
        selection = replace(self, scores=self.scores or None, jobs=None, scheduler=None)
        if selection != Request(db=self.db):
            hint = "leave those out; to keep some pieces, use a condition such as piece = 'x'"
            raise UsageError("an export has its own scores, labels and trees", hint=hint)
        return ask_export(asked, path, reduce, self.tables)

    def _places(self, asked: Refinement, counts: Table, group_of: Mapping[str, object]) -> Table:
        """Return the places behind some counts, with every column that those are counted by."""
        with collecting():  # They are the problems that the counts have reported.
            listing = replace(asked, lists=True, by=None, grouping=None)
            try:
                places = self.table(listing)
            except UsageError:  # `where` was about the counts.
                places = self.table(replace(listing, where=None))
        if not (counts.chart and counts.chart.group):
            return places
        index = places.columns.index("piece")
        rows = [(*row, group_of[row[index]]) for row in places.rows if row[index] in group_of]
        return replace(places, columns=(*places.columns, counts.chart.group), rows=rows)

    def _files(self, asked: Asked) -> Iterator[Path]:
        if isinstance(asked, Path | Question):
            yield asked if isinstance(asked, Path) else asked.query.item.file
        if self.metadata and not isinstance(self.metadata, Table):
            yield Path(self.metadata).expanduser()
        yield from [Path(self.db)] if self.db else files_of(self.selection[0])
