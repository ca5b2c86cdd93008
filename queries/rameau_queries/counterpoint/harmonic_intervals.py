from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Annotated, NamedTuple

from rameau import LeftOut, Note, Piece, Pitch, Segment
from rameau.theory import top_down
from rameau_queries.voice_leading.voices import lines_of

_MOST_LINES = 64


class HarmonicInterval(NamedTuple):
    notes: tuple[Note, Note]
    ticks: tuple[int, int]
    upper: Annotated[str, "The line that is higher in the score"]
    lower: Annotated[str, "The other line"]
    interval: Annotated[str, "Within an octave: 3 for a tenth, 8 for two octaves, -3 if they cross"]
    compound: Annotated[str, "Its full size and quality, such as M10"]
    strength: Annotated[float, "The metrical weight of the moment: 1 on a downbeat"]
    motion: Annotated[str | None, "contrary, similar, parallel, oblique or none; NULL after a rest"]
    lower_move: Annotated[str | None, "How the lower line comes, such as M-2; P1 if it stays"]


class _Part(NamedTuple):
    """A line at one moment."""

    note: Note
    end: int
    name: str
    pitch: str
    steps: int | None
    """From its note before this moment, unless it comes from a rest."""
    move: str | None


def harmonic_intervals(
    piece: Piece,
    *,
    quality: Annotated[bool, "Tell major from minor: M3 and m3, not 3"] = False,
) -> Iterator[HarmonicInterval]:
    """The interval between each two lines, wherever either strikes a note.

    It lasts until either strikes another or rests. Motion is parallel where both lines move by
    the same number of steps, and none where both keep their pitch. Of a chord in one line the
    highest note counts, and in the bass the lowest. The bass of a broken chord is held.

    Counted by interval.
    """
    piece = lines_of(piece)
    if len(piece.notes_by_voice) > _MOST_LINES:
        raise LeftOut(f"it has over {_MOST_LINES} lines, which make too many pairs")
    ranks = {voice: rank for rank, voice in enumerate(top_down(piece))}
    rank_of = [ranks.get(voice, 0) for voice in piece.voices]
    for segment in piece.held_segments():
        now = segment.start
        strength = float(piece.bars.strength(now))
        for upper, lower in combinations(_parts(segment, piece, rank_of, len(ranks) - 1), 2):
            high, low = upper.note, lower.note
            if high.start == now or low.start == now:
                yield HarmonicInterval(
                    (high, low),
                    (now, min(upper.end, lower.end)),
                    upper.name,
                    lower.name,
                    *_names(upper.pitch, lower.pitch, quality),
                    strength,
                    _motion(upper.steps, lower.steps),
                    lower.move,
                )


def _parts(segment: Segment, piece: Piece, rank_of: list[int], bass: int) -> list[_Part]:
    """Return the lines that sound in a segment, from the top down."""
    notes: dict[int, Note] = {}
    for note in segment.notes:
        rank = rank_of[note.written[0].voice]
        if rank != bass or rank not in notes:
            notes[rank] = note
    parts = []
    for _, note in sorted(notes.items()):
        pitch = note.pitch
        before = piece.joined_note(note) if note.start == segment.start else note
        steps = pitch.position - before.pitch.position if before else None
        goes_on = before and segment.start not in piece.bars.jumps
        move = _names(pitch.name, before.pitch.name, False)[1] if before and goes_on else None
        end = note.end if note.voice.kind == "inner" else piece.held_until(note)
        parts.append(
            _Part(
                note, max(end, note.end_at(segment.start)), note.voice.name, pitch.name, steps, move
            )
        )
    return parts


@cache
def _names(pitch: str, reference: str, quality: bool) -> tuple[str, str]:
    """Return the interval from one pitch to another within an octave, and in full."""
    interval = Pitch.parse(pitch) - Pitch.parse(reference)
    name, steps = str(interval), abs(interval.steps)
    size = (steps - 1) % 7 + 2 if steps else 1
    sign = "-" if interval.steps < 0 else ""
    return f"{name.rstrip('-0123456789') if quality else ''}{sign}{size}", name


@cache
def _motion(upper: int | None, lower: int | None) -> str | None:
    if upper is None or lower is None:
        return None
    if not (upper and lower):
        return "oblique" if upper or lower else "none"
    return "parallel" if upper == lower else "similar" if upper * lower > 0 else "contrary"
