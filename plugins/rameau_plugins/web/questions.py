"""The question in an address, and its answer, which is worked out as on the command line."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from rameau import Command, Option, Problem, Query, Report, Table, UsageError
from rameau.commands import (
    FoundPlaces,
    Question,
    Request,
    collecting,
    comma_separated,
    confined,
    registry,
    some_of,
)
from rameau_plugins.engraving.excerpts import label_columns, label_keys
from rameau_plugins.engraving.places import has_place
from rameau_plugins.web import filters
from rameau_plugins.web.addresses import Arguments
from rameau_plugins.web.open_piece import checked_source
from rameau_plugins.web.workspace import MINE, Workspace

KINDS = "query", "search", "sql"
SEARCH_OPTIONS = {
    "mode": Option("", "Only in keys of this mode.", ("", "major", "minor")),
    "voice": Option("", "In place of the top line: another line, bass, or all."),
    "all_notes": Option(False, "Read every note of a line, not just the structural ones."),
    "inversions": Option(True, "Whether inversions matter. If not, V stands for V6 and V7 too."),
    "repeats": Option("", "Whether repeated notes count.", ("", "yes", "no")),
}

_ALL_CHORALES = "chorales:distinct"
_PIECE_FACTS = "SELECT composer, folder, collection, genre, region, year, meter FROM pieces"


def query_options(name: str) -> dict[str, Option]:
    """Return the options of a query that name no file."""
    options = Question(registry().get(Query, name)).options
    return {name: option for name, option in options.items() if not option.read}


def scores_text(choices: Sequence[str]) -> str:
    """Return some choices of scores as a musician would say them."""
    names = [
        "your scores" if x == MINE else x.removeprefix(f"{MINE}:").rstrip("/") for x in choices
    ]
    return some_of(names)


@dataclass(frozen=True)
class Asking:
    """What an address asks. It can name no file but those in the library."""

    workspace: Workspace
    arguments: Arguments

    def text(self, name: str) -> str:
        return self.arguments.get(name, "").strip()

    def flag(self, name: str) -> bool:
        return name in self.arguments and self.text(name).lower() not in ("no", "false", "0")

    @property
    def kind(self) -> str:
        return next((kind for kind in KINDS if kind in self.arguments), KINDS[0])

    @property
    def scores(self) -> list[str]:
        return [x.strip() for x in self.arguments.getlist("scores") if x.strip()] or [_ALL_CHORALES]

    def changed(self, **changes: str | None) -> "Asking":
        arguments = self.arguments.copy()
        for name, value in changes.items():
            arguments.poplist(name)
            if value is not None:
                arguments[name] = value
        return Asking(self.workspace, arguments)

    @cached_property
    def request(self) -> Request:
        styles: dict[str, Literal["tonal", "modal"]] = {"tonal": "tonal", "modal": "modal"}
        request: Request = confined(
            Request(
                self.workspace.inputs(self.scores),
                checked_source(self.text("source")) if self.text("source") else None,
                sheets=self.workspace.sheets,
                keep_duplicates=self.flag("keep_duplicates"),
                jobs=self.workspace.jobs,
                metadata=self.workspace.setting(self.text("metadata")),
                style=styles.get(self.text("style")),
            )
        )
        return request

    def report(self) -> Report:
        if not (asked := self.text(self.kind)):
            raise UsageError("nothing has been asked", hint="choose or type a question")
        refinement: dict[str, Any] = {name: self.text(name) or None for name in ("where", "by")}
        refinement["count_by"] = comma_separated(self.text("count_by"))
        refinement["places"] = self.flag("places")
        answer = {"query": self._query, "search": self._search, "sql": self._sql}[self.kind]
        report = answer(asked, refinement)
        return replace(report, asked={"Scores": scores_text(self.scores), **report.asked})

    def _query(self, name: str, refinement: dict[str, Any]) -> Report:
        given = {option: self.text(option) for option in query_options(name) if self.text(option)}
        question = Question(registry().get(Query, name), given, **refinement)
        for source in question.other_sources.values():
            checked_source(source)
        return self.request.report(question)

    def _search(self, pattern: str, refinement: dict[str, Any]) -> Report:
        options: dict[str, object] = {"voice": self.text("voice") or None}
        options["mode"] = SEARCH_OPTIONS["mode"].parse(self.text("mode").lower()) or None
        switches = "all_notes", "inversions", "repeats"
        options |= {name: self.flag(name) for name in switches if self.text(name)}
        search = registry().get(Command, "search").item.answer
        assert search
        report: Report = search(pattern, self.request, **options, **refinement)
        return report

    def _sql(self, sql: str, refinement: dict[str, Any]) -> Report:
        report = self.request.report(sql)
        if not any(refinement[name] for name in ("where", "count_by", "by")):
            return report
        refined = self.request.report(FoundPlaces(report.table, report.table.types, **refinement))
        return replace(report, table=refined.table, places=refined.places, asked=refined.asked)

    @cached_property
    def values(self) -> dict[str, list[object]]:
        """The columns of the unfiltered places and of their pieces, with their values."""
        with collecting():
            report = self.changed(where=None, count_by=None, by=None, places="yes").report()
            pieces = [self.request.table(_PIECE_FACTS)] if "piece" in report.table.columns else []
        facts = {name: found for name, found in filters.values_of(pieces).items() if found[1:]}
        values = filters.values_of([report.table])
        return values | {name: found for name, found in facts.items() if name not in values}


class Answer:
    """A report, with the filter that was used and the examples behind its rows."""

    def __init__(self, asking: Asking) -> None:
        self.asking = asking
        self.typed_filter = asking.text("where")
        try:
            self.report, self.problems = self._asked()
            if not self.report.table.rows and self._mend_filter():
                self.report, self.problems = self._asked()
        except UsageError:
            if self.asking is not asking or not self._mend_filter():
                raise
            self.report, self.problems = self._asked()

    def _asked(self) -> tuple[Report, list[Problem]]:
        with collecting() as problems:
            return self.asking.report(), problems

    def _mend_filter(self) -> bool:
        """Put a filter such as `minor` into SQL, and return whether that has changed it."""
        where = self.typed_filter and filters.mended(self.typed_filter, self.asking.values)
        if where != self.typed_filter:
            self.asking = self.asking.changed(where=where)
        return where != self.typed_filter

    @property
    def title(self) -> str:
        """The question and its scores, such as `Parallel fifths in chorales:1-20`."""
        title = self.report.title
        if self.asking.kind == "query":
            title = title.replace("-", " ").capitalize()
        return (
            f"{title}{',' if self.asking.kind != 'query' else ''} in {self.report.asked['Scores']}"
        )

    @cached_property
    def places(self) -> Table:
        with collecting():
            return self.report.places() if self.report.places else self.report.table

    def examples(self, row: int | None) -> list[int]:
        """Return the indices of the places that a row counts or is like; with none, of all."""
        table, places = self.report.table, self.places
        numbers: Sequence[int] = range(len(places))
        if row is not None and (names := label_columns(table, places)):
            [wanted] = label_keys(table[row : row + 1], names)
            numbers = [n for n, key in enumerate(label_keys(places, names)) if key == wanted]
        return [number for number in numbers if has_place(places[number])]
