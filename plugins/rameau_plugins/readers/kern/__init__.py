"""Humdrum `**kern`. Spines of any other kind, such as lyrics or `**harm`, are passed over."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from rameau.files import check_size, read_text
from rameau.limits import MAX_NOTES
from rameau.model.piece import Piece
from rameau.problems import NotAScoreError, Place, RameauError, excerpt
from rameau_plugins.readers.draft import Draft
from rameau_plugins.readers.kern.score import ScoreReader
from rameau_plugins.readers.names import title_of
from rameau_plugins.readers.quantities import NotationError

MAX_KERN_BYTES = 10_000_000

_NOTE = re.compile(r"[0-9.][a-gA-Gr]")
_SPACED = re.compile(r"\*\*\w+ +\*\*")
_RECORD = re.compile(r"!!!(OTL|COM|COA)[0-9]?(@@?\w+)?\s*:(.*)")


def read(path: Path) -> list[Piece]:
    text = read_text(path, errors="replace", limit=MAX_KERN_BYTES)
    if len(text) > MAX_NOTES:
        check_size(Place(path), notes=_NOTE.subn("", text)[1])  # Much sooner than by reading them.
    pieces = [draft.piece() for draft in _drafts(path, text)]
    if not pieces:
        message = "the file has no **kern spine"
        raise NotAScoreError(message, Place(path), "a kern score begins with a line of **kern")
    return pieces


def _drafts(path: Path, text: str) -> Iterator[Draft]:
    """Each score of the file. Reference records may stand before, inside or after theirs."""
    reader, records = ScoreReader(path), dict[str, str]()
    finished: list[tuple[Draft, dict[str, str]]] = []
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if not line or line[0] == "!":
            if line.startswith("!!!!SEGMENT") and finished:
                records = {}
            elif match := _RECORD.match(line):
                if finished and finished[-1][1] is records and match[1] in records:
                    records = {}
                records.setdefault(match[1], html.unescape(match[3][:1000]))
            continue
        try:
            if _SPACED.match(line):
                raise NotationError("its spines are parted by spaces", "save it with tabs there")
            reader.read(_fields(line), number)
        except NotationError as error:
            place = Place(path, number, reader.column)
            raise RameauError(error.message, place, error.hint, excerpt(text, place)) from None
        if not reader.spines:
            if draft := reader.finish():
                finished.append((draft, records))
            reader = ScoreReader(path)
    if reader.spines:
        message = "the file breaks off before its spines end"
        hint = "download it again or, if it is whole, end every spine with *-"
        raise RameauError(message, Place(path, text.rstrip().count("\n") + 1), hint)
    for draft, records in finished:
        draft.title = title_of(path, records.get("OTL"))
        draft.composer = records.get("COM") or records.get("COA")
        yield draft


def _fields(line: str) -> list[str]:
    """Editors align spines with runs of tabs, and leave spaces beside them."""
    if " " in line or "\t\t" in line:
        return [token for field in line.split("\t") if (token := field.strip())]
    return line.split("\t")
