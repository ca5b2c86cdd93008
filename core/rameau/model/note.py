"""Notes as they sound: ties merged, at concert pitch, and each linked to the next in its voice."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from rameau.model.notation import Notation, Voice, Written
from rameau.model.pitch import P1, Pitch

_Head = tuple[Written, Pitch]
"""A note head and its sounding pitch."""


class Note(NamedTuple):
    """A sounding note. Grace notes take no time and are only in the notation."""

    number: int
    """Its place in `Piece.notes`, counted from 1: by onset, and then from the top voice down."""
    pitch: Pitch
    voice: Voice
    start: int
    end: int
    resolution: int
    """Ticks in a quarter note, the unit of `start` and `end`."""
    written: tuple[Written, ...]
    """The note heads that are tied into it."""
    resumed: tuple["Note", ...] = ()
    """Its continuation in each second or later ending that it is tied into, with its number."""

    @property
    def onset(self) -> Fraction:
        """Quarter notes from the start of the piece."""
        return Fraction(self.start, self.resolution)

    @property
    def duration(self) -> Fraction:
        """In quarter notes."""
        return Fraction(self.end - self.start, self.resolution)

    @property
    def fermata(self) -> bool:
        if len(self.written) == 1 and not self.resumed:
            return self.written[0].fermata
        return any(head.fermata for part in (self, *self.resumed) for head in part.written)

    def end_at(self, tick: int) -> int:
        """Return the note's end as seen from a tick: it differs in an ending that resumes it."""
        if not self.resumed:
            return self.end
        return next((part.end for part in reversed(self.resumed) if part.start <= tick), self.end)

    def __hash__(self) -> int:
        return self.number

    def __repr__(self) -> str:
        return f"<Note {self.pitch} in {self.voice} at {self.onset} for {self.duration}>"


_make_note: Callable[[tuple[object, ...]], Note] = partial(tuple.__new__, Note)
start_of: Callable[[Note], int] = attrgetter("start")
height_of: Callable[[Note], tuple[int, int]] = attrgetter("pitch.midi", "pitch.position")


def sounding_notes(notation: Notation) -> tuple[Note, ...]:
    """Return the notes of a score, with ties merged.

    A tie joins two heads that sound alike, where the first ends as the second begins. It stays in
    its voice if it can, and else goes to a head marked as a tie's end. A tie that leads nowhere,
    as into a repeat, joins nothing. A head that opens a later ending and is marked as a tie's end
    resumes the note that sounded just before the first ending.
    """
    heads = [
        (head, head.pitch + head.transposition if head.transposition else head.pitch)
        for head in notation.written
        if head.pitch and head.end > head.start and not head.silent
    ]
    if any(head.sounds_at for head, _ in heads):
        heads = [(head, pitch + step) for head, pitch in heads for step in head.sounds_at or (P1,)]
    heads.sort(key=lambda item: (item[0].start, item[0].voice, -item[1].midi))
    jumps, voices, ticks = notation.bars.jumps, notation.voices, notation.bars.resolution
    resumed = _ties_into_endings(heads, jumps)
    continued = _follow_ties(heads, resumed, jumps)
    tails = set(continued.values())
    notes: list[Note] = []
    numbers: dict[int, int] = {}
    for index, (head, pitch) in enumerate(heads):
        if index in tails:
            continue
        number = numbers[index] = numbers[resumed[index]] if index in resumed else len(notes) + 1
        chain = [head]
        link = index
        while link in continued:
            link = continued[link]
            numbers[link] = number
            chain.append(heads[link][0])
        start, end = head.start, chain[-1].end
        note = _make_note((number, pitch, voices[head.voice], start, end, ticks, tuple(chain), ()))
        if index in resumed:
            struck = notes[number - 1]
            notes[number - 1] = struck._replace(resumed=(*struck.resumed, note))
        else:
            notes.append(note)
    return tuple(notes)


def with_resumed(notes: Sequence[Note]) -> list[Note]:
    """Return the notes and their continuations in later endings, by onset: all that sounds."""
    return sorted([*notes, *(part for n in notes for part in n.resumed)], key=start_of)


