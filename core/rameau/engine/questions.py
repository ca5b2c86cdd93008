"""A query as it is asked: with its options, and with the rows that are wanted of it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rameau.analyzers.sources import Sources
from rameau.base.files import read_text
from rameau.base.lazy import resolved
from rameau.base.options import Option, Options, Setting, as_flag, comma_separated, parse_options
from rameau.base.problems import Place, RameauError, UsageError, did_you_mean
from rameau.engine.counting import DECLARATION, Counting
from rameau.engine.drawn_as import DRAWN_AS, declared_chart
from rameau.engine.refinement import Refinement
from rameau.model.table import Chart, cell_text
from rameau.plugin.extensions import Query
from rameau.plugin.query_files import find_query
from rameau.plugin.registry import Installed, plugin_errors
from rameau.store.schema import TABLES, quoted, text_literal

if TYPE_CHECKING:
    from rameau.store.filters import FilterShape

_OPTION = re.compile(
    r"(?m)^[ \t]*-- *option +(\w+) *= *(true|false|-?\d+|-?\d+\.\d+|'[^'\n]*')"
    r"(?: *\((\d+) to (\d+)\))? *(?::(.*))?$"
)
_PLACEHOLDER = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|\$([A-Za-z_]\w*)""", re.DOTALL)
_SUMMARY = re.compile(r"(?m)^-- Summarised by:$")
"""In a `.sql` file, what follows this line is a SELECT over `places`: the default output."""


def table_of(query: Query) -> str:
    """Return a query's name in SQL, with `_query` after it if a table has the same name."""
    name = query.name.replace("-", "_").lower()
    return f"{name}_query" if name in TABLES else name


def _value(text: str) -> Setting:
    if text in ("true", "false"):
        return text == "true"
    if text.startswith("'"):
        return text[1:-1]
    return float(text) if "." in text else int(text)


def _literal(value: Setting) -> str:
    return text_literal(value) if isinstance(value, str) else f"({value})"


