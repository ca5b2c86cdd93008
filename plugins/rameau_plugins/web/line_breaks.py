"""Which bars go on each line of a score, so that the lines can be engraved one at a time."""

from collections import defaultdict
from math import sqrt

from rameau import Piece

# Estimates in pixels, a little above what Verovio takes.
_NOTE, _LENGTH, _ACCIDENTAL, _LETTER, _BAR_LINE = 9, 25, 5, 8.5, 14
_EMPTY_BAR, _OPENING, _SHARP = 50, 125, 8
_FIRST_LINE = 70  # For the metre and the names of the parts.


def line_breaks(piece: Piece, width: int) -> list[range]:
    """Return the indices of the bars on each line. They do not depend on the analysis."""
    signatures = piece.notation.key_signatures
    sharps = max((abs(signature.sharps) for signature in signatures), default=0)
    room = width - _OPENING - _SHARP * sharps
    widths = _bar_widths(piece)
    widths[0] += _FIRST_LINE
    lines, first, used = [], 0, 0.0
    for index, needed in enumerate(widths):
        if used and used + needed > room:
            lines.append(range(first, index))
            first, used = index, 0
        used += needed
    return [*lines, range(first, len(widths))]


def _bar_widths(piece: Piece) -> list[float]:
    least: dict[int, float] = defaultdict(float)
    """The room that the words at each tick need."""
    altered = set()
    for head in piece.notation.written:
        letters = max(map(len, filter(None, head.lyrics)), default=0)
        least[head.start] = max(least[head.start], _LETTER * (letters + 1))
        if head.pitch and not -3 <= head.pitch.fifths <= 5:
            altered.add(head.start)
    widths = dict.fromkeys(piece.bars, float(_BAR_LINE))
    ticks = sorted(least)
    for tick, following in zip(ticks, [*ticks[1:], piece.bars.bars[-1].end], strict=True):
        quarters = min(4, max(0, following - tick) / piece.bars.resolution)
        needed = _NOTE + _LENGTH * sqrt(quarters) + _ACCIDENTAL * (tick in altered)
        widths[piece.bars.bar_at(tick)] += max(needed, least[tick])
    return [max(_EMPTY_BAR, width) for width in widths.values()]
