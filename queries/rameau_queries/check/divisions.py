"""Voices that divide for a note or two, as in hymnals."""

from itertools import groupby

from rameau import Note, Piece, Voice
from rameau.theory import has_chords
from rameau_queries.voice_leading.octaves import without_notes


def undivided(piece: Piece) -> tuple[Piece, list[Note]]:
    """Return the piece with one note at a time in each voice, and the notes chosen from several.

    A voice goes on to the nearest of its notes. An octave doubling leaves no choice to make.
    """
    if not has_chords(piece.notes):
        return piece, []
    last: dict[Voice, Note] = {}
    dropped: list[Note] = []
    chosen = []
    for (start, voice), group in groupby(piece.notes, lambda note: (note.start, note.voice)):
        struck, before = list(group), last.get(voice)
        if not before:
            last[voice] = struck[0]
        elif before.end <= start:
            height = before.pitch.midi
            last[voice] = min(struck, key=lambda note: abs(note.pitch.midi - height))
        others = [note for note in struck if note is not last[voice]]
        dropped += others
        if any(note.pitch.pitch_class != last[voice].pitch.pitch_class for note in others):
            chosen.append(last[voice])
    return without_notes(piece, dropped), chosen
