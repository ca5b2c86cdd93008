"""What the queries about part-writing need to know of a piece's voices."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rameau import LeftOut, Motion, Piece, Problem, Voice, warn
from rameau.model.melody import top_down
from rameau.model.parts import CHOIR, has_chords

_SINGERS = {
    "Soprano": r"sopran\w*|sop|s|cantus|canto|treble",
    "Alto": r"alto?|altus|a|contralto",
    "Tenor": r"t[eé]nor\w*|ten|t",
    "Bass": r"bass[eo]?|bassus|bajo|baixo|b",
}
_WIDEST_VOICE = 27  # Semitones: a little more than Bach asks of his basses in one chorale.
_INSTRUMENT = re.compile(r"(?i)viol|cell|vln|vla|flut|flöt|obo|clar|horn|tr[ou]m|sax|record|guit")


def lines_of(piece: Piece, fewest: int = 2) -> Piece:
    """The piece in its parts, if it has enough of them. A voice may still have chords."""
    piece = piece.in_parts
    if len({note.voice for note in piece.notes}) < fewest and not (
        fewest == 2 and has_chords(piece.notes)
    ):
        raise LeftOut(f"it has fewer than {fewest} voices")
    if piece.lines.broken:
        message = "chords change size within a voice, so motion there cannot be followed"
        warn(Problem(message, hint="those moves are left out; write each line as its own voice"))
    return piece


def separate_voices(piece: Piece, fewest: int = 2) -> Piece:
    """The piece in its parts, if each has one note at a time, but for a few double stops."""
    piece = without_accompaniment(piece.in_parts)
    if len({note.voice for note in piece.notes}) < fewest:
        raise LeftOut(f"it has fewer than {fewest} voices")
    struck = {(note.voice, note.start) for note in piece.notes}
    if len(struck) < 0.9 * len(piece.notes):
        raise LeftOut("its voices have chords", hint="write each line as its own voice")
    return piece


def without_accompaniment(piece: Piece) -> Piece:
    """Of a choir with instruments, the choir. A horn above it in the score crosses no singer."""
    own = singers(piece)
    return piece.with_voices(own.__contains__) if set(own.values()) == set(CHOIR) else piece


def singers(piece: Piece) -> dict[Voice, str]:
    """Which voices are soprano, alto, tenor and bass: by name, or as the four of a choir."""
    voices = top_down(piece)
    named = {
        voice: singer
        for voice in voices
        for singer, names in _SINGERS.items()
        if re.fullmatch(rf"(?i)({names})[. ]*(voice|music|\d|i+)?", voice.name)
    }
    unnamed_choir = len(named) < len(voices) == len(CHOIR) and not has_chords(piece.notes)
    if unnamed_choir and all(_could_be_sung(voice, piece) for voice in voices):
        return dict(zip(voices, CHOIR, strict=True))
    return named


def _could_be_sung(voice: Voice, piece: Piece) -> bool:
    pitches = [note.pitch.midi for note in piece.notes if note.voice == voice]
    return max(pitches) - min(pitches) <= _WIDEST_VOICE and not _INSTRUMENT.search(voice.part)


def adjacent(piece: Piece) -> list[tuple[Voice, Voice]]:
    return list(pairwise(top_down(piece)))


def upright(motions: Iterable[Motion], piece: Piece) -> Iterator[Motion]:
    """With upper and lower as in `top_down`, since files may number a staff's voices upwards."""
    rank: dict[Voice, int] = {}
    for motion in motions:
        rank = rank or {voice: index for index, voice in enumerate(top_down(piece))}
        swapped = rank[motion.upper] > rank[motion.lower]
        yield Motion(*motion[2:], *motion[:2]) if swapped else motion


def pauses(piece: Piece) -> set[int]:
    """The ticks at which a fermata ends."""
    return {note.end for note in piece.notes if note.fermata}
