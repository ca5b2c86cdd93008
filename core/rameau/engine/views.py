"""The tables that SQL sees: views of the store, limited to the scores of one command."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection as Connection

from rameau.analyzers.choosing import DEFAULT_ANALYZER
from rameau.analyzers.sources import Sources
from rameau.base.problems import PluginError, UsageError
from rameau.engine.grouping import PIECE_FACTS
from rameau.engine.needs import Needs, needs_of
from rameau.engine.questions import Question, table_of
from rameau.engine.refinement import FoundPlaces, Refinement
from rameau.inputs.user_table import UserMetadata
from rameau.model.terms import SHEET, Layer
from rameau.plugin.extensions import Query
from rameau.plugin.registry import registry
from rameau.store.database import stored
from rameau.store.schema import (
    DESCRIBED_COLUMNS,
    LINE_COLUMNS,
    SQL_TYPES,
    TABLES,
    TOP_DEGREE,
    Column,
    quoted,
    visible_columns,
)
from rameau.store.stages import (
    Chords,
    Filtering,
    Labelling,
    Notes,
    Parsing,
    PhraseLabelling,
    Phrasing,
    Reading,
    SegmentLabels,
    Segments,
    Stage,
)

if TYPE_CHECKING:
    from rameau.store.filters import FilterShape

GIVEN = "_given"
"""A temporary table with a row for each input: its place, its name, and its unit of each stage."""

PROBLEMS = "_problems"
"""A temporary table with the problems of this command's inputs, stored or not."""

COPIES = "_copies"
"""A temporary table with a row for each piece that has the same music as another."""

DESCRIPTIONS = "_descriptions"
"""A temporary table with what tables of metadata say of each piece. Its columns are numbered."""

_COUNTED = (
    f"ANTI JOIN {COPIES} c ON c.position = g.position AND c.score = r.score AND NOT c.counted"
)
PIECE_NAME = "g.name || CASE r.score WHEN 1 THEN '' ELSE '#' || r.score END"
_PIECE_DETAILS = [
    "g.collection",
    "g.path",
    f"coalesce((SELECT original FROM {COPIES} WHERE position = g.position AND score = r.score),"
    " g.duplicate_of) AS duplicate_of",
    "g.folder",
]

_Reaches = Callable[[Iterable[str]], bool]
"""Returns whether the SQL may use any of some columns."""


