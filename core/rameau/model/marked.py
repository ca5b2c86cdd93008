"""A piece that has been marked: its numbered faults, and what they cost."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rameau.base.problems import Problem
from rameau.model.analysis import Analysis
from rameau.model.note import Note
from rameau.model.piece import Piece


class Remark(NamedTuple):
    """One fault, from one tick up to another."""

    start: int
    end: int
    notes: tuple[Note, ...]
    """The piece's notes that are at fault, or the chord whose label is."""
    rule: str
    kind: str
    voices: str
    text: str
    in_bach: str | None = None
    """How often Bach's chorales do the same, in words."""
    cost: float | None = None
    of_label: bool = False
    """Whether the fault is in the student's label, and not in the notes."""


class MarkedPiece(NamedTuple):
    piece: Piece
    remarks: Sequence[Remark]
    """In order of time. They are numbered from 1."""
    written: Analysis | None
    """The student's labels as they stand."""
    reading: Analysis
    """The harmony by which it was judged."""
    facts: Mapping[str, str]
    """Texts by heading, such as the mark and the rules that were applied."""
    problems: Sequence[Problem] = ()
    """What could not be checked."""
    written_in_score: bool = False
    """Whether the student's labels stand in the score's own file, and not in a sheet."""
    mark: float | None = None
    lack: str | None = None
    """Why it is incomplete and has no mark, such as a voice that stops early."""
