"""A piece that is open on the page, with the analysis that questions use and that is corrected."""

import os
import threading
from collections import OrderedDict
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rameau import (
    AnalysedPiece,
    Analysis,
    Analyzer,
    Bar,
    Label,
    LeftOut,
    Phrases,
    Piece,
    Problem,
    RameauError,
    Sheet,
    Span,
    UsageError,
    read_sheet,
)
from rameau.commands import (
    Comparison,
    Draft,
    Layers,
    LoadedScore,
    Sources,
    collecting,
    draft_text,
    read_draft,
    registry,
)
from rameau.theory import PARTLY_CHECKED, SHEET
from rameau_plugins.engraving.measures import measures_of
from rameau_plugins.web.library import Library
from rameau_plugins.web.workspace import Location, Workspace

YOURS, DEFAULT = "yours", "default"
ROMANTEXT = ".rntxt"

_DOUBTFUL = 0.6  # Below this confidence, a label is worth a look.
_SHORT_BARS = 64
_MOST_OPEN = 6


def source_names() -> list[str]:
    """Return the sources that the page accepts. Any other name could be a file's."""
    analyzers = [installed.item for installed in registry().all(Analyzer)]
    analyzers.sort(key=lambda item: (item.task != "functional", item.name != DEFAULT))
    names = [item.name for item in analyzers if item.layer == "harmony"]
    return list(dict.fromkeys([SHEET, *names]))


def checked_source(name: str) -> str:
    if name not in source_names():
        raise UsageError(
            f'there is no analyzer called "{name[:60]}"', hint="choose one of the list"
        )
    return name


class OpenPiece:
    """One state of a piece. A correction makes the next."""

    def __init__(self, workspace: Workspace, name: str, location: Location) -> None:
        self.workspace, self.name, self.location = workspace, name, location
        self.score = LoadedScore(location.input)
        with collecting():
            found = self.score.numbered.get(location.number)
        if refusal := self.score.refused.get(location.number):
            raise RameauError.of(refusal)
        if not (found and found.notes):
            raise UsageError(f"{name} has no notes", hint="choose another under Scores")
        self.piece: Piece = found
        self._others: dict[str, Analysis | None] = {}
        self._earlier_phrases: Phrases | None = None

    @cached_property
    def measures(self) -> tuple[Bar, ...]:
        """The bars as they are engraved, by whose indices the lines of the score are given."""
        return measures_of(self.piece)

    @property
    def has_own_sheet(self) -> bool:
        """Whether the library has an analysis of it."""
        return bool(self.workspace.library.sheet_paths(self.location.stem))

    @cached_property
    def own_draft(self) -> Draft | None:
        """The analysis that the user has typed or corrected on the page, if there is one."""
        path = self.workspace.library.sheet_paths(self.location.stem).get(ROMANTEXT)
        try:
            return read_draft(path, self.piece) if path else None
        except RameauError:  # It is among the `problems`.
            return None

    @cached_property
    def _sheet(self) -> Sheet | None:
        """The sheet that is shown. Unlike a question, the page takes one of part of a piece."""
        with collecting():
            files = self.score.sheet_files(self.piece)
            sheets = (self.score.sheet(file, self.piece) for file in files)
            return next((sheet for sheet in sheets if sheet.analysis and sheet.analysis.key), None)

    @cached_property
    def draft(self) -> Draft:
        if self.own_draft:
            return self.own_draft
        if (sheet := self._sheet) and sheet.analysis:
            return Draft.of(sheet.analysis, sheet.marks, sheet.analyst)
        return Draft.of(self.automatic)

    @property
    def is_analysed(self) -> bool:
        """Whether its analysis and its phrases are at hand."""
        return "phrases" in vars(self)

    @property
    def source(self) -> str:
        """Whose the analysis is: `YOURS`, `SHEET`, `PARTLY_CHECKED` or `DEFAULT`."""
        if not (self.own_draft or self._sheet):
            return DEFAULT
        if not self.draft.is_checked:
            return PARTLY_CHECKED
        return YOURS if self.own_draft else SHEET

    @property
    def automatic(self) -> Analysis:
        analysis = self.other(DEFAULT)
        assert analysis
        return analysis

    def other(self, source: str) -> Analysis | None:
        """Return an analyzer's analysis, or for `SHEET` one of a person other than the user."""
        if source not in self._others:
            with collecting():
                self._others[source] = self._analysis_by(checked_source(source))
        return self._others[source]

    def _analysis_by(self, source: str) -> Analysis | None:
        if source == DEFAULT:  # Unnamed, it gives a lone melody a key and no chords.
            return Layers(self.piece, Sources(sheets="never"), self.score).harmony()
        if source == SHEET:
            found = _first_analysis(self.score, self.piece, bool(self.own_draft))
            return found or (self._replaced_analysis() if self.own_draft else None)
        comparison = Comparison.of([source], (), None, False)
        return next(iter(comparison.analysed(self.score, self.piece).analyses.values()), None)

    def _replaced_analysis(self) -> Analysis | None:
        """Return the analysis that came with the score, in a sheet or in the score itself."""
        library = self.workspace.library
        if text := library.first_sheets(self.location.stem).get(ROMANTEXT):
            found = read_romantext(text, self.piece, library).analysis
        else:
            score = LoadedScore(replace(self.location.input, sheets=()))
            found = _first_analysis(score, score.numbered[self.location.number])
        return replace(found, piece=self.piece) if found and found.source == SHEET else None

    @cached_property
    def usual_comparison(self) -> list[str]:
        """The sources that are shown unless others are chosen: Rameau's, under a person's."""
        return [DEFAULT] if self.draft.is_checked and len(self.piece.bars) <= _SHORT_BARS else []

    @cached_property
    def phrases(self) -> Phrases:
        """The phrases that questions use."""
        score = LoadedScore(self.location.input)  # A piece remembers the layers of its old sheet.
        with collecting():
            try:
                return Layers(score.numbered[self.location.number], Sources(), score).phrases()
            except LeftOut:
                return Phrases()

    @property
    def latest_phrases(self) -> Phrases:
        """Its phrases or, until those have been worked out, the ones before the last correction."""
        if self.is_analysed or self._earlier_phrases is None:
            return self.phrases
        return self._earlier_phrases

    @property
    def is_modal(self) -> bool:
        return self.piece.style == "modal"

    def problems(self) -> list[Problem]:
        """Return the warnings about the score and its sheets."""
        score = LoadedScore(self.location.input)
        with collecting() as problems:
            Layers(score.numbered[self.location.number], Sources(), score).harmony()
        return [*self.piece.problems, *problems]

    def music(self, others: list[str], phrases: Phrases | None = None) -> AnalysedPiece:
        """Return the piece with its analysis and those of other sources, by their sources."""
        analyses = {self.source: self.draft.analysis}
        analyses |= {name: found for name in others if (found := self.other(name))}
        shown = self.phrases if phrases is None else phrases
        return AnalysedPiece(self.piece, analyses, {self.source: shown})

    def readings(self, tick: int) -> list[Label]:
        """Return the analyzer's readings of a moment, the likeliest first."""
        span = self.automatic.span_at(tick)
        return [span.label, *span.label.runners_up] if span and span.label.numeral else []

    def is_doubtful(self, span: Span) -> bool:
        """Return whether a label is unchecked, and the analyzer is not sure of its chord."""
        if span.start not in self.draft.unchecked:
            return False
        readings = self.readings(span.start)
        return bool(readings) and (readings[0].confidence or 1) < _DOUBTFUL

    def saved(self, draft: Draft) -> "OpenPiece":
        """Make a draft the piece's sheet, and return the piece with it."""
        library, (_, _, stem, owner, _) = self.workspace.library, self.location
        if draft.analyst and not (self.own_draft or draft.typed):
            draft = replace(draft, analyst=f"{draft.analyst}, with another person's corrections")
        others = self._others | {SHEET: self.other(SHEET)}
        sheets = library.sheets(stem) | {ROMANTEXT: draft_text(draft).encode(errors="replace")}
        library.replace_sheets(stem, sheets, owner)
        following = copy(self)
        following._earlier_phrases = vars(following).pop("phrases", self._earlier_phrases)
        following.location = self.workspace.locate(self.name)
        following.own_draft, following.draft, following._others = draft, draft, others
        if draft.typed:
            vars(following).pop("usual_comparison", None)
        _remember(following)
        return following


