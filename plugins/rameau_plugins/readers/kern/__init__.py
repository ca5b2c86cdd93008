"""Humdrum `**kern`, with the lyrics, figures, chord symbols and numerals in the spines beside."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from rameau import Piece, Place, RameauError
from rameau.reading import MAX_NOTES, NotationError, check_size, read_text
from rameau_plugins.readers.kern import records
from rameau_plugins.readers.kern.records import Record
from rameau_plugins.readers.kern.score import ScoreReader

MAX_KERN_BYTES = 10_000_000

_NOTE = re.compile(r"[0-9.][a-gA-Gr]")
_SPACED = re.compile(r"\*\*\w+ +\*\*")


@dataclass
class _ScoreText:
    """The numbered lines of one score, and its reference records. Only text is left of comments."""

    records: list[Record]
    lines: list[tuple[int, str]] = field(default_factory=list)


def read(path: Path) -> list[Piece | RameauError]:
    text = read_text(path, limit=MAX_KERN_BYTES)
    if len(text) > MAX_NOTES:
        check_size(Place(path), notes=_NOTE.subn("", text)[1])  # Much sooner than by reading them.
    pieces: list[Piece | RameauError] = []
    faults = 0
    description = records.Description(None, None, {})
    for score in _scores(text):
        if score.records:  # A score with none is a further movement of the one before.
            description = records.describe(path, score.records)
        reader = ScoreReader(path)
        try:
            for number, line in score.lines:
                if line[0] == "*" and _SPACED.match(line):
                    message = "its spines are parted by spaces"
                    raise NotationError(message, "save it with tabs there")
                reader.read(_fields(line), number)
            builder = reader.finish()
        except NotationError as error:
            fault = error.at(reader.place or Place(path, number, reader.column), text, faults)
            faults += 1
            if not pieces and not score.lines[0][1].startswith("*"):  # It precedes every score.
                raise fault from None
            pieces.append(fault)
            continue
        if builder:
            builder.title, builder.composer, metadata = description
            builder.metadata = metadata | builder.metadata
            pieces.append(builder.piece_or_error())
    if not pieces:
        message = "the file has no **kern spine"
        raise RameauError(message, Place(path), "a kern score begins with a line of **kern")
    return pieces


def _scores(text: str) -> list[_ScoreText]:
    """Return each score of the file. Reference records may stand before, inside or after theirs.

    A score begins with a line of `**` tokens or, if that is mistyped, with a `*` after the last.
    """
    scores: list[_ScoreText] = []
    between: list[Record] = []
    ended = False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if not line or line[0] == "!":
            if record := records.parse_record(line):
                between.append(record)
            elif scores and not ended and "!LO:TX:" in line:
                scores[-1].lines.append((number, line))
            continue
        signs = _fields(line) if line[0] == "*" else []
        if not scores or (signs and (ended or all(sign.startswith("**") for sign in signs))):
            trailing = records.count_trailing(scores[-1].records, between) if scores else 0
            if trailing:
                scores[-1].records += between[:trailing]
            scores.append(_ScoreText(between[trailing:]))
        else:
            scores[-1].records += between
        between = []
        scores[-1].lines.append((number, line))
        ended = bool(signs) and set(signs) == {"*-"}
    if scores:
        scores[-1].records += between
    return scores


def _fields(line: str) -> list[str]:
    """Split a line. Editors align spines with runs of tabs, and leave spaces beside them."""
    if " " in line or "\t\t" in line:
        return [token for cell in line.split("\t") if (token := cell.strip())]
    return line.split("\t")
