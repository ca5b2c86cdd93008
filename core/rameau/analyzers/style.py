"""Whether a piece is modal polyphony: by its collection, its date, its notation or its texture."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import log2
from statistics import fmean

from rameau.analyzers.fermatas import fermatas_mark_phrases
from rameau.analyzers.melodies import is_lone_melody
from rameau.model.dates import year_of
from rameau.model.note import Note
from rameau.model.piece import Piece
from rameau.model.pitch import A4, d7
from rameau.model.terms import Style
from rameau.model.voices import has_sung_compass, in_single_voices, is_instrument

_LAST_MODAL_YEAR = 1610
_TONAL_YEARS = range(1620, 1900)  # A later date is often that of the edition.
_MODAL_STYLES = re.compile(r"(?i)renaissance|medi(a?e|æ)val|modal")
_HYMNS = re.compile(r"(?i)chorale|hymn")
_LATIN_PARTS = re.compile(r"(?i)(superius|(dis)?cantus|contratenor|altus|bassus|quintus)\b")

# Nearly all the modal pieces of the reference corpora lie within these limits, and few others do.
_MOST_TRITONES = 0.11  # The share of the time in which one sounds, or a diminished seventh.
_WIDEST_GAMUT = 11  # Fifths, as from E flat to G sharp.
_MOST_ODD_MOVES = 0.02  # The share of sixths, sevenths, and augmented and diminished intervals.
_FEWEST_SYNCOPATIONS = 0.01  # As a share of the notes.
_MOST_CHORDAL = 0.8  # The share of the segments in which all lines strike together.
_SHORTEST_MEAN_LENGTH = -0.6  # The mean of log2 of the notes' lengths in quarter notes.
_MOST_TONAL_TRAITS = 0.08
_FEWEST_NOTES = 60
_SUNG_MOVES = 0, 1, 2, 3, 4, 7  # In steps.


def style_of(piece: Piece) -> Style:
    """Return `modal` for polyphony of the Renaissance and before, and `tonal` for all else."""
    year = year_of(piece.metadata)
    if not piece.notes or year in _TONAL_YEARS or is_lone_melody(piece):
        return "tonal"
    style = next((text for name, text in piece.metadata.items() if name.lower() == "style"), "")
    if _MODAL_STYLES.search(style):
        return "modal"
    if _gamut(piece.notes) > _WIDEST_GAMUT or (tritones := _tritones(piece)) > _MOST_TRITONES:
        return "tonal"
    if _has_old_notation(piece):
        return "modal"
    is_hymn = _HYMNS.search(f"{style} {piece.metadata.get('genre')}") or fermatas_mark_phrases(
        piece
    )
    if is_hymn or any(each.kind == "figure" for each in piece.notation.annotations):
        return "tonal"
    syncopations = _syncopations(piece)
    if syncopations < _FEWEST_SYNCOPATIONS:  # As in a hymn, which may have the date of its tune.
        return "tonal"
    early = year is not None and year <= _LAST_MODAL_YEAR
    return "modal" if early or _has_modal_texture(piece, tritones, syncopations) else "tonal"


def _has_old_notation(piece: Piece) -> bool:
    """Return whether a metre is counted in semibreves, or two parts have their Latin names."""
    in_semibreves = any(bar.meter.denominator == 1 < bar.meter.numerator for bar in piece.bars)
    return in_semibreves or sum(bool(_LATIN_PARTS.match(v.part)) for v in piece.voices) >= 2


def _gamut(notes: Sequence[Note]) -> int:
    """Return the span of the notes on the line of fifths, but for one in 200 at each end."""
    fifths, rare = sorted(note.pitch.fifths for note in notes), len(notes) // 200
    return fifths[-1 - rare] - fifths[rare]


def _tritones(piece: Piece) -> float:
    total = with_tritone = 0
    for segment in piece.segments:
        names = {note.pitch.fifths for note in segment.notes}
        total += segment.end - segment.start
        if any(name + A4.fifths in names or name + d7.fifths in names for name in names):
            with_tritone += segment.end - segment.start
    return with_tritone / total


def _syncopations(piece: Piece) -> float:
    """Return the share of the notes that are tied, or held across a stronger beat."""
    strength = piece.bars.strength
    return fmean(
        len(note.written) > 1 or strength((note.start + note.end) // 2) > strength(note.start)
        for note in piece.notes
    )


def _has_modal_texture(piece: Piece, tritones: float, syncopations: float) -> bool:
    """Return whether independent lines move as singers' did, with suspensions and few tritones."""
    notes, lines = piece.notes, piece.notes_by_voice.values()
    if any(map(is_instrument, piece.voices)):
        return False
    if len(notes) < _FEWEST_NOTES or not (
        all(map(has_sung_compass, lines)) and in_single_voices(notes)
    ):
        return False
    moves = [b.pitch - a.pitch for line in lines for a, b in pairwise(line) if a.end == b.start]
    odd = fmean(
        [abs(m.fifths) >= A4.fifths or abs(m.steps) not in _SUNG_MOVES for m in moves] or [1]
    )
    chordal = fmean(all(note.start == s.start for note in s.notes) for s in piece.segments)
    return (
        odd <= _MOST_ODD_MOVES
        and chordal <= _MOST_CHORDAL
        and fmean(log2((n.end - n.start) / n.resolution) for n in notes) >= _SHORTEST_MEAN_LENGTH
        and tritones + 3 * odd - syncopations / 2 <= _MOST_TONAL_TRAITS
    )
