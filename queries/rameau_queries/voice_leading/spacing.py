from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Interval, Note, Piece, Voice
from rameau_queries.voice_leading.voices import adjacent, separate_voices, stretches


class Gap(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    upper: Annotated[Voice, "The upper voice"]
    lower: Annotated[Voice, "The next voice down"]
    interval: Annotated[Interval, "The widest that the gap becomes"]


def spacing(
    piece: Piece,
    *,
    widest: Annotated[int, "The widest interval allowed: 10 for a tenth", range(1, 30)] = 8,
) -> Iterator[Gap]:
    """Two adjacent upper voices are more than an octave apart.

    The lowest voice may be any distance from the next. A gap counts once however long it lasts.
    The lines of a free texture, such as a piano's, have no rule of spacing.
    """
    piece = separate_voices(piece, fewest=3, inner=False)

    def too_wide(upper: Note, lower: Note) -> bool:
        return upper.pitch.position - lower.pitch.position >= widest

    pairs = [pair for pair in adjacent(piece)[:-1] if not any(voice.is_free for voice in pair)]
    for found in stretches(piece, pairs, too_wide):
        upper, lower = max(found.pairs, key=lambda pair: pair[0].pitch.midi - pair[1].pitch.midi)
        yield Gap(found.notes, found.ticks, upper.voice, lower.voice, upper.pitch - lower.pitch)
