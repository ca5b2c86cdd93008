"""The formats that other notation programs open."""

from collections.abc import Sequence

from rameau import AnalysedPiece
from rameau_plugins.engraving import lilypond, musicxml, own_score


def as_lilypond(pieces: Sequence[AnalysedPiece]) -> str:
    [music] = pieces
    return lilypond.annotated(music)


def as_musicxml(pieces: Sequence[AnalysedPiece]) -> str:
    [music] = pieces
    document = own_score.musicxml_of(music.piece)
    return own_score.with_labels(document, music) if document else musicxml.written_afresh(music)
