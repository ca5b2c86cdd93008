"""The players of a piece. The lines of each are found apart from the others'."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from statistics import fmean

from rameau import Note, Piece, Voice
from rameau.theory import in_single_voices, is_instrument, singers, top_down

_SUNG = 0.3  # The share of a singer's notes that have words. Piano music has a few: cre-scen-do.


@dataclass(frozen=True, eq=False)
class Player:
    """A singer, an instrument, or staves that have several parts between them."""

    name: str
    voices: dict[Voice, Sequence[Note]]
    """From the top down."""
    is_single: bool = False
    """Whether it is one part of an ensemble."""

    @cached_property
    def notes(self) -> list[Note]:
        notes = (note for notes in self.voices.values() for note in notes)
        return sorted(notes, key=lambda note: note.number)

    @property
    def is_sung(self) -> bool:
        notes = max(self.voices.values(), key=len)
        return sum(bool(note.written[0].lyrics) for note in notes) > _SUNG * len(notes)

    @cached_property
    def hands(self) -> dict[int, int]:
        """By note number, the staff that its voice is mostly on, counted from the highest."""
        by_staff: dict[int, list[Note]] = defaultdict(list)
        for notes in self.voices.values():
            [(staff, _)] = Counter(note.written[0].staff for note in notes).most_common(1)
            by_staff[staff] += notes
        staves = sorted(by_staff.values(), key=lambda notes: -fmean(n.pitch.midi for n in notes))
        return {note.number: hand for hand, notes in enumerate(staves) for note in notes}

    @cached_property
    def is_packed(self) -> bool:
        """Whether each note or chord is simply in the first voice of its staff that is free.

        That is how a MIDI track is read. Such voices say nothing that the notes do not.
        """
        voices: dict[int, list[int]] = defaultdict(list)
        firsts = (notes[0].written[0] for notes in self.voices.values())
        for index, staff in sorted((head.voice, head.staff) for head in firsts):
            voices[staff].append(index)
        if len(voices) == len(self.voices):
            return False
        busy: dict[int, int] = {}
        for start, group in groupby(self.notes, lambda note: note.start):
            chords: dict[tuple[int, int], int] = {}
            for note in sorted(group, key=lambda note: -note.pitch.midi):
                head = note.written[0]
                free = (index for index in voices[head.staff] if busy.get(index, 0) <= start)
                if chords.setdefault((head.staff, note.end), next(free, -1)) != head.voice:
                    return False
                busy[head.voice] = note.end
        return True


def players_of(piece: Piece) -> list[Player]:
    """Return the players from the top down. Two parts with a staff each may be one's two hands."""
    by_part: dict[str, dict[Voice, Sequence[Note]]] = defaultdict(dict)
    for voice in top_down(piece):
        by_part[voice.part][voice] = piece.notes_by_voice[voice]
    players = [Player(name, voices) for name, voices in by_part.items()]
    if len(players) == 1:
        return players
    staves = Counter(staff.part for staff in piece.notation.staves)
    named, ensemble = singers(piece), staves.total() > 2
    open_score = ensemble and max(staves.values()) == 1 and in_single_voices(piece.notes)

    def is_single(player: Player) -> bool:
        first = next(iter(player.voices))
        if ensemble and is_instrument(first):
            return True
        one_line = (open_score or in_single_voices(player.notes)) and not player.is_packed
        return one_line and (ensemble or is_instrument(first) or first in named or player.is_sung)

    players = [replace(p, is_single=staves[p.name] <= 1 and is_single(p)) for p in players]
    hands = [player for player in players if not player.is_single and staves[player.name] <= 1]
    if len(hands) != 2:
        return players
    right, left = hands
    both = Player(right.name.removesuffix(" 1"), right.voices | left.voices)
    return [both if player is right else player for player in players if player is not left]
