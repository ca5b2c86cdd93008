"""One score as the page shows it: analysed, checked, engraved and ready to download."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rameau import (
    AnalysedPiece,
    Analyzer,
    Chart,
    LeftOut,
    Piece,
    Problem,
    RameauError,
    Report,
    Table,
    UsageError,
    Writer,
    read_sheet,
    warn,
)
from rameau.commands import (
    Comparison,
    Input,
    Layers,
    LoadedScore,
    Question,
    Sources,
    collecting,
    plugin_errors,
    registry,
)
from rameau.theory import SHEET
from rameau_plugins.engraving.figures import EngravedScore
from rameau_plugins.engraving.pages import Figure, heading_of, tree_heading
from rameau_plugins.engraving.places import locate
from rameau_plugins.engraving.reports import html_report
from rameau_plugins.engraving.tree_figure import tree_pages

YOURS = "yours"
MAX_PIECES = 30

_FEEDBACK = "piece", "measure", "beat", "onset", "duration", "voices", "rule", "finding", "notes"


def source_names() -> list[str]:
    """Return the sources that the page accepts. Any other name could be a file's."""
    analyzers = [installed.item for installed in registry().all(Analyzer)]
    analyzers.sort(key=lambda item: (item.task != "functional", item.name != "default"))
    names = [item.name for item in analyzers if item.layer == "harmony"]
    return list(dict.fromkeys([SHEET, *names]))


def checked_source(name: str) -> str:
    if name not in source_names():
        raise UsageError(f'there is no analyzer called "{name[:60]}"', hint="reload the page")
    return name


def as_sheet(text: str) -> tuple[str, str]:
    """Return a typed analysis as a suffix and text: RomanText if it has bar numbers, or `.fun`."""
    if re.search(r"(?m)^\s*m\d+", text):
        return ".rntxt", text
    return ".fun", re.sub(r"(?<=[iv])o", "°", re.sub(r"(?<=[64])(?=[2-5])", ".", text))


class Shown(NamedTuple):
    piece: Piece
    figure: Figure
    findings: list[dict[str, Any]] | None = None
    unchecked: str | None = None
    """Why the part-writing cannot be checked."""
    compared: bool = False


class ScoreView:
    def __init__(self, item: Input, sources: Sequence[str], sheet: Path | None) -> None:
        self._score, self._sheet = LoadedScore(item), sheet
        names = [checked_source(name) for name in sources]
        chosen = Comparison.of(names, (), None, False) if names else Comparison((), False)
        # The default analyzer is preselected, so it counts as unnamed: a melody gets no chords.
        unnamed = Sources(sheets="never")
        shown = (unnamed if s.name("harmony") == "default" else s for s in chosen.sources)
        self._comparison = replace(chosen, sources=tuple(shown), drawn=True)

    @property
    def pieces(self) -> list[Piece]:
        pieces = self._score.reported_pieces()
        if len(pieces) > MAX_PIECES:
            warn(f"these are the first {MAX_PIECES} of {len(pieces)} pieces; `rameau show` has all")
        return pieces[:MAX_PIECES]

    def analysed(self, piece: Piece) -> AnalysedPiece:
        """Return the piece with its analyses. The user's is of the first piece, and comes last."""
        music = self._comparison.analysed(self._score, piece)
        analyses = dict(music.analyses)
        if self._sheet and piece is self._score.pieces[0]:
            sheet = read_sheet(self._sheet, piece)
            _report(piece, sheet.problems)
            if sheet.analysis:
                analyses[YOURS] = replace(sheet.analysis, source=YOURS)
        return music._replace(analyses=analyses)

    def engraved(self, piece: Piece, width: int, marked: bool) -> Shown:
        """Return the engraved piece and its findings, whose notes are coloured if `marked`."""
        score = EngravedScore(self.analysed(piece))
        findings, unchecked = None, None
        try:
            findings = self._findings(piece)
        except LeftOut as error:
            unchecked = error.problem.message
        hits = [locate(row, score.layout) for row in findings] if marked and findings else []
        pages = score.pages(hits=[note for hit in hits if hit for note in hit.notes], width=width)
        figure = Figure.of(heading_of(piece), pages)
        return Shown(piece, figure, findings, unchecked, len(score.rows) > 1)

    def _findings(self, piece: Piece) -> list[dict[str, Any]]:
        """Return the rows of `rameau check`, without DuckDB, which is slower for one piece."""
        with collecting() as problems:
            layers = Layers(piece, Sources(), self._score)
            findings = Question.named("part-writing").records(layers)
        _report(piece, problems)
        return findings

    def _feedback(self, piece: Piece) -> Report:
        with collecting() as problems:
            rows = [tuple(row[name] for name in _FEEDBACK) for row in self._findings(piece)]
        music, hidden = self.analysed(piece), frozenset({"onset", "duration", "notes"})
        table = Table(
            _FEEDBACK, rows, None, hidden, problems=problems, chart=Chart(None, ("rule",))
        )
        return Report(table, "Part-writing", "", lambda _: music, whole=[piece.name])

    def tree(self, piece: Piece) -> Shown:
        tree = Layers(piece).tree()
        return Shown(piece, Figure.of(tree_heading(tree), tree_pages(tree)))

    def written(self, piece: Piece, format: str, as_tree: bool) -> tuple[str, str]:
        """Return a file's suffix and text. A format for one analysis gets the first analyzer's."""
        if format == "feedback":
            return "-feedback.html", html_report(self._feedback(piece))
        installed = registry().get(Writer, format)
        writer = installed.item
        with plugin_errors(installed):
            if as_tree and writer.trees:
                text = writer.trees([Layers(piece).tree()])
            elif writer.scores:
                text = writer.scores([self.analysed(piece)])
            elif writer.analysis and (found := self.analysed(piece).analyses):
                text = writer.analysis(found[min(found, key=lambda name: name.startswith(SHEET))])
            else:
                raise RameauError(f"there is nothing to write as {format}", hint="tick an analyzer")
        return writer.suffixes[0], text


def _report(piece: Piece, problems: Sequence[Problem]) -> None:
    for problem in problems:
        warn(replace(problem, piece=piece.name))
