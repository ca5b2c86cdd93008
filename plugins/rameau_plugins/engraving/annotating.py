"""The formats that other notation programs open."""

from collections.abc import Sequence

from rameau import AnalysedPiece, Analysis
from rameau_plugins.engraving import lilypond, musicxml, own_score


def as_lilypond(pieces: Sequence[AnalysedPiece]) -> str:
    [music] = pieces
    return lilypond.annotated(music)


def as_musicxml(analysis: Analysis) -> str:
    """Only one, since notation programs do not keep several rows of harmonies apart."""
    if document := own_score.musicxml_of(analysis.piece):
        return own_score.with_labels(document, analysis)
    return musicxml.written_afresh(analysis)
