"""Four-part writing that is set as chords, taken apart into its voices."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, groupby, pairwise

from rameau import Note, Piece, Segment
from rameau.theory import CHOIR, has_chords, has_sung_compass, with_resumed
from rameau_plugins.lines.free import cells_of

_MIN_FULL, _MIN_FULL_LONGER = 0.6, 0.8
"""The share of segments that must have four notes: in an exercise, and in a longer piece."""
_MAX_THICK = 0.15  # The share of segments that may have more.
_IN_UNISON = 0.03  # The share at which three voices may have one note.
_FIGURED = 0.15  # The share of the notes that may look like broken chords.
_THICKEST = 6  # Notes in a chord of four voices of which some divide.
_OTHER_STAFF = 24  # The cost, in semitones of motion, of taking a note from another staff.
_EXERCISE = 64  # The most chords in an exercise, whose parts may be wrong in any way.
_IN_OCTAVES, _MOSTLY = 0.05, 0.7  # Shares of the chords: of a longer piece, and of an exercise.


def four_parts(piece: Piece, packed: bool) -> list[list[Note]] | None:
    """Return the notes assigned to four voices, or `None` if the piece is not in four parts.

    Where a staff has a note too few and no rest, two voices share one: those that move least.
    Where a chord has a note too many, the nearest voice divides. `packed` says that the written
    voices are a MIDI track's, which tell nothing.
    """
    notation, segments, notes = piece.notation, piece.segments, with_resumed(piece.notes)
    full = [segment for segment in segments if len(segment.notes) == len(CHOIR)]
    least = _MIN_FULL if len(segments) <= _EXERCISE else _MIN_FULL_LONGER
    if len(full) < least * len(segments) or not _can_divide(notes, segments, packed):
        return None
    layouts = Counter(tuple(sorted(map(_staff, segment.notes))) for segment in full)
    staff_of = layouts.most_common(1)[0][0]
    rests: dict[tuple[int, int], list[range]] = defaultdict(list)
    for head in notation.written:
        if not head.pitch:
            bar = notation.bars.bar_at(head.start).start
            rests[bar, head.staff].append(range(head.start, head.end))
    last = sorted(full[0].notes, key=_top_down)
    lines: list[list[Note]] = [[] for _ in CHOIR]
    added: list[tuple[int, Note]] = []
    for start, group in groupby(notes, lambda note: note.start):
        struck, bar = sorted(group, key=_top_down), notation.bars.bar_at(start).start
        free = [part for part, line in enumerate(lines) if not line or line[-1].end <= start]
        staves = {s for s in map(_staff, struck) if not any(start in r for r in rests[bar, s])}
        choices = _assignments(free, [part for part in free if staff_of[part] in staves], struck)
        best = min(choices, key=lambda choice: _cost(choice, last, staff_of))
        for part, note in best:
            lines[part].append(note)
            last[part] = note
        for note in (note for note in struck if all(note is not other for _, other in best)):
            costs = [_cost([(part, note)], last, staff_of) for part in range(len(CHOIR))]
            added.append((costs.index(min(costs)), note))
    for part, note in added:
        lines[part].append(note)
    in_piece = set(piece.notes)
    parts = [[note for note in line if note in in_piece] for line in lines]
    return None if _is_accompaniment(piece, parts) else parts


def _is_accompaniment(piece: Piece, parts: list[list[Note]]) -> bool:
    """Return whether the parts hide broken chords, or bass notes that three would share."""
    takers = Counter(note.number for part in parts for note in part)
    if sum(count > 2 for count in takers.values()) > max(1, _IN_UNISON * len(piece.segments)):
        return True
    hands = {note.number: _staff(note) for note in piece.notes}
    return len(cells_of(piece.notes, parts, hands, piece.bars)) > _FIGURED * len(piece.notes)


def could_be_sung(parts: Sequence[Sequence[Note]]) -> bool:
    """Return whether parts could be a choir's, and are not a keyboard's with octave doublings."""
    if not all(parts):
        return False
    onsets = len({note.start for part in parts for note in part})
    exercise = onsets <= _EXERCISE
    moves = [
        {
            (after.start, before.pitch.fifths, after.pitch.fifths, exercise and _staff(after))
            for before, after in pairwise(part)
            if before.pitch.fifths != after.pitch.fifths
        }
        for part in parts
    ]
    octaves = len({move[0] for upper, lower in combinations(moves, 2) for move in upper & lower})
    if exercise:  # Only octaves in one hand, nearly throughout, are no student's fault.
        return octaves < max(3, _MOSTLY * onsets)
    return octaves < 6 + _IN_OCTAVES * onsets and all(map(has_sung_compass, parts))


def _can_divide(notes: Sequence[Note], segments: Sequence[Segment], packed: bool) -> bool:
    """Return whether any chords of more than four notes are few, and the voices need finding."""
    thick = [segment for segment in segments if len(segment.notes) > len(CHOIR)]
    if len(thick) > max(1, _MAX_THICK * len(segments)) or any(
        len(s.notes) > _THICKEST for s in thick
    ):
        return False
    in_thick = {note for segment in thick for note in segment.notes}
    return packed or has_chords([note for note in notes if note not in in_thick])


def _staff(note: Note) -> int:
    return note.written[0].staff


def _top_down(note: Note) -> tuple[int, int]:
    return _staff(note), -note.pitch.midi


def _assignments(
    free: list[int], singing: list[int], struck: list[Note]
) -> Iterator[list[tuple[int, Note]]]:
    """Yield the ways to assign notes to `free` voices in order, with one for each `singing`."""
    if len(struck) > len(free):
        for chosen in combinations(struck, len(free)):
            yield list(zip(free, chosen, strict=True))
        return
    if len(struck) >= len(singing):
        for parts in combinations(free, len(struck)):
            yield list(zip(parts, struck, strict=True))
        return
    for shared in combinations_with_replacement(struck, len(singing) - len(struck)):
        yield list(zip(singing, sorted([*struck, *shared], key=_top_down), strict=True))


def _cost(assigned: list[tuple[int, Note]], last: Sequence[Note], staff_of: Sequence[int]) -> int:
    return sum(
        abs(note.pitch.midi - last[part].pitch.midi)
        + (_OTHER_STAFF if _staff(note) != staff_of[part] else 0)
        for part, note in assigned
    )
