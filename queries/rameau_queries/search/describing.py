"""The place, the notes and the chords of a match."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import groupby, pairwise

from rameau_queries.search.hits import Hit
from rameau_queries.search.moments import Moment, Moments
from rameau_queries.search.music import ChordSpan, LineNote, SungWord, parse_key, parse_label

_EVENNESS = 0.3
"""The share of the score that evenly paced stages earn, in figuration."""


def hit_at(indices: Sequence[int], score: float, key: str | None, moments: Moments) -> Hit:
    """Return the hit whose stages are at these moments, and are read in this key."""
    stages = [moments.all[index] for index in indices]
    first, last = stages[0], stages[-1]
    key, extent = key or last.key, (first.start, last.start)
    if moments.figured:
        score *= 1 - _EVENNESS + _EVENNESS * _evenness(stages)
        if first.chord and last.chord and first.chord != last.chord:
            extent = first.chord.onset, last.chord.onset
    sounding = [note.release for note in last.notes if note.release > last.start]
    release = min(last.end, max(sounding)) if sounding and not last.word else last.end
    ends = [moments.all[index - 1].end for index in indices[1:]] + [release]
    numerals = (_numerals(moments.chords, s.start, ends[i], key) for i, s in enumerate(stages))
    return Hit(
        *_opening(first, moments)[:3],
        release,
        key,
        " ".join(numerals),
        score,
        extent,
        [stage.top for stage in stages if stage.top],
        [stage.bass for stage in stages if stage.bass],
        [stage.word for stage in stages if stage.word],
    )


def _opening(first: Moment, moments: Moments) -> LineNote | ChordSpan | SungWord:
    """Return what a hit begins with. A note that is held from before does not count."""
    if first.word:
        return first.word
    chord = [first.chord] if first.chord else []
    items: list[LineNote | ChordSpan] = [*first.notes]
    if moments.figured and first.chord:
        items = [note for note in items if note.onset >= first.chord.onset]
        if moments.has_chords or len(items) < len(first.notes):
            return first.chord
        return min(items, key=lambda item: item.onset)
    return max([*items, *chord] if moments.has_chords else items, key=lambda item: item.onset)


def _evenness(stages: Sequence[Moment]) -> float:
    """Return 1 if the stages come at a steady pace or in like pairs, and less if they do not."""
    starts = [stage.chord.onset if stage.chord else stage.start for stage in stages]
    if len(set(starts)) < len(starts):
        starts = [stage.start for stage in stages]
    step = 2 if len(starts) > 3 else 1
    lengths = [later - start for start, later in zip(starts, starts[step:], strict=False)]
    return min((min(pair) / max(pair) for pair in pairwise(lengths)), default=1)


def _numerals(chords: Sequence[ChordSpan], start: float, end: float, key: str | None) -> str:
    """Return the numerals of the chords in some time, in a key, joined by hyphens."""
    first = bisect_right(chords, start, key=lambda chord: chord.release)
    stop = max(first, bisect_right(chords, end - 1e-6, key=lambda chord: chord.onset))
    numerals = (_in_key(c.key, c.numeral, key) for c in chords[first:stop]) if key else ()
    return "-".join(numeral for numeral, _ in groupby(numerals)) or "?"


@cache
def _in_key(key: str, numeral: str, other: str) -> str:
    return parse_label(key, numeral).in_key(parse_key(other)).figure or "?"
