"""Where the labels of a piece come from."""

from dataclasses import dataclass

from rameau.analyzers.choosing import GivenModel, choose
from rameau.analyzers.methods import Method
from rameau.extensions import Task
from rameau.inputs.music import Music, report
from rameau.inputs.selection import Input
from rameau.model.analysis import SHEET, Analysis
from rameau.model.piece import Piece
from rameau.model.sheet import Sheet
from rameau.problems import Problem, UsageError, collecting


@dataclass(frozen=True)
class Source:
    """A sheet, an analyzer, or a sheet if it fits and else an analyzer."""

    sheet: bool
    method: Method | None

    @staticmethod
    def named(
        name: str | None, model: GivenModel | None = None, task: Task | None = None
    ) -> "Source":
        if name == SHEET and model:
            raise UsageError("a sheet takes no model", hint="leave out one of the two")
        if name == SHEET:
            return Source(True, None)
        [method] = choose([name] if name else [], [model] if model else [], task)
        return Source(not (name or model), method.checked())

    def narrowed(self, item: Input) -> "Source":
        """For an input with no sheet, "the sheet or else the analyzer" is just the analyzer."""
        return Source(False, self.method) if self.method and not item.sheets else self

    def chosen_sheet(self, music: Music, piece: Piece) -> Sheet | None:
        """The first sheet that fits. To stand in for an analyzer it must be whole and give keys."""
        for file in music.sheet_files(piece) if self.sheet else ():
            sheet = music.sheet(file, piece)
            if sheet.analysis and not self.method:
                return sheet
            if sheet.analysis and not sheet.analysis.key:
                message = "the sheet names chords but no keys, so the analyzer is used"
                report(piece, Problem(message, hint="--source sheet uses the sheet"))
            elif sheet.analysis and sheet.complete:
                return sheet
        return None

    def analysis(self, music: Music, piece: Piece) -> Analysis | None:
        """`None` only where a sheet is demanded and none fits."""
        if sheet := self.chosen_sheet(music, piece):
            return sheet.analysis
        if not self.method:
            return None
        memo = self.method, piece
        if memo not in music.analyses:
            with collecting() as problems:
                music.analyses[memo] = self.method.run(piece), problems
        analysis, problems = music.analyses[memo]
        report(piece, *problems)
        return analysis

    def __str__(self) -> str:
        names = self.sheet and SHEET, self.method and self.method.name
        return " or ".join(name for name in names if name)
