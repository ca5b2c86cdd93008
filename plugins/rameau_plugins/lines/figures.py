"""Figures in which one run of notes stands for several lines: broken chords and compound melody.

A figure is cut into cells. Each cell stands for one chord, with a line for each of its pitches.
"""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from rameau import BarMap, Note

_ZIGZAG = 6  # The fewest notes that alternate between two lines.
_REPEATED = 8  # The fewest notes in which a melody repeats a pattern.
_FOURTH, _FIFTH, _OCTAVE = 3, 4, 7  # In steps.


class Cell(NamedTuple):
    streams: list[list[Note]]
    """Its notes by pitch, from the top down. A neighbour note goes with the one that it adorns."""
    start: int
    end: int

    @property
    def notes(self) -> list[Note]:
        return [note for stream in self.streams for note in stream]


def broken_chords(strand: Sequence[Note], bars: BarMap, highest: Container[int]) -> list[Cell]:
    """Return the cells among some successive notes of one hand or instrument.

    `highest` has the numbers of the notes with none above them. A run of those is a melody, which
    may outline a chord and remain one line, unless it repeats the pattern.
    """

    def is_melody(notes: Sequence[Note]) -> bool:
        return 2 * sum(note.number in highest for note in notes) > len(notes)

    cells: list[Cell] = []
    chords: list[list[Note]] = []
    for run in _even_runs(strand):
        meter = bars.bar_at(run[0].start).meter
        length = run[0].end - run[0].start
        in_beat = 4 * bars.resolution * meter.numerator / (meter.denominator * meter.beats * length)
        if in_beat < 1 or (in_beat == 1 and meter.denominator < 8 and is_melody(run)):
            continue
        done = 0
        for first, stop in _zigzags(run) if in_beat > 1 else ():
            chords += _chords(run[done:first], bars, in_beat)
            cells += (_cell(run[at : min(at + 2, stop)]) for at in range(first, stop, 2))
            done = stop
        chords += _chords(run[done:], bars, in_beat)
    for series in _series(chords):
        melody = is_melody([note for chord in series for note in chord])
        cells += map(_cell, _repeated(series) if melody else _accompanying(series))
    taken = {note.number for cell in cells for note in cell.notes}
    left = [note for note in strand if note.number not in taken and note.number not in highest]
    return [*cells, *_broken_pairs(left, bars)]


def bass_notes(strand: Sequence[Note], bars: BarMap) -> set[Note]:
    """Return the notes with which a solo line plays its own bass."""
    return {*_feet(strand, bars), *(note for run in _dips(strand, bars) for note in run)}


def _feet(strand: Sequence[Note], bars: BarMap) -> Iterator[Note]:
    """Yield the low notes on strong beats from which a line leaps, to rise by a sixth or more."""
    heights = [note.pitch.position for note in strand]
    for index, (note, after) in enumerate(pairwise(strand)):
        low, ahead = heights[index], heights[index + 1 : index + 4]
        turns = ahead[0] - low >= 2 and (not index or heights[index - 1] > low)
        if turns and low < min(ahead) and max(ahead) - low > _FIFTH:
            place = bars.position(note.start)
            strong = place.on_beat and (bars.strength(note.start) > 0.25 or ahead[0] - low > _FIFTH)
            if strong and after.start == note.end and after.start < place.bar.end:
                yield note


def _dips(strand: Sequence[Note], bars: BarMap) -> Iterator[list[Note]]:
    """Yield the short runs to which a line leaps down, and from which it leaps back."""
    first: int | None = 0
    for index, (before, after) in enumerate(pairwise(strand), 1):
        rise = after.pitch.position - before.pitch.position
        if rise <= -_FOURTH:
            first = index
        elif rise >= _FOURTH and first is not None:
            run, first, left = strand[first:index], None, strand[first - 1] if first else after
            bar, highest = bars.bar_at(run[0].start), max(note.pitch.position for note in run)
            depths = left.pitch.position - highest, after.pitch.position - highest
            short = run[-1].start - run[0].start < (bar.end - bar.start) / 2
            on_beat = any(bars.position(note.start).on_beat for note in run)
            if short and on_beat and min(depths) >= _FOURTH and max(depths) > _FIFTH:
                yield list(run)


