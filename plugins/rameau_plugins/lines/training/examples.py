"""Excerpts for training, each merged in one of the ways in which real files hide their voices."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from rameau import Note, Piece
from rameau_plugins.arrays import Array
from rameau_plugins.lines.features import Graph, graph_of
from rameau_plugins.lines.network import MOST_PARTS
from rameau_plugins.lines.thickness import number_of_parts
from rameau_plugins.lines.training.merging import Unisons, merged, part_numbers, voice_links

_NOTES = 320
_UNISONS: tuple[Unisons, ...] = "kept", "kept", "equal", "struck", "tied", "tied"


class Source(NamedTuple):
    piece: Piece
    following: dict[Note, Note]
    parts: dict[Note, int] | None
    """`None` for keyboard music, whose written voices only show that touching notes are linked."""
    thickness: int
    """Its number of parts, as the network is told it."""

    @staticmethod
    def of(piece: Piece, keyboard: bool) -> "Source":
        following = {a: b for a, b in voice_links(piece) if a.end == b.start or not keyboard}
        parts = None if keyboard else part_numbers(piece)
        return Source(piece, following, parts, number_of_parts(piece.notes))


class Example(NamedTuple):
    graph: Graph
    linked: Array
    """Which candidates are true predecessors."""
    complete: Array
    """Whether a note with no true link is known to have none."""
    parts: Array
    """For each note, the parts that have it."""


def example(source: Source, random: Random) -> Example:
    """Return a random excerpt of a piece."""
    notes = source.piece.notes
    first = max(0, min(random.randint(-_NOTES // 4, len(notes)), len(notes) - _NOTES))
    becomes = _rewritten(notes[first : first + _NOTES], source, random)
    shown = sorted(
        dict.fromkeys(becomes.values()),
        key=lambda n: (n.start, n.written[0].voice, -n.pitch.midi, -n.end),
    )
    index = {note: place for place, note in enumerate(shown)}
    graph = graph_of(shown, source.piece.bars, source.thickness, True)
    linked = np.zeros(graph.candidates.shape, bool)
    parts = np.zeros((len(shown), MOST_PARTS), np.float32)
    pairs = [(a, b) for a in becomes if (b := source.following.get(a)) and b in becomes]
    if pairs:
        before, after = np.array([(index[becomes[a]], index[becomes[b]]) for a, b in pairs]).T
        np.logical_or.at(linked, after, graph.candidates[after] == before[:, None])
    if source.parts:
        places = [(index[new], min(source.parts[n], MOST_PARTS - 1)) for n, new in becomes.items()]
        parts[tuple(zip(*places, strict=True))] = 1
    return Example(graph, linked & ~graph.absent, np.full(len(shown), bool(source.parts)), parts)


def _rewritten(notes: Sequence[Note], source: Source, random: Random) -> dict[Note, Note]:
    choice, parts = random.random(), source.parts
    if not parts and choice < 0.55:
        return {note: note for note in notes}
    if choice > 0.8:
        staves = dict.fromkeys(notes, 0)
    elif not parts:
        staves = {note: note.written[0].staff for note in notes}
    elif choice > 0.7:
        staves = {note: int(note.pitch.midi < 60) for note in notes}
    else:
        upper = (max(parts.values()) + random.choice((1, 1, 2, 2, 2, 2, 2, 2))) // 2
        in_score = random.random() < 0.5 and len(source.piece.notation.staves) > 2
        staves = {n: int((n.written[0].staff if in_score else parts[n]) >= upper) for n in notes}
    becomes = merged(notes, staves, random.choice(_UNISONS))
    return _in_free_voices(becomes) if parts and random.random() < 0.06 else becomes


def _in_free_voices(becomes: dict[Note, Note]) -> dict[Note, Note]:
    """Put each note in the first voice of its staff that is free, as programs do."""
    busy: dict[int, int] = {}
    moved = {}
    for note in sorted(set(becomes.values()), key=lambda n: (n.start, -n.pitch.midi, n.number)):
        voice = note.written[0].staff
        while busy.get(voice, 0) > note.start:
            voice += 2
        busy[voice] = note.end
        moved[note] = note._replace(written=(note.written[0]._replace(voice=voice),))
    return {note: moved[new] for note, new in becomes.items()}


def joined(examples: Sequence[Example]) -> Example:
    """Return several examples as one."""
    graphs, offset = [], 0
    for each in examples:
        indices = {n: getattr(each.graph, n) + offset for n in ("candidates", "above", "below")}
        graphs.append(each.graph._replace(**indices))
        offset += len(each.graph.notes)
    graph = Graph(*map(np.concatenate, zip(*graphs, strict=True)))
    return Example(graph, *map(np.concatenate, zip(*(each[1:] for each in examples), strict=True)))
