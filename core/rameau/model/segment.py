"""Minimal segments: the stretches in which no written note starts or ends."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from rameau.model.note import Note, height_of, with_resumed
from rameau.model.pitch import Pitch, PitchClass


class Segment(NamedTuple):
    """The notes that sound from one start or end of a written note to the next."""

    number: int
    """Its place in `Piece.segments`, counted from 1."""
    start: int
    end: int
    resolution: int
    notes: tuple[Note, ...]
    """From the lowest up, with held notes and doublings."""

    @property
    def onset(self) -> Fraction:
        """Quarter notes from the start of the piece."""
        return Fraction(self.start, self.resolution)

    @property
    def duration(self) -> Fraction:
        """In quarter notes."""
        return Fraction(self.end - self.start, self.resolution)

    @property
    def bass(self) -> Pitch:
        """The lowest pitch, whichever voice has it."""
        return self.notes[0].pitch

    @property
    def pitch_classes(self) -> frozenset[PitchClass]:
        return frozenset(note.pitch.pitch_class for note in self.notes)

    @property
    def struck(self) -> tuple[Note, ...]:
        """The notes that begin here. The second head of a tie is held, not struck."""
        return tuple(note for note in self.notes if note.start == self.start)

    @property
    def held(self) -> tuple[Note, ...]:
        return tuple(note for note in self.notes if note.start < self.start)

    @property
    def fermata(self) -> bool:
        """Whether a note head with a fermata sounds here."""
        return any(
            head.fermata and head.start <= self.start < head.end
            for note in self.notes
            if note.fermata
            for part in (note, *note.resumed)
            for head in part.written
        )

    def __repr__(self) -> str:
        return f"<Segment {' '.join(n.pitch.name for n in self.notes)} at {self.onset}>"


def minimal_segments(notes: Sequence[Note]) -> tuple[Segment, ...]:
    """Return the segments, cut wherever a written note starts or ends, even within a tie.

    No cut is made after the last start in the piece, and silence is no segment.
    """
    if not notes:
        return ()
    parts, resolution = with_resumed(notes), notes[0].resolution
    starts = {head.start for part in parts for head in part.written}
    last = max(starts)
    cuts = sorted(starts | {part.end for part in parts if part.end < last})
    entering: dict[int, list[Note]] = defaultdict(list)
    for note in notes:
        entering[note.start].append(note)
        for part in note.resumed:
            entering[part.start].append(note)
    segments: list[Segment] = []
    sounding: list[Note] = []
    for start, end in pairwise([*cuts, max(part.end for part in parts)]):
        sounding = [n for n in sounding if (n.end_at(start - 1) if n.resumed else n.end) > start]
        if start in entering:
            sounding += entering[start]
            sounding.sort(key=height_of)
        if sounding:
            segments.append(Segment(len(segments) + 1, start, end, resolution, tuple(sounding)))
    return tuple(segments)
