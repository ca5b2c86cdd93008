"""The players of a piece, and whether the voices in which each is written are its lines."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from rameau import Note, Piece, Voice
from rameau.theory import in_single_voices, is_instrument, singers, top_down

_SUNG = 0.3  # The share of a singer's notes that have words. Piano music has a few: cre-scen-do.
_PRESENT = 0.4  # The share of the bars in which a real voice has notes.
_STRAY = 0.03  # The share of the notes that may be in other voices, as in a last chord.


class Player(NamedTuple):
    """A singer, an instrument, or staves that have several parts between them."""

    name: str
    voices: dict[Voice, Sequence[Note]]
    """From the top down."""
    is_single: bool
    """Whether it is one part of an ensemble."""

    @property
    def notes(self) -> list[Note]:
        notes = (note for notes in self.voices.values() for note in notes)
        return sorted(notes, key=lambda note: note.number)

    @property
    def is_sung(self) -> bool:
        notes = max(self.voices.values(), key=len)
        return sum(bool(note.written[0].lyrics) for note in notes) > _SUNG * len(notes)


def players_of(piece: Piece) -> list[Player]:
    """Return the players from the top down. Two parts with a staff each may be one's two hands."""
    by_part: dict[str, dict[Voice, Sequence[Note]]] = defaultdict(dict)
    for voice in top_down(piece):
        by_part[voice.part][voice] = piece.notes_by_voice[voice]
    staves = Counter(staff.part for staff in piece.notation.staves)
    named = singers(piece)
    players = []
    for name, voices in by_part.items():
        player, first = Player(name, voices, False), next(iter(voices))
        if staves[name] <= 1 < len(by_part):
            ensemble = len(piece.notation.staves) > 2
            known = is_instrument(first) or first in named or player.is_sung
            one_line = in_single_voices(player.notes) and not is_packed(player)
            single = (ensemble and is_instrument(first)) or (one_line and (ensemble or known))
            player = player._replace(is_single=single)
        players.append(player)
    hands = [p for p in players if not p.is_single and staves[p.name] <= 1]
    if len(hands) == 2:
        both = Player(hands[0].name.rstrip(" 1") or hands[0].name, hands[0].voices | hands[1].voices, False)
        return [both if p is hands[0] else p for p in players if p is not hands[1]]
    return players


def hands_of(player: Player) -> dict[int, int]:
    """Return by note number the staff that its voice is mostly on, counted from the highest."""
    by_staff: dict[int, list[Note]] = defaultdict(list)
    for notes in player.voices.values():
        [(staff, _)] = Counter(note.written[0].staff for note in notes).most_common(1)
        by_staff[staff] += notes
    staves = sorted(by_staff.values(), key=lambda notes: -fmean(n.pitch.midi for n in notes))
    return {note.number: hand for hand, notes in enumerate(staves) for note in notes}


def is_packed(player: Player) -> bool:
    """Return whether each note or chord is simply in the first voice of its part that is free.

    That is how a MIDI file is read. Such voices say nothing that the notes do not.
    """
    voices: dict[str, list[int]] = defaultdict(list)
    for index, voice in sorted((notes[0].written[0].voice, v) for v, notes in player.voices.items()):
        voices[voice.part].append(index)
    if len(voices) == len(player.voices):
        return False
    busy: dict[int, int] = {}
    for start, group in groupby(player.notes, lambda note: note.start):
        chords: dict[tuple[str, int], int] = {}
        for note in sorted(group, key=lambda note: -note.pitch.midi):
            part, written = note.voice.part, note.written[0].voice
            free = (index for index in voices[part] if busy.get(index, 0) <= start)
            if chords.setdefault((part, note.end), next(free, -1)) != written:
                return False
            busy[written] = note.end
    return len({note.written[0].staff for note in player.notes}) == len(voices)


def real_voices(player: Player, piece: Piece) -> int:
    """Return how many voices a player is written in throughout; 0 if voices come and go."""
    bars = [{piece.bars.bar_at(n.start).start for n in notes} for notes in player.voices.values()]
    needed = _PRESENT * len(set().union(*bars))
    sizes = [len(notes) for notes in player.voices.values()]
    real = [size for size, present in zip(sizes, bars, strict=True) if len(present) >= needed]
    return len(real) if sum(real) >= (1 - _STRAY) * sum(sizes) else 0
