"""Any table as a page: a chart, the rows, and each place as an engraved excerpt."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from rameau import Problem, RameauError, Report, Table, cell_text, progress, warn
from rameau.commands import grouped
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.pages import Figure, heading_of, page
from rameau_plugins.engraving.places import has_place, locate

MAX_EXCERPTS = 300

_EXCERPT_WIDTH = 900
_PLACE = {"piece", "measure", "beat", "onset", "duration", "release", "measure_name", "notes"}
_COUNTS = {"count", "percent", "example"}


class Excerpt(NamedTuple):
    row: int
    place: str
    sentence: str | None
    facts: list[tuple[str, str]]
    figure: Figure | None


def html_report(report: Report) -> str:
    """Return a page with the chart, the table and the excerpts."""
    table = report.table
    places = report.places() if report.places else table
    hits = [(n, row) for n, row in enumerate(places) if report.music and has_place(row)]
    kinds = [name for name in table.columns if name not in _COUNTS] if places is not table else []
    chosen = _chosen(hits, kinds)
    if len(chosen) < len(hits):
        message = f"the report engraves {len(chosen)} of the {len(hits):,} places"
        warn(Problem(message, hint="ask about fewer scores to see them all"))

    @lru_cache(maxsize=8)
    def score(piece: str) -> EngravedScore:
        assert report.music
        return EngravedScore(report.music(piece))

    excerpts = [_excerpt(n, row, places, score) for n, row in progress(chosen, "Engraving")]
    return page(
        "report.html",
        title=report.title,
        about=report.about,
        basis=table.basis,
        problems=grouped(table.problems),
        chart=None,
        heat_maps=[],
        tables=[each.for_reading() for each in (table, *table.appendices.values())],
        linked={excerpt.row for excerpt in excerpts} if places is table else set(),
        wholes=list(_whole_pieces(report, hits, score)),
        excerpts=excerpts,
        total=len(hits),
    )


Rows = list[tuple[int, dict[str, Any]]]


def _chosen(hits: Rows, kinds: list[str]) -> Rows:
    """Return at most `MAX_EXCERPTS` places, taken from each kind in turn, the commonest first."""
    groups: dict[tuple[str, ...], Rows] = defaultdict(list)
    for hit in hits:
        groups[tuple(cell_text(hit[1].get(name)) for name in kinds)].append(hit)
    turns = chain.from_iterable(zip_longest(*sorted(groups.values(), key=len, reverse=True)))
    return sorted([hit for hit in turns if hit][:MAX_EXCERPTS], key=lambda hit: hit[0])


def _excerpt(
    number: int, row: Mapping[str, Any], table: Table, score: Callable[[str], EngravedScore]
) -> Excerpt:
    place = [row["piece"]]
    for word, column in ("bar", "measure"), ("beat", "beat"):
        if column in row:
            place.append(f"{word} {_short(row[column])}")
    hidden = _PLACE | table.details | {"finding"}
    facts = [(name, _short(row[name])) for name in row if name not in hidden and _short(row[name])]
    figure = None
    try:
        engraved = score(row["piece"])
        if hit := locate(row, engraved.layout):
            figure = Figure.of("", engraved.pages(*hit, width=_EXCERPT_WIDTH))
    except RameauError as error:
        warn(error.problem)
    return Excerpt(number, ", ".join(place), row.get("finding"), facts, figure)


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else cell_text(value)


def _whole_pieces(
    report: Report, hits: Rows, score: Callable[[str], EngravedScore]
) -> Iterator[Figure]:
    for piece in report.whole:
        try:
            engraved = score(piece)
            found = (locate(row, engraved.layout) for _, row in hits if row["piece"] == piece)
            notes = [note for hit in found if hit for note in hit.notes]
            yield Figure.of(heading_of(engraved.music.piece), engraved.pages(hits=notes))
        except RameauError as error:
            warn(error.problem)
