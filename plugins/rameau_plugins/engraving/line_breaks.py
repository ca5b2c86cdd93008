"""Which measures go on each line, so that a score can be engraved a few lines at a time.

Widths are in Verovio's units. They are estimated as it spaces music, to within about a tenth.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from rameau import Bar, Piece, Written
from rameau_plugins.engraving.lettering import Lettering, text_width
from rameau_plugins.engraving.numerals import Row
from rameau_plugins.engraving.staves import Stave, staves_of

_QUARTER, _POWER = 70, 0.6  # The space after a quarter note, and how it grows with the length.
_HEAD, _ACCIDENTAL, _GRACE = 28, 24, 26
_UNKNOWN_LABEL = 46
_BAR_LINE, _REPEAT, _CLEF, _METRE, _SHARP = 24, 30, 50, 55, 20
_OPENING = 75  # The brace and the clef of each line.
_EM, _WORD_SPACE = 36, 24
_NARROWEST = 140


class _Text(NamedTuple):
    """A label, a syllable or the like, which must not touch its neighbours in the same row."""

    row: tuple[object, ...]
    before: float
    """Its width to the left of its notes."""
    after: float


def line_breaks(
    piece: Piece, measures: Sequence[Bar], width: float, rows: Sequence[Row] | None = None
) -> list[range]:
    """Return the indices of the measures on each line of some width.

    There is room for the labels of `rows` or, without them, for those of any likely analysis.
    """
    staves, staff_of = staves_of(piece, short_score=False)
    shown = (h for h in piece.notation.written if not h.silent and staff_of(h) >= 0)
    heads = [h for h in shown if measures[0].start <= h.start < measures[-1].end]
    heads.sort(key=attrgetter("start"))
    signs = _accidentals(piece, heads, [staves[staff_of(head)] for head in heads])
    signs.update(_grace_notes(heads))
    signs.update({clef.start: _CLEF for stave in staves for clef in stave.clefs[1:]})
    texts: dict[int, list[_Text]] = {head.start: [] for head in heads}
    for tick, text in _texts(piece, heads, rows or ()):
        texts.setdefault(tick, []).append(text)
    widths = _widths(piece, measures, texts, signs, _UNKNOWN_LABEL if rows is None else _HEAD)
    is_named = len({stave.part for stave in staves}) > 1
    names = max(_EM * text_width(stave.label) + _WORD_SPACE for stave in staves) if is_named else 0
    lines, first, used = [], 0, _opening(staves, measures[0]) + _METRE + names
    for index, bar in enumerate(measures):
        needed = widths[index] + (_changes(staves, measures[index - 1], bar) if index else 0)
        if index > first and used + needed > width:
            lines.append(range(first, index))
            first, used = index, _opening(staves, bar)
        used += needed
    return [*lines, range(first, len(measures))]


def _widths(
    piece: Piece,
    measures: Sequence[Bar],
    texts: dict[int, list[_Text]],
    signs: Counter[int],
    least: int,
) -> list[float]:
    """Return the width of each measure, given the texts at each onset and the signs before it."""
    edges = [*(bar.start for bar in measures), measures[-1].end]
    ticks = sorted({tick for tick in texts if edges[0] < tick < edges[-1]}.union(edges))
    x, places, bar_lines = 0.0, {edges[0]: 0.0}, set(edges)
    taken: dict[object, float] = defaultdict(float)
    for before, tick in pairwise(ticks):
        for text in texts.get(before, ()):
            taken[text.row] = x + text.after
        space = _QUARTER * ((tick - before) / piece.bars.resolution) ** _POWER
        if tick in bar_lines:
            x += max(space, least) + _BAR_LINE + signs[tick]
        else:
            x += max(space, least, _HEAD + signs[tick])
        for text in texts.get(tick, ()):
            x = max(x, taken[text.row] + text.before)
        places[tick] = x
    return [max(_NARROWEST, places[end] - places[start]) for start, end in pairwise(edges)]


def _accidentals(piece: Piece, heads: Sequence[Written], staves: Sequence[Stave]) -> Counter[int]:
    """Return the width of the accidentals at each tick, given the heads and the staff of each."""
    widths: Counter[int] = Counter()
    held: dict[tuple[int, int], int] = {}
    bar = piece.bars.bars[0]
    for head, stave in zip(heads, staves, strict=True):
        if head.start >= bar.end:
            bar, held = piece.bars.bar_at(head.start), {}
        if head.pitch and not head.tie_stop:
            place, alteration = (head.staff, head.pitch.position), head.pitch.pitch_class.alteration
            if alteration != held.get(place, stave.alteration(head.pitch, bar.start)):
                widths[head.start], held[place] = _ACCIDENTAL, alteration
    return widths


def _grace_notes(heads: Iterable[Written]) -> dict[int, int]:
    """Return the width of the longest run of grace notes at each tick."""
    runs = Counter((head.start, head.voice) for head in heads if head.grace)
    return {tick: _GRACE * count for (tick, _), count in reversed(runs.most_common())}


def _texts(
    piece: Piece, heads: Iterable[Written], rows: Sequence[Row]
) -> Iterator[tuple[int, _Text]]:
    """Yield the labels, syllables, figures and chord symbols, each after its tick."""
    for source, entries in rows:
        for entry in entries:
            lettering = Lettering.of(entry)
            width = _EM / 2 * len(lettering.placeholder)
            before = width / 2 if lettering.centred else 0
            yield entry.start, _Text((source,), before, width - before)
    for head in heads:
        for verse, syllable in enumerate(head.lyrics):
            width = _EM * text_width(syllable) + _WORD_SPACE
            yield head.start, _Text((head.voice, verse), 0, width if syllable else 0)
    for each in piece.notation.annotations:
        if each.kind in ("figure", "symbol"):
            width = _EM * max(map(text_width, each.text.split()), default=0) + _WORD_SPACE
            yield each.start, _Text((each.kind, each.staff), 0, width)


def _opening(staves: Iterable[Stave], bar: Bar) -> float:
    """Return the width of the signs with which a line begins at some bar."""
    sharps = (abs(stave.signature(bar.start).sharps) for stave in staves)
    return _OPENING + _SHARP * max(sharps, default=0)


def _changes(staves: Iterable[Stave], before: Bar, bar: Bar) -> float:
    """Return the width of a bar's repeat signs, and of its new metre and key signature."""
    keys = ([stave.signature(each.start).sharps for each in (before, bar)] for stave in staves)
    sharps = max((max(abs(old), abs(new)) + 1 for old, new in keys if old != new), default=0)
    repeats = bar.repeat_start + bar.repeat_end
    return _SHARP * sharps + _REPEAT * repeats + _METRE * (bar.meter != before.meter)
