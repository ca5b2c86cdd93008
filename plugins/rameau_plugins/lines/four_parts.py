"""Four-part writing that is set as chords, taken apart into its voices."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, groupby

from rameau import Note, Piece, Segment
from rameau.theory import CHOIR, has_chords, with_resumed

_MIN_FULL = 0.6  # The share of segments that must have four notes, and not unisons or rests.
_MAX_THICK = 0.15  # The share of segments that may have more.
_THICKEST = 6  # Notes in a chord of four voices of which some divide.
_OTHER_STAFF = 24  # The cost, in semitones of motion, of taking a note from another staff.


def four_parts(piece: Piece) -> list[list[Note]] | None:
    """Return the notes assigned to four voices, or `None` if the piece is not in four parts.

    Where a staff has a note too few and no rest, two voices share one: those that move least.
    Where a chord has a note too many, the nearest voice divides.
    """
    notation, segments, notes = piece.notation, piece.segments, with_resumed(piece.notes)
    full = [segment for segment in segments if len(segment.notes) == len(CHOIR)]
    if len(full) < _MIN_FULL * len(segments) or not _can_divide(notes, segments):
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
    return [[note for note in line if note in in_piece] for line in lines]


def _can_divide(notes: Sequence[Note], segments: Sequence[Segment]) -> bool:
    """Return whether any chords of more than four notes are few, and the voices need finding."""
    thick = [segment for segment in segments if len(segment.notes) > len(CHOIR)]
    if len(thick) > max(1, _MAX_THICK * len(segments)) or any(
        len(s.notes) > _THICKEST for s in thick
    ):
        return False
    in_thick = {note for segment in thick for note in segment.notes}
    return has_chords([note for note in notes if note not in in_thick])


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
