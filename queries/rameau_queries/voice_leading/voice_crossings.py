from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Annotated, NamedTuple

from rameau import Note, Piece, Voice
from rameau.theory import top_down
from rameau_queries.voice_leading.voices import separate_voices, stretches


class Crossing(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    upper: Annotated[Voice, "The voice that stands higher in the score"]
    lower: Annotated[Voice, "The voice that rises above it"]
    pitches: Annotated[tuple[Note, Note], "Their first crossed pitches, the upper voice's first"]
    length: Annotated[Fraction, "How long they stay crossed, in quarter notes"]


def voice_crossings(piece: Piece) -> Iterator[Crossing]:
    """A voice sounds below one that stands lower in the score.

    Any two voices count, adjacent or not. A crossing counts once however long it lasts; a unison
    or a rest ends it. Chords on one stem cannot show a crossing. Of a free texture, such as a
    piano's, the top line and the bass count.
    """
    piece = separate_voices(piece, inner=False)
    pairs = list(combinations(top_down(piece), 2))
    for found in stretches(piece, pairs, lambda upper, lower: upper.pitch.midi < lower.pitch.midi):
        (start, end), (upper, lower) = found.ticks, found.pairs[0]
        length = Fraction(end - start, piece.bars.resolution)
        yield Crossing(found.notes, found.ticks, upper.voice, lower.voice, (upper, lower), length)
