"""Safe parsing of untrusted XML."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter
from pathlib import Path
from sys import intern
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from xml.parsers import expat

from rameau.base.files import check_size
from rameau.base.limits import MAX_NESTING
from rameau.base.problems import NotAScoreError, Place, RameauError

MAX_XML_NODES = 6_000_000
"""Elements and attributes, which bound the memory that a document takes."""

_CHUNK = 1 << 18
_CHILDREN = itemgetter(slice(None))


class _FoundError(Exception):
    """Stops the parser at what was looked for."""


@dataclass(frozen=True)
class XmlDocument:
    """The bytes of an XML document. Those from an archive have no lines that a user can look up."""

    path: Path
    data: bytes
    packed: bool = False

    def root_name(self, wanted: Collection[str]) -> str:
        """Return the name of the outermost element, read without expanding anything.

        Entities and attribute defaults can make a small file huge, and no score declares them.
        """
        names: list[str] = []

        def start(name: str, _: object) -> None:
            names.append(name)
            raise _FoundError

        def declare(*_: object) -> None:
            if names[0] not in wanted:
                raise _FoundError
            message = "the file declares XML entities or attributes of its own, which is refused"
            hint = "remove the part of <!DOCTYPE> in square brackets"
            raise RameauError(message, self._place(parser.CurrentLineNumber), hint)

        parser = expat.ParserCreate()
        parser.StartElementHandler = start
        parser.StartDoctypeDeclHandler = lambda name, *_: names.append(name)
        parser.EntityDeclHandler = parser.AttlistDeclHandler = declare
        try:
            parser.Parse(self.data.lstrip(), True)
        except _FoundError:
            pass
        except expat.ExpatError as error:
            raise self._malformed(error.code, error.lineno) from None
        except (LookupError, ValueError):
            message = "the file is in an encoding that cannot be read"
            raise RameauError(message, self._place(1), "save it in UTF-8") from None
        name = names[-1].rpartition(":")[2]
        if name not in wanted:
            message = f"this XML is not a score: it holds <{name[:40]}>"
            kind = NotAScoreError if self.path.suffix.lower() == ".xml" else RameauError
            raise kind(message, Place(self.path), "export the score as MusicXML")
        return name

    def parse(self) -> Element:
        """Return the whole tree, with no namespaces in its tags. Call `root_name` first."""
        data = self.data.lstrip()
        if len(data) > MAX_XML_NODES:
            self._check_counts()
        builder = TreeBuilder()
        holder = builder.start("document", {})
        parser = XMLParser(target=builder)
        try:
            for start in range(0, len(data), _CHUNK):
                self._check_nesting(holder, only_open=True)
                chunk = data[start : start + _CHUNK]
                parser.feed(chunk if b"\0" in data[:4] else _unindented(chunk))
            parser.close()
        except ParseError as error:
            raise self._malformed(error.code, error.position[0]) from None
        self._check_nesting(holder, only_open=False)
        root = holder[0]
        if root.tag.startswith("{"):
            for element in root.iter():
                element.tag = intern(element.tag.rpartition("}")[2])
        return root

    def may_have(self, tag: str) -> bool:
        """Return false if no element has this tag. That is quicker than searching the tree."""
        return b"\0" in self.data[:4] or tag.encode() in self.data

    def place_of(self, before: int) -> Place:
        """Return the place of the element that has the index `before` in document order."""
        return Place(self.path) if self.packed else self._place(self._lines[before])

    @cached_property
    def _lines(self) -> list[int]:
        """The line of every element. This reads the file again."""
        lines: list[int] = []
        parser = expat.ParserCreate()
        parser.StartElementHandler = lambda *_: lines.append(parser.CurrentLineNumber)
        parser.Parse(self.data.lstrip(), True)
        return lines

    def _check_counts(self) -> None:
        """Refuse a huge document without parsing it. In UTF-16 a zero byte follows each `<`."""
        count = self.data.count
        check_size(Place(self.path), notes=count(b"<note ") + count(b"<note>"))
        if count(b"<") - count(b"</") - count(b"<\0/") + count(b"=") > MAX_XML_NODES:
            message = f"the file has more than {MAX_XML_NODES:,} XML elements and attributes"
            raise RameauError(message, Place(self.path), "save each movement as a file of its own")

    def _check_nesting(self, holder: Element, only_open: bool) -> None:
        """Raise if elements nest too deeply. While parsing, only last children can grow."""
        parents = [holder] if len(holder) else []
        for _ in range(MAX_NESTING + 1):
            if not parents:
                return
            level = parents[0][-1:] if only_open else chain.from_iterable(map(_CHILDREN, parents))
            parents = list(filter(len, level))
        message = f"elements are nested more than {MAX_NESTING} deep, which is the limit"
        raise RameauError(message, Place(self.path), "export the score again")

    def _place(self, line: int) -> Place:
        if self.packed:
            return Place(self.path)
        blank = len(self.data) - len(self.data.lstrip())
        return Place(self.path, line + self.data.count(b"\n", 0, blank))

    def _malformed(self, code: int, line: int) -> RameauError:
        reason = expat.ErrorString(code)
        if reason in (expat.errors.XML_ERROR_NO_ELEMENTS, expat.errors.XML_ERROR_UNCLOSED_TOKEN):
            message = "the XML breaks off before its end"
        else:
            message = f"the XML is damaged: {reason}"
        if self.packed:
            message += f", at line {line} of the score in the archive"
        return RameauError(message, self._place(line), "export or download it again")


def _unindented(text: bytes) -> bytes:
    """Strip indentation, which the tree would store for every element. Not for UTF-16."""
    first, *lines = text.split(b"\n")
    return b"\n".join([first, *map(bytes.lstrip, lines)])
