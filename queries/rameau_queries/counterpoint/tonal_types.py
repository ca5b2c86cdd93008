"""Tonal types, after Powers (1981): what can be seen of a piece's tonality without a theory."""

from collections.abc import Iterator
from statistics import mode
from typing import Annotated, NamedTuple

from rameau import Note, Piece, PitchClass
from rameau_queries.voice_leading.ranges import voice_ranges

_SYSTEMS = {0: "durus", -1: "mollis"}
_CLEFFINGS = {
    ("G2", "C3"): "high",
    ("G2", "C4"): "high",
    ("G2", "F3"): "high",
    ("C1", "F4"): "low",
    ("C1", "F5"): "low",
}
"""By the top and the bottom clef. The high clefs are the chiavette."""
_MIDI = ".mid", ".midi"


class TonalType(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    final: Annotated[PitchClass, "The lowest note of the last sonority"]
    signature: Annotated[int, "The sharps that most staves then have; negative for flats"]
    system: Annotated[str | None, "durus with no signature, mollis with one flat"]
    clefs: Annotated[str | None, "Each staff's first clef, from the top: Gv2 sounds an octave down"]
    cleffing: Annotated[str | None, "high (G2 over C3, C4 or F3) or low (C1 over F4 or F5)"]
    original_clefs: Annotated[bool, "Whether the file gives these as the clefs of its source"]
    signatures: Annotated[str | None, "Each staff's signature, if they differ"]
    sonority: Annotated[tuple[Note, ...], "The last sonority, from the bottom up"]
    ranges: Annotated[str, "Each voice's lowest and highest pitch, from the top"]


def tonal_types(piece: Piece) -> Iterator[TonalType]:
    """Each piece's final, signature, clefs and ranges. No mode is guessed.

    The final is the lowest pitch that sounds with the last note struck, held notes included, even
    if the chord is inverted. A file in several sections has the final of its last. The signature
    is the one in force there, at concert pitch. The clefs are the source's, where a kern file has
    *oclef or an MEI file an incipit; otherwise they are the edition's, and modern ones say nothing
    of the cleffing. MIDI has no clefs. Try --count-by final,signature,clefs.

    Compared by final.
    """
    for last in piece.segments[-1:]:
        signatures = _signatures(piece, last.start)
        signature = mode(signatures)
        original = piece.metadata.get("original clefs")
        clefs = original.split() if original else _first_clefs(piece)
        lines = (line for line in voice_ranges(piece) if line.voice.kind != "inner")
        yield TonalType(
            last.notes,
            (max(note.start for note in last.notes), last.end),
            last.bass.pitch_class,
            signature,
            _SYSTEMS.get(signature),
            " ".join(clefs) or None,
            _CLEFFINGS.get((clefs[0], clefs[-1])) if clefs else None,
            bool(original),
            " ".join(map(str, signatures)) if len(set(signatures)) > 1 else None,
            last.notes,
            ", ".join(f"{line.voice} {line.lowest}-{line.highest}" for line in lines),
        )


def _signatures(piece: Piece, tick: int) -> list[int]:
    """Return the signature at a tick of each staff with notes, at concert pitch, from the top."""
    in_order = sorted(piece.notation.key_signatures, key=lambda signature: signature.start)
    written = {each.staff: each.sharps for each in in_order if each.start <= tick}
    shifts = {note.written[0].staff: note.written[0].transposition for note in piece.notes}
    return [
        written.get(staff, 0) + (shift.fifths if shift else 0)
        for staff, shift in sorted(shifts.items())
    ]


def _first_clefs(piece: Piece) -> list[str]:
    """Return the clef in which each staff's first note stands, or `?` if it has none."""
    if not piece.notation.clefs or (piece.path and piece.path.suffix.lower() in _MIDI):
        return []
    entries = {note.written[0].staff: note.start for note in reversed(piece.notes)}
    clefs = dict.fromkeys(sorted(entries), "?")
    for clef in sorted(piece.notation.clefs, key=lambda clef: clef.start):
        if clef.start <= entries.get(clef.staff, -1):
            clefs[clef.staff] = clef.name
    return list(clefs.values())
