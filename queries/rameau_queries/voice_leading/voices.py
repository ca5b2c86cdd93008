"""Helpers for the queries about voice leading."""

from collections.abc import Callable, Container, Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from rameau import LeftOut, Motion, Note, Piece, Voice
from rameau.theory import Harmony, has_chords, in_single_voices, top_down, without_accompaniment
from rameau_queries.voice_leading.octaves import octaves_in_lines, without_notes


def lines_of(piece: Piece, fewest: int = 2) -> Piece:
    """Return `piece.in_parts`, whose lines may be doubled. Raise `LeftOut` if too few."""
    piece = piece.in_parts
    if len(piece.notes_by_voice) < fewest and not (fewest == 2 and has_chords(piece.notes)):
        raise LeftOut(f"it has fewer than {fewest} voices")
    return piece


def separate_voices(piece: Piece, fewest: int = 2, inner: bool = True) -> Piece:
    """Return the unaccompanied lines, without doublings. Raise `LeftOut` if too few.

    Without `inner`, the inner lines of a free texture go too, as they keep no order of height.
    """
    piece = without_accompaniment(piece.in_parts)
    piece = piece.with_voices(lambda voice: inner or voice.kind != "inner")
    piece = without_notes(piece, octaves_in_lines(piece))
    if len(piece.notes_by_voice) < fewest:
        raise LeftOut(f"it has fewer than {fewest} voices{'' if inner else ' that run throughout'}")
    if not in_single_voices(piece.notes):
        raise LeftOut("its voices have chords", hint="write each line as its own voice")
    return piece


def in_register(note: Note, semitones: Container[int], harmony: Harmony) -> Note | None:
    """Return a harmony's first chord tone, in any free line, at some such interval from a note.

    In a free texture that is where the note is heard to go. Of several at once, it is the nearest.
    """
    found = []
    for other in harmony.notes:
        rise = other.pitch.midi - note.pitch.midi
        if rise in semitones and other.start > note.start and other.voice.is_free:
            chord = harmony.label_at(other.start).chord
            if chord and other.pitch.midi % 12 in chord.by_sound:
                found.append((other.start, abs(rise), other))
    return min(found, key=lambda each: each[:2])[2] if found else None


def adjacent(piece: Piece) -> list[tuple[Voice, Voice]]:
    return list(pairwise(top_down(piece)))


def ordered_motions(piece: Piece) -> Iterable[Motion]:
    """Return the motions with upper and lower as in `top_down`: a file may number them upwards."""
    voices = top_down(piece)
    if voices == sorted(voices, key=piece.voices.index):
        return piece.motions()
    rank = {voice: index for index, voice in enumerate(voices)}
    return (Motion(*m[2:], *m[:2]) if rank[m.upper] > rank[m.lower] else m for m in piece.motions())


class Stretch(NamedTuple):
    ticks: tuple[int, int]
    pairs: list[tuple[Note, Note]]
    """The upper voice's note and the lower voice's, in each segment."""

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys(note for pair in self.pairs for note in pair))


def stretches(
    piece: Piece, voices: list[tuple[Voice, Voice]], test: Callable[[Note, Note], bool]
) -> list[Stretch]:
    """Return the stretches in which the notes of a pair of voices pass a test, in order of time.

    A rest in either voice ends a stretch, and of a chord the top note counts.
    """
    sounding = [{note.voice: note for note in segment.notes} for segment in piece.segments]
    found = []
    for upper, lower in voices:
        passes = [upper in s and lower in s and test(s[upper], s[lower]) for s in sounding]
        for passed, run in groupby(range(len(passes)), passes.__getitem__):
            if passed:
                indices = list(run)
                ticks = piece.segments[indices[0]].start, piece.segments[indices[-1]].end
                pairs = [(sounding[i][upper], sounding[i][lower]) for i in indices]
                found.append(Stretch(ticks, pairs))
    return sorted(found, key=lambda stretch: stretch.ticks[0])
