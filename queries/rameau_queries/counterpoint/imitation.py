"""Points of imitation: a subject that one line states and others take up."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from statistics import median_high
from typing import Annotated, NamedTuple

from rameau import LeftOut, Note, Piece, Voice
from rameau.theory import in_single_voices, is_lone_melody
from rameau_queries.counterpoint.subjects import (
    HEAD,
    Statement,
    index_keys,
    shared_notes,
    statements,
)

GAP = 8
"""The most bars from the end of one entry to the start of the next."""
DELAY = 24
"""The most bars from the start of one entry to that of the next."""

_REDUNDANT_GAP = 4  # Bars after an exposition in which a lone entry still belongs to it.
_SHOWN = 12  # Intervals of a subject.
_NEAREST = 100  # Statements with one key that are compared on each side of an entry.


class Entry(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    point: Annotated[int, "The point of imitation, numbered in its piece"]
    entry: Annotated[int, "The entry's number in its point"]
    voice: Annotated[Voice, "The voice that enters"]
    pitch: Annotated[Note, "Its first pitch"]
    interval: Annotated[int | None, "From the first pitch of the entry before: -5 is a fifth down"]
    delay: Annotated[Fraction | None, "Quarter notes since the entry before"]
    length: Annotated[int, "How many notes of the subject it has"]
    head: Annotated[str, "The subject's first four intervals, by which to count it"]
    subject: Annotated[str, "Up to 12 intervals of the point's first full entry: 1 repeats a note"]


class _Stated(NamedTuple):
    """A statement, with those of its notes that belong to the subject."""

    statement: Statement
    notes: tuple[Note, ...]

    @property
    def start(self) -> int:
        return self.notes[0].start

    @property
    def moves_at(self) -> int:
        """The start of its second note. Lines that share it enter together."""
        return self.notes[1].start

    @property
    def voice(self) -> Voice:
        return self.notes[0].voice


def imitation(piece: Piece) -> Iterator[Entry]:
    """Each entry of a subject that other lines take up. The subjects are found, not given.

    Entries that begin a phrase, after a rest, a fermata or a double bar, need share only four
    diatonic intervals, in any rhythm; those with which two voices first come in, only three. A
    longer likeness of intervals and rhythm also admits a tonal answer, a note that is split for
    the words, and an entry in the middle of a phrase. Keyboard music always needs the longer one,
    except where voices first come in. Inversions and augmentations are not matched.

    A point is a run of entries with no double bar between them, each within 8 bars of the end of
    the one before. One at least must begin a phrase apart from most other lines, so chordal music
    has none. An opening exposition ends when its voices have all entered; what follows on the same
    subject is a new point, unless it is one lone entry. Lines that enter together, as in thirds or
    octaves, make one entry. A canon has a point for each phrase. A lone melody is left out.
    """
    solo = len({voice.part for voice in piece.notes_by_voice}) < 2
    if solo and (is_lone_melody(piece) or len(piece.in_parts.notes_by_voice) < 2):
        raise LeftOut("it has only one line")
    free = any(voice.kind == "outer" for voice in piece.in_parts.voices)
    # Free lines take leaping subjects apart, so a keyboard's voices stand if they have few chords.
    if not (free and len(piece.notes_by_voice) > 1 and in_single_voices(piece.notes)):
        piece = piece.in_parts
    points = sorted(_Search(piece, free).points(), key=lambda point: point[0].notes[0].number)
    for number, point in enumerate(points, 1):
        fullest = max((entry.notes for entry in point), key=len)
        intervals = [str(_interval(*pair)) for pair in pairwise(fullest)]
        head, subject = " ".join(intervals[:HEAD]), " ".join(intervals[:_SHOWN])
        before = None
        for count, (_, notes) in enumerate(point, 1):
            first = notes[0]
            yield Entry(
                notes,
                (first.start, notes[-1].end),
                number,
                count,
                first.voice,
                first,
                _interval(before, first) if before else None,
                first.onset - before.onset if before else None,
                len(notes),
                head,
                subject,
            )
            before = first


def _interval(before: Note, after: Note) -> int:
    steps = after.pitch.position - before.pitch.position
    return steps + 1 if steps >= 0 else steps - 1


class _Search:
    """Takes each start of a phrase in turn, and gathers the nearby statements of its subject."""

    def __init__(self, piece: Piece, free: bool) -> None:
        self._piece, self._free = piece, free
        self._statements = statements(piece)
        self._lines_begin = {s.note.start for s in self._statements if s.first}
        self._index: dict[Hashable, list[Statement]] = defaultdict(list)
        for statement in self._statements:
            for key in index_keys(statement):
                self._index[statement.section, key].append(statement)
        self._taken: set[Note] = set()

    def points(self) -> Iterator[list[_Stated]]:
        """Yield the entries of each point, in order of time."""
        for leader in self._statements:
            inner = leader.note.voice.kind == "inner"
            if not leader.opens or leader.tutti or inner or leader.note in self._taken:
                continue
            entries = self._entries(leader)
            self._taken.update(entry.notes[0] for entry in entries)
            if not _is_imitation(entries):
                continue
            for entry in entries:
                self._taken.update(_first_phrase(entry.notes))
            yield from map(_one_at_a_time, self._parted(entries))

    def _entries(self, leader: Statement) -> list[_Stated]:
        """Return the leader and the statements that are like it, or like a phrase that is."""
        found, lengths = {leader.note: leader}, {leader.note: 0}
        heads = set(leader.notes(HEAD))
        models = [leader]
        for model in models:
            bar, end = self._piece.bars.full_bar_at(model.note.start), model.note.start
            for other in self._near(model, bar):
                if other.note in self._taken or not heads.isdisjoint(other.notes(HEAD)):
                    continue
                if not (counts := shared_notes(model, other, self._free)):
                    continue
                ours, theirs = model.notes(counts[0]), other.notes(counts[1])
                end = max(end, ours[-1].end)
                if other.note.start > end + GAP * bar or other.note in ours or model.note in theirs:
                    continue
                found[other.note], lengths[other.note] = other, len(theirs)
                lengths[model.note] = max(lengths[model.note], len(ours))
                heads.update(theirs[:HEAD])
                end = max(end, theirs[-1].end)
                if other.opens:
                    models.append(other)
        ordered = sorted(found, key=lambda note: note.number)
        return [_Stated(found[n], found[n].notes(lengths[n])) for n in ordered if lengths[n]]

    def _near(self, model: Statement, bar: int) -> list[Statement]:
        """Return the statements that might be of a model's subject, in order of time."""
        near = {}
        for key in index_keys(model):
            filed = self._index[model.section, key]
            low, here, high = (
                bisect_left(filed, model.note.start + bars * bar, key=lambda s: s.note.start)
                for bars in (-GAP, 0, DELAY)
            )
            for other in filed[max(low, here - _NEAREST) : min(high, here + _NEAREST)]:
                near[other.note.number] = other
        return [near[number] for number in sorted(near)]

    def _parted(self, entries: list[_Stated]) -> list[list[_Stated]]:
        """Return the entries as one point, or as an exposition and what follows it."""
        # By time, not by line: where lines were found, a new one may go on with the old one's tune.
        firsts = [i for i, entry in enumerate(entries) if entry.start in self._lines_begin]
        if len(firsts) < 2:
            return [_trimmed(entries)]
        cut = firsts[-1] + 1
        while {e.voice for e in entries[cut : cut + 2]} - {e.voice for e in entries[:cut]}:
            cut += 1
        exposition, others = entries[:cut], entries[cut:]
        if not _is_imitation(exposition):
            return [_trimmed(entries)]
        if _is_imitation(others):
            return [_trimmed(exposition), _trimmed(others)]
        end = _trimmed(exposition)[-1].notes[-1].end
        limit = end + _REDUNDANT_GAP * self._piece.bars.full_bar_at(end)
        return [_trimmed(exposition + [entry for entry in others if entry.start <= limit])]


