"""Time-span trees (Lerdahl and Jackendoff): which note of a melody elaborates which."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import floor, log2
from typing import NamedTuple

from rameau.model.bars import bar_ticks
from rameau.model.display import Previewed
from rameau.model.melody import Melody
from rameau.model.note import Note
from rameau.model.piece import Piece


class Join(NamedTuple):
    """The joining of two branches, each given by the index of its head in the melody."""

    primary: int
    """The more important branch, whose head becomes the head of both."""
    secondary: int


class Node(NamedTuple):
    """A stretch of the melody, heard as one note. Notes are indices into the melody."""

    number: int
    """Its place in `Tree.nodes`, counted from 1."""
    parent: int | None
    head: int
    first: int
    last: int
    is_primary: bool
    """Whether its head is also its parent's. The root counts as primary."""
    height: int
    """The length of the longest path down to a single note, which has 0."""
    depth: int
    """The length of the path up to the root, which has 0."""
    level: int
    """The first reduction in which it is one note."""


class Lesson(NamedTuple):
    """A training example for an analyzer of trees."""

    melody: Melody
    trees: tuple["Tree", ...]
    """One for each analyst."""

    @property
    def piece(self) -> Piece:
        return self.melody.piece


class _Branch(NamedTuple):
    head: int
    first: int
    last: int
    height: int = 0
    children: tuple[int, ...] = ()


@dataclass(frozen=True, repr=False)
class Tree(Previewed):
    """A melody's notes, joined in pairs from the bottom up until one is left."""

    melody: Melody
    source: str
    joins: tuple[Join, ...]

    @cached_property
    def _branches(self) -> list[_Branch]:
        branches = [_Branch(note, note, note) for note in range(len(self.melody.notes))]
        latest: dict[int, int] = {}
        for primary, secondary in self.joins:
            lesser = latest.pop(secondary, secondary)
            pair = latest.get(primary, primary), lesser
            one, other = (branches[index] for index in pair)
            first, last = min(one.first, other.first), max(one.last, other.last)
            latest[primary] = len(branches)
            branches.append(_Branch(primary, first, last, 1 + max(one.height, other.height), pair))
        return branches

    @cached_property
    def is_nested(self) -> bool:
        """Whether the tree has every note once and only joins neighbours, as the theory demands."""
        reach = {note: (note, note) for note in range(len(self.melody.notes))}
        for primary, secondary in self.joins:
            if primary == secondary or not {primary, secondary} <= reach.keys():
                return False
            (first, middle), (following, last) = sorted([reach[primary], reach.pop(secondary)])
            if middle + 1 != following:
                return False
            reach[primary] = first, last
        return len(reach) == 1

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """The nodes from the root down, each before its children and the earlier child first.

        A level takes the spans whose length in bars is nearest to the same power of two.
        """
        branches, melody = self._branches, self.melody
        bars = melody.piece.bars
        bar = bar_ticks(bars.bars[len(bars) // 2].meter, bars.resolution)
        lengths = (melody.edges[b.last + 1] - melody.edges[b.first] for b in branches)
        sizes = [floor(log2(length / bar) + 0.5) for length in lengths]
        used = sorted(set(sizes[len(melody.notes) :]))
        nodes: list[Node] = []
        pending: list[tuple[int, Node | None, bool]] = [(len(branches) - 1, None, True)]
        while pending:
            index, parent, primary = pending.pop()
            head, first, last, height, children = branches[index]
            level = used.index(sizes[index]) + 1 if children else 0
            above, depth = (parent.number, parent.depth + 1) if parent else (None, 0)
            node = Node(len(nodes) + 1, above, head, first, last, primary, height, depth, level)
            nodes.append(node)
            below = [(child, node, child == children[0]) for child in children]
            pending += sorted(below, key=lambda item: -branches[item[0]].first)
        return tuple(nodes)

    @cached_property
    def _children(self) -> dict[int | None, list[Node]]:
        children: dict[int | None, list[Node]] = {}
        for node in self.nodes:
            children.setdefault(node.parent, []).append(node)
        return children

    def children(self, node: Node) -> tuple[Node, ...]:
        """Return a node's two children in order of time, or none for a single note."""
        return tuple(self._children.get(node.number, ()))

    @property
    def head(self) -> Note:
        """The note to which the whole melody reduces."""
        return self.melody.notes[self.nodes[0].head]

    @property
    def levels(self) -> int:
        """The last level, at which only the head is left. Level 0 is the melody itself."""
        return self.nodes[0].level

    def spans_at(self, level: int) -> Iterator[Node]:
        """Yield the nodes that are single notes at a level, in order of time."""
        for node in self.nodes:
            above = self.nodes[node.parent - 1].level if node.parent else None
            if node.level <= level and (above is None or above > level):
                yield node

    def reduction(self, level: int) -> tuple[Note, ...]:
        """Return the notes that are left at a level."""
        return tuple(self.melody.notes[node.head] for node in self.spans_at(level))

    def __str__(self) -> str:
        """Return the tree in brackets, each sign open towards the primary: `((E4 > D4) < C4)`."""
        texts = [note.pitch.name for note in self.melody.notes]
        for primary, secondary in self.joins:
            more, less = texts[primary], texts[secondary]
            texts[primary] = f"({more} > {less})" if primary < secondary else f"({less} < {more})"
        return texts[self.nodes[0].head]

    def __repr__(self) -> str:
        notes = len(self.melody.notes)
        return f"<Tree of {self.melody.piece.name} by {self.source}: {notes} notes>"
