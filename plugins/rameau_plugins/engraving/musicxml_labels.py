"""Labels in MusicXML, as text under the lowest staff, and their insertion into a user's file."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple
from xml.dom.minidom import Comment, Document, Element, parseString

from rameau import Analysis, Bar, Label, Piece, Written
from rameau.reading import AUTOMATIC_MARK, mark, read_bytes
from rameau_plugins.engraving.markup import element, escaped, leaf, printable, wrap
from rameau_plugins.engraving.numerals import entries_of
from rameau_plugins.readers.musicxml.archive import unpack

_ROOTS = "score-partwise", "score-timewise"
_FIRST_WITH_IDS = "3.1"
_START = attrgetter("start")
_ID_PREFIX = "rameau-"
"""The prefix of the ids of Rameau's labels, so that it can replace them and no others."""


class Words(NamedTuple):
    """A text at a tick: by default a label, under the lowest staff."""

    start: int
    name: str
    """Unique in the score."""
    text: str
    above: bool = False
    on_top_staff: bool = False
    colour: str | None = None
    is_the_users: bool = False
    """Whether Rameau is to read it as a person's, and never to replace it."""

    def xml(self, offset: float, staff: int | str | None, below: int = 0) -> str:
        """Return a `<direction>`, `offset` divisions after where the element stands.

        It stands `below` so many lines of lyrics or figures. It is not a `<harmony>`: music21
        refuses a file with a key in one, and MuseScore 3.2 sets them above the staff. That also
        ignores an `<offset>`, so the time is reached by moving forward and back.
        """
        height = 30 if self.above else -90 - 25 * below
        style = {"default-y": height, "font-style": "normal", "color": self.colour}
        words = element("words", style, "\n".join(map(escaped, self.text.split("\n"))))
        children = wrap("direction-type", words), leaf("staff", staff) if staff else ""
        id = None if self.is_the_users else _ID_PREFIX + self.name
        place = {"id": id, "placement": "above" if self.above else "below"}
        direction = element("direction", place, *children)
        if not offset:
            return direction
        there, back = ("forward", "backup") if offset > 0 else ("backup", "forward")
        duration = leaf("duration", f"{abs(offset):.10g}")
        return wrap(there, duration) + direction + wrap(back, duration)


def labels_of(analysis: Analysis) -> Iterator[Words]:
    for number, (start, _, label, new_key, *_) in enumerate(entries_of(analysis, {}), 1):
        text = label.figure or str(Label(None, None, label.chord, label.non_chord_tones))
        yield Words(start, str(number), f"{label.key}: {text}" if new_key else text)


def add_watermark(text: str, source: str) -> str:
    """Return the XML with Rameau's watermark after the declaration, which must be a whole line."""
    declaration, *rest = (line for line in text.split("\n") if f"<!-- {AUTOMATIC_MARK}" not in line)
    source = printable(source).replace("--", "- - ")
    return "\n".join([declaration, f"<!-- {mark(source, [declaration, *rest])} -->", *rest])


def source_document(piece: Piece) -> Document | None:
    """Return the file that a piece was read from, if it is MusicXML. Its reader has vetted it."""
    heads = piece.notation.written
    if not (piece.path and heads and heads[0].place and heads[0].place.element):
        return None
    data = read_bytes(piece.path)
    document = parseString((unpack(piece.path, data) if data.startswith(b"PK") else data).lstrip())
    root = document.documentElement
    return document if root and root.tagName in _ROOTS else None


def insert_words(
    document: Document, piece: Piece, texts: Iterable[Words], colours: Mapping[Written, str]
) -> str:
    """Return a file with some texts in place of Rameau's earlier ones, and some notes in colour.

    Each text goes before the latest note or rest on the outermost staff that has begun by then.
    """
    notes = list(_notes(document))
    for old in document.getElementsByTagName("direction"):
        if old.getAttribute("id").startswith(_ID_PREFIX):
            _remove(old)
    heads = [h for h in piece.notation.written if h.place and h.place.element and not h.grace]
    in_bar: dict[Bar, dict[int, list[Written]]] = defaultdict(lambda: defaultdict(list))
    for head in sorted(heads, key=_START):
        assert head.place and head.place.element
        in_bar[piece.bars.bar_at(head.start)][head.staff].append(head)
        if head in colours:
            notes[head.place.element - 1].element.setAttribute("color", colours[head])
    for words in texts:
        latest = _latest_head(in_bar[piece.bars.bar_at(words.start)], words)
        head = latest or min(heads, key=lambda h: abs(h.start - words.start))
        assert head.place and head.place.element
        _, note, divisions = notes[head.place.element - 1]
        offset = (words.start - head.start) * divisions / piece.bars.resolution
        staff = next((_content(staff) for staff in note.getElementsByTagName("staff")), None)
        added = parseString(wrap("measure", words.xml(offset, staff))).documentElement
        for child in added.childNodes if added else ():
            if note.parentNode and isinstance(child, Element):
                note.parentNode.insertBefore(document.importNode(child, True), note)
    _allow_ids(document)
    lines = ['<?xml version="1.0" encoding="UTF-8"?>']
    for node in document.childNodes:
        if not (isinstance(node, Comment) and AUTOMATIC_MARK in node.data):
            lines.append(node.toxml())
    return "\n".join(lines) + "\n"


def _latest_head(by_staff: Mapping[int, Sequence[Written]], words: Words) -> Written | None:
    """Return the last head to begin by the time of a text, on the outermost staff that has one."""
    for _, heads in sorted(by_staff.items(), reverse=not words.on_top_staff):
        if begun := bisect_right(heads, words.start, key=_START):
            return heads[bisect_left(heads, heads[begun - 1].start, key=_START)]
    return None


def _remove(direction: Element) -> None:
    """Remove one of Rameau's directions, with the moves that lead to its time and back."""
    around = direction.previousSibling, direction.nextSibling
    moves = [n for n in around if isinstance(n, Element) and n.tagName in ("forward", "backup")]
    for node in direction, *(moves if len(moves) == 2 else ()):
        if node.parentNode:
            node.parentNode.removeChild(node)


def _allow_ids(document: Document) -> None:
    """Declare MusicXML 3.1 in an older file, since a `<direction>` has an `id` only from then."""
    root, doctype = document.documentElement, document.doctype
    if root and root.getAttribute("version") < _FIRST_WITH_IDS:
        root.setAttribute("version", _FIRST_WITH_IDS)
        if doctype and doctype.publicId:
            doctype.publicId = re.sub(r"\d\.\w+", _FIRST_WITH_IDS, doctype.publicId)


def _content(element: Element) -> str:
    texts = (node.nodeValue for node in element.childNodes if node.nodeType == node.TEXT_NODE)
    return "".join(filter(None, texts)).strip()


class _Note(NamedTuple):
    element: Element
    first: Element
    """The first `<note>` of its chord."""
    divisions: float
    """Those of a quarter note."""


def _notes(document: Document) -> Iterator[_Note]:
    divisions: dict[str, float] = {}
    first = None
    for part in document.getElementsByTagName("part"):
        name = part.getAttribute("id")
        for node in part.getElementsByTagName("*"):
            if node.tagName == "divisions":
                divisions[name] = float(_content(node))
            elif node.tagName == "note":
                first = first if first and node.getElementsByTagName("chord") else node
                yield _Note(node, first, divisions.get(name, 1))
