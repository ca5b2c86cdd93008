"""The notes at which a line could state a subject, and whether two statements are of the same."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rameau import Note, Piece
from rameau.theory import line_of

HEAD = 4
"""The intervals by which a subject is known."""

CLUES = (
    (None, 12),  # In a free texture.
    (None, 10),  # Anywhere in a part.
    (None, 7),  # At the start of a phrase, but with most other lines.
    (HEAD, 7),  # At the start of a phrase.
    (HEAD - 1, 4),  # At the line's first note in a section.
)
"""By the prominence of two entries, what shows that they have one subject: so many equal intervals
in any rhythm, or else so much evidence; see `_evidence`."""

_LONGEST = 100  # Intervals that are compared.
_SPAN = 12  # Intervals in which some evidence must be added, and at most _FLEXES may be flexed.
_FLEXES = 2


class Move(NamedTuple):
    """The way from one note of a line to the next."""

    steps: int
    semitones: int
    ticks: int
    """From onset to onset."""
    rest: int
    """Ticks of silence."""

    def is_like(self, other: "Move") -> bool:
        """Return whether the interval is the same, on the staff or by sound."""
        return self.steps == other.steps or self.semitones == other.semitones

    def flexes(self, other: "Move") -> bool:
        """Return whether the interval is a step wider or narrower, as in a tonal answer."""
        return abs(self.steps - other.steps) == 1


class Statement(NamedTuple):
    """A line from one of its notes on."""

    note: Note
    line: Sequence[Note]
    moves: Sequence[Move]
    offset: int
    """The place of `note` in `line`, and of the move from it in `moves`."""
    opens: bool
    """Whether it begins a phrase: after a rest, a fermata or a double bar."""
    tutti: bool
    """Whether most lines, and at least three, begin a phrase with it."""
    section: int
    """The number of double bars and repeats before it."""
    first: bool
    """Whether it is the line's first note in its section."""

    def notes(self, count: int) -> tuple[Note, ...]:
        return tuple(self.line[self.offset : self.offset + count])

    def next_moves(self, count: int) -> Sequence[Move]:
        return self.moves[self.offset : self.offset + count]


