"""The values of the layers `lines`, `roles` and `phrases`. The others are `Analysis` and `Tree`."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from rameau.model.key import Key
from rameau.model.melody import line_of, top_line
from rameau.model.notation import Voice, VoiceKind, Written, make_head
from rameau.model.note import Note, with_resumed
from rameau.model.piece import Piece
from rameau.model.pitch import P1, Interval, PitchClass
from rameau.model.voices import top_down

_VOICE, _TIE_START, _SOUNDS_AT = map(Written._fields.index, ("voice", "tie_start", "sounds_at"))


class Cadence(NamedTuple):
    """The close of a phrase."""

    start: int
    """The tick at which its last chord arrives."""
    type: str
    key: Key | None
    """`None` in modal polyphony."""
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
    final: PitchClass | None = None
    """In modal polyphony, the note that its lines arrive on."""
    roles: tuple[tuple[str, str], ...] = ()
    """In modal polyphony, each role, such as `cantizans`, with the name of its line."""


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
    held: Collection[Note] = ()
    """The notes that stand for their line until its next note, as those of a broken chord do."""
    kinds: Mapping[str, VoiceKind] = field(default_factory=dict)
    """By name, the lines that are `outer` or `inner` ones of a free texture. Others are parts."""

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
            _in_voice(head, note, index)
            for index, notes in enumerate(self.parts.values())
            for note in with_resumed(notes)
            for head in note.written
        )
        voices = tuple(Voice(name, name, self.kinds.get(name, "part")) for name in self.parts)
        notation = replace(self.piece.notation, voices=voices, written=heads)
        numbers = {note.number for note in self.held}
        held = frozenset(
            (name, note.start)
            for name, notes in self.parts.items()
            for note in notes
            if note.number in numbers
        )
        return replace(self.piece, notation=notation, voiced=True, held=held)

    @cached_property
    def _pairs(self) -> list[tuple[Note, Note]]:
        """Each note of `in_parts`, after the note of `piece` that it is."""
        if not self.parts:
            return [(note, note) for note in self.piece.notes]
        placed = [(note, line) for line, notes in enumerate(self.parts.values()) for note in notes]
        placed.sort(key=lambda pair: (pair[0].start, pair[1], -pair[0].pitch.midi))
        return [(note, new) for (note, _), new in zip(placed, self.in_parts.notes, strict=True)]

    @cached_property
    def _by_number(self) -> dict[int, Note]:
        return {note.number: new for note, new in reversed(self._pairs)}

    def in_line(self, note: Note) -> Note:
        """Return a note of `piece` as a note of `in_parts`: in the higher line, if two share it."""
        return self._by_number[note.number] if self.parts else note

    def original(self, note: Note) -> Note:
        """Return a note of `in_parts` as a note of `piece`."""
        return self._pairs[note.number - 1][0] if self.parts else note

    @cached_property
    def top(self) -> Line:
        """The melody, as notes of `piece`."""
        first = next(iter(self.parts.values()), None)
        return Line(self.melody or (line_of(first) if first else top_line(self.piece)))

    @cached_property
    def bass(self) -> Line:
        """The lowest note at each onset of the lowest line, as notes of `piece`."""
        lines = [notes for name, notes in self.parts.items() if self.kinds.get(name) != "inner"]
        lines = lines or [self.piece.notes_by_voice[voice] for voice in top_down(self.piece)]
        notes = lines[-1] if lines else ()
        ordered = sorted(notes, key=lambda note: (note.start, -note.pitch.midi))
        return Line({note.start: note for note in ordered}.values())


def _in_voice(head: Written, note: Note, voice: int) -> Written:
    """Return a head in another voice, where it gives just one note and is tied to no other."""
    sounds_at: tuple[Interval, ...] = ()
    if head.sounds_at and head.pitch:
        sounds_at = (note.pitch - (head.pitch + (head.transposition or P1)),)
    fields: list[object] = list(head)  # Much quicker than `_replace`.
    fields[_VOICE], fields[_SOUNDS_AT] = voice, sounds_at
    fields[_TIE_START] = head is not note.written[-1]
    return make_head(fields)


def _by_sound(piece: Piece) -> dict[tuple[int, str], list[Note]]:
    """Return a piece's notes by their start and the name of their pitch."""
    notes = defaultdict(list)
    for note in with_resumed(piece.notes):
        notes[note.start, note.pitch.name].append(note)
    return dict(notes)


def own_note(piece: Piece, note: Note) -> Note | None:
    """Return the piece's note that a note of it, or of another voicing of it, stands for."""
    if note.number <= len(piece.notes) and piece.notes[note.number - 1] is note:
        return note
    if "by sound" not in piece.memo:
        piece.memo["by sound"] = _by_sound(piece)
    unison = piece.memo["by sound"].get((note.start, note.pitch.name))
    return _same_note(note, unison) if unison else None


def _same_note(note: Note, unison: Sequence[Note]) -> Note:
    """Return which of some notes in unison is this note of another voicing of their piece."""
    head = note.written[0]

    def likeness(other: Note) -> tuple[bool, ...]:
        same_place, same_part = (
            other.written[0].place == head.place,
            other.voice.part == note.voice.part,
        )
        return same_place, same_part, other.written[0].staff == head.staff, other.end == note.end

    return unison[0] if len(unison) == 1 else max(reversed(unison), key=likeness)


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

    def __getitem__(self, note: Note) -> str | None:
        if not (own := own_note(self.piece, note)):
            raise ValueError(f"{note!r} is not a note of {self.piece.name or 'this piece'}")
        return self.names[own.number - 1]
