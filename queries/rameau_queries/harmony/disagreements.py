from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, NamedTuple

from rameau import Analysis, Label, Note, Piece
from rameau.theory import as_chord_names, label_reader


class Disagreement(NamedTuple):
    notes: tuple[Note, ...]
    ticks: tuple[int, int]
    label: Annotated[Label, "The label of --source"]
    against: Annotated[Label, "The label of --against"]
    part: Annotated[str, "The first that differs of root, quality, inversion, key and function"]
    confidence: Annotated[float | None, "That of --source, if it gives one"]


def disagreements(
    piece: Piece,
    analysis: Analysis,
    *,
    against: Annotated[Analysis, "The other source: sheet, an analyzer or a model"],
) -> Iterator[Disagreement]:
    """Where two sources differ, and in which part of the label.

    By default the default analyzer is held against the sheet. Spelling does not count, so Cad64 is
    I64, and either reading of a pivot chord agrees. function differs in V/IV against I. A row is a
    run of segments with the same two labels; those that either source leaves out do not count.

    Compared by part.
    """
    if analysis.key and against.key:
        read = label_reader("modern", "functional")
    else:
        read = label_reader("thesis", "chords")
        analysis, against = as_chord_names(analysis), as_chord_names(against)
    labelled = zip(piece.segments, analysis.labels, against.labels, strict=True)
    for (label, other), run in groupby(labelled, lambda row: row[1:]):
        if not (label and other and read(label).chord and read(other).chord):
            continue
        readings = {read(each).full for each in (label, *label.alternatives)}
        if readings.isdisjoint(read(each).full for each in (other, *other.alternatives)):
            segments = [segment for segment, _, _ in run]
            ticks, part = (segments[0].start, segments[-1].end), _part(label, other)
            yield Disagreement(segments[0].notes, ticks, label, other, part, label.confidence)


def _part(one: Label, other: Label) -> str:
    def parts(label: Label) -> dict[str, object]:
        chord, key = label.chord, label.key
        return {
            "root": chord and chord.root and chord.root.tempered,
            "quality": chord and chord.quality,
            "inversion": chord and chord.inversion,
            "key": key and (key.tonic.tempered, key.mode),
        }

    theirs = parts(other)
    return next((name for name, value in parts(one).items() if value != theirs[name]), "function")