def _ties_into_endings(heads: Sequence[_Head], jumps: Mapping[int, int]) -> dict[int, int]:
    """Map the index of each tied head that opens a later ending to that of the tie's start."""
    forks = set(jumps.values())
    before: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    resumed = {}
    for index, (head, pitch) in enumerate(heads if jumps else ()):
        if head.end in forks:
            before[head.end, pitch.midi][head.voice] = index
        if head.tie_stop and head.start in jumps:
            by_voice = before[jumps[head.start], pitch.midi]
            if by_voice:
                resumed[index] = by_voice.get(head.voice, min(by_voice.values()))
    return resumed


def _follow_ties(
    heads: Sequence[_Head], resumed: Mapping[int, int], jumps: Mapping[int, int]
) -> dict[int, int]:
    """Map the index of each tied head to that of the head that continues it."""
    tied = [(i, head, pitch) for i, (head, pitch) in enumerate(heads) if head.tie_start]
    free: dict[tuple[int, int], list[int]] = {(h.end, pitch.midi): [] for _, h, pitch in tied}
    ends = {end for end, _ in free}
    for index, (head, pitch) in enumerate(heads if tied else ()):
        if head.start not in ends or (head.start, pitch.midi) not in free or index in resumed:
            continue
        if head.tie_stop or head.start not in jumps:
            free[head.start, pitch.midi].append(index)
    continued: dict[int, int] = {}
    for same_voice, marked in (True, True), (False, True), (True, False):
        for index, head, pitch in tied:
            candidates = free[head.end, pitch.midi] if index not in continued else []
            for candidate in candidates:
                other = heads[candidate][0]
                if (other.voice == head.voice, other.tie_stop) == (same_voice, marked):
                    continued[index] = candidate
                    candidates.remove(candidate)
                    break
    return continued


class Links(NamedTuple):
    """How notes follow one another, by their numbers."""

    following: dict[int, Note]
    preceding: dict[int, Note]


def follow_voices(notes: Sequence[Note], jumps: Mapping[int, int]) -> Links:
    """Return the links from each note to the next one in its voice, across rests.

    Within one voice, a chord leads to a chord of the same size note for note. Where the size
    changes, each note comes from the nearest and goes to the nearest. A second ending is
    preceded by what precedes the first, whose own last notes lead nowhere; see `BarMap.jumps`.
    """
    following: dict[int, Note] = {}
    preceding: dict[int, Note] = {}
    unlinked: dict[int, list[Note]] = {}
    forks = sorted({*jumps, *jumps.values()}, reverse=True)
    at_fork: dict[int, dict[int, list[Note]]] = {}
    for (start, voice), group in groupby(notes, lambda n: (n.start, n.written[0].voice)):
        while forks and forks[-1] <= start:
            fork = forks.pop()
            unlinked = dict(at_fork.setdefault(jumps.get(fork, fork), unlinked))
        chord, ended = list(group), unlinked.get(voice, [])
        if len(ended) == 1 and ended[0].end <= start and not ended[0].resumed:
            before, after = ended[0], chord[0]
            if len(chord) == 1 == len(after.written):  # By far the commonest case.
                following.setdefault(before.number, after)
                preceding[after.number], unlinked[voice] = before, chord
                continue
            unlinked[voice] = []
        else:
            ended, unlinked[voice] = _last_ended(ended, start)
        if len(ended) == len(chord):
            for before, after in zip(ended, chord, strict=True):
                following.setdefault(before.number, after)
                preceding[after.number] = before
        elif ended:
            for before in ended:
                following.setdefault(before.number, _nearest(chord, before))
            preceding.update({after.number: _nearest(ended, after) for after in chord})
        for note in chord:
            last_voice = note.written[-1].voice
            unlinked[last_voice] = [*unlinked.get(last_voice, ()), note]
    return Links(following, preceding)


def _nearest(chord: list[Note], note: Note) -> Note:
    return min(chord, key=lambda other: abs(other.pitch.midi - note.pitch.midi))


def _last_ended(notes: list[Note], now: int) -> tuple[list[Note], list[Note]]:
    """Return the notes that ended last, from the top down, and the notes that still sound."""
    ends = [(note.end_at(now), note) for note in notes]
    last = max((end for end, _ in ends if end <= now), default=None)
    ended = sorted((note for end, note in ends if end == last), key=lambda n: -n.pitch.midi)
    return ended, [note for end, note in ends if end > now]
