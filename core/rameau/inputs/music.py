"""Reading one input and its sheets. Whatever is asked of it, each step is done once."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from rameau.inputs.naming import score_name
from rameau.inputs.selection import Input
from rameau.inputs.sheet_files import SheetFile
from rameau.marks import is_automatic
from rameau.model.analysis import Analysis
from rameau.model.notation import Notation
from rameau.model.piece import Piece
from rameau.model.sheet import Sheet
from rameau.problems import Place, Problem, RameauError, warn
from rameau.registry import blaming

T = TypeVar("T")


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
        self.analyses: dict[tuple[Hashable, Piece], tuple[Analysis, list[Problem]]] = {}

    @cached_property
    def pieces(self) -> list[Piece]:
        item = self.input
        pieces = self._read(lambda: item.reader.item.read(item.path), Piece)
        if not pieces:
            raise RameauError("the file has no notes", Place(item.path), "check that it is whole")
        return [self._prepared(piece, score) for score, piece in enumerate(pieces, 1)]

    def written(self) -> list[Notation]:
        """Every score in the file, copies included. A collection gives only what it keeps."""
        item = self.input
        read = item.reader.item.read_written
        if read and not (item.member and item.member.prepare):
            return self._read(lambda: read(item.path), Notation)
        return [piece.notation for piece in self.reported_pieces()]

    def reported_pieces(self) -> list[Piece]:
        """The pieces, with their readers' warnings passed on."""
        for piece in self.pieces:
            report(piece, *piece.problems)
        return self.pieces

    def _read(self, read: Callable[[], list[T]], kind: type[T]) -> list[T]:
        with blaming(self.input.reader):
            found = read()
            if not (isinstance(found, list | tuple) and all(isinstance(x, kind) for x in found)):
                raise TypeError(f"it must return a list of {kind.__name__}")
            return found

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
        report(piece, *self._sheets[file].problems)
        return self._sheets[file]


def report(piece: Piece, *problems: Problem) -> None:
    for problem in problems:
        warn(replace(problem, piece=piece.name))
