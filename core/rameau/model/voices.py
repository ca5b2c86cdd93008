"""The order of a piece's voices, and which of them are a choir's."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rameau.model.notation import Voice
from rameau.model.note import Note
from rameau.model.piece import Piece

CHOIR = "Soprano", "Alto", "Tenor", "Bass"

_MAX_DIVIDED = 0.15  # The share of its attacks at which a piece in single voices may divide one.
_SINGERS = {
    "Soprano": r"sopran\w*|sop|s|cantus|canto|superius|treble",
    "Alto": r"alto?|altus|a|contralto",
    "Tenor": r"t[eé]nor\w*|ten|t",
    "Bass": r"bass[eo]?|bassus|bajo|baixo|b",
}
_WIDEST_VOICE = 27  # Semitones: a little more than Bach asks of his basses in one chorale.
_INSTRUMENT = re.compile(r"(?i)viol|cell|vln|vla|flut|flöt|obo|clar|horn|tr[ou]m|sax|record|guit")


def has_chords(notes: Sequence[Note]) -> bool:
    """Return whether some voice has two notes at once."""
    ends: dict[Voice, int] = {}
    for note in notes:
        if note.start < ends.get(note.voice, 0):
            return True
        ends[note.voice] = note.end
    return False


def in_single_voices(notes: Sequence[Note]) -> bool:
    """Return whether each voice has one note at a time, but for a few places where it divides."""
    ends: dict[Voice, int] = {}
    divided = set()
    for note in notes:
        if note.start < ends.get(note.voice, 0):
            divided.add((note.voice, note.start))
        ends[note.voice] = max(note.end, ends.get(note.voice, 0))
    return not divided or len(divided) <= _MAX_DIVIDED * len({(n.voice, n.start) for n in notes})


def top_down(piece: Piece) -> list[Voice]:
    """Return the voices that have notes: by staff, and on one staff by mean pitch.

    Lines that were found are in that order already.
    """
    if piece.voices and piece.voices[0].kind != "written":
        return [voice for voice in piece.voices if voice in piece.notes_by_voice]

    def staff_and_depth(voice: Voice) -> tuple[int, float]:
        notes = piece.notes_by_voice[voice]
        return notes[0].written[0].staff, -sum([note.pitch.midi for note in notes]) / len(notes)

    return sorted(piece.notes_by_voice, key=staff_and_depth)


def singers(piece: Piece) -> dict[Voice, str]:
    """Return the voices that are soprano, alto, tenor or bass: by name, or as a choir's four."""
    if "singers" not in piece.memo:
        piece.memo["singers"] = _singers(piece)
    return dict(piece.memo["singers"])


def _singers(piece: Piece) -> dict[Voice, str]:
    voices = top_down(piece)
    named = {
        voice: singer
        for voice in voices
        if not voice.is_free
        if (singer := _singer_called(voice.name))
    }
    unnamed_choir = len(named) < len(voices) == len(CHOIR) and in_single_voices(piece.notes)
    if unnamed_choir and all(_could_be_sung(voice, piece) for voice in voices):
        by_height = dict(zip(voices, CHOIR, strict=True))
        return by_height if named.items() <= by_height.items() else named
    return named


@lru_cache(maxsize=256)
def _singer_called(name: str) -> str | None:
    for singer, names in _SINGERS.items():
        if re.fullmatch(rf"(?i)({names})[. ]*(voice|music|\d|i+)?", name):
            return singer
    return None


def without_accompaniment(piece: Piece) -> Piece:
    """Return the choir alone, if the piece is for a choir with instruments; else the piece."""
    sung_by = singers(piece)
    return piece.with_voices(sung_by.__contains__) if set(sung_by.values()) == set(CHOIR) else piece


def _could_be_sung(voice: Voice, piece: Piece) -> bool:
    return has_sung_compass(piece.notes_by_voice[voice]) and not (
        voice.is_free or is_instrument(voice)
    )


def has_sung_compass(notes: Sequence[Note]) -> bool:
    """Return whether one singer could reach from the lowest of some notes to the highest."""
    pitches = [note.pitch.midi for note in notes]
    return max(pitches) - min(pitches) <= _WIDEST_VOICE


def is_instrument(voice: Voice) -> bool:
    """Return whether a voice's part is named for an instrument that has one staff."""
    return bool(_INSTRUMENT.search(voice.part))
