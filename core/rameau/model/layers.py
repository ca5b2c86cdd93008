"""The values of the layers `lines`, `roles` and `phrases`. The others are `Analysis` and `Tree`."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from rameau.model.analysis import Analysis
from rameau.model.key import Key
from rameau.model.melody import line_of, top_line
from rameau.model.notation import Voice, Written
from rameau.model.note import Note, with_resumed
from rameau.model.piece import Piece
from rameau.model.pitch import P1, Interval
from rameau.model.tree import Tree
from rameau.model.voices import top_down

Layer = Literal["lines", "harmony", "roles", "phrases", "tree"]


class Cadence(NamedTuple):
    """The close of a phrase."""

    start: int
    """The tick at which its last chord arrives."""
    type: str
    key: Key
    chords: str = ""
    """Its last two harmonies, such as `V7 I`."""
    soprano: str = ""
    """The last degrees of the top line, up to its chord tone at the arrival: `3 2 1`."""
    sign: str = ""
    """What shows that the phrase ends, such as `fermata`."""
    source: str = ""
    """Who named its type. Rameau fills in an analyzer's name."""
    confidence: float | None = None
    """The probability that an expert marks a cadence of this type within a beat of its start."""


class Phrase(NamedTuple):
    """A phrase, from one tick up to another."""

    start: int
    end: int
    cadence: Cadence | None = None
    """The one that ends it."""
    arrival: int | None = None
    """The tick of its last chord or note, if that is not simply the cadence's."""
    other_cadences: tuple[Cadence, ...] = ()
    """Those that end no phrase, such as an evaded one."""
    source: str = ""


class Phrases(tuple[Phrase, ...]):
    """The phrases of a piece, in order."""


class Line(tuple[Note, ...]):
    """A sequence of single notes."""

    def within(self, phrase: Phrase) -> "Line":
        """Return the notes that are struck during a phrase."""
        first, stop = (bisect_left(self, tick, key=lambda note: note.start) for tick in phrase[:2])
        return Line(self[first:stop])


@dataclass(frozen=True, eq=False)
class Lines:
    """The melodic lines of a piece. `Lines(piece)` takes the voices as they are written."""

    piece: Piece
    parts: Mapping[str, Sequence[Note]] = field(default_factory=dict)
    """The piece's notes by the name of their line, from the top down. Lines may share a note."""
    melody: Sequence[Note] = ()
    """The top line, if it is not simply the first."""

    def __post_init__(self) -> None:
        placed = {note for notes in self.parts.values() for note in notes}
        if placed and (odd := placed.symmetric_difference(self.piece.notes)):
            first = min(odd, key=lambda note: note.start)
            raise ValueError(f"the lines must hold every note of the piece and no other: {first}")

    @cached_property
    def in_parts(self) -> Piece:
        """The piece with a voice for each line, in which `next_note` and `motions` follow them."""
        if not self.parts:
            return self.piece
        heads = tuple(
            head._replace(voice=index, sounds_at=_sounds_at(head, note))
            for index, notes in enumerate(self.parts.values())
            for note in with_resumed(notes)
            for head in note.written
        )
        voices = tuple(Voice(name, name) for name in self.parts)
        notation = replace(self.piece.notation, voices=voices, written=heads)
        return replace(self.piece, notation=notation, voiced=True)

    @cached_property
    def top(self) -> Line:
        """The melody, as notes of `piece`."""
        first = next(iter(self.parts.values()), None)
        return Line(self.melody or (line_of(first) if first else top_line(self.piece)))

    @cached_property
    def bass(self) -> Line:
        """The lowest note at each onset of the lowest line, as notes of `piece`."""
        lines = list(self.parts.values())
        lines = lines or [self.piece.notes_by_voice[voice] for voice in top_down(self.piece)]
        notes = lines[-1] if lines else ()
        ordered = sorted(notes, key=lambda note: (note.start, -note.pitch.midi))
        return Line({note.start: note for note in ordered}.values())


def _sounds_at(head: Written, note: Note) -> tuple[Interval, ...]:
    """Return the `sounds_at` of a head that is to give just one of its notes."""
    if not (head.sounds_at and head.pitch):
        return ()
    return (note.pitch - (head.pitch + (head.transposition or P1)),)


@dataclass(frozen=True, eq=False)
class Roles:
    """Each note's role in its chord: `roles[note]`, for a note of any voicing of the piece."""

    piece: Piece
    """The piece, or its `in_parts`."""
    names: Sequence[str | None]
    """For each of its notes, the member of the chord or the kind of non-chord tone."""

    def __post_init__(self) -> None:
        if len(self.names) != len(self.piece.notes):
            raise ValueError(f"there are {len(self.names)} roles for {len(self.piece.notes)} notes")

    @cached_property
    def _by_sound(self) -> dict[tuple[int, str], list[Note]]:
        notes = defaultdict(list)
        for note in with_resumed(self.piece.notes):
            notes[note.start, note.pitch.name].append(note)
        return dict(notes)

    def __getitem__(self, note: Note) -> str | None:
        notes = self.piece.notes
        if note.number <= len(notes) and notes[note.number - 1] is note:
            return self.names[note.number - 1]
        unison = self._by_sound.get((note.start, note.pitch.name))
        if not unison:
            raise ValueError(f"{note!r} is not a note of {self.piece.name or 'this piece'}")
        origin = note.voice.part, note.written[0].place
        same = [other for other in unison if (other.voice.part, other.written[0].place) == origin]
        return self.names[(same or unison)[-1].number - 1]


LAYER_TYPES: dict[Layer, type] = {
    "lines": Lines,
    "harmony": Analysis,
    "roles": Roles,
    "phrases": Phrases,
    "tree": Tree,
}
"""A parameter that is annotated with one of these types is given that layer."""
