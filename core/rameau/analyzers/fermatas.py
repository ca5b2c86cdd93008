"""The phrases of chorales and hymns, which their fermatas mark."""

from dataclasses import replace
from itertools import groupby, pairwise

from rameau.analyzers.cadences import PhraseEnd
from rameau.model.piece import Piece

_MAX_BARS_PER_FERMATA = 8  # With fewer than this, fermatas are pauses and do not mark every phrase.
_MAX_BEATS_APART = 40
_MAX_ONSETS_PER_BEAT = 2.3  # Bach's busiest chorales stay just below it.


def fermatas(piece: Piece) -> list[PhraseEnd]:
    """Return a phrase end for each fermata. Fermatas that overlap or touch count as one."""
    if not piece.fermata_ends:
        return []
    runs = (list(run) for paused, run in groupby(piece.segments, lambda s: s.fermata) if paused)
    return [PhraseEnd(run[0].start, run[-1].end, "fermata") for run in runs]


def moves_like_a_hymn(piece: Piece) -> bool:
    """Return whether notes are struck about twice in a beat or a quarter note, or less often."""
    onsets = len({note.start for note in piece.notes})
    return bool(onsets) and onsets * _pulse(piece) <= _MAX_ONSETS_PER_BEAT * piece.segments[-1].end


def fermatas_mark_phrases(piece: Piece) -> bool:
    """Return whether a piece moves like a hymn, and has a fermata every few bars."""
    pauses = fermatas(piece)
    if len(pauses) * _MAX_BARS_PER_FERMATA < len(piece.bars):
        return False
    ticks = [0, *(pause.end for pause in pauses), piece.segments[-1].end]
    longest = max(after - before for before, after in pairwise(ticks))
    regular = ticks[1] < ticks[-1] and longest <= _MAX_BEATS_APART * _beat(piece)
    return regular and moves_like_a_hymn(piece)


def without_fermatas(piece: Piece) -> Piece:
    """Return a copy of a piece with no fermata."""
    written = tuple(head._replace(fermata=False) for head in piece.notation.written)
    return replace(piece, notation=replace(piece.notation, written=written))


def _beat(piece: Piece) -> float:
    """Return the ticks in a beat of the opening metre."""
    meter = piece.bars.bars[0].meter
    return float(meter.length / meter.beats * piece.bars.resolution)


def _pulse(piece: Piece) -> float:
    return min(_beat(piece), piece.bars.resolution)
