"""Reading and analysing one input. Whatever is asked of it, each step is done once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from rameau.extensions import Analyzer
from rameau.inputs.naming import score_name
from rameau.inputs.selection import Input
from rameau.inputs.sheet_files import SheetFile
from rameau.marks import is_automatic
from rameau.model.analysis import SHEET, Analysis
from rameau.model.label import Label
from rameau.model.notation import Notation
from rameau.model.piece import Piece
from rameau.model.sheet import Sheet
from rameau.problems import Place, Problem, RameauError, collecting, counted, warn
from rameau.registry import Installed, blaming, registry

T = TypeVar("T")

DEFAULT_ANALYZER = "default"


@dataclass(frozen=True)
class Source:
    """Where labels come from: a sheet, an analyzer, or a sheet if it fits and else an analyzer."""

    sheet: bool
    analyzer: Installed[Analyzer] | None

    @staticmethod
    def named(name: str | None) -> "Source":
        if name == SHEET:
            return Source(True, None)
        return Source(name is None, registry().get(Analyzer, name or DEFAULT_ANALYZER))

    def narrowed(self, item: Input) -> "Source":
        """For an input with no sheet, "the sheet or else the analyzer" is just the analyzer."""
        return Source(False, self.analyzer) if self.analyzer and not item.sheets else self

    def __str__(self) -> str:
        names = self.sheet and SHEET, self.analyzer and self.analyzer.item.name
        return " or ".join(name for name in names if name)


def run_analyzer(analyzer: Installed[Analyzer], piece: Piece) -> Analysis:
    with blaming(analyzer):
        labels = list(analyzer.item.analyze(piece)) if piece.segments else []
        if not all(isinstance(label, Label | None) for label in labels):
            raise TypeError("it must return a Label or None for each segment")
        if len(labels) != len(piece.segments):
            segments = counted(len(piece.segments), "segment")
            raise ValueError(f"it gave {counted(len(labels), 'label')} for {segments}")
    return Analysis.of_segments(piece, analyzer.item.name, labels)


def read_sheet(file: SheetFile, piece: Piece) -> Sheet:
    with blaming(file.reader):
        sheet = file.reader.item.read(file.path, piece)
    if sheet.analysis and is_automatic(file.path):
        return replace(sheet, analysis=replace(sheet.analysis, source="automatic"))
    return sheet


class Music:
    """The pieces of one input. Warnings are repeated at each request, so each result has them."""

    def __init__(self, item: Input) -> None:
        self.input = item
        self._sheets: dict[SheetFile, Sheet] = {}
        self._analyses: dict[tuple[str, Piece], tuple[Analysis, list[Problem]]] = {}

    @cached_property
    def pieces(self) -> list[Piece]:
        item = self.input
        pieces = self._read(lambda: item.reader.item.read(item.path))
        if not pieces:
            raise RameauError("the file has no notes", Place(item.path), "check that it is whole")
        return [self._prepared(piece, score) for score, piece in enumerate(pieces, 1)]

    def written(self) -> list[Notation]:
        """Every score in the file, copies included. A collection gives only what it keeps."""
        item = self.input
        read = item.reader.item.read_written
        if read and not (item.member and item.member.prepare):
            return self._read(lambda: read(item.path))
        return [piece.notation for piece in self.reported_pieces()]

    def reported_pieces(self) -> list[Piece]:
        """The pieces, with their readers' warnings passed on."""
        for piece in self.pieces:
            _report(piece, *piece.problems)
        return self.pieces

    def _read(self, read: Callable[[], T]) -> T:
        with blaming(self.input.reader):
            return read()

    def _prepared(self, piece: Piece, score: int) -> Piece:
        item = self.input
        piece = replace(piece, name=score_name(item.name, score), path=item.path)
        if item.collection and item.member and item.member.prepare:
            with blaming(item.collection):
                return item.member.prepare(piece)
        return piece

    def sheet_files(self, piece: Piece) -> list[SheetFile]:
        return [file for file in self.input.sheets if self.pieces[file.score - 1 :][:1] == [piece]]

    def sheet(self, file: SheetFile, piece: Piece) -> Sheet:
        """A sheet that cannot be read is, like one that does not fit, a warning."""
        if file not in self._sheets:
            try:
                self._sheets[file] = read_sheet(file, piece)
            except RameauError as error:
                message = f"{error.problem.message}; the sheet is not used"
                problem = replace(error.problem, message=message, severity="warning")
                self._sheets[file] = Sheet(file.path, None, problems=(problem,))
        _report(piece, *self._sheets[file].problems)
        return self._sheets[file]

    def chosen_sheet(self, piece: Piece, source: Source) -> Sheet | None:
        """The first sheet that fits. To stand in for an analyzer it must be whole and give keys."""
        for file in self.sheet_files(piece) if source.sheet else ():
            sheet = self.sheet(file, piece)
            if sheet.analysis and not source.analyzer:
                return sheet
            if sheet.analysis and not sheet.analysis.key:
                message = "the sheet names chords but no keys, so the analyzer is used"
                _report(piece, Problem(message, hint="--source sheet uses the sheet"))
            elif sheet.analysis and sheet.complete:
                return sheet
        return None

    def analysis(self, piece: Piece, source: Source) -> Analysis | None:
        """`None` only where a sheet is demanded and none fits."""
        if sheet := self.chosen_sheet(piece, source):
            return sheet.analysis
        if not source.analyzer:
            return None
        memo = source.analyzer.item.name, piece
        if memo not in self._analyses:
            with collecting() as problems:
                self._analyses[memo] = run_analyzer(source.analyzer, piece), problems
        _report(piece, *self._analyses[memo][1])
        return self._analyses[memo][0]


def _report(piece: Piece, *problems: Problem) -> None:
    for problem in problems:
        warn(replace(problem, piece=piece.name))
