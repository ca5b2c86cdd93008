"""What speaks for and against each possible cadence. Lengths are relative to the notes before."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from math import log2
from typing import TypeVar

from rameau import Note, Piece
from rameau.theory import M3, SUSPENSION, find_dissonances
from rameau_plugins.modal.arrivals import EVADED, Arrival
from rameau_plugins.modal.words import Syllable

T = TypeVar("T")
Features = dict[str, float]

_PACE_NOTES = 8  # Of each line. Their geometric mean length is the unit of time.
_NEAR = 3  # In that unit: a neighbouring cadence, or a suspension before this one.
_MOST_SEGMENTS = 12
_F_SHARP = 6  # On the line of fifths.
_NO_SYLLABLE = Syllable()


class Describer:
    """Gives the features of the arrivals of one piece."""

    def __init__(self, piece: Piece, arrivals: Sequence[Arrival]) -> None:
        self._piece = piece
        self._starts = [note.start for note in piece.notes]
        self._lengths = [0.0, *accumulate(log2(note.end - note.start) for note in piece.notes)]
        dissonances = find_dissonances(piece)
        self._clashes = {each.start for each in dissonances}
        self._suspensions = [each.start for each in dissonances if each.kind == SUSPENSION]
        self._formulas = [each.segment.start for each in arrivals if each.suspended]

    def of_notes(self, arrival: Arrival) -> Features:
        """Return the features that need no text."""
        piece, segment = self._piece, arrival.segment
        now, notes, bass = segment.start, segment.notes, segment.bass
        unit = self.pace(now)
        return {
            "plagal": arrival.type == "plagal",
            "evaded": arrival.type == EVADED,
            "suspended": arrival.suspended,
            "semitone": self._rises_a_semitone(arrival.roles.get("cantizans")),
            "weak": piece.bars.strength(now) < 0.5,
            "sharp third": any(
                n.pitch.fifths == bass.fifths + M3.fifths >= _F_SHARP for n in notes
            ),
            "dissonant": now in self._clashes,
            "struck": _share(notes, lambda note: note.start == now),
            "lines": len(notes) / len(piece.notes_by_voice),
            "held": max(-2.0, min(2.5, log2((self._chord_end(arrival) - now) / unit))),
            "rest after": any(map(self._rests_after, notes)),
            "leaps after": _share(notes, self._leaps_after),
            "suspension before": _any_between(self._suspensions, now - _NEAR * unit, now),
            "cadence before": _any_between(self._formulas, now - _NEAR * unit, now),
            "cadence after": _any_between(self._formulas, now + 1, now + _NEAR * unit),
        }

    def of_words(self, arrival: Arrival, syllables: Mapping[Note, Syllable]) -> Features:
        """Return the features of the text: the share of the lines in which something ends."""
        piece, notes = self._piece, arrival.segment.notes
        here = [syllables.get(note, _NO_SYLLABLE) for note in notes]
        roles = [syllables.get(note, _NO_SYLLABLE) for note in arrival.roles.values()]

        clause_in_a_role = _share(roles, lambda each: each.clause or each.verse)
        closing = [self._closing_syllable(note, syllables) for note in notes]
        return {
            "word": _share(here, lambda each: each.word),
            "clause": _share(here, lambda each: each.clause),
            "verse": _share(here, lambda each: each.verse),
            "full verse": _share(here, lambda each: each.full_verse),
            "word in a role": any(each.word for each in roles),
            "clause in a role": clause_in_a_role,
            "suspended clause": arrival.suspended * clause_in_a_role,
            "ends next": _share(
                list(zip(here, closing, strict=True)),
                lambda pair: pair[0] is not pair[1] and (pair[1].clause or pair[1].verse),
            ),
            "together": closing[0].word and len({each.letters for each in closing}) == 1,
            "melisma": _share(
                notes, lambda note: (piece.joined_note(note) or note) not in syllables
            ),
        }

    def _closing_syllable(self, note: Note, syllables: Mapping[Note, Syllable]) -> Syllable:
        """Return a note's syllable or, if its word goes on, as in a feminine rhyme, the next."""
        own, after = syllables.get(note, _NO_SYLLABLE), self._piece.next_note(note)
        return own if own.word or not after or after.start > note.end else syllables.get(after, own)

    def pace(self, tick: int) -> float:
        """Return the typical length of the notes before a tick."""
        stop = max(1, bisect_left(self._starts, tick))
        first = max(0, stop - _PACE_NOTES * len(self._piece.notes_by_voice))
        return float(2 ** ((self._lengths[stop] - self._lengths[first]) / (stop - first)))

    def _chord_end(self, arrival: Arrival) -> int:
        """Return the tick at which a note that is foreign to the arrival first sounds."""
        segment, segments = arrival.segment, self._piece.segments
        names = {note.pitch.fifths for note in segment.notes} | {segment.bass.fifths + 1}
        for later in segments[segment.number : segment.number + _MOST_SEGMENTS]:
            if any(note.pitch.fifths not in names for note in later.notes):
                return later.start
            segment = later
        return segment.end

    def _rests_after(self, note: Note) -> bool:
        """Return whether a line pauses or rests after a note, or after one repetition of it."""
        after = self._piece.next_note(note)
        if after and after.start == note.end and after.pitch.midi == note.pitch.midi:
            note, after = after, self._piece.next_note(after)
        return not after or after.start > note.end or note.end in self._piece.fermata_ends

    def _rises_a_semitone(self, note: Note | None) -> bool:
        before = note and self._piece.joined_note(note)
        return bool(note and before and note.pitch.midi - before.pitch.midi == 1)

    def _leaps_after(self, note: Note) -> bool:
        after = self._piece.next_note(note)
        return bool(after and abs(after.pitch.position - note.pitch.position) > 1)


def _share(items: Sequence[T], test: Callable[[T], bool]) -> float:
    return sum(map(test, items)) / len(items)


def _any_between(ticks: Sequence[int], start: float, stop: float) -> bool:
    return bisect_left(ticks, stop) > bisect_left(ticks, start)