def _even_runs(strand: Sequence[Note]) -> Iterator[Sequence[Note]]:
    """Yield the runs of three or more notes of one length that have no rest, and some leaps."""
    first = leaps = 0
    for index, (before, after) in enumerate(pairwise([*strand, strand[0]]), 1):
        if after.start == before.end and after.end - after.start == before.end - before.start:
            leaps += abs(after.pitch.position - before.pitch.position) > 1
        else:
            if leaps and index - first >= 3:
                yield strand[first:index]
            first, leaps = index, 0


def _zigzags(run: Sequence[Note]) -> Iterator[tuple[int, int]]:
    """Yield the stretches that leap to and fro between two lines, each of which moves by step."""
    heights = [note.pitch.position for note in run]
    steady = [
        abs(a - c) <= 1 and min(abs(a - b), abs(b - c)) >= 2
        for a, b, c in zip(heights, heights[1:], heights[2:], strict=False)
    ]
    at = done = 0
    for alternates, group in groupby(steady):
        stop = at + len(list(group))
        if alternates and stop + 2 - max(at, done) >= _ZIGZAG:
            yield max(at, done), stop + 2
            done = stop + 2
        at = stop


def _broken_pairs(notes: Sequence[Note], bars: BarMap) -> Iterator[Cell]:
    """Yield the pairs of notes in runs of broken thirds, sixths or octaves."""
    for run in _even_runs(notes) if len(notes) >= _ZIGZAG else ():
        first = int(bars.strength(run[0].start) < bars.strength(run[1].start))
        pairs = list(zip(run[first::2], run[first + 1 :: 2], strict=False))
        for steps, alike in groupby(
            pairs, lambda pair: pair[1].pitch.position - pair[0].pitch.position
        ):
            broken = list(alike)
            if abs(steps) in (2, 5, _OCTAVE) and 2 * len(broken) >= _ZIGZAG:
                weak = (after.start for _, after in broken)
                if not any(bars.position(tick).on_beat for tick in weak):
                    yield from map(_cell, broken)


def _chords(run: Sequence[Note], bars: BarMap, in_beat: float) -> Iterator[list[Note]]:
    """Yield the groups of whole beats, within a bar, in which a run outlines one chord."""
    if len(run) < 3:
        return
    groups: list[list[Note]] = []
    for beat in _beats(run, bars, in_beat):
        if groups and _continues(groups[-1], beat, bars):
            groups[-1] += beat
        else:
            groups.append(beat)
    for group in groups:
        moves = [abs(b.pitch.position - a.pitch.position) for a, b in pairwise([*group, group[0]])]
        leaps = sum(move > 1 for move in moves)
        if len(group) >= 3 and 2 * leaps >= len(moves) and _is_chord(group):
            walks = in_beat == 1 and len(group) % 3 and len({n.pitch.fifths for n in group}) < 3
            if not walks:
                yield group


def _beats(run: Sequence[Note], bars: BarMap, in_beat: float) -> Iterator[list[Note]]:
    """Yield the notes of each beat; of each half, if there are eight or more."""
    shares = 2 if in_beat >= 8 and in_beat % 3 else 1
    first = 0
    for index, note in enumerate(run):
        if index and shares % bars.position(note.start).beat.denominator == 0:
            yield list(run[first:index])
            first = index
    yield list(run[first:])


def _continues(group: list[Note], beat: list[Note], bars: BarMap) -> bool:
    """Return whether a beat goes on with the chord of those before it, over the same bass."""
    place, opening = bars.position(beat[0].start), bars.position(group[0].start)
    if place.bar is not opening.bar:
        return False
    if opening.on_beat and bars.strength(beat[0].start) > bars.strength(group[0].start):
        return False
    heights = [note.pitch.midi for note in (group[-1], *beat[:2])]
    turns = len(group) >= 3 and len(heights) == 3 and heights[0] > heights[1] < heights[2]
    if turns and not {note.pitch.midi for note in group}.issuperset(heights):
        return False
    return _is_chord(group + beat)