@dataclass
class Plan:
    """The stages that some SQL needs, and the views to create, each after those that it uses."""

    sources: Sources
    questions: Sequence[Question]
    stages: list[Stage] = field(default_factory=lambda: [Reading()])
    views: dict[str, str] = field(default_factory=dict)
    columns: dict[str, tuple[Column, ...]] = field(default_factory=dict)
    labelled_by: Labelling | None = None
    """The stage that gives each piece its one analysis, if any table shows it."""
    metadata: UserMetadata | None = None
    described: bool = False
    """Whether tables of metadata are to be read, and laid over the columns of `pieces`."""
    order: str = "ORDER BY g.position, r.score, r.number"
    found: FoundPlaces | None = None
    own_tables: Mapping[str, object] = field(default_factory=dict)
    """The user's DataFrames and `Table`s, by their names in SQL."""

    @staticmethod
    def of(
        sql: str,
        sources: Sources,
        every_table: bool = False,
        asked: Refinement | None = None,
        metadata: UserMetadata | None = None,
        large: bool = False,
    ) -> Plan:
        """Return the plan of some SQL. Queries other than `asked` have their default options.

        A `large` corpus is not sorted only to be counted. A small one is, so that groups come in
        the same order every time.
        """
        needs, used = queries_used(sql, asked if isinstance(asked, Question) else None)
        facts = asked.facts if asked else set()
        described = "pieces" in needs.tables and needs.reaches(DESCRIBED_COLUMNS)
        described = described or not facts.isdisjoint(DESCRIBED_COLUMNS)
        plan = Plan(sources, list(used.values()), metadata=metadata)
        plan.described = described or metadata is not None
        counts = isinstance(asked, Question) and asked.counts and not (asked.by or asked.count_by)
        counts = counts and bool(asked and asked.categories and asked.categories.unit)
        if large and not needs.order and (needs.aggregates or counts):
            plan.order = ""
        for name in TABLES:
            if every_table or name in needs.tables:
                plan._add_table(name, (lambda _: True) if every_table else needs.reaches)
        for question in used.values():
            if question.shape:
                plan._add_filter(question, question.shape)
            plan.views |= question.views()
        if isinstance(asked, FoundPlaces):
            plan.found = asked
            if asked.labelled and asked.by:
                plan._labelling(sources)
        if facts:
            plan._add_piece_facts(lambda columns: not facts.isdisjoint(columns))
        return plan

    @property
    def layers(self) -> set[Layer]:
        """The layers that its rows depend on."""
        return self.sources.needs(layer for stage in self.stages for layer in stage.layers)

    @property
    def reads_harmony(self) -> bool:
        """Whether its rows are made from keys or chords, other than through the phrases."""
        return any(type(stage) is Labelling for stage in self.stages)

    @property
    def shows_pieces(self) -> bool:
        """Whether some view has the columns of `pieces`."""
        return "pieces" in self.views or PIECE_FACTS in self.views

    @property
    def user_columns(self) -> tuple[Column, ...]:
        """The columns that `--metadata` adds to `pieces`."""
        added = self.metadata.added if self.metadata else {}
        comment = "From your own table of metadata"
        return tuple(
            Column(name, SQL_TYPES.get(t, "VARCHAR"), comment) for name, t in added.items()
        )

    def unit(self, stage: Stage) -> str:
        """Return the column of `GIVEN` with a stage's units, adding the stage if it is new."""
        if stage not in self.stages:
            self.stages.append(stage)
        return f"g.unit{self.stages.index(stage)}"

    def every_row(self, table: str, stage: Stage) -> str:
        """Return the FROM clause of a stage's rows `r` and their inputs `g`."""
        return f"{GIVEN} g JOIN {stored(table)} r ON r.unit = {self.unit(stage)}"

    def rows(self, table: str, stage: Stage) -> str:
        """Return `every_row` without the duplicates that are left out."""
        return f"{self.every_row(table, stage)} {_COUNTED}"

    def rows_of_all(self, table: str, stages: Sequence[Stage]) -> str:
        """Return `rows` for several stages. `g.stage` is the index of a row's stage, from 1."""
        units = f"[{', '.join(map(self.unit, stages))}]"
        each = f"unnest({units}) AS unit, generate_subscripts({units}, 1) AS stage"
        return f"(SELECT *, {each} FROM {GIVEN} g) g JOIN {stored(table)} r USING (unit) {_COUNTED}"

    def _labelling(self, sources: Sources) -> Labelling:
        """Return the stage that names each piece's source. The first is given in the basis."""
        self.labelled_by = self.labelled_by or Labelling(sources)
        self.unit(self.labelled_by)
        return Labelling(sources)

    def _add_table(self, name: str, reaches: _Reaches) -> None:
        self.columns[name] = visible_columns(name) + (self.user_columns if name == "pieces" else ())
        self.views[name] = self._select(name, reaches)

    def _add_piece_facts(self, reaches: _Reaches) -> None:
        """Add `PIECE_FACTS`, with the source of the labels that the stages so far rest on."""
        sources = "SELECT NULL::VARCHAR AS piece, NULL::VARCHAR AS labelled_by"
        if self.labelled_by:
            rows = self.rows("pieces_analysed", self.labelled_by)
            sources = f"SELECT {PIECE_NAME} AS piece, r.source AS labelled_by FROM {rows}"
        pieces = self._select("pieces", reaches)
        self.views[PIECE_FACTS] = f"FROM ({pieces}) LEFT JOIN ({sources}) USING (piece)"

    def _select(self, name: str, reaches: _Reaches) -> str:
        """Return the SELECT of a table, and add the stages that it needs."""
        schema = TABLES[name]
        details = _PIECE_DETAILS if name == "pieces" else []
        shown = [f"{PIECE_NAME} AS piece", *details, *(f"r.{c.name}" for c in schema.stored)]
        if name == "problems":
            self._labelling(self.sources)
            return f"SELECT * FROM {PROBLEMS}"
        if name == "labels":
            each = {SHEET: Sources(sheets="only"), DEFAULT_ANALYZER: Sources(sheets="never")}
            if self.sources.sheets == "never":
                each[self.sources.name("harmony")] = self.sources
            stages = [SegmentLabels(self.sources.with_harmony(other)) for other in each.values()]
            rows = self.rows_of_all(name, stages)
            return (
                f"SELECT {', '.join(shown)} FROM {rows} {self.order and f'{self.order}, r.source'}"
            )
        analysed = bool(schema.analysed) and reaches(column.name for column in schema.analysed)
        stage = self._stage_of(name, analysed, reaches)
        if analysed:
            shown += [f"r.{column.name}" for column in schema.analysed]
        lacking = {f"r.{column}" for column in stage.lacking}
        shown = [expression for expression in shown if expression not in lacking]
        rows = self.rows(f"{name}_analysed" if analysed else name, stage)
        if schema.phrased and reaches(column.name for column in schema.phrased):
            self._labelling(self.sources)
            shown.append("p.phrase")
            unit = self.unit(Phrasing(self.sources))
            rows += (
                f" LEFT JOIN {stored('phrase_notes')} p ON p.unit = {unit}"
                " AND p.score = r.score AND r.note BETWEEN p.first_note AND p.last_note"
            )
        if name == "pieces" and self.described:
            shown = self._with_descriptions(shown)
            rows += f" LEFT JOIN {DESCRIPTIONS} d ON d.position = g.position AND d.score = r.score"
        return f"SELECT {', '.join(shown)} FROM {rows} {self.order}"

    def _stage_of(self, table: str, analysed: bool, reaches: _Reaches) -> Stage:
        """Return the stage that gives a table's rows, with no more columns than are needed."""
        sources = self.sources
        if analysed or table == "chords":
            labelling = self._labelling(sources)
            if table == "pieces":
                return labelling
        if table == "notes":
            return Notes(sources, reaches(LINE_COLUMNS), analysed)
        if table == "chords":
            return Chords(sources, reaches([TOP_DEGREE]))
        return {"pieces": Reading(), "segments": Segments(), "tree_nodes": Parsing(sources)}[table]

    def _with_descriptions(self, shown: list[str]) -> list[str]:
        """Return the expressions of `pieces`, with the values of `DESCRIPTIONS` first."""
        merged = {}
        for index, name in enumerate(DESCRIBED_COLUMNS):
            merged[f"r.{name}"] = f"coalesce(d.value{index}, r.{name}) AS {name}"
            if name == "metadata":
                merged[f"r.{name}"] = f"map_concat(r.{name}, d.value{index}) AS {name}"
        numbered = enumerate(self.user_columns, len(DESCRIBED_COLUMNS))
        added = [f"d.value{index} AS {quoted(column.name)}" for index, column in numbered]
        return [merged.get(expression, expression) for expression in shown] + added

    def _add_filter(self, question: Question, shape: FilterShape) -> None:
        name, (sources, *others) = question.places_table, question.sources(self.sources)
        settings = tuple(question.settings.items())
        stage = Filtering(sources, question.query, shape, settings, tuple(map(Labelling, others)))
        if "harmony" in sources.needs(stage.layers - {"phrases"}):
            self._labelling(sources)
        elif "harmony" in sources.needs(stage.layers) and not self.labelled_by:
            self.labelled_by = PhraseLabelling(sources)
            self.unit(self.labelled_by)
        values = {"piece": PIECE_NAME} | {
            field.name: f"CAST(r.fields[{index}] AS {field.type})"
            for index, field in enumerate(shape.fields, 1)
        }
        shown = [f"{values.get(c.name, f'r.{c.name}')} AS {quoted(c.name)}" for c in shape.columns]
        self.columns[name] = shape.columns
        self.views[name] = f"SELECT {', '.join(shown)} FROM {self.rows('hits', stage)} {self.order}"


