"""What is changed in music21's files of the chorales: instruments left out, wrong notes mended."""

import re
from dataclasses import replace

from rameau import Piece, Pitch, Problem
from rameau.theory import CHOIR

_BASS_CORRECTIONS = {124: {(4, 1.0, "E3"): "G3", (4, 1.5, "D3"): "F#3", (4, 2.0, "C3"): "E3"}}
"""By chorale, the right pitch for a bar, a beat and a wrong pitch, after the Genos edition."""


def prepare(number: int, title: str, piece: Piece) -> Piece:
    """Return the piece with its singers only, without doubling instruments in their names."""
    piece = piece.with_voices(lambda voice: voice.part.partition(" ")[0] in CHOIR)
    notation = replace(
        piece.notation,
        voices=tuple(v._replace(name=_singer(v.name), part=_singer(v.part)) for v in piece.voices),
        staves=tuple(staff._replace(part=_singer(staff.part)) for staff in piece.notation.staves),
    )
    metadata = {**piece.metadata, "genre": "Chorale"}
    piece = replace(piece, notation=notation, title=title, composer="J. S. Bach", metadata=metadata)
    return _corrected(piece, _BASS_CORRECTIONS[number]) if number in _BASS_CORRECTIONS else piece


def _corrected(piece: Piece, corrections: dict[tuple[int, float, str], str]) -> Piece:
    """Return the piece with its wrong bass notes replaced, and a note that says which."""
    heads, changes = [], []
    for head in piece.notation.written:
        bar, beat = position = piece.bars.position(head.start)
        right = corrections.get((bar.number, float(beat), str(head.pitch)))
        if right and piece.voices[head.voice].name == "Bass":
            changes.append(f"{head.pitch} to {right} at {position}")
            head = head._replace(pitch=Pitch.parse(right))
        heads.append(head)
    if not changes:
        return piece
    message = f"the bass of music21's file is corrected: {'; '.join(changes)}"
    note = Problem(message, severity="note", kind="correction")
    notation = replace(piece.notation, written=tuple(heads))
    return replace(piece, notation=notation, problems=(*piece.problems, note))


def _singer(name: str) -> str:
    return name if re.fullmatch(r"\w+ \d", name) else name.split()[0]
