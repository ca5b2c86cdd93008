from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from rameau import Analysis, Lines, Note, Piece
from rameau.theory import require_chords

_AGREEMENT = {1: 0.7, 2: 0.9}
"""The share of the score that a pattern of one or two parts can earn."""


class Schema(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    schema: Annotated[str, "Its name, such as prinner"]
    key: Annotated[str | None, "The key in which its degrees are read"]
    top: Annotated[str, "The top line's note at each stage, if the definition names it"]
    bass: Annotated[str, "The bass note at each stage, likewise"]
    chords: Annotated[str, "The numerals in that key; those of one stage are joined by hyphens"]
    score: Annotated[float, "How plain an example it is, from 0 to 1"]


def _read(path: Path) -> str:
    from rameau_queries.schemata.definitions import checked_text

    return checked_text(path)


def _sounding(piece: Piece, span: tuple[int, int]) -> tuple[Note, ...]:
    """Return the notes of a pattern that names only chords."""
    segments = piece.segments_between(*span)
    return tuple(dict.fromkeys(note for segment in segments for note in segment.notes))


def schemata(
    piece: Piece,
    lines: Lines,
    analysis: Analysis,
    *,
    definitions: Annotated[str, "A file with schemata of your own, to be sought too", _read] = "",
) -> Iterator[Schema]:
    """Galant schemata, such as the Prinner and the Fonte, from their first stage to their last.

    Each is one or more patterns of `rameau search`, on the structural notes of the top line and
    the bass. A file of your own has lines such as `lament = bass: 1 b7 b6 5`, and replaces any
    schema of the same name. Overlapping matches of one schema are one row, but different schemata
    may overlap. `score` is highest where the stages are prominent and evenly paced, with no chord
    between them, and where the top line, the bass and the chords all agree. A lone melody is left
    out.

    Compared by schema.
    """
    # Imported here, since every command loads this file, and the parser is slow to load.
    from rameau_queries.schemata.definitions import all_definitions
    from rameau_queries.search.from_layers import music_of
    from rameau_queries.search.hits import one_for_each_passage
    from rameau_queries.search.matching import Matcher

    require_chords(analysis)
    defined = all_definitions(definitions)
    with_words = any("lyrics" in each.parts for patterns in defined.values() for each in patterns)
    matcher, ticks = Matcher(music_of(lines, analysis, with_words)), piece.bars.resolution
    rows = []
    for name, patterns in defined.items():
        matches = [
            hit._replace(score=hit.score * _AGREEMENT.get(len(pattern.parts), 1))
            for pattern in patterns
            for hit in matcher.hits(pattern)
        ]
        for hit in one_for_each_passage(matches):
            span = round(hit.onset * ticks), round(hit.release * ticks)
            notes = tuple(piece.notes[number - 1] for number in hit.notes) or _sounding(piece, span)
            top, bass = (" ".join(note.pitch for note in line) for line in (hit.top, hit.bass))
            score = round(hit.score, 2)
            rows.append(Schema(notes, span, name, hit.key, top, bass, hit.chords, score))
    yield from sorted(rows, key=lambda row: row.ticks)
