"""Streams of music21. Each note keeps the offset, length and pitch that music21 gives it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from music21 import layout, stream

from rameau import Piece, RameauError
from rameau.reading import BarSplitter, NotationError, ScoreBuilder, clean_text
from rameau_plugins.readers.streams import description
from rameau_plugins.readers.streams.bars import PartBars
from rameau_plugins.readers.streams.contents import Contents
from rameau_plugins.readers.streams.notes import PartNotes


def convert(given: Any) -> list[Piece | RameauError]:
    """Return a piece for each score of an opus, or else the one piece of a stream."""
    scores = list(given.getElementsByClass(stream.Score)) or [given]
    entries: list[Piece | RameauError] = []
    for number, score in enumerate(scores, 1):
        name = description.name_of(score, given, number)
        try:
            piece = _piece(score, ScoreBuilder(Path(name)))
            problems = tuple(replace(problem, place=None) for problem in piece.problems)
            entries.append(replace(piece, name=name, problems=problems))
        except NotationError as error:
            entries.append(RameauError(f"{name}: {error.message}", hint=error.hint))
        except RameauError as error:
            entries.append(RameauError(f"{name}: {error.problem.message}", hint=error.problem.hint))
    return entries


def _piece(score: Any, builder: ScoreBuilder) -> Piece:
    description.describe(builder, score)
    staves = Contents.of_staves(score)
    if not any(staff.has_pitches for staff in staves):
        raise NotationError("the stream has no pitched notes", "add some, or choose other bars")
    end = max(staff.end for staff in staves)
    bars: dict[str, BarSplitter] = {}
    for staff, (part, number) in zip(staves, _parts(score, staves), strict=True):
        name = builder.parts.setdefault(part, _part_name(staff.stream))
        name = f"{name or 'part'} (staff {len(bars) + 1})"
        PartNotes(builder, staff, part, number).read()
        bars[name] = PartBars(staff, staves, builder).split(end)
    barred = {name: bars[name] for name, s in zip(bars, staves, strict=True) if s.measures}
    builder.merge_bars(barred or dict([next(iter(bars.items()))]))
    builder.mark_tuplets()
    return builder.piece()


def _parts(score: Any, staves: list[Contents]) -> list[tuple[int, int]]:
    """Return the part of each staff, and its number in that part. A piano has two staves."""
    group_of: dict[int, int] = {}
    for group in score.getElementsByClass(layout.StaffGroup):
        members = group.getSpannedElements()
        if all(isinstance(member, stream.PartStaff) for member in members):
            for member in members:
                group_of.setdefault(id(member), id(group))
    found: list[tuple[int, int]] = []
    before = None
    for index, staff in enumerate(staves):
        group = group_of.get(id(staff.stream))
        found.append((found[-1][0], found[-1][1] + 1) if group and group == before else (index, 1))
        before = group
    return found


def _part_name(part: Any) -> str | None:
    return clean_text(getattr(part, "partName", None)) or description.given_id(part)
