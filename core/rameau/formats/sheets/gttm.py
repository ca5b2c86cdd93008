"""Trees and groupings in the XML of Hamanaka, Hirata and Tojo's GTTM database."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from rameau.base.files import read_bytes
from rameau.base.limits import MAX_TREE_BYTES
from rameau.base.problems import NotAScoreError, Place, RameauError
from rameau.base.watermark import mark
from rameau.formats.xmlfile import XmlDocument
from rameau.model.melody import Group, Melody
from rameau.model.notation import Written
from rameau.model.piece import Piece
from rameau.model.terms import SHEET
from rameau.model.tree import Join, Node, Tree

_Ids = dict[Written, str]
_OTHER_SCORE = "check that it was made from this score, and from this voice of it"


def head_ids(piece: Piece) -> _Ids:
    """Return each head's id. `P1-8-2` is the second `<note>` (even a rest) of part 1, bar 8."""
    notation, ids = piece.notation, {}
    parts = list(dict.fromkeys(staff.part for staff in notation.staves))
    counts: Counter[str] = Counter()

    def order(head: Written) -> tuple[int, ...]:
        element = head.place.element if head.place else None
        return piece.bars.bar_at(head.start).start, element or 0, head.voice, head.start, head.end

    for head in sorted(notation.written, key=order):
        part = parts.index(notation.staves[head.staff].part) + 1
        bar = f"P{part}-{piece.bars.bar_at(head.start).number}"
        counts[bar] += 1
        ids[head] = f"{bar}-{counts[bar]}"
    return ids


def read_tree(path: Path, melody: Melody) -> Tree:
    tops = _root(path, "tstree").findall("ts")
    if len(tops) != 1:
        raise _malformed(path, "a <tstree> must hold one <ts>")
    joins: list[tuple[str, str]] = []

    def head(span: Element) -> str:
        ids = [note.get("id", "").strip() for note in span.findall("head/chord/note")]
        children = span.findall("primary/ts"), span.findall("secondary/ts")
        if len(ids) != 1 or [*map(len, children)] not in ([0, 0], [1, 1]):
            raise _malformed(path, "each <ts> needs one head, and both children or none")
        if children[0]:
            joins.append((head(children[0][0]), head(children[1][0])))
            if joins[-1][0] != ids[0]:
                raise _malformed(path, f"the head {ids[0][:40]} is not that of its primary")
        return ids[0]

    leaves = {head(tops[0])} | {name for join in joins for name in join}
    if len(leaves) != len(melody.notes):
        message = f"the tree has {len(leaves):,} notes, and the melody {len(melody.notes):,}"
        raise RameauError(message, Place(path), _OTHER_SCORE)
    index = _indices(leaves, melody, path)
    if len(set(index.values())) != len(melody.notes):
        raise RameauError("the tree has notes that the melody has not", Place(path), _OTHER_SCORE)
    return Tree(melody, SHEET, tuple(Join(index[one], index[other]) for one, other in joins))


def read_groups(path: Path, melody: Melody) -> tuple[Group, ...]:
    members = [
        [note.get("id", "").strip() for note in group.iter("note")]
        for group in _root(path, "GPR").iter("group")
    ]
    ids = {name for names in members for name in names}
    index = _indices(ids, melody, path)
    known = ([index[name] for name in names if name in index] for names in members)
    groups = tuple(dict.fromkeys(Group(min(notes), max(notes)) for notes in known if notes))
    if not groups:
        raise RameauError("no group has a note of the melody", Place(path), _OTHER_SCORE)
    return groups


def _root(path: Path, name: str) -> Element:
    document = XmlDocument(path, read_bytes(path, MAX_TREE_BYTES))
    try:
        document.root_name([name])
    except NotAScoreError:
        raise _malformed(path, f"the XML does not hold a <{name}>") from None
    return document.parse()


def _malformed(path: Path, message: str) -> RameauError:
    return RameauError(message, Place(path), "it must be in the format of the GTTM database")


def _indices(ids: Collection[str], melody: Melody, path: Path) -> dict[str, int]:
    score_ids = head_ids(melody.piece)
    return _in_order(ids, melody, score_ids) or _by_id(ids, melody, score_ids, path)


def _in_order(ids: Collection[str], melody: Melody, score_ids: _Ids) -> dict[str, int] | None:
    """Pair ids with notes in order, if each bar has as many of both, or return `None`.

    Some files count rests in their own way. Ids that are exactly the notes' own are kept.
    """
    exact = {score_ids[note.written[0]]: index for index, note in enumerate(melody.notes)}
    if exact.keys() == set(ids):
        return exact
    numbers = {name: re.fullmatch(r".*?-(-?\d{1,9})-(\d{1,9})", name) for name in ids}
    found = sorted((int(m[1]), int(m[2]), name) for name, m in numbers.items() if m)
    bars = [melody.piece.position(note).bar.number for note in melody.notes]
    fits = len(found) == len(ids) and [bar for bar, *_ in found] == bars
    return {name: index for index, (*_, name) in enumerate(found)} if fits else None


def _by_id(ids: Collection[str], melody: Melody, score_ids: _Ids, path: Path) -> dict[str, int]:
    """Return the melody index of each id, leaving out the ids of rests and of other voices."""
    if unknown := sorted(set(ids) - set(score_ids.values())):
        raise RameauError(f'the score has no note "{unknown[0][:40]}"', Place(path), _OTHER_SCORE)
    every = {
        score_ids[head]: index for index, note in enumerate(melody.notes) for head in note.written
    }
    return {name: every[name] for name in ids if name in every}


def write(trees: Sequence[Tree]) -> str:
    [tree] = trees
    return tree_xml(tree)


def tree_xml(tree: Tree) -> str:
    """Return the tree as GTTM XML, with times in quarter notes."""
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<tstree>", *_spans(tree), "</tstree>"]
    source = re.sub(r"-+", "-", tree.source)  # A comment may not hold two hyphens.
    return "\n".join([lines[0], f"<!-- {mark(source, lines)} -->", *lines[1:], ""])


def _spans(tree: Tree) -> Iterator[str]:
    melody, ids = tree.melody, head_ids(tree.melody.piece)
    times = [tick / melody.piece.bars.resolution for tick in melody.edges]
    pending: list[Node | str] = [tree.nodes[0]]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
            continue
        note, indent = melody.notes[node.head], "  " * min(2 * node.depth + 1, 80)
        left, right = times[node.first], times[node.last + 1]
        yield f'{indent}<ts timespan="{right - left}" leftend="{left}" rightend="{right}">'
        chord = f'<chord duration="{float(note.duration)}" velocity="90">'
        yield f'{indent}  <head>{chord}<note id="{ids[note.written[0]]}" /></chord></head>'
        pending.append(f"{indent}</ts>")
        for child in sorted(tree.children(node), key=lambda child: child.is_primary):
            tag = "primary" if child.is_primary else "secondary"
            pending += [f"{indent}  </{tag}>", child, f"{indent}  <{tag}>"]
