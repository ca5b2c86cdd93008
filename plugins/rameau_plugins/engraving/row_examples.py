"""The places behind the rows of a table that Python holds, and their excerpts."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from rameau import AnalysedPiece, Report, Table
from rameau_plugins.engraving.excerpts import label_columns, label_keys, place_name
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.fragments import Section, facts
from rameau_plugins.engraving.places import NOT_FACTS, has_place, locate


def report_of(table: Table) -> Report:
    """Return the report of a table, which may be only some of the rows of an answer."""
    whole: Report | None = table.report
    if not whole:
        return Report(table)
    if table.rows == whole.table.rows:
        return replace(whole, table=table)
    pieces = set(table.column("piece")) if "piece" in table.columns else set()
    return replace(
        whole,
        table=table,
        places=whole.places and partial(_behind, table, whole.places),
        whole=[piece for piece in whole.whole if piece in pieces],
    )


def _behind(counts: Table, every_place: Callable[[], Table]) -> Table:
    """Return the places that some row of counts is about."""
    places = every_place()
    names = label_columns(counts, places)
    wanted = set(label_keys(counts, names))
    keyed = zip(places.rows, label_keys(places, names), strict=True)
    rows = [row for row, key in keyed if key in wanted]
    return replace(places, rows=rows)


@lru_cache(maxsize=2)  # Rows are often shown one by one, and a long piece is slow to lay out.
def _score(music: Callable[[str], AnalysedPiece], piece: str, open_score: bool) -> EngravedScore:
    return EngravedScore(music(piece), open_score)


def excerpts(table: Table, most: int, width: int, open_score: bool) -> tuple[list[Section], int]:
    """Return the first few places of a table with their notes in colour, and how many it has."""
    report = report_of(table)
    if not (music := report.music):
        return [], 0
    places = report.places() if report.places else table
    rows, sections = [row for row in places if has_place(row)], []
    for row in rows[:most]:
        engraved = _score(music, row["piece"], open_score)
        if hit := locate(row, engraved.layout):
            texts = row.get("finding"), facts(row, NOT_FACTS | places.details)
            about = " ".join(filter(None, texts))
            pages = list(engraved.pages(*hit, width=width))
            sections.append(Section(place_name(row), pages, about))
    return sections, len(rows)
