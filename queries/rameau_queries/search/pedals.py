"""Over a pedal point, the lowest line that moves may stand for the bass."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from rameau_queries.search.music import ChordSpan, LineNote, Music, parse_pitch
from rameau_queries.search.patterns import Pattern
from rameau_queries.search.structure import is_ornament


def may_lie_over_a_pedal(pattern: Pattern) -> bool:
    """Return whether a pattern has a top line and a bass of four degrees or more, all by step."""
    bass = pattern.parts.get("bass")
    if not (bass and bass.kind == "degree" and "top" in pattern.parts and len(bass.stages) > 3):
        return False
    degrees = [stage[0][-1] for stage in bass.stages]
    return all(map(str.isdigit, degrees)) and all(
        (int(after) - int(before)) % 7 in (1, 6) for before, after in pairwise(degrees)
    )


def bass_over_pedals(music: Music) -> list[LineNote] | None:
    """Return the bass with the next chord tone above it in place of each pedal, if there is any.

    A pedal may visit its neighbour, as in 1 1 7 1. In its last chord it is the bass again.
    """
    lowest = [_bass_of(chord, music.bass) for chord in music.chords]
    replaced: dict[ChordSpan, LineNote] = {}
    on_pedal = False
    for index, (chord, bass) in enumerate(zip(music.chords, lowest, strict=True)):
        before, after, later = (lowest[index + i : index + i + 1] for i in (-1, 1, 2))
        returns = on_pedal and (later == [bass] or before == after)
        on_pedal = bass is not None and (after == [bass] or returns)
        if bass and on_pedal and (tenor := _above(bass, _within(chord, music.inner))):
            replaced[chord] = tenor
    if not replaced:
        return None
    gone = {note.number for chord in replaced for note in _within(chord, music.bass)}
    kept = [note for note in music.bass if note.number not in gone]
    return sorted([*kept, *replaced.values()], key=lambda note: note.onset)


def _within(chord: ChordSpan, notes: Sequence[LineNote]) -> Sequence[LineNote]:
    first, stop = (
        bisect_left(notes, x, key=lambda n: n.onset) for x in (chord.onset, chord.release)
    )
    return notes[first:stop]


def _bass_of(chord: ChordSpan, bass: Sequence[LineNote]) -> str | None:
    """Return the pitch of the bass note that was struck last when a chord begins."""
    index = bisect_right(bass, chord.onset, key=lambda note: note.onset)
    return bass[index - 1].pitch if index else None


def _above(bass: str, notes: Sequence[LineNote]) -> LineNote | None:
    name = parse_pitch(bass).fifths
    others = (n for n in notes if not is_ornament(n) and parse_pitch(n.pitch).fifths != name)
    return min(others, key=lambda note: parse_pitch(note.pitch).midi, default=None)