@dataclass(frozen=True)
class Question(Refinement):
    query: Installed[Query]
    given: Mapping[str, object] = field(default_factory=dict)
    """Its options, as the user gave them."""

    @staticmethod
    def named(
        name: str | os.PathLike[str],
        options: Mapping[str, object] | None = None,
        where: str | None = None,
        count_by: str | Sequence[str] | None = (),
        places: bool = False,
        by: str | None = None,
    ) -> Question:
        """Return the question of an installed query, or of a `.sql` or `.py` file."""
        query = find_query(os.fspath(name))
        columns = comma_separated(count_by)
        return Question(query, options or {}, where=where, count_by=columns, places=places, by=by)

    @cached_property
    def shape(self) -> FilterShape | None:
        """The signature of its filter, or `None` for a query in SQL."""
        definition = self.query.item.definition
        if isinstance(definition, Path):
            return None
        from rameau.store.filters import FilterShape

        with plugin_errors(self.query):
            return FilterShape.of(resolved(definition))

    @property
    def options(self) -> Options:
        """A filter's keyword-only parameters, or the lines such as `-- option length = 2: Help`."""
        if self.shape:
            return self.shape.options
        options = {}
        for name, text, low, high, help in _OPTION.findall(read_text(self.query.item.file)):
            allowed = range(int(low), int(high) + 1) if low else None
            options[name] = Option(_value(text), help.strip(), allowed)
        return options

    @cached_property
    def settings(self) -> dict[str, Setting]:
        """Every option's value, given or not. For a file it is the text, so the cache follows."""
        known = self.options
        defaults = {name: option.default for name, option in known.items()}
        given = parse_options(self.query.item.name, known, self.given.items(), as_flag)
        for name, value in given.items():
            if read := known[name].read:
                given[name] = read(Path(str(value)).expanduser())
        return defaults | given

    @property
    def has_options(self) -> bool:
        """Whether any option differs from its default."""
        return self.settings != Question(self.query).settings

    @property
    def shown_options(self) -> dict[str, str]:
        """Every option's value as text. For a file it is the name that was given."""
        given = parse_options(self.query.item.name, self.options, self.given.items(), as_flag)
        defaults = {name: option.default for name, option in self.options.items()}
        return {name: cell_text(value) for name, value in (defaults | given).items()}

    @property
    def changed_options(self) -> dict[str, str]:
        """Those of `shown_options` that differ from their defaults."""
        if not self.given:
            return {}
        defaults = Question(self.query).shown_options
        return {name: text for name, text in self.shown_options.items() if text != defaults[name]}

    @property
    def other_sources(self) -> dict[str, str]:
        """The value of each option that names a further source of harmony."""
        names = self.shape.other_sources if self.shape else ()
        return {name: str(self.settings[name]) for name in names}

    def sources(self, sources: Sources) -> list[Sources]:
        """Return the query's sources, followed by those that its options name."""
        others = [sources.with_harmony(Sources.named(name)) for name in self.other_sources.values()]
        return [sources.for_comparing(), *others] if others else [sources]

    @property
    def about(self) -> str:
        """The query's help without its declarations, followed by its accuracy."""
        item = self.query.item
        help = DRAWN_AS.sub("", DECLARATION.sub("", item.help))
        return f"{help.strip()}\n\n{item.accuracy}".strip()

    @property
    def chart(self) -> Chart | None:
        """How its help says that its default output is drawn."""
        return declared_chart(self.query.item)

    @property
    def counting(self) -> Counting | None:
        return self._declared("Counted")

    @property
    def comparing(self) -> Counting | None:
        return self._declared("Compared") or self.counting

    def has_column(self, name: str) -> bool:
        if self.shape:
            return any(column.name == name for column in self.shape.columns)
        code = _PLACEHOLDER.sub("", self.definition())
        return name in re.findall(r"\w+", code.lower())

    def _declared(self, verb: str) -> Counting | None:
        counting = Counting.declared(self.query.item.help, verb)
        if counting and self.shape:
            known = [column.name for column in self.shape.columns]
            for name in (name for name in (*counting.by, *counting.within) if name not in known):
                message = f'the query is "{verb} by" {name}, which is not one of its columns'
                hint = did_you_mean(name, known, f"they are {', '.join(known)}")
                raise UsageError(message, Place(self.query.item.file), hint)
        return counting

    @property
    def is_summary(self) -> bool:
        """Whether its table in SQL holds its counts, and not its places."""
        if self.counting and self.counting.unit:
            return True
        return not self.shape and bool(_SUMMARY.search(read_text(self.query.item.file)))

    @property
    def counts(self) -> bool:
        return super().counts or (self.is_summary and not (self.places or self.lists))

    @property
    def table(self) -> str:
        return table_of(self.query.item)

    @property
    def places_table(self) -> str:
        return f"{self.table}__places" if self.is_summary else self.table

    def check_options(self, reserved: Iterable[str]) -> None:
        """Raise if one of its options has a name that the interface uses for its own."""
        if taken := set(reserved).intersection(self.options):
            message = f"the query's option \"{min(taken)}\" has the name of one of Rameau's own"
            raise UsageError(message, Place(self.query.item.file), "rename the query's option")

    def definition(self) -> str:
        """Return the SELECT of the places of a query in SQL."""
        return _SUMMARY.split(self._filled())[0]

    def views(self) -> dict[str, str]:
        """Return the SELECT of each view that it has in SQL, by name."""
        views = {} if self.shape else {self.places_table: self.definition()}
        if self.is_summary:
            places = f"FROM {quoted(self.places_table)}"
            views[self.table] = Question(self.query, self.given)._counted(places)
        return views

    def statement(self) -> str:
        every_place = self.filters_counts or not self.where
        plain = not (self.count_by or self.places or self.lists or self.by)
        if self.is_summary and every_place and plain:  # An export may hold nothing else.
            return f"FROM {quoted(self.table)}" + (f"\nWHERE {self.where}\n" if self.where else "")
        return super().statement()

    def _counted(self, places: str) -> str:
        if self.categories:
            return super()._counted(places)
        summary = _SUMMARY.split(self._filled())[1].rstrip().rstrip(";")
        return f"WITH places AS ({places})\n{summary}"

    def _filled(self) -> str:
        """Return the text of its file, with each `$option` as a constant."""
        path, settings = self.query.item.file, self.settings
        text = read_text(path)

        def filled(match: re.Match[str]) -> str:
            if match[1] and match[1] not in settings:
                place = Place(path, text.count("\n", 0, match.start()) + 1)
                hint = f"declare it at the top: -- option {match[1]} = 2: What it does"
                raise RameauError(f"{match[0]} is not an option of this query", place, hint)
            return _literal(settings[match[1]]) if match[1] else match[0]

        return _PLACEHOLDER.sub(filled, text)


Asked = str | Path | Refinement
"""SQL, a file of SQL, a query, or places that have been found."""
Statement = tuple[str, Path | None]
"""SQL, and the file that it is from."""


def statements_of(asked: Asked) -> list[Statement]:
    """Return the statement to run, preceded by the query's SQL if it wraps that."""
    if not isinstance(asked, Refinement):
        return [(read_text(asked), asked) if isinstance(asked, Path) else (asked, None)]
    if not isinstance(asked, Question) or asked.shape:
        return [(asked.statement(), None)]
    definition = asked.definition(), asked.query.item.file
    # A PIVOT cannot be a view, so a query that needs none is run as it is.
    wrapped = asked.where or asked.counts or asked.piece_columns
    return [definition, (asked.statement(), None)] if wrapped else [definition]