def _is_imitation(entries: Sequence[_Stated]) -> bool:
    """Return whether a line takes up the subject that is not among those that begin it."""
    first = {entry.voice for entry in entries if entry.moves_at == entries[0].moves_at}
    return any(entry.voice not in first and entry.start > entries[0].start for entry in entries)


def _first_phrase(notes: Sequence[Note]) -> Iterator[Note]:
    """Yield the notes up to a rest of a quarter note, after which another subject may begin."""
    for note, following in pairwise(notes):
        yield note
        if following.start - note.end >= note.resolution:
            return


def _trimmed(entries: Sequence[_Stated]) -> list[_Stated]:
    """Return the entries cut to their median length: two may go on alike after the subject."""
    length = median_high(len(entry.notes) for entry in entries)
    return [_Stated(statement, notes[:length]) for statement, notes in entries]


def _one_at_a_time(entries: Sequence[_Stated]) -> list[_Stated]:
    """Return one of the entries that enter together: the longest of those that begin a phrase."""
    groups = [[entries[0]]]
    for before, entry in pairwise(entries):
        if entry.start == before.start or entry.moves_at == before.moves_at:
            groups[-1].append(entry)
        else:
            groups.append([entry])
    return [max(group, key=lambda e: (e.statement.opens, len(e.notes))) for group in groups]
