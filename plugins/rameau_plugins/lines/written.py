"""Whether the voices in which a player is written are its lines."""

from rameau import Piece
from rameau.theory import in_single_voices, line_of, singers
from rameau_plugins.lines.figures import bass_notes
from rameau_plugins.lines.free import cells_of
from rameau_plugins.lines.players import Player

# Shares of the notes.
_STRAY = 0.03  # In counterpoint, those in chords, and those in voices that come and go.
_FIGURED_DUET, _FIGURED_FUGUE = 0.1, 0.25  # Those in broken chords, with two voices and with more.
_COMPOUND, _WIDE_COMPOUND = 0.75, 0.1  # Those that make a melody compound, by its compass.

_PRESENT = 0.4  # The share of the bars in which a real voice has notes.
_WIDE, _WIDE_TUNE = 24, 29  # Semitones. A fiddle tune may reach further than two octaves,
_LONGEST_TUNE, _LOWEST_TUNE = 260, 48  # but seldom has more notes than this, or goes below C3.


def is_counterpoint(player: Player, piece: Piece) -> bool:
    """Return whether a player is written in voices throughout, with few chords and few figures."""
    notes = player.notes
    count = _real_voices(player, piece) if in_single_voices(notes) and not player.is_packed else 0
    if count < 2:
        return False
    if player.is_sung or player.voices.keys() <= singers(piece).keys():
        return True
    added = len(notes) - len({(note.voice, note.start) for note in notes})
    most = _FIGURED_DUET if count == 2 else _FIGURED_FUGUE
    return added <= max(count, _STRAY * len(notes)) and _figured(player, piece) <= most


def is_compound(player: Player, piece: Piece) -> bool:
    """Return whether a lone melody stands for several lines, as a tune that only leaps does not."""
    notes = player.notes
    if player.is_sung or (len(player.voices) == 1 and singers(piece)):
        return False
    heights = [note.pitch.midi for note in notes]
    like_a_tune = len(notes) <= _LONGEST_TUNE and min(heights) >= _LOWEST_TUNE
    if max(heights) - min(heights) < (_WIDE_TUNE if like_a_tune else _WIDE):
        return _figured(player, piece) >= _COMPOUND
    melody = line_of(notes)
    implied = 2 * len(bass_notes(melody, piece.bars)) + len(notes) - len(melody)
    return _figured(player, piece) + implied / len(notes) >= _WIDE_COMPOUND


def _figured(player: Player, piece: Piece) -> float:
    """Return the share of a player's notes that its written voices have in broken chords."""
    strands = [line_of(notes) for notes in player.voices.values()]
    return len(cells_of(player.notes, strands, player.hands, piece.bars)) / len(player.notes)


def _real_voices(player: Player, piece: Piece) -> int:
    """Return how many voices a player is written in throughout; 0 if others come and go."""
    if len(player.voices) == len(set(player.hands.values())):
        return len(player.voices)  # Each has a staff of its own, however long it rests.
    bars = [{piece.bars.bar_at(n.start).start for n in notes} for notes in player.voices.values()]
    needed = _PRESENT * len(set().union(*bars))
    sizes = [len(notes) for notes in player.voices.values()]
    real = [size for size, present in zip(sizes, bars, strict=True) if len(present) >= needed]
    return len(real) if sum(real) >= (1 - _STRAY) * sum(sizes) else 0
