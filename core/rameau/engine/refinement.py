"""What is wanted of some places: which of them, counted by what, and in which groups of pieces."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rameau.base.problems import UsageError
from rameau.engine.counting import Counting
from rameau.engine.grouping import PIECE_FACTS, Grouping
from rameau.model.table import Table
from rameau.store.schema import quoted

_HINTS = {"where": "join conditions with AND", "by": 'name one column, as in by="composer"'}


@dataclass(frozen=True, kw_only=True)
class Refinement(ABC):
    """The options that every query and search has. `Request` fills in the last five fields."""

    where: str | None = None
    count_by: Sequence[str] = ()
    places: bool = False
    """Whether to list the places that are counted by default."""
    by: str | None = None
    """The column of `pieces` whose groups are compared, as the user wrote it."""
    filters_counts: bool = False
    """Whether `where` is about the counts, and not about the places."""
    lists: bool = False
    """Whether to list the places behind the counts, with the columns that they are counted by."""
    piece_columns: tuple[str, ...] = ()
    """The columns of `pieces` that `where` or `count_by` names."""
    grouping: Grouping | None = None
    rates: bool = False
    """Whether groups are compared in the share of their bars with a place, not by category."""

    def __post_init__(self) -> None:
        for name, text in ("where", self.where), ("by", self.by):
            if not isinstance(text, str | None):
                raise UsageError(f"{name} takes one text, not {text!r}", hint=_HINTS[name])

    @property
    @abstractmethod
    def places_table(self) -> str:
        """The name of its places in SQL."""

    @property
    @abstractmethod
    def counting(self) -> Counting | None:
        """How it counts its places by default."""

    @abstractmethod
    def has_column(self, name: str) -> bool:
        """Return whether its places may have a column of their own with that name."""

    @property
    def comparing(self) -> Counting | None:
        """The categories that groups are compared in by default, or `None` for a rate per bar."""
        return self.counting

    @property
    def categories(self) -> Counting | None:
        """What the places are counted by, if they are counted or compared."""
        if self.count_by:
            return Counting(self.count_by)
        if self.rates:
            return None
        return self.comparing if self.by else self.counting

    @property
    def counts(self) -> bool:
        """Whether its answer is something other than its places."""
        counted = (
            not self.places if self.by else self.count_by or (self.counting and not self.places)
        )
        return bool(counted) and not self.lists

    @property
    def facts(self) -> set[str]:
        """The columns of `pieces` that it reads."""
        grouped = ["metadata" if g.in_metadata else g.name for g in [self.grouping] if g]
        return {*self.piece_columns, *grouped}

    def statement(self) -> str:
        """Return the SQL of its answer; with `by`, that of the counts in each piece."""
        where = f"\nWHERE {self.where}\n" if self.where else ""
        rows = f"FROM {self._with_piece_columns()}" + ("" if self.filters_counts else where)
        if not self.counts:
            hidden = [name for name in self.piece_columns if name not in self._shown]
            return f"SELECT * EXCLUDE ({_listed(hidden)}) {rows}" if hidden else rows
        if self.grouping:
            return self.grouping.sql(rows, self.categories)
        counts = self._counted(rows)
        return f"FROM ({counts}\n){where}" if self.filters_counts else counts

    def _counted(self, places: str) -> str:
        assert self.categories
        return self.categories.sql(places)

    @property
    def _shown(self) -> list[str]:
        return [name.lower() for name in self.count_by]

    def _with_piece_columns(self) -> str:
        places = quoted(self.places_table)
        if not self.piece_columns:
            return places
        numbered = f"(SELECT *, row_number() OVER () AS _place FROM {places})"
        facts = f"(SELECT piece, {_listed(self.piece_columns)} FROM {PIECE_FACTS})"
        joined = f"FROM {numbered} LEFT JOIN {facts} USING (piece) ORDER BY _place"
        return f"(SELECT * EXCLUDE (_place) {joined}) AS {places}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names))


@dataclass(frozen=True)
class FoundPlaces(Refinement):
    """Places that a command has found by itself, such as the hits of a search."""

    rows: Table
    """They need a column `piece`."""
    types: Mapping[str, str] = field(default_factory=dict)
    """The SQL type of each column that is not text."""
    counted_by: Counting | None = None
    """How they are counted unless `places` is set."""
    labelled: bool = False
    """Whether they rest on keys or chords, whose sources may then differ between groups."""

    @property
    def places_table(self) -> str:
        return "places"

    @property
    def counting(self) -> Counting | None:
        return self.counted_by

    @property
    def comparing(self) -> None:
        return None

    def has_column(self, name: str) -> bool:
        return name in self.rows.columns
