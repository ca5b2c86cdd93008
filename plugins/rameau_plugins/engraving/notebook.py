"""`rameau.show`: scores, analyses, trees and rows as objects that show and save themselves."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from rameau import AnalysedPiece, Analysis, Engraving, Piece, Report, Row, Table, Tree, UsageError
from rameau.commands import Destination, NothingUsableError, Workers, counted, in_python, reporting
from rameau_plugins.engraving import fragments, pages
from rameau_plugins.engraving.fragments import Section
from rameau_plugins.engraving.row_examples import excerpts, report_of
from rameau_plugins.engraving.show import chosen_pieces, format_name, parse_bars
from rameau_plugins.engraving.svg import WIDTH, stack_figures
from rameau_plugins.engraving.tree_figure import tree_pages

_MOST_PIECES = 10
_MOST_EXCERPTS = 5
_PREVIEW_BARS = 24
_PREVIEW_HEADS = 400

_Part = Callable[[], list[Section]]
"""Engraves one thing that is shown. It is only called if that is needed."""


@dataclass(frozen=True, repr=False)
class Shown(Engraving):
    html: str
    write: Callable[[Path, bool], None]

    @in_python
    def save(self, path: str | os.PathLike[str], force: bool = False) -> None:
        with reporting():
            self.write(Path(path).expanduser(), force)

    def _repr_html_(self) -> str:
        return fragments.with_unique_ids(self.html)

    def __repr__(self) -> str:
        return '<Engraving: show it in a notebook, or save("x.html")>'


def answer(
    items: Sequence[Any],
    preview: bool = False,
    bars: str | None = None,
    open_score: bool = False,
    width: int = WIDTH,
    workers: Workers | None = None,
    **sources: Any,
) -> Shown:
    """Return the engraving of results and of lists of scores. A `preview` is short."""
    if preview:
        return Shown(fragments.as_html(_preview(items[0])), lambda path, force: None)
    if not (isinstance(width, int) and 300 <= width <= 10_000):
        raise UsageError(f"width cannot be {width!r}", hint="give 300 to 10,000 pixels")
    if any(isinstance(item, Table) for item in items):
        return _shown_table(*items, width=width)
    view, files = pages.View(parse_bars(bars), open_score, width), list[Path]()
    values: list[Any] = []
    with reporting():
        for item in items:
            if isinstance(item, list):
                inputs, make = chosen_pieces(item, **sources)
                files += (file for each in inputs for file in each.files)
                found = (workers or Workers()).each(inputs, make)
                values += (music for by_name in found for music in by_name.values())
            else:
                values.append(item)
        if not values:
            raise NothingUsableError
    parts = [partial(_sections, value, view) for value in _joined(values)]
    first = [section for part in parts[:_MOST_PIECES] for section in part()]
    more = len(parts) - _MOST_PIECES
    html = fragments.as_html(
        first, f"And {more:,} more, which save() includes." if more > 0 else ""
    )
    compared = any(isinstance(v, AnalysedPiece) and len(v.analyses) > 1 for v in _joined(values))
    trees = all(isinstance(value, Tree) for value in values)
    return Shown(html, partial(_write_sections, parts, files, trees, compared))


def _joined(values: Sequence[Any]) -> Iterator[Any]:
    """Yield the values, with analyses of one piece that follow each other as one score."""
    for _, group in groupby(values, lambda v: id(v.piece if isinstance(v, Analysis) else v)):
        first, *others = group
        if not isinstance(first, Analysis):
            yield first
            continue
        named: dict[str, Analysis] = {}
        for analysis in first, *others:
            taken = sum(other.source == analysis.source for other in named.values())
            named[analysis.source + (f"_{taken + 1}" if taken else "")] = analysis
        yield AnalysedPiece(first.piece, named)


def _sections(value: Any, view: pages.View) -> list[Section]:
    if isinstance(value, AnalysedPiece):
        heading, engraved = view.engraved(value)
        return [Section(heading, list(engraved))]
    if isinstance(value, Tree):
        return [Section(pages.tree_heading(value), tree_pages(value))]
    if not isinstance(value, Row):
        hint = "give a row of the table that a question returned, such as table[0]"
        raise UsageError("a plain dictionary does not lead to its music", hint=hint)
    found, total = excerpts(_alone(value), _MOST_EXCERPTS, view.width, view.open_score)
    if not found:
        hint = "a row needs the columns piece and measure, from scores and not from an export"
        raise UsageError("this row is no place in a score", hint=hint)
    more = f"And {counted(total - len(found), 'more place')}." if total > len(found) else ""
    return [*found[:-1], found[-1]._replace(footnote=more)]


def _alone(row: Row) -> Table:
    return replace(row.table, columns=tuple(row), rows=[tuple(row.values())], marks={})


def _preview(value: Piece | Analysis | Tree | Row) -> list[Section]:
    if isinstance(value, Tree):
        return _sections(value, pages.View())
    if isinstance(value, Row):
        found, total = excerpts(_alone(value), 1, WIDTH, False)
        if found and value.table.report.places:
            about = f"{fragments.facts(value, value.table.details)}. The first of {total:,}:"
            return [found[0]._replace(lead=about)]
        return found
    piece = value if isinstance(value, Piece) else value.piece
    if not piece.notation.written:
        return []
    start = _opening(piece)
    analyses = {} if isinstance(value, Piece) else {value.source: value.of(start)}
    [section] = _sections(AnalysedPiece(start, analyses), pages.View())
    if start is piece:
        return [section]
    shown, whole = (len({bar.number for bar in each.bars}) for each in (start, piece))
    return [section._replace(footnote=f"The first {shown} of {whole:,} bars. rameau.show has all.")]


def _opening(piece: Piece) -> Piece:
    """Return a short piece whole, and the first bars of a long one, which are quick to set."""
    notation, bars = piece.notation, piece.bars.bars
    starts = sorted(head.start for head in notation.written)
    limit = starts[_PREVIEW_HEADS] if len(starts) > _PREVIEW_HEADS else bars[-1].end
    count = max(4, sum(bar.start <= limit for bar in bars[:_PREVIEW_BARS]))
    if count + 2 >= len(bars):
        return piece
    end = bars[count - 1].end
    written = tuple(h._replace(end=min(h.end, end)) for h in notation.written if h.start < end)
    cut = replace(
        notation,
        bars=replace(piece.bars, bars=bars[:count]),
        written=written,
        annotations=tuple(each for each in notation.annotations if each.start < end),
    )
    return replace(piece, notation=cut)


def _write_sections(
    parts: Sequence[_Part],
    files: Sequence[Path],
    trees: bool,
    compared: bool,
    path: Path,
    force: bool,
) -> None:
    if not path.suffix:
        raise UsageError(f'"{path}" names no format', hint="end it in .html or .svg")
    name = format_name(None, path)
    destination = Destination.of(name, path, "scores", force=force)
    figures = [(section.heading, section.pages) for part in parts for section in part()]
    if name == "svg":
        text = stack_figures(figures)
    else:
        text = pages.figures_page([pages.Figure.of(*each) for each in figures], trees, compared)
    destination.write(text, path, {os.path.realpath(file) for file in files})


def _shown_table(table: Table, *others: object, width: int) -> Shown:
    if others:
        raise UsageError("a table is shown alone", hint="for some of its rows, give table[:5]")
    found, total = excerpts(table, _MOST_EXCERPTS, width, False)
    more = f"{len(found)} of {total:,} places. " if total > len(found) else ""
    html = fragments.as_html(found, more and f'{more}save("x.html") writes the report.')
    return Shown(table._repr_html_() + html, partial(_write_report, report_of(table)))


def _write_report(report: Report, path: Path, force: bool) -> None:
    if not path.suffix:
        raise UsageError(f'"{path}" names no format', hint="end it in .html, .svg or .csv")
    Destination.of(None, path, "picture", force=force).save(report)
