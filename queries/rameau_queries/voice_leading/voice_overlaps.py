from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Note, Piece, Voice
from rameau_queries.voice_leading.voices import adjacent, ordered_motions, separate_voices


class Overlap(NamedTuple):
    notes: tuple[Note, ...]
    voice: Annotated[Voice, "The voice that goes too far"]
    other: Annotated[Voice, "The adjacent voice"]
    pitch: Annotated[Note, "The pitch that it reaches"]
    past: Annotated[Note, "The pitch that the other has just left"]
    fermata: Annotated[bool, "Whether a fermata parts the two chords"]


def voice_overlaps(piece: Piece) -> Iterator[Overlap]:
    """A voice moves past the note that an adjacent voice has just left.

    Reaching that very note does not count, and neither does a move into or out of a crossing.
    Of a free texture, such as a piano's, the top line and the bass count.
    """
    piece = separate_voices(piece, inner=False)
    pairs = set(adjacent(piece))
    for motion in ordered_motions(piece):
        upper_before, upper, lower_before, lower = motion
        if upper.pitch.midi < lower_before.pitch.midi:
            note, past = upper, lower_before
        elif lower.pitch.midi > upper_before.pitch.midi:
            note, past = lower, upper_before
        else:
            continue
        crossed_before = upper_before.pitch.midi < lower_before.pitch.midi
        crossed = crossed_before or upper.pitch.midi < lower.pitch.midi
        if (upper.voice, lower.voice) in pairs and not crossed:
            fermata = past.end in piece.fermata_ends
            yield Overlap(motion.notes, note.voice, past.voice, note, past, fermata)
