"""Find the bars and the notes that a row of a table refers to."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from rameau import Note, Piece
from rameau_plugins.engraving.layout import Layout

NOT_FACTS = frozenset(
    {"piece", "measure", "measure_name", "beat", "onset", "duration", "release", "notes", "finding"}
)
"""The columns that an excerpt's heading, sentence and music show, and its caption leaves out."""

_MAX_BARS = 8


class Hit(NamedTuple):
    bars: range
    notes: tuple[Note, ...]


def has_place(row: Mapping[str, Any]) -> bool:
    numbers = (row.get(name) for name in ("onset", "measure", "note", "head_note"))
    return isinstance(row.get("piece"), str) and any(isinstance(n, Real) for n in numbers)


def locate(row: Mapping[str, Any], layout: Layout) -> Hit | None:
    """Return the notes that a row lists, or else that sound there, and the bars around them."""
    piece = layout.piece
    listed = row.get("notes")
    if not isinstance(listed, list):
        listed = [row.get("note"), row.get("head_note")]
    notes = [piece.notes[n - 1] for n in listed if isinstance(n, int) and 0 < n <= len(piece.notes)]
    span = _span(row, piece)
    if span and not notes:
        present = {note for segment in piece.segments_between(*span) for note in segment.notes}
        notes = [note for note in present if note.voice.name == row.get("voice")] or list(present)
    ticks = [*(note.start for note in notes), *([span[0], span[1] - 1] if span else [])]
    if not ticks:
        return None
    bars = layout.bars
    first, last = layout.bar_index(min(ticks)), layout.bar_index(max(ticks))
    if first > 0 and (piece.bars.position(min(ticks)).beat < 2 or layout.continues(first)):
        first -= 1
    if max(ticks) >= (bars[last].start + bars[last].end) / 2 or first == last:
        last += 1
    return Hit(range(first, min(last + 1, first + _MAX_BARS, len(bars))), tuple(notes))


def _span(row: Mapping[str, Any], piece: Piece) -> tuple[int, int] | None:
    numbers: dict[str, Any] = {name: v for name, v in row.items() if isinstance(v, Real)}
    onset, duration, beat = map(numbers.get, ("onset", "duration", "beat"))
    ticks = piece.bars.resolution
    if onset is not None and 0 <= onset * ticks < piece.bars.bars[-1].end:
        start = round(onset * ticks)
    else:
        bars = [bar for bar in piece.bars if bar.number == row.get("measure")]
        if not bars or beat is None or not 1 <= beat < 1_000:
            return (bars[0].start, bars[0].end) if bars else None
        into = round((beat - 1) * bars[0].meter.length / bars[0].meter.beats * ticks)
        start = bars[0].start - bars[0].lead + into
    length = round(duration * ticks) if duration and 0 < duration < 1e6 else 1
    return start, start + max(1, length)
