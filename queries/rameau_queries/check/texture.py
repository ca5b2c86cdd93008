"""Telling plain part-writing from music with figuration, in which fewer rules hold."""

from rameau import Piece
from rameau.theory import moves_like_a_hymn

_BLOCK_SHARE = 0.8  # Of the segments of a keyboard exercise, those that are struck as one chord.
_MOST_BARS = 32  # In a keyboard exercise.
_CHORD = 3  # Notes.


def is_plain_writing(piece: Piece) -> bool:
    """Return whether a piece has steady voices that move as a hymn's, or is a few block chords."""
    if "plain writing" not in piece.memo:
        segments = piece.segments
        blocks = sum(len(s.struck) >= max(_CHORD, len(s.notes) - 1) for s in segments)
        in_blocks = blocks >= _BLOCK_SHARE * len(segments) and len(piece.bars) <= _MOST_BARS
        steady = not any(voice.is_free for voice in piece.notes_by_voice)
        piece.memo["plain writing"] = in_blocks or (steady and moves_like_a_hymn(piece))
    return bool(piece.memo["plain writing"])
