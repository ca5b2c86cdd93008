"""Sheets that are a flat list of labels, in which label i belongs to minimal segment i."""

from collections.abc import Sequence
from itertools import accumulate

from rameau.base.problems import Place, Problem, counted
from rameau.formats.sheets.fit import Agreement, contradictions
from rameau.formats.sheets.text import SheetText
from rameau.model.analysis import Analysis
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.segment import Segment
from rameau.model.sheet import Sheet
from rameau.model.terms import SHEET


def align_by_segment(labels: Sequence[Label | None], piece: Piece, source: SheetText) -> Sheet:
    """Pair labels with segments if they are equal in number. Neither is ever cut to fit."""
    if len(labels) != len(piece.segments):
        message = (
            f"the sheet has {counted(len(labels), 'label')} and the score has "
            f"{counted(len(piece.segments), 'segment')}, so the sheet is not used"
        )
        hint = "`rameau segments` lists the segments"
        if first := _divergence(labels, piece.segments):
            hint = f"they seem to part at segment {first.number} ({piece.position(first)}); {hint}"
        rejection = Problem(message, Place(source.path), hint)
        return Sheet(source.path, None, problems=(*source.problems, rejection))
    analysis = Analysis.of_segments(piece, SHEET, labels)
    agreement = Agreement(analysis)
    problems = [*source.problems, *contradictions(analysis, source.path)]
    for stretch in agreement.poor_stretches()[:1]:
        message = f"the sheet stops fitting the notes at bar {stretch.first.number}"
        hint = "it has a label for each segment, so it is used; look for a wrong key or a slip"
        problems.append(Problem(message, Place(source.path), hint, kind="fit"))
    return Sheet(source.path, analysis, agreement.fit, problems=tuple(problems))


def _divergence(labels: Sequence[Label | None], segments: Sequence[Segment]) -> Segment | None:
    """Return the segment from which the labels fit better when counted from the end."""
    shared = min(len(labels), len(segments))
    if not shared:
        return None
    forwards = map(_agreement, labels, segments)
    backwards = map(_agreement, labels[-shared:], segments[-shared:])
    lead = list(accumulate((f - b for f, b in zip(forwards, backwards, strict=True)), initial=0.0))
    return segments[min(lead.index(max(lead)), len(segments) - 1)]


def _agreement(label: Label | None, segment: Segment) -> float:
    named = label and set(label.chord.members if label.chord else label.non_chord_tones)
    return len(named & segment.pitch_classes) / len(named) if named else 0.0
