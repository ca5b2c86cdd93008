from collections.abc import Iterator
from typing import Annotated, NamedTuple

from rameau import Note, Piece, Voice
from rameau.theory import Dissonance, find_dissonances
from rameau_queries.voice_leading.octaves import doubling_notes
from rameau_queries.voice_leading.voices import lines_of


class DissonanceRow(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    voice: Annotated[Voice, "The line that has it"]
    pitch: Annotated[Note, "Its pitch; of a suspension, the held note"]
    kind: Annotated[str, "passing, neighbour, suspension, anticipation, cambiata or other"]
    against: Annotated[Voice, "The line that it clashes with; of several, the lowest"]
    interval: Annotated[int, "Between the two, within an octave: 2, 4 or 7"]
    figure: Annotated[str | None, "Of a suspension, such as 7-6 or 4-3; 2-3 in the lower line"]
    strength: Annotated[float, "The metrical weight of the clash: 1 on a downbeat"]


def dissonances(
    piece: Piece,
    *,
    quality: Annotated[bool, "Also count a diminished or augmented fifth above the bass"] = False,
) -> Iterator[DissonanceRow]:
    """Each note that makes a second or a seventh with a line, or a fourth with the lowest.

    No key or chord is used. A suspension is held or repeated into the clash, which is its place,
    and then falls a step, perhaps after an ornament; the note that is struck against it does not
    count. The other kinds come by step. A passing note goes on by step, a neighbour returns, a
    cambiata leaps a third onwards, and an anticipation is repeated on a stronger beat.

    Where two notes clash as they are struck, the one that has such a kind counts; or else the one
    with more clashes, the shorter or the higher. A note counts once, as does a line in octaves. The
    bass of a broken chord is held, and its inner notes do not count.

    Compared by kind.
    """
    piece = lines_of(piece)
    doubling = doubling_notes(piece)
    for each in find_dissonances(piece, quality):
        note, start, kind, against, _ = each
        if note not in doubling:
            interval = abs(note.pitch.position - against.pitch.position) % 7 + 1
            strength = float(piece.bars.strength(start))
            ticks, clash = (start, note.end_at(start)), (against.voice, interval, figure_of(each))
            yield DissonanceRow((note,), ticks, note.voice, note, kind, *clash, strength)


def figure_of(dissonance: Dissonance) -> str | None:
    """Return the figure of a suspension, such as `7-6`, against the note that it clashes with."""
    if not dissonance.resolution:
        return None
    steps = dissonance.note.pitch.position - dissonance.against.pitch.position
    size = abs(steps) % 7 + 1
    if steps < 0:
        return f"{size}-{size + 1}"
    return "9-8" if size == 2 and steps > 1 else f"{size}-{size - 1}"
