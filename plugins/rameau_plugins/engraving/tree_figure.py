"""A time-span tree over its melody, with each reduction on a staff below."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from xml.etree.ElementTree import Element, SubElement

from rameau import BarMap, Node, Notation, Piece, Staff, Tree, Voice, Written
from rameau_plugins.engraving import engraver
from rameau_plugins.engraving.layout import Layout
from rameau_plugins.engraving.lettering import NOTE_HEAD
from rameau_plugins.engraving.limits import check_limits
from rameau_plugins.engraving.measures import measures_of
from rameau_plugins.engraving.mei import Mei
from rameau_plugins.engraving.svg import finish, groups_of, size_of

_RISE = 54  # From one height to the next, in Verovio's units, of which its SVG has ten in each.
_MAX_SINGLE_LINE = 64  # Notes of a melody that is drawn on one line.
_NOTES_PER_LINE = 48  # Notes on each line of a longer one.
_GAP = 14  # Over the melody's slurs and bar numbers.
_COLOUR = "#1d4e89"


def tree_pages(tree: Tree) -> list[Element]:
    """Return the SVG pages. A long melody is drawn as its largest subtrees that fit a line."""
    lines: list[list[Node]] = []
    for node in _branches_that_fit(tree, tree.nodes[0]):
        if lines and node.last - lines[-1][0].first < _NOTES_PER_LINE:
            lines[-1].append(node)
        else:
            lines.append([node])
    piece = _with_reductions(tree, max(node.level for line in lines for node in line))
    layout = Layout(piece, measures_of(piece))
    return [_page(tree, line, layout) for line in lines]


def _branches_that_fit(tree: Tree, root: Node) -> Iterator[Node]:
    most, pending = _MAX_SINGLE_LINE if root.last < _MAX_SINGLE_LINE else _NOTES_PER_LINE, [root]
    while pending:
        node = pending.pop()
        if node.last - node.first < most:
            yield node
        else:
            pending += reversed(tree.children(node))


def _page(tree: Tree, roots: Sequence[Node], layout: Layout) -> Element:
    melody, height = tree.melody, max(root.height for root in roots)
    first, last = roots[0].first, roots[-1].last
    start, end = melody.edges[first], melody.edges[last + 1]
    bars = range(layout.bar_index(start), layout.bar_index(end - 1) + 1)
    check_limits(layout, bars)
    options = {"breaks": "none", "pageHeight": 60_000, "pageMarginLeft": 20}
    options |= dict.fromkeys(["spacingStaff", "spacingBraceGroup", "spacingBracketGroup"], 5)
    [page] = engraver.pages(str(Mei(layout, bars, stemless_from=1)), options)
    drawn = {group.get("id"): group for group in page.iter("g")}
    tune = [note for note in layout.piece.notes if not note.written[0].voice]
    feet = {n: _x(drawn[layout.tones(tune[n].written[0])[0].name]) for n in range(first, last + 1)}
    inner, room = page.findall("svg")[0], _RISE * (height + 1) + _GAP
    branches = SubElement(inner.findall("g")[0], "g", {"class": "tree", "color": _COLOUR})
    branches.set("transform", f"translate(0 {-10 * _GAP})")
    for (x1, y1), (x2, y2), weight in (b for root in roots for b in _branches(tree, root, feet)):
        path = f"M{x1:.0f} {-10 * _RISE * y1:.0f}L{x2:.0f} {-10 * _RISE * y2:.0f}"
        style = {"d": path, "stroke-width": str(weight), "stroke-linecap": "round"}
        SubElement(branches, "path", style)
    width, tall = size_of(page)
    page.set("viewBox", f"0 0 {width:.0f} {tall + room:.0f}")
    inner.set("viewBox", f"0 {-10 * room} {10 * width:.0f} {10 * (tall + room):.0f}")
    finish(page, f"The time-span tree of {melody.piece.name}")
    return page


def _x(note: Element) -> float:
    head = next(use for group in groups_of(note, "notehead") for use in group)
    return float(re.findall(r"-?[\d.]+", head.attrib["transform"])[0]) + NOTE_HEAD / 2


Point = tuple[float, float]


def _branches(tree: Tree, root: Node, feet: dict[int, float]) -> Iterator[tuple[Point, Point, int]]:
    """Yield the ends and the weight of each branch, as Lerdahl and Jackendoff draw them.

    A note's line ends on that of the note it elaborates, and is heavier the longer it survives.
    """
    tops = {root.head: ((feet[root.first] + feet[root.last]) / 2, root.height + 0.7)}
    yield (feet[root.head], 0), tops[root.head], min(50, 14 + 5 * root.height)
    for node in tree.nodes[root.number - 1 : root.number + 2 * (root.last - root.first)]:
        for child in (child for child in tree.children(node) if not child.is_primary):
            (x, y), foot = tops[node.head], feet[node.head]
            tops[child.head] = foot + (x - foot) * node.height / y, node.height
            yield (feet[child.head], 0), tops[child.head], min(50, 14 + 5 * child.height)


def _with_reductions(tree: Tree, levels: int) -> Piece:
    """Return a piece of the melody with its rests, and a voice of note heads for each level."""
    melody, old = tree.melody, tree.melody.piece.notation
    voice, staff = melody.piece.voices.index(melody.voice), melody.notes[0].written[0].staff
    written = [head for head in old.written if not head.pitch and head.voice == voice]
    for note, following in zip(melody.notes, melody.edges[1:], strict=True):
        heads = [head for head in note.written if head.start < following]
        for head in heads:
            tied = head._replace(tie_start=head is not heads[-1], tie_stop=head is not heads[0])
            written.append(tied._replace(end=min(head.end, following)))
    written = [head._replace(voice=0, staff=0, lyrics=()) for head in written]
    for level in range(1, levels + 1):
        for node in tree.spans_at(level):
            head = melody.notes[node.head].written[0]
            end = min(head.end, melody.edges[node.head + 1], old.bars.bar_at(head.start).end)
            end = head.start + _black_note_ticks(end - head.start, old.bars)
            written.append(Written(head.start, end, head.pitch, level, level))
    names = ["Part", *(f"level {level}" for level in range(1, levels + 1))]
    staves = range(len(names))
    notation = Notation(
        BarMap(tuple(bar._replace(endings=()) for bar in old.bars), old.bars.resolution),
        tuple(Voice(name, name) for name in names),
        tuple(map(Staff, names)),
        tuple(written),
        tuple(c._replace(staff=s) for s in staves for c in old.clefs if c.staff == staff),
        tuple(k._replace(staff=s) for s in staves for k in old.key_signatures if k.staff == staff),
    )
    return replace(melody.piece, notation=notation)


def _black_note_ticks(ticks: int, bars: BarMap) -> int:
    """Return the ticks of the longest undotted value with a black head that fits in `ticks`."""
    length = Fraction(bars.resolution)
    while length > ticks:
        length /= 2
    return int(length) if length.denominator == 1 else 1