def _is_chord(notes: Sequence[Note]) -> bool:
    """Return whether the notes are in one stack of thirds, but for neighbours and a pedal note."""
    if _in_thirds(frozenset([note.pitch.fifths for note in notes])):
        return True
    kept = [note for index, note in enumerate(notes) if not _is_neighbour(notes, index)]
    pedal = notes[0].pitch.position
    if len(kept) > 3 and min(note.pitch.position for note in kept[1:]) - pedal >= _FIFTH:
        kept = kept[1:]
    return _in_thirds(frozenset(note.pitch.fifths for note in kept))


@cache
def _in_thirds(fifths: frozenset[int]) -> bool:
    letters = {4 * place % 7 for place in fifths}
    stacks = ({(root + above) % 7 for above in (0, 2, 4, 6)} for root in range(7))
    return len(letters) == len(fifths) and any(letters <= stack for stack in stacks)


def in_one_chord(notes: Sequence[Note]) -> bool:
    """Return whether the notes could all be members of one triad or seventh chord."""
    return _in_thirds(frozenset(note.pitch.fifths for note in notes))


def _is_neighbour(notes: Sequence[Note], index: int) -> bool:
    if not 0 < index < len(notes) - 1:
        return False
    before, note, after = (each.pitch.position for each in notes[index - 1 : index + 2])
    return before == after and abs(note - before) == 1


def _series(chords: Sequence[list[Note]]) -> Iterator[list[list[Note]]]:
    """Yield the runs of broken chords that follow each other, at most a short rest apart."""
    series: list[list[Note]] = []
    for chord in chords:
        if series and 2 * (chord[0].start - series[-1][-1].end) > chord[-1].end - chord[0].start:
            yield series
            series = []
        series.append(chord)
    if series:
        yield series


def _contour(notes: Sequence[Note]) -> list[int]:
    return [
        (b.pitch.midi > a.pitch.midi) - (b.pitch.midi < a.pitch.midi) for a, b in pairwise(notes)
    ]


def _repeats_itself(notes: Sequence[Note]) -> bool:
    heights, half = [note.pitch.midi for note in notes], len(notes) // 2
    periods = range(2, half + 1)
    return half > 2 and any(heights[1 + period :] == heights[1:-period] for period in periods)


def _repeated(series: list[list[Note]]) -> Iterator[list[Note]]:
    """Yield the broken chords of a melody that are part of a repeated pattern."""
    for _, alike in groupby(series, _contour):
        chords = list(alike)
        enough = sum(map(len, chords)) >= _REPEATED
        if enough and (len(chords) > 1 or _repeats_itself(chords[0])):
            yield from chords


def _accompanying(series: list[list[Note]]) -> list[list[Note]]:
    """Return a series if it has a pattern, or an arpeggio that rises more than an octave."""
    patterned = any(_contour(a[:4]) == _contour(b[:4]) for a, b in pairwise(series))
    for chord in series:
        heights = [note.pitch.position for note in chord]
        sweeps = heights[0] == min(heights) < max(heights) - _OCTAVE
        patterned = patterned or sweeps or _repeats_itself(chord)
    return series if patterned else []


def _cell(notes: Sequence[Note]) -> Cell:
    streams: dict[int, list[Note]] = {}
    is_chord = in_one_chord(notes)
    for index, note in enumerate(notes):
        height = note.pitch.midi
        if _is_neighbour(notes, index):
            main = notes[index - 1].pitch.midi
            height = main if main - height == 1 or not is_chord else height
        streams.setdefault(height, []).append(note)
    ordered = [streams[height] for height in sorted(streams, reverse=True)]
    return Cell(ordered, notes[0].start, notes[-1].end)
