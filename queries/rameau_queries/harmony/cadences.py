from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Analysis, Cadence, Key, LeftOut, Note, Phrases, Piece
from rameau.theory import require_chords


class CadenceRow(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    type: Annotated[
        str, "perfect or imperfect authentic, half, Phrygian, plagal, deceptive, evaded or other"
    ]
    key: Annotated[Key, "The key of the cadence: G for G major, g for G minor"]
    mode: Annotated[str, "major or minor"]
    chords: Annotated[str, "The last two harmonies, each in its last position"]
    soprano: Annotated[str, "The last three degrees of the melody, up to its chord tone"]
    sign: Annotated[str, "What shows it: fermata, final bar, an analyst's label, or the context"]
    source: Annotated[str, "Who named its type: sheet for an analyst, or an analyzer"]
    confidence: Annotated[float | None, "The chance that an expert marks this type within a beat"]


def cadences(
    piece: Piece,
    analysis: Analysis,
    phrases: Phrases,
    *,
    fermatas: Annotated[bool, "Only at fermatas, leaving out the pieces that have none"] = False,
) -> Iterator[CadenceRow]:
    """Each cadence, with its type, where its last chord arrives.

    Where a sheet labels cadences, these are the analyst's. In a chorale they are at the fermatas
    and in the final bar. Elsewhere a network that has learnt from experts finds them, also in
    running music; it is told where phrases end if the sheet or the score marks that. Three in four
    of those that it finds unaided are an expert's too, and it misses one in four.

    Authentic is V or viio to I, and perfect if V and I are in root position with the tonic on top.
    Half ends on V, and is Phrygian after iv6 in minor. Plagal is IV, or ii over its bass, to I.
    Deceptive is V to vi or IV6. An applied dominant cadences in the key that it borrows, except
    that V/V to V is a half cadence.
    """
    if fermatas and not any(note.fermata for note in piece.notes):
        raise LeftOut("it has no fermata", hint="leave out --fermatas")
    found = list(_with_ends(phrases, piece, analysis))
    if not found:
        require_chords(analysis)
    for cadence, end in found:
        start, kind, key, chords, soprano, sign, source, confidence = cadence
        arrival = piece.in_parts.segments_between(start, end)[:1]
        notes = arrival[0].notes[::-1] if arrival else ()
        if sign == "fermata" or not fermatas:
            details = chords, soprano, sign, source, confidence
            yield CadenceRow(notes, (start, end), kind, key, key.mode, *details)


def _with_ends(phrases: Phrases, piece: Piece, analysis: Analysis) -> Iterator[tuple[Cadence, int]]:
    """Yield each cadence with the end of its phrase or, if it ends none, of its chord.

    One that only the context shows ends with the notes that arrive, since the music may run on.
    """
    for phrase in phrases:
        cadences = filter(None, (phrase.cadence, *phrase.other_cadences))
        for cadence in sorted(cadences, key=lambda each: each.start):
            start, span = cadence.start, analysis.span_at(cadence.start)
            end = span.end if span and cadence is not phrase.cadence else phrase.end
            if cadence.sign == "context":
                held = (n.end for s in piece.segments_between(start, start + 1) for n in s.notes)
                end = min(end, max(held, default=end))
            yield cadence, max(end, start + 1)
