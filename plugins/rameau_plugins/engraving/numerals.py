"""Labels as they are set under a score: in rows, with figures stacked and changes of key named."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from rameau import AnalysedPiece, Analysis, Key, Label, Mark
from rameau.theory import compare_analyses

COLOURS: dict[Mark, str] = {"grave": "#c1121f", "slight": "#b26a00"}

_NUMERAL = re.compile(r"([#b]*)([IViv]+|[A-Z][a-z]+)([oø+]?)(.*)", re.DOTALL)
_CHANGE = re.compile(r"\[(add|no)([#b]*\d+)\]")
_SIGNS = str.maketrans("#b", "♯♭")


class Run(NamedTuple):
    """Some text on the line, or one or two figures raised above it."""

    kind: Literal["key", "plain", "figures"]
    text: str
    lower: str = ""


class Entry(NamedTuple):
    """One label of a row."""

    start: int
    end: int
    label: Label
    new_key: bool
    mark: Mark | None
    """Whether it disagrees with the first row."""
    held: bool
    """Whether it only repeats a label that is still in force."""

    @property
    def runs(self) -> list[Run]:
        """The runs of text. A pivot chord is given in the old key, and then in the new."""
        label = self.label
        pivots = [old for old in label.alternatives if old.key != label.key and self.new_key]
        runs = [run for old in pivots[:1] for run in (*_runs(old), Run("plain", " = "))]
        runs += [Run("key", f"{key_name(label.key)}:")] if label.key and self.new_key else []
        chord = _runs(label)
        if self.held and chord:
            return [*runs, Run("plain", "("), *chord, Run("plain", ")")]
        return runs + chord


class Row(NamedTuple):
    source: str
    entries: list[Entry]


def key_name(key: Key) -> str:
    return str(key)[0] + str(key)[1:].translate(_SIGNS)


def _runs(label: Label) -> list[Run]:
    if figure := label.figure:
        return list(_numeral_runs(figure))
    name = str(Label(None, None, label.chord, label.non_chord_tones))
    text = re.sub(r"(?<=[A-G])[#b]+", lambda signs: signs[0].translate(_SIGNS), name)
    return [Run("plain", text)] if text else []


@lru_cache(maxsize=1024)
def _numeral_runs(figure: str) -> tuple[Run, ...]:
    parts = re.split(r"/(?=[#b]*[IViv])", figure)
    return tuple(run for place, part in enumerate(parts) for run in _part_runs(part, place > 0))


def _part_runs(part: str, is_target: bool) -> Iterator[Run]:
    """Yield the runs of a numeral, or of the one after a slash to which it is applied."""
    changes, part = _CHANGE.findall(part), _CHANGE.sub("", part)
    match = _NUMERAL.fullmatch(part)
    accidentals, roman, sign, figures = match.groups() if match else ("", part, "", "")
    yield Run("plain", ("/" if is_target else "") + accidentals.translate(_SIGNS) + roman)
    stack = re.fullmatch(r"(maj|d)?(\d)(\d)?", figures)
    before, upper, lower = stack.groups("") if stack else ("", figures.translate(_SIGNS), "")
    if sign or before:
        yield Run("figures", sign + before.replace("maj", "M"))
    if upper:
        yield Run("figures", upper, lower)
    if changes:
        yield Run("figures", *filter(None, (_listed(changes, word) for word in ("add", "no"))))


def _listed(changes: list[tuple[str, str]], word: str) -> str:
    """Return the degrees that are added or left out, as in `[add4,2]`."""
    degrees = [degree.translate(_SIGNS) for kind, degree in changes if kind == word]
    return f"[{word}{','.join(degrees)}]" if degrees else ""


def rows_of(music: AnalysedPiece) -> list[Row]:
    piece, analyses = music.piece, music.analyses
    lines = compare_analyses(piece, analyses) if len(analyses) > 1 else []
    starts = [segment.start for segment in piece.segments]
    rows = []
    for name, analysis in analyses.items():
        marks = {start: line.marks.get(name) for start, line in zip(starts, lines, strict=False)}
        rows.append(Row(name, list(entries_of(analysis, marks))))
    return rows


def entries_of(analysis: Analysis, marks: dict[int, Mark | None]) -> Iterator[Entry]:
    """Yield the entries of a row.

    A label is repeated where it begins to disagree with the first row, and at a second ending.
    """
    key = None
    for start, end, label in analysis.spans:
        mark = marks.get(start)
        changes = {start: mark}
        for segment in analysis.piece.segments_between(start, end) if marks and not mark else ():
            if segment.start > start and marks[segment.start]:
                changes[segment.start] = marks[segment.start]
                break
        jumps = (tick for tick in analysis.piece.bars.jumps if start < tick < end)
        changes = dict(sorted((changes | {tick: marks.get(tick) for tick in jumps}).items()))
        for (tick, mark), until in zip(changes.items(), [*changes, end][1:], strict=True):
            new_key = bool(label.key) and label.key != key
            yield Entry(tick, until, label, new_key, mark, tick > start)
            key = label.key or key


def crop_row(row: Row, start: int, end: int) -> Row:
    """Return the part of a row for an excerpt, which opens with the key and label in force."""
    entries = [entry for entry in row.entries if entry.end > start and entry.start < end]
    if entries and start:
        first, label = entries[0], entries[0].label
        if label.alternatives and not first.new_key:
            label = Label(label.key, label.numeral, label.chord)
        held = first.held or first.start < start
        entries[0] = Entry(max(start, first.start), first.end, label, True, first.mark, held)
    return Row(row.source, entries)
