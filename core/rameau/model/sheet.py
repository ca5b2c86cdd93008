"""An answer sheet: a person's analysis, aligned with its score."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from rameau.base.problems import Problem
from rameau.model.analysis import Analysis
from rameau.model.piece import Piece

OPEN, CLOSE = "{", "}"


class PhraseMark(NamedTuple):
    """A person's sign that a phrase opens, that its last chord arrives, or of a cadence."""

    tick: int
    text: str
    """`OPEN`, `CLOSE`, or the type of a cadence, such as `half`."""


class PhraseLesson(NamedTuple):
    """A piece with people's phrase marks, from which an analyzer of phrases learns."""

    piece: Piece
    marks: tuple[PhraseMark, ...]
    """If none is a cadence, the cadences are unlabelled rather than absent. So too for `OPEN`."""
    analyses: tuple[Analysis, ...]
    """A person's harmony if there is one, and then an analyzer's."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    analysis: Analysis | None
    """`None` if the sheet does not line up with the score; `problems` then says why."""
    fit: float | None = None
    """The share of the notes under its chords, by duration, that belong to them."""
    complete: bool = True
    """False if it analyses only part of the piece."""
    analyst: str | None = None
    problems: tuple[Problem, ...] = ()
    marks: tuple[PhraseMark, ...] = ()
    written: Analysis | None = None
    """The labels as they stand, if `analysis` differs: it may be transposed, cut or refused."""
    checked_cadences: frozenset[int] = frozenset()
    """The ticks of the cadences that are a person's, even if the sheet is only partly checked."""

    def as_written(self) -> "Sheet":
        """Return the sheet with its labels as they stand, and no problem about how they fit."""
        slips = tuple(each for each in self.problems if each.kind not in ("fit", "edition"))
        return replace(self, analysis=self.written or self.analysis, written=None, problems=slips)

    def in_convention(self, convention: str) -> "Sheet":
        """Return the sheet with the `convention` of its analysis set."""
        analysis = self.analysis and replace(self.analysis, convention=convention)
        return replace(self, analysis=analysis)
