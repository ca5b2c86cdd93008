"""The places that a report shows, sorted under the rows of its table, and their excerpts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, takewhile, zip_longest
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from rameau import RameauError, Table, cell_text, progress, warn
from rameau_plugins.engraving import engraver
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.fragments import short
from rameau_plugins.engraving.pages import Figure
from rameau_plugins.engraving.places import NOT_FACTS, has_place, locate

MAX_EXCERPTS = 300

_WIDTH = 900
_EXCERPTS_AHEAD = 16

Scores = Callable[[str], EngravedScore]


class Excerpt(NamedTuple):
    number: int
    """Of its row among the places, from 0."""
    place: str
    sentence: str | None
    facts: list[tuple[str, str]]
    figure: Figure | None


class Section(NamedTuple):
    """The places of one row of a table of counts or, with no `row`, places in general."""

    row: int | None
    heading: str
    places: Sequence[int]
    shown: Sequence[int] = ()


def listed_places(table: Table) -> list[Section]:
    """Return the one section of a table whose own rows are places, unless none is."""
    places = [number for number, row in enumerate(table) if has_place(row)]
    return _within_limit([Section(None, "", places)]) if places else []


def counted_places(table: Table, places: Table) -> list[Section]:
    """Return a section for each row that has places, or one for all if no column sorts them."""
    names = label_columns(table, places)
    if "piece" not in places.columns:
        return []
    if not names:
        return listed_places(places)
    by_key = defaultdict(list)
    for number, key in enumerate(label_keys(places, names)):
        by_key[key].append(number)
    sections = []
    for row, key in enumerate(label_keys(table, names)):
        if key in by_key:
            pairs = zip(names, key, strict=True)
            heading = ", ".join(f"{n.replace('_', ' ')}: {text or '(none)'}" for n, text in pairs)
            sections.append(Section(row, heading, by_key[key]))
    return _within_limit(sections)


def label_columns(counts: Table, places: Table) -> tuple[str, ...]:
    """Return the columns that lead from a row of counts to its places, or none if they cannot."""
    shared = {*map(str.lower, places.columns)} & {*map(str.lower, counts.columns)}
    leading = takewhile(lambda name: name.lower() in shared, counts.columns)
    names = counts.chart.labels if counts.chart else tuple(leading)
    return names if all(name.lower() in shared for name in names) else ()


def label_keys(table: Table, names: Sequence[str]) -> Iterator[tuple[str | None, ...]]:
    """Yield each row's values in some columns, as text.

    Of two columns with one name the last counts: that is the piece's group, such as its mode.
    """
    indices = {name.lower(): index for index, name in enumerate(table.columns)}
    columns = [indices[name.lower()] for name in names]
    for row in table.rows:
        yield tuple(None if row[index] is None else cell_text(row[index]) for index in columns)


def _within_limit(sections: Sequence[Section]) -> list[Section]:
    """Return the sections with `MAX_EXCERPTS` places to show, from each in turn, largest first."""
    by_size = sorted((section.places for section in sections), key=len, reverse=True)
    turns = (n for n in chain.from_iterable(zip_longest(*by_size)) if n is not None)
    chosen = set(islice(turns, MAX_EXCERPTS))
    return [s._replace(shown=list(takewhile(chosen.__contains__, s.places))) for s in sections]


def excerpts_of(
    sections: Sequence[Section], places: Table, scores: Scores | None
) -> Iterator[Excerpt]:
    """Yield the excerpt of each place that is shown. With no scores, they are only described."""
    numbers = sorted({number for section in sections for number in section.shown})
    rows = [_named(places.columns, places.rows[number]) for number in numbers]
    engravings = engraver.ahead((_begin(row, scores) for row in rows), _EXCERPTS_AHEAD)
    hidden = NOT_FACTS | places.details
    for number, row, pages in zip(progress(numbers, "Engraving"), rows, engravings, strict=True):
        facts = [(name, short(v)) for name, v in row.items() if name not in hidden and short(v)]
        yield Excerpt(number, place_name(row), row.get("finding"), facts, _figure(pages))


def _named(columns: Sequence[str], values: Sequence[Any]) -> dict[str, Any]:
    """Return a row's values by column. Of two columns with one name, the second is the piece's."""
    row: dict[str, Any] = {}
    for name, value in zip(columns, values, strict=True):
        row[f"{name} of the piece" if name in row else name] = value
    return row


def place_name(row: Mapping[str, Any]) -> str:
    """Return a text such as `chorales:37, bar 1, beat 2`."""
    words = ("bar", "measure"), ("beat", "beat")
    where = (f"{word} {short(row[name])}" for word, name in words if row.get(name) is not None)
    return ", ".join([cell_text(row["piece"]), *where])


def _begin(row: Mapping[str, Any], scores: Scores | None) -> Iterator[Element] | None:
    """Begin to engrave the excerpt of a row, if it has one. A failure is a warning."""
    with errors_as_warnings():
        if scores and has_place(row):
            score = scores(row["piece"])
            if hit := locate(row, score.layout):
                return score.pages(*hit, width=_WIDTH)
    return None


def _figure(pages: Iterator[Element] | None) -> Figure | None:
    with errors_as_warnings():
        if pages:
            return Figure.of("", pages)
    return None


@contextmanager
def errors_as_warnings() -> Iterator[None]:
    """Leave a block with a warning if it raises a `RameauError`, so that a report can go on."""
    try:
        yield
    except RameauError as error:
        warn(error.problem)
