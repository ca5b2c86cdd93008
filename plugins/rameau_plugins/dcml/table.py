"""A `harmonies.tsv` of version 1 or 2."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from math import ceil
from pathlib import Path

from rameau import Piece, Place, RameauError, Sheet
from rameau.reading import (
    Change,
    PhraseMark,
    SheetEntry,
    SheetText,
    align_by_bar,
    align_by_tick,
    dcml_label,
    dcml_marks,
)
from rameau.theory import PARTLY_CHECKED

_VERSION_1 = {"measure": "mn", "global_key": "globalkey", "local_key": "localkey"}
_NEEDED = "mn", "timesig", "globalkey", "localkey", "chord", "numeral"
_PARTS = "form", "figbass", "changes", "relativeroot"
_TIME = "quarterbeats_all_endings"
_NO = "0", "false"
_ROUNDING = 0.01
_MOST = 0.9
_HINT = "export the table again with ms3, with its labels expanded"

_Row = dict[str, str]


def read(path: Path, piece: Piece) -> Sheet:
    """Return a table's chords, cadences and phrases as a sheet."""
    source = SheetText.read(path)
    rows = [(place, row) for place, row in _rows(source) if row["chord"] or _marks(row)]
    entries = [_entry(row, place, source) for place, row in rows]
    chords = [index for index, (_, row) in enumerate(rows) if row["chord"]]
    marks = [(index, text) for index, (_, row) in enumerate(rows) for text in _marks(row)]
    if not chords:
        raise RameauError("the table has no chords", Place(path), _HINT)
    if ticks := _exact_ticks([row for _, row in rows], piece):
        changes = [Change(ticks[i], entries[i].label, entries[i].place) for i in chords]
        sheet = align_by_tick(changes, [PhraseMark(ticks[i], x) for i, x in marks], piece, source)
    else:
        last_bar, placed = max(e.number for e in entries), [(entries[i], x) for i, x in marks]
        sheet = align_by_bar([entries[i] for i in chords], last_bar, piece, source, marks=placed)
    if sheet.analysis and any(row.get("checked", "").lower() in _NO for _, row in rows):
        sheet = replace(sheet, analysis=replace(sheet.analysis, source=PARTLY_CHECKED))
    return sheet.in_convention("dcml")


def _exact_ticks(rows: Sequence[_Row], piece: Piece) -> list[int] | None:
    """Return each row's tick, if the table's times and bar numbers show it to be of this score."""
    column = _TIME if _TIME in rows[0] else "quarterbeats"
    try:
        times = [_number(row[column]) for row in rows]
        end = max(
            t + _number(row["duration_qb"] or "0") for t, row in zip(times, rows, strict=True)
        )
    except (KeyError, ValueError, ZeroDivisionError):
        return None
    bars = piece.bars
    ticks = [ceil(time * bars.resolution) for time in times]
    counted = {bar: str(count) for count, bar in enumerate(bars, 1)}
    alike = sum(
        row["mn"] == str(bar.number) or row.get("mc") == counted[bar]
        for bar, row in zip(map(bars.bar_at, ticks), rows, strict=True)
    )
    same_length = abs(end - Fraction(bars.bars[-1].end, bars.resolution)) < _ROUNDING
    return ticks if same_length and alike >= _MOST * len(rows) else None


def _marks(row: _Row) -> list[str]:
    """Return a row's cadence and phrase marks. Version 1 says only whether a phrase ends."""
    phrase = row.get("phraseend", "")
    return dcml_marks(row.get("cadence", ""), "}" if phrase.lower() == "true" else phrase)


def _rows(source: SheetText) -> Iterator[tuple[Place, _Row]]:
    first_line = source.text.lstrip().partition("\n")[0]
    lines = csv.reader(io.StringIO(source.text), delimiter=max("\t;,", key=first_line.count))
    header: list[str] = []
    try:
        for line in lines:
            cells, place = [cell.strip() for cell in line], Place(source.path, lines.line_num)
            if not any(cells):
                continue
            if header:
                yield place, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))
                continue
            cells = [cell.lower().replace(" ", "_") for cell in cells]
            header = [_VERSION_1.get(name, name) for name in cells]
            onset = "beat" if "measure" in cells else "mn_onset"
            if missing := [name for name in (*_NEEDED, onset) if name not in header]:
                raise RameauError(f"the table has no column {', '.join(missing)}", place, _HINT)
    except csv.Error as error:
        place = Place(source.path, lines.line_num)
        raise RameauError(f"this is not a table: {error}", place, _HINT) from None


def _entry(row: _Row, place: Place, source: SheetText) -> SheetEntry:
    label = None
    try:
        if row["chord"]:
            label = dcml_label(row["globalkey"], row["localkey"], _chord(row))
    except ValueError:
        source.warn(row["chord"], place, f"is not a chord of the key {row['localkey']}", _HINT)
    try:
        onset = _number(row["mn_onset"]) if "mn_onset" in row else (_number(row["beat"]) - 1) / 4
        ending = "abcdefgh"[int(_number(row["volta"])) - 1] if row.get("volta") else ""
        share = onset / _number(row["timesig"])
        return SheetEntry(int(_number(row["mn"])), ending, share, label, place)
    except (ValueError, IndexError, ZeroDivisionError):
        message = "the row's bar, onset, ending or time signature is not a number"
        raise RameauError(message, place, "a spreadsheet may have made 3/4 into a date") from None


def _number(text: str) -> Fraction:
    if len(text) > 30 or "e" in text.lower():
        raise ValueError(text)
    return Fraction(text.replace(",", "."))


def _chord(row: _Row) -> str:
    """Return the chord alone. In version 1 that column also has keys and pedals."""
    if "mn_onset" in row:
        return row["chord"]
    if not row["numeral"]:
        return "@none"
    # A table that has passed through pandas has 7.0 for 7.
    form, figures, changes, applied = (row.get(name, "").removesuffix(".0") for name in _PARTS)
    changes, applied = changes and f"({changes})", applied and f"/{applied}"
    return row["numeral"] + form + figures + changes + applied
