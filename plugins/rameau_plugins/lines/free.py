"""The lines of a free texture: a top line, a bass, and inner lines that come and go."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rameau import BarMap, Note
from rameau_plugins.lines.figures import Cell, broken_chords
from rameau_plugins.lines.inner import NEAR, Stream, inner_lines
from rameau_plugins.lines.outer import BASS, TOP, Texture, outer_lines, solo_lines


class FreeLines(NamedTuple):
    top: list[Note]
    inner: list[list[Note]]
    bass: list[Note]
    held: list[Note]


def strands_of(notes: Sequence[Note], preceding: Mapping[int, Note]) -> list[list[Note]]:
    """Return the notes in chains, from each note's predecessor by its number."""
    strands: list[list[Note]] = []
    open_strands: dict[int, list[Note]] = {}
    for note in notes:
        before = preceding.get(note.number)
        strand = open_strands.pop(before.number, None) if before else None
        if strand is None:
            strands.append(strand := [])
        strand.append(note)
        open_strands[note.number] = strand
    return strands


def cells_of(
    notes: Sequence[Note], strands: Sequence[Sequence[Note]], hands: Mapping[int, int], bars: BarMap
) -> dict[int, Cell]:
    """Return by note number the cell of each note in a figure. Block chords are in none."""
    stems: dict[tuple[int, int, int], set[int]] = defaultdict(set)
    highest: set[int] = set()
    ceiling: list[Note] = []
    for start, group in groupby(notes, lambda note: note.start):
        struck = list(group)
        for note in struck:
            stems[start, note.end, hands[note.number]].add(note.pitch.fifths)
        ceiling = [note for note in ceiling if note.end > start] + struck
        top = max(ceiling, key=lambda note: note.pitch.midi)
        if top.start == start and hands[top.number] == 0:
            highest.add(top.number)
    one_hand = not any(hands.values())
    cells: dict[int, Cell] = {}
    for strand in (strand for strand in strands if len(strand) >= 3):
        for cell in broken_chords(strand, bars, highest):
            members = cell.notes
            later = (note for note in members if note.start > cell.start)
            if any(len(stems[n.start, n.end, hands[n.number]]) <= 1 + one_hand for n in later):
                cells.update({note.number: cell for note in members})
    return cells


def free_lines(texture: Texture, preceding: Mapping[int, Note], solo: bool) -> FreeLines:
    """Return the lines of an instrument. A `solo` one plays mostly one note at a time."""
    top, bass = solo_lines(texture) if solo else outer_lines(texture)
    taken = {note.number for note in (*top, *bass)}
    for line, side in (top, TOP), (bass, BASS):
        doubling = list(_doubling(texture, line, side, taken))
        taken.update(note.number for note in doubling)
        line += doubling
        line.sort(key=lambda note: note.start)
    streams = []
    for note in texture.notes:
        cell = texture.cells.get(note.number)
        if not cell:
            streams += [] if note.number in taken else [Stream(note.start, note.end, [note])]
        elif note.start == cell.start:
            left = ([n for n in stream if n.number not in taken] for stream in cell.streams)
            streams += (Stream(cell.start, cell.end, notes) for notes in left if notes)
    sizes = Counter((note.start, note.end, texture.hands[note.number]) for note in texture.notes)
    size = {n.number: sizes[n.start, n.end, texture.hands[n.number]] for n in texture.notes}
    links = {
        number: before
        for number, before in preceding.items()
        if size[number] == size[before.number]
        and number not in texture.cells
        and before.number not in texture.cells
    }
    inner = inner_lines(streams, links, texture.bars)
    attacks = {(note.start, texture.hands[note.number]) for note in texture.notes}
    held = [*_held(texture, bass, attacks), *_held(texture, top, attacks, figures=not solo)]
    for line in inner:
        held += _held(texture, line, attacks, widest=NEAR)
    return FreeLines(top, inner, bass, held)


def _doubling(texture: Texture, line: list[Note], side: int, taken: set[int]) -> Iterator[Note]:
    """Yield the notes that double a line at the octave: as a bare octave, or while it moves."""
    stems = defaultdict(list)
    for note in texture.notes:
        stems[note.start, note.end, texture.hands[note.number]].append(note)
    found: list[tuple[Note, Note | None, bool]] = []
    for note in line:
        stem, height = stems[note.start, note.end, texture.hands[note.number]], note.pitch.midi
        free = (other for other in stem if other.number not in taken)
        octave = next((n for n in free if n.pitch.midi == height - 12 * side), None)
        found.append((note, octave, len(stem) == 2))
    for doubled, group in groupby(found, lambda each: each[1] is not None):
        run = list(group)
        moves = doubled and len({note.pitch.fifths for note, _, _ in run}) > 1
        yield from (octave for _, octave, bare in run if octave and (bare or moves))


def _held(
    texture: Texture,
    line: list[Note],
    attacks: set[tuple[int, int]],
    widest: int = 128,
    figures: bool = False,
) -> Iterator[Note]:
    """Yield the notes that their hand plays on from, and whose line goes on within a bar.

    With `figures`, only those of broken chords.
    """
    for note, after in pairwise(line):
        if after.start > note.end and (not figures or note.number in texture.cells):
            bar = texture.bars.bar_at(note.start)
            soon = after.start - note.start <= (bar.end - bar.start + bar.lead) * 1.5
            near = abs(after.pitch.midi - note.pitch.midi) <= widest
            if soon and near and (note.end, texture.hands[note.number]) in attacks:
                yield note
