"""Engrave a piece with its analyses, whole or in part, with chosen notes in colour."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from xml.etree.ElementTree import Element

from rameau import AnalysedPiece, Note, RameauError
from rameau_plugins.engraving import engraver
from rameau_plugins.engraving.badges import Badge
from rameau_plugins.engraving.events import Tone
from rameau_plugins.engraving.layout import Layout
from rameau_plugins.engraving.limits import check_limits
from rameau_plugins.engraving.line_breaks import line_breaks
from rameau_plugins.engraving.measures import measures_of
from rameau_plugins.engraving.mei import Mei
from rameau_plugins.engraving.numerals import Row, crop_row, rows_of
from rameau_plugins.engraving.overlay import Overlay, left_margin
from rameau_plugins.engraving.page_breaks import page_breaks
from rameau_plugins.engraving.phrase_brackets import PhraseRow, phrase_rows
from rameau_plugins.engraving.svg import SCALE, WIDTH, finish
from rameau_plugins.engraving.timing import during

LONG_SCORE = 800
"""The notes and rests above which a score is engraved page by page, in two processes."""

_HIGHLIGHT = "#d1007a"
_PAGES_AHEAD = 6
_ENCODED: dict[str, object] = {"breaks": "encoded", "pageHeight": 60_000}
_JUSTIFIED = {"minLastJustification": 0}


@dataclass(frozen=True)
class EngravedScore:
    music: AnalysedPiece
    open_score: bool = False
    only: range | None = None
    """The indices of the only measures that will be engraved, which is far quicker."""
    is_line: bool = False
    """Whether those are one line of a longer score."""

    @cached_property
    def layout(self) -> Layout:
        piece = self.music.piece
        return Layout(piece, measures_of(piece), not self.open_score, self.only)

    @cached_property
    def rows(self) -> list[Row]:
        return rows_of(self.music)

    @cached_property
    def phrase_rows(self) -> list[PhraseRow]:
        return phrase_rows(self.music)

    def numbered(self, first: int, last: int) -> range:
        """Return the indices of the measures between two bar numbers. Bar 1 includes its pickup."""
        bars = self.layout.bars
        chosen = [index for index, bar in enumerate(bars) if first <= bar.number <= last]
        if not chosen:
            hint = f"it has bars {bars[0].number} to {bars[-1].number}"
            message = f"{self.music.piece.name} has no bar from {first} to {last}"
            raise RameauError(message, hint=hint)
        pickup = chosen[0] == 1 and bars[0].lead > 0
        return range(chosen[0] - pickup, chosen[-1] + 1)

    def pages(
        self,
        bars: range | None = None,
        hits: Iterable[Note] = (),
        width: int = WIDTH,
        badges: Sequence[Badge] = (),
    ) -> Iterator[Element]:
        """Begin to engrave some measures, by default all, and return the pages as they come."""
        layout = self.layout
        every = range(len(layout.bars))
        shown = bars or every
        check_limits(layout, shown)
        rows = [crop_row(row, *layout.span(shown)) for row in self.rows]
        colours = self._colours(hits, badges)
        margin = left_margin([*(r.source for r in rows), *(r.name for r in self.phrase_rows)])
        options: dict[str, object] = {"pageWidth": round(width / SCALE), "pageMarginLeft": margin}
        options["mnumInterval"] = int(bool(colours or badges))  # If so, number every bar.
        within = every if self.is_line else shown
        first, last = layout.bars[shown[0]].name, layout.bars[shown[-1]].name
        description = f"{layout.piece.name}, bars {first} to {last}"
        in_order = sorted(badges, key=lambda badge: badge.start)

        def begin(lines: Sequence[range]) -> Iterator[Element]:
            bars = range(lines[0].start, lines[-1].stop) if lines else shown
            span = layout.span(bars)
            by_tick = _by_tick(in_order[during(in_order, *span)])
            mei = Mei(
                layout,
                bars,
                [Row(source, entries[during(entries, *span)]) for source, entries in rows],
                colours,
                brackets=len(self.phrase_rows),
                lines=lines,
                within=within,
                badges={tick: len(at_tick) for tick, at_tick in by_tick.items()},
            )
            breaking = _ENCODED | (_JUSTIFIED if bars.stop in within else {}) if lines else {}
            pages = engraver.pages(str(mei), options | breaking, shown != every and not lines)
            return _finished(pages, Overlay(mei, self.phrase_rows, by_tick, margin), description)

        broken = self._breaks(shown, rows, width / SCALE - margin - engraver.RIGHT_MARGIN)
        return chain.from_iterable(engraver.ahead(map(begin, broken), _PAGES_AHEAD))

    def _breaks(self, bars: range, rows: Sequence[Row], width: float) -> Iterable[Sequence[range]]:
        """Return the lines of each page or, if Verovio is to break them, one page with none.

        It lays a score out twice to do so, and cannot share the work, so it gets only short ones.
        """
        layout = self.layout
        if self.is_line:
            return [[bars]]
        events = sum(len(layer.events) for index in bars for layer in layout.layers[index])
        if max(events, len(bars) * len(layout.staves)) <= LONG_SCORE:
            return [[]]
        found = line_breaks(layout.piece, layout.bars[bars.start : bars.stop], width, rows)
        lines = (bars[line.start : line.stop] for line in found)
        return page_breaks(layout, lines, len(rows) + len(self.phrase_rows))

    def _colours(self, hits: Iterable[Note], badges: Sequence[Badge]) -> dict[Tone, str]:
        """Return the colour of each note head that has one. The first badge's prevails."""
        coloured = [(note, badge.colour) for badge in badges[::-1] for note in badge.notes]
        coloured += ((note, _HIGHLIGHT) for note in hits)
        heads = ((head, colour) for note, colour in coloured for head in note.written)
        return {tone: colour for head, colour in heads for tone in self.layout.tones(head)}


def _by_tick(badges: Iterable[Badge]) -> Mapping[int, Sequence[Badge]]:
    by_tick = defaultdict(list)
    for badge in badges:
        by_tick[badge.start].append(badge)
    return by_tick


def _finished(pages: Iterable[Element], overlay: Overlay, description: str) -> Iterator[Element]:
    for page in pages:
        overlay.draw(page)
        finish(page, description)
        yield page
