from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Cadence, Key, LeftOut, Note, Phrases, Piece, PitchClass
from rameau.theory import is_lone_melody


class CadenceRow(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    type: Annotated[
        str,
        "perfect or imperfect authentic, half, Phrygian, plagal, deceptive, evaded or other; "
        "in modal polyphony authentic, clausula vera, Phrygian, plagal or evaded",
    ]
    key: Annotated[Key | None, "The key of the cadence: G for G major, g for G minor"]
    mode: Annotated[str | None, "major or minor"]
    chords: Annotated[str | None, "The last two harmonies, each in its last position"]
    soprano: Annotated[str | None, "The last three degrees of the melody, up to its chord tone"]
    sign: Annotated[str, "What shows it: fermata, final bar, an analyst's label, or the context"]
    source: Annotated[str, "Who named its type: sheet for an analyst, or an analyzer"]
    confidence: Annotated[float | None, "The chance that an expert marks this type within a beat"]
    final: Annotated[PitchClass | None, "In modal polyphony, the note that the lines arrive on"]
    cantizans: Annotated[str | None, "There, the line that rises to the final"]
    tenorizans: Annotated[str | None, "There, the line that falls a step to the final"]
    bassizans: Annotated[str | None, "There, the line that leaps to the final in the bass"]


def cadences(
    piece: Piece,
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

    Modal polyphony has a final and no key; --style overrules which music is that. A cantizans
    rises a step to the final and a tenorizans falls one: a clausula vera, or Phrygian if it falls a
    semitone. With the bass from the fifth to the final it is authentic, and from the fourth plagal.
    It is evaded if the bass goes elsewhere from the fifth, or the tenorizans is missing.

    Compared by type.
    """
    if fermatas and not any(note.fermata for note in piece.notes):
        raise LeftOut("it has no fermata", hint="leave out --fermatas")
    found = list(_with_ends(phrases, piece))
    if not found and is_lone_melody(piece):
        raise LeftOut("it has no chords", hint="give it a sheet, or name an analyzer as the source")
    for cadence, end in found:
        if cadence.sign == "fermata" or not fermatas:
            yield _row(cadence, end, piece)


def _row(cadence: Cadence, end: int, piece: Piece) -> CadenceRow:
    """Return a cadence's row, with the notes that arrive or, if it has roles, their lines."""
    start, kind, key, chords, soprano, sign, source, confidence, final, _ = cadence
    roles = dict(cadence.roles)
    arrival = piece.in_parts.segments_between(start, end)[:1]
    notes = arrival[0].notes[::-1] if arrival else ()
    if roles:
        notes = tuple(note for note in notes if note.voice.name in roles.values())
        notes += tuple(filter(None, map(piece.in_parts.joined_note, notes)))
    tonal = key, key.mode if key else None, chords if key else None, soprano if key else None
    modal = final, roles.get("cantizans"), roles.get("tenorizans"), roles.get("bassizans")
    return CadenceRow(notes, (start, end), kind, *tonal, sign, source, confidence, *modal)


def _with_ends(phrases: Phrases, piece: Piece) -> Iterator[tuple[Cadence, int]]:
    """Yield each cadence with the end of its phrase.

    One that ends none, or that only the context shows, ends with the notes that arrive.
    """
    for phrase in phrases:
        cadences = filter(None, (phrase.cadence, *phrase.other_cadences))
        for cadence in sorted(cadences, key=lambda each: each.start):
            start, end = cadence.start, phrase.end
            held = (n.end for s in piece.segments_between(start, start + 1) for n in s.notes)
            if cadence is not phrase.cadence:
                end = max(held, default=start)
            elif cadence.sign == "context":
                end = min(end, max(held, default=end))
            yield cadence, max(end, start + 1)
