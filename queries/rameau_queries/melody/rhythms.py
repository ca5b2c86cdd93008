from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

from rameau import Bar, BarMap, Lines, Note, Piece, Voice
from rameau.theory import bar_ticks, with_resumed
from rameau_queries.melody.choosing_lines import LinesOption, chosen_lines
from rameau_queries.melody.note_values import note_value

_STRUCK, _TIED, _REST, _MISSING = "", "~", "r", "..."


class Rhythm(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    voice: Annotated[Voice, "The line of its first note"]
    meter: Annotated[str, "The time signature, such as 3/4; none for a tune in free metre"]
    rhythm: Annotated[str, "The time from each onset to the next, in note values: 4. 8 4"]
    onsets: Annotated[int, "How many notes are struck"]
    is_full: Annotated[bool, "Whether the bar has the length of its time signature"]


def rhythms(
    piece: Piece,
    all_lines: Lines,
    *,
    lines: LinesOption = "top",
    rests: Annotated[bool, "Write every rest, instead of adding it to the note before"] = False,
) -> Iterator[Rhythm]:
    """The pattern of onsets in each bar of the top line, by metre.

    Each value lasts from an onset to the next or to the bar line, so a rest is added to the note
    before it. 4 is a quarter note, 8. a dotted eighth, 2~8 a half tied to an eighth, and 8(3) an
    eighth of a triplet. A bar may open with a rest, r4, or with a note that is tied over, ~4.
    Three dots stand for what a short bar lacks: a pickup is `... 8`. The two parts of a split bar
    are one bar. A bar in which the line is silent has no row, and grace notes do not count.
    Counted by rhythm, within meter.
    """
    bars = piece.bars
    chosen = [(with_resumed(line), set(line)) for line in chosen_lines(all_lines, lines)]
    is_free = piece.metadata.get("time signature") == "none"
    for bar in bars if is_free else _with_split_bars_joined(bars):
        meter, missing_at_start = str(bar.meter), bar.lead
        missing_at_end = bar_ticks(bar.meter, bars.resolution) - bar.lead - (bar.end - bar.start)
        if is_free:
            meter, missing_at_start, missing_at_end = "none", 0, 0
        is_full = not (missing_at_start or missing_at_end)
        for sounding, struck in chosen:
            if not (notes := _notes_in(bar, sounding)):
                continue
            onsets = [note.start for note in notes if note.start >= bar.start and note in struck]
            signs = {bar.start: _TIED if notes[0].start <= bar.start else _REST}
            signs |= dict.fromkeys(_rest_starts(bar, notes) if rests else (), _REST)
            signs |= dict.fromkeys(onsets, _STRUCK)
            values = [
                signs[start] + note_value(end - start, bars.resolution, bar.meter)
                for start, end in pairwise([*sorted(signs), bar.end])
            ]
            if missing_at_start:
                values.insert(0, _MISSING)
            if missing_at_end > 0:
                values.append(_MISSING)
            text = " ".join(values)
            yield Rhythm(notes, bar[:2], notes[0].voice, meter, text, len(onsets), is_full)


def _with_split_bars_joined(bars: BarMap) -> list[Bar]:
    """Return the bars, with each that a repeat sign or a line break divides as one."""
    joined = list(bars.bars[:1])
    for bar in bars.bars[1:]:
        last = joined[-1]
        completes = bar.lead == last.lead + last.end - last.start and bar.meter == last.meter
        if completes and bar.start not in bars.jumps:
            joined[-1] = last._replace(end=bar.end)
        else:
            joined.append(bar)
    return joined


def _notes_in(bar: Bar, line: Sequence[Note]) -> tuple[Note, ...]:
    """Return the notes that sound in a bar, with one that is held into it."""
    first, stop = (bisect_left(line, tick, key=lambda note: note.start) for tick in bar[:2])
    is_held_over = first > 0 and line[first - 1].end > bar.start
    return tuple(line[first - is_held_over : stop])


def _rest_starts(bar: Bar, notes: Sequence[Note]) -> list[int]:
    """Return the ticks at which a note ends before the next one begins, or before the bar line."""
    following = [*(note.start for note in notes[1:]), bar.end]
    return [note.end for note, start in zip(notes, following, strict=True) if note.end < start]
