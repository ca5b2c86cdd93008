"""Scores whose voices are known, written again as if they were not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Literal

from rameau import Note, Piece
from rameau.theory import top_down

Unisons = Literal["kept", "equal", "struck", "tied"]
"""What becomes of unisons on a staff. They are all `kept`, or `equal` notes become one, or all do.

Then a note that begins while its pitch is held is either `struck` again, as a MIDI file has it, or
is `tied` and so lost, as music21's `chordify` has it.
"""


def voice_links(piece: Piece) -> Iterator[tuple[Note, Note]]:
    """Yield each note with the next of its written voice, even after a rest.

    Chords lead note for note from the top, and on the lowest staff from the bottom.
    """
    lowest = len(piece.notation.staves) - 1
    for notes in piece.notes_by_voice.values():
        upwards = notes[0].written[0].staff == lowest > 0
        chords = [
            sorted(chord, key=lambda note: note.pitch.midi, reverse=not upwards)
            for _, chord in groupby(notes, lambda note: note.start)
        ]
        for before, after in pairwise(chords):
            yield from ((a, b) for a, b in zip(before, after, strict=False) if a.end <= b.start)


def part_numbers(piece: Piece) -> dict[Note, int]:
    """Return each note's part, counted from the highest. In open score, a part is a staff."""
    voices = top_down(piece)
    if len(piece.notation.staves) <= 2:
        return {note: voices.index(note.voice) for note in piece.notes}
    heights = defaultdict(list)
    for note in piece.notes:
        heights[note.written[0].staff].append(note.pitch.midi)
    staves = sorted(heights, key=lambda staff: -sum(heights[staff]) / len(heights[staff]))
    return {note: staves.index(note.written[0].staff) for note in piece.notes}


def merged(
    notes: Sequence[Note], staves: Mapping[Note, int], unisons: Unisons = "kept"
) -> dict[Note, Note]:
    """Return what each note becomes on its new staff, which has one voice."""
    result: list[Note] = []
    indices: dict[Note, int] = {}
    latest: dict[tuple[int, int], int] = {}
    for note in notes:
        staff = staves[note]
        index = latest.get((staff, note.pitch.midi))
        other = None if index is None or unisons == "kept" else result[index]
        end = note.end
        if index is not None and other and other.end > note.start:
            together = other.start == note.start
            if unisons == "tied" or (together and (unisons == "struck" or other.end == end)):
                result[index], indices[note] = other._replace(end=max(end, other.end)), index
                continue
            if unisons == "struck":
                result[index], end = other._replace(end=note.start), max(end, other.end)
        head = note.written[0]._replace(staff=staff, voice=staff)
        indices[note] = latest[staff, note.pitch.midi] = len(result)
        result.append(note._replace(end=end, written=(head,)))
    return {note: result[index] for note, index in indices.items()}