def queries_used(
    sql: str, asked: Question | None, existing: Container[str] = TABLES
) -> tuple[Needs, dict[str, Question]]:
    """Return what some SQL needs, and the queries that it uses besides the `existing` tables."""
    queries = {table_of(query.item): Question(query) for query in registry().all(Query)}
    if asked:
        queries[asked.table] = queries[asked.places_table] = asked
    used: dict[str, Question] = {}
    needs = _gather(sql, {n: q for n, q in queries.items() if n not in existing}, used, ())
    for question in used.values():
        if question is not asked:
            registry().get(Query, question.query.item.name)  # An error if two have the name.
    return needs, used


def _gather(
    sql: str, queries: dict[str, Question], used: dict[str, Question], inside: tuple[str, ...]
) -> Needs:
    """Return what some SQL needs with its queries, which go into `used`, innermost first."""
    needs = needs_of(sql)
    named = [queries[name] for name in sorted(needs.tables & queries.keys() - set(inside[-1:]))]
    if named and needs.tables.isdisjoint(TABLES):
        needs = replace(needs, every_column=False)  # Its `*` can only be of a query's own columns.
    for question in named:
        if question.table in inside:
            message = f"the queries {' and '.join(inside)} use each other"
            raise PluginError(message, hint="one of them must do without the other")
        if not question.shape:
            needs |= _gather(question.definition(), queries, used, (*inside, question.table))
        used[question.table] = question
    return needs


def create_views(connection: Connection, views: Mapping[str, str]) -> None:
    for name, select in views.items():
        create, *more = connection.extract_statements(
            f"CREATE OR REPLACE TEMP VIEW {quoted(name)} AS {select}"
        )
        if more:
            hint = "remove what follows its first semicolon"
            raise UsageError(f"the query {name} must be exactly one SELECT statement", hint=hint)
        connection.execute(create)


def table_names() -> list[str]:
    return [*TABLES, *sorted(table_of(query.item) for query in registry().all(Query))]