def read_romantext(text: bytes, piece: Piece, library: Library) -> Sheet:
    """Return the sheet that some RomanText makes for a piece. Nothing is stored or cached."""
    with library.scratch() as folder, collecting():
        (path := Path(folder, f"your text{ROMANTEXT}")).write_bytes(text)
        return read_sheet(path, replace(piece))  # The copy is not cached.


def _first_analysis(score: LoadedScore, piece: Piece, skipped: int = 0) -> Analysis | None:
    """Return the analysis of the first of a piece's sheets that has one."""
    files = score.sheet_files(piece)[skipped:]
    return next(filter(None, (score.sheet(file, piece).analysis for file in files)), None)


_open: OrderedDict[object, OpenPiece] = OrderedDict()
_lock = threading.Lock()


def open_piece(workspace: Workspace, name: str) -> OpenPiece:
    """Return a piece by its name. It is read again once one of its files has changed."""
    location = workspace.locate(name)
    with _lock:
        known = _open.get(_state(name, location))
    return known or _remember(OpenPiece(workspace, name, location))


def _remember(piece: OpenPiece) -> OpenPiece:
    with _lock:
        for key in [key for key, other in _open.items() if other.name == piece.name]:
            del _open[key]
        _open[_state(piece.name, piece.location)] = piece
        if len(_open) > _MOST_OPEN:
            _open.popitem(last=False)
    return piece


def _state(name: str, location: Location) -> object:
    stats = {path: os.stat(path) for path in location.input.files}
    return name, *((path, s.st_ino, s.st_size, s.st_mtime_ns) for path, s in stats.items())