def statements(piece: Piece) -> list[Statement]:
    """Return a statement for each note that at least `HEAD` more follow, in order of time."""
    ends = [bar.end for bar in piece.bars if bar.barline in ("double", "final") or bar.repeat_end]
    found = []
    for notes in piece.notes_by_voice.values():
        line = line_of(notes)
        moves = [_move(piece, *pair) for pair in pairwise(line)]
        sections = [bisect_right(ends, note.start) for note in line]
        for i, note in enumerate(line[:-HEAD]):
            first = i == 0 or sections[i] != sections[i - 1]
            opens = first or moves[i - 1].rest > 0 or note.start in piece.fermata_ends
            found.append(Statement(note, line, moves, i, opens, False, sections[i], first))
    opening = Counter(statement.note.start for statement in found if statement.opens)
    most = max(3, 1 + sum(voice.kind != "inner" for voice in piece.notes_by_voice) // 2)
    found = [s._replace(tutti=True) if opening[s.note.start] >= most else s for s in found]
    return sorted(found, key=lambda statement: statement.note.number)


def _move(piece: Piece, before: Note, after: Note) -> Move:
    steps = after.pitch.position - before.pitch.position
    rest = 0 if piece.is_held(before) else max(0, after.start - before.end)
    return Move(steps, after.pitch.midi - before.pitch.midi, after.start - before.start, rest)


def index_keys(statement: Statement) -> Iterator[Hashable]:
    """Yield keys, of which two statements must share one to be worth comparing.

    They leave out the first interval and the first note's length, which answers often change.
    """
    body = statement.next_moves(HEAD)[1:]
    yield "rhythm", *[(move.ticks, move.semitones > 0, move.semitones < 0) for move in body]
    if statement.opens:
        yield "intervals", *[move.steps for move in body]
        yield "unrepeated", *[m.steps for m in statement.next_moves(_SPAN) if m.steps][1:HEAD]
    if statement.first:
        yield "first"


def shared_notes(one: Statement, other: Statement, free: bool) -> tuple[int, int] | None:
    """Return how many notes of each state a subject that they share, or `None` if there is none.

    A repeated note or a trill is no subject. In a `free` texture, where rests say little about
    phrases, it takes more to show one.
    """
    if 0 < abs(one.note.start - other.note.start) < one.note.resolution:
        return (
            None  # Less than a quarter note apart, they are one line in broken octaves or chords.
        )
    fewest, enough = CLUES[_prominence(one, other, free)]
    evidence, counts = _evidence(one, other)
    if evidence < enough or min(counts) <= HEAD:
        equal, notes = _equal_intervals(one, other)
        if fewest is None or equal < fewest:
            return None
        counts = max(counts[0], notes), max(counts[1], notes)
    moves = set(pairwise(note.pitch.midi for note in one.notes(counts[0])))
    return counts if len(moves) > 2 else None


def _prominence(one: Statement, other: Statement, free: bool) -> int:
    """Return the index in `CLUES` for two statements."""
    if one.first and other.first:
        return 3 if free else 4
    if free or "inner" in (one.note.voice.kind, other.note.voice.kind):
        return 0
    if not (one.opens and other.opens):
        return 1
    return 2 if one.tutti or other.tutti else 3


def _equal_intervals(one: Statement, other: Statement) -> tuple[int, int]:
    """Return how many intervals of the head are the same in a row, and the notes up to there.

    The first interval may be flexed, and is then not counted. A rest ends the row.
    """
    equal, notes = 0, 1
    for ours, theirs in zip(one.next_moves(HEAD), other.next_moves(HEAD), strict=True):
        alike = ours.is_like(theirs)
        if ours.rest or theirs.rest or not (alike or (notes == 1 and ours.flexes(theirs))):
            break
        equal, notes = equal + alike, notes + 1
    return equal, notes


def _evidence(one: Statement, other: Statement) -> tuple[int, tuple[int, int]]:
    """Return the score of the opening stretch that is most alike, and its number of notes in each.

    An interval that both have scores one, a leap one more, and so does a change of note value. A
    figure that recurs, as in a scale or a broken chord, scores only once. A flexed interval costs
    one, and so does a note of another length, except the first.
    """
    score, best, best_counts = 0, 0, (1, 1)
    heard: set[tuple[int, int, int]] = set()
    before = None
    for ours, theirs, counts in _aligned(one, other):
        in_time, alike = ours.ticks == theirs.ticks, ours.is_like(theirs)
        figure = before.steps if before else 0, ours.steps, ours.ticks
        if figure not in heard:
            leaps = min(abs(ours.steps), abs(theirs.steps)) > 1
            new_value = before is not None and in_time and ours.ticks != before.ticks
            score += sum((alike, leaps, new_value))
            heard.add(figure)
        score -= sum((not alike, before is not None and not in_time))
        before = ours
        if alike and score >= best:
            best, best_counts = score, counts
        elif counts[0] - best_counts[0] > _SPAN:
            break
    return best, best_counts


def _aligned(one: Statement, other: Statement) -> Iterator[tuple[Move, Move, tuple[int, int]]]:
    """Yield the moves that correspond, with the number of notes so far in each, until they part.

    A note that only one of them repeats counts as held. A few intervals may be flexed. After the
    head, a quarter's rest ends the subject.
    """
    mine, yours = one.next_moves(_LONGEST), other.next_moves(_LONGEST)
    i = j = held_ours = held_theirs = 0
    flexed: list[int] = []
    while i < len(mine) and j < len(yours):
        ours, theirs = _after(held_ours, mine[i]), _after(held_theirs, yours[j])
        rest = max(ours.rest, theirs.rest)
        if rest and (ours.ticks != theirs.ticks or (i >= HEAD and rest >= one.note.resolution)):
            return
        if not ours.is_like(theirs):
            flexes = ours.flexes(theirs)
            if not ours.steps and (ours.ticks < theirs.ticks or not flexes):
                i, held_ours = i + 1, ours.ticks
                continue
            if not theirs.steps and (theirs.ticks < ours.ticks or not flexes):
                j, held_theirs = j + 1, theirs.ticks
                continue
            flexed = [at for at in flexed if i - at < _SPAN] + [i]
            if not flexes or len(flexed) > _FLEXES:
                return
        i, j, held_ours, held_theirs = i + 1, j + 1, 0, 0
        yield ours, theirs, (i + 1, j + 1)


def _after(held: int, move: Move) -> Move:
    """Return a move from a note that has already sounded for so many ticks."""
    return move._replace(ticks=held + move.ticks) if held else move
