"""The top line and the bass of a free texture, such as a piano's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from rameau import BarMap, Note
from rameau_plugins.lines.figures import Cell, bass_notes, in_one_chord

TOP, BASS = 1, -1
"""The two sides of a texture, as the sign by which a pitch is further out."""

_LEAP, _FIFTH, _OCTAVE = 3, 7, 12  # In semitones.

_Sounding = tuple[int, int, int, int, Note]
"""A note, after how far out its pitch and its hand lie, its end, and its place in the score."""


class Texture(NamedTuple):
    """The notes of one instrument. Mappings are by note number."""

    notes: Sequence[Note]
    bars: BarMap
    hands: Mapping[int, int]
    """The staff of each note's voice, counted from the highest."""
    strands: Sequence[Sequence[Note]]
    """The notes as they succeed each other, before any figure is taken apart."""
    cells: Mapping[int, Cell]


def outer_lines(texture: Texture) -> tuple[list[Note], list[Note]]:
    """Return the top line and the bass. They share no note."""
    top, bass = _outermost(texture, TOP), _outermost(texture, BASS)
    top, bass = _without_lone_notes(texture, top, bass)
    return top, list(_without_afterbeats(texture, bass, {note.number for note in top}))


def solo_lines(texture: Texture) -> tuple[list[Note], list[Note]]:
    """Return the top line and the bass of an instrument that mostly plays one note at a time.

    A lone note is in the top line, unless the melody only dips to it.
    """
    highest, lowest = (_uncovered(texture, side)[0] for side in (TOP, BASS))
    low = bass_notes([note for note in texture.notes if note.number in highest], texture.bars)
    highest -= lowest.intersection(note.number for note in low)
    bass = [note for note in texture.notes if note.number in lowest and note.number not in highest]
    return [note for note in texture.notes if note.number in highest], bass


def _outermost(texture: Texture, side: int) -> list[Note]:
    """Return the notes with nothing beyond them, unless they only continue an inner line."""
    outside, covered = _uncovered(texture, side)
    for strand in texture.strands if covered else ():
        runs = [list(run) for _, run in groupby(strand, lambda note: note.number in covered)]
        for before, run in pairwise(runs[:-1]):
            bar, cover = texture.bars.bar_at(run[0].start), covered.get(before[-1].number)
            brief = run[-1].end - run[0].start <= bar.end - bar.start
            if brief and cover is not None and all(side * note.pitch.midi < cover for note in run):
                outside.difference_update(note.number for note in run)
    return [note for note in texture.notes if note.number in outside]


def _uncovered(texture: Texture, side: int) -> tuple[set[int], dict[int, int]]:
    """Return the numbers of the outermost notes, and how far out another line covers others.

    All the notes of a broken chord count as sounding throughout it. The left hand alone has no top
    line, and the right hand alone no bass.
    """
    hands, cells, outermost = texture.hands, texture.cells, 0 if side == TOP else -1
    lowest = max(hands.values())
    other_hand = (lowest if side == TOP else 0) if lowest else None
    entering: dict[int, list[_Sounding]] = defaultdict(list)
    for note in texture.notes:
        cell = cells.get(note.number)
        if not cell or note is cell.streams[outermost][0]:
            span, height, hand = cell or note, side * note.pitch.midi, -side * hands[note.number]
            entering[span.start].append((height, hand, span.end, -note.number, note))
    outside: set[int] = set()
    covered: dict[int, int] = {}
    sounding: list[_Sounding] = []
    last = None
    for start, struck in groupby(texture.notes, attrgetter("start")):
        sounding = [each for each in sounding if each[2] > start] + entering[start]
        height, _, _, _, outer = max(sounding)
        cell = cells.get(outer.number)
        stream = [note.number for note in cell.streams[outermost]] if cell else [outer.number]
        for note in struck:
            if note.number not in stream:
                own = cell is cells.get(note.number) if cell else _on_one_stem(note, outer)
                if not own and side * note.pitch.midi < height:
                    covered[note.number] = height
            elif hands[note.number] != other_hand or len({each[1] for each in sounding}) > 1:
                if last and last.end > start:
                    outside.discard(last.number)
                outside.add(note.number)
                last = note
    return outside, covered


def _on_one_stem(note: Note, other: Note) -> bool:
    return (note.start, note.end, note.voice) == (other.start, other.end, other.voice)


def _without_lone_notes(
    texture: Texture, top: list[Note], bass: list[Note]
) -> tuple[list[Note], list[Note]]:
    """Give the notes that are in both lines to the one that they continue, or else lie nearer."""
    sides = {note.number: TOP for note in top}
    for note in bass:
        sides[note.number] = sides.get(note.number, 0) + BASS
    if 0 not in sides.values():
        return top, bass
    heights = [[n.pitch.midi for n in line if sides[n.number]] for line in (top, bass)]
    middle = fmean(map(fmean, heights)) if all(heights) else 0
    for strand in texture.strands:
        runs = [(side, list(run)) for side, run in groupby(strand, lambda n: sides.get(n.number))]
        for index, (side, run) in enumerate(runs):
            if side == 0:
                beside = {other for other, _ in runs[max(0, index - 1) : index + 2] if other}
                high = fmean(note.pitch.midi for note in run) >= middle
                chosen = beside.pop() if len(beside) == 1 else TOP if high else BASS
                sides.update({note.number: chosen for note in run})
    return [n for n in top if sides[n.number] == TOP], [n for n in bass if sides[n.number] == BASS]


def _without_afterbeats(texture: Texture, lowest: list[Note], top: set[int]) -> Iterator[Note]:
    """Yield the real bass: not the chords that follow a bass note, as in a waltz."""
    struck = {start: list(notes) for start, notes in groupby(texture.notes, lambda n: n.start)}
    bars, hands = texture.bars, texture.hands

    def chord_over(note: Note) -> list[Note]:
        return [
            other
            for other in struck[note.start]
            if hands[other.number] == hands[note.number]
            and other.pitch.midi <= note.pitch.midi + _OCTAVE
            and other.number not in top
        ]

    def is_afterbeat(index: int, bass: Note) -> bool:
        note = lowest[index]
        rise = note.pitch.midi - bass.pitch.midi
        if rise < _LEAP or bars.bar_at(note.start) is not bars.bar_at(bass.start):
            return False
        if bars.strength(note.start) >= bars.strength(bass.start):
            return False
        chord, under = chord_over(note), chord_over(bass)
        sizes = [len({each.pitch.fifths for each in notes}) for notes in (chord, under)]
        if sizes[0] < 2 or (sizes[0] <= sizes[1] and rise < _OCTAVE):
            return False
        later = [each.pitch.midi - note.pitch.midi for each in lowest[index + 1 : index + 2]]
        returns = not later or later[0] <= -_LEAP or later[0] == 0
        return rise >= _FIFTH or (returns and in_one_chord([bass, *chord]))

    bass = None
    for index, note in enumerate(lowest):
        if not (bass and is_afterbeat(index, bass)):
            bass = note
            yield note
