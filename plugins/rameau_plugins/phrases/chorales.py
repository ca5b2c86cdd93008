"""The phrases that a chorale's fermatas mark, with cadences that the rules name."""

from rameau import Analysis, Cadence, Lines, Phrase, Phrases, Piece
from rameau.theory import CHOIR, CadenceNamer, PhraseEnd, fermatas, moves_like_a_hymn, singers

_DOUBT = 0.3  # How often a wrong label among its two chords changes the type of a cadence.


def is_chorale(piece: Piece) -> bool:
    """Return whether a piece is for a choir and moves like a hymn."""
    return moves_like_a_hymn(piece) and set(singers(piece).values()) == set(CHOIR)


def fermata_phrases(lines: Lines, analysis: Analysis) -> Phrases:
    """Return the phrases that end at each fermata and in the final bar."""
    piece, namer = lines.piece, CadenceNamer(lines, analysis)
    ends = fermatas(piece)
    last = namer.chords[-1].start if namer.chords else piece.notes[-1].start
    if not any(end.end > last for end in ends):
        ends.append(PhraseEnd(last, piece.segments[-1].end, "final bar"))
    found: list[Phrase] = []
    for end in ends:
        start = min(found[-1].end if found else 0, end.start)
        found.append(Phrase(start, end.end, named_cadence(namer, end), end.start))
    return Phrases(found)


def named_cadence(namer: CadenceNamer, end: PhraseEnd) -> Cadence | None:
    """Return the cadence that the rules name at a phrase's end."""
    cadence = namer.cadence(end)
    return cadence and cadence._replace(confidence=by_chords(namer.analysis, end.start, end.end))


def by_chords(analysis: Analysis, start: int, end: int) -> float:
    """Return the confidence of a cadence of which only the chords, up to `end`, are in doubt."""
    spans = (analysis.span_at(tick) for tick in (start - 1, end - 1))
    rated = [span.label.confidence for span in spans if span and span.label.confidence is not None]
    return round(1 - _DOUBT * (1 - min(rated, default=1)), 3)
