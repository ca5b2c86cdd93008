"""Where numerals that come without beats stand: on the chords, as the rhythm shows them."""

from collections.abc import Sequence

from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.segment import Segment

# The numerals may be wrong, so the rhythm outweighs their agreement with the notes.
_NEW_CHORD, _REPEATED_CHORD, _METRE, _AGREEMENT = 1.0, 0.6, 0.2, 0.8
_EXACT, _EXACT_ON_SAME_ROOT = 0.2, 1.1
"""For beginning where just its notes sound, as V7 does after V with a passing seventh."""
_RIGHT = 0.75  # Labels that agree less than this, and are as many as the chords, get one each.
_MOST_CELLS = 3_000_000


def chord_starts(piece: Piece, segments: Sequence[Segment]) -> list[Segment]:
    """Return those of some consecutive segments at which the rhythm suggests a new chord."""
    weights = _rhythm(piece, segments)
    return [s for s, weight in zip(segments, weights, strict=True) if weight >= _NEW_CHORD]


def is_pivot(old: Label, new: Label) -> bool:
    """Return whether two labels are one chord in two keys."""
    return bool(old.key != new.key and old.chord and new.chord and old.chord.root == new.chord.root)


def placed(labels: Sequence[Label], piece: Piece, segments: Sequence[Segment]) -> list[int] | None:
    """Return the tick of each label, in order, or `None` if the segments cannot take them all.

    The first label is on the first segment.
    """
    if len(labels) > len(segments) or len(labels) * len(segments) > _MOST_CELLS:
        return None
    best, starts = _best_segments(labels, piece, segments), chord_starts(piece, segments)
    if len(starts) == len(labels) and sum(map(_shared, labels, best)) < _RIGHT * len(labels):
        best = starts
    return [segment.start for segment in best]


def _best_segments(
    labels: Sequence[Label], piece: Piece, segments: Sequence[Segment]
) -> list[Segment]:
    """Return the segment at which each label begins, by both the rhythm and the notes."""
    rhythm, heard = _rhythm(piece, segments), [segment.pitch_classes for segment in segments]
    agreements = {label: _agreements(label, piece, segments) for label in set(labels)}
    impossible = float("-inf")
    # `best[n]` is the score of the labels so far on the first n segments.
    best = [0.0] + [impossible] * len(segments)
    begins_here: list[list[bool]] = []
    roots = [label.chord and label.chord.root for label in labels]
    for label, root, before in zip(labels, roots, [None, *roots], strict=False):
        exact = _EXACT_ON_SAME_ROOT if root == before else _EXACT
        row, begins = [impossible], []
        members = frozenset(label.chord.members if label.chord else ())
        for index, agreement in enumerate(agreements[label]):
            beginning = best[index] + rhythm[index] + exact * (heard[index] == members)
            begins.append(beginning > row[-1])
            row.append(max(beginning, row[-1]) + agreement)
        best = row
        begins_here.append(begins)
    found, index = [], len(segments)
    for begins in reversed(begins_here):
        index = next(n for n in reversed(range(index)) if begins[n])
        found.append(segments[index])
    return found[::-1]


def _rhythm(piece: Piece, segments: Sequence[Segment]) -> list[float]:
    """Return for each segment how likely it is, by its notes alone, that a numeral is under it."""
    weights: list[float] = []
    chord: Segment | None = None
    for segment in segments:
        struck = len(segment.struck)
        weight = _METRE * float(piece.bars.strength(segment.start))
        on_beat = piece.bars.position(segment.start).on_beat
        with_bass = segment.notes[0] in segment.struck
        if not chord or (on_beat and (with_bass or struck > 1)) or struck > 2:
            same = chord and _sonority(chord) == _sonority(segment)
            weight += _REPEATED_CHORD if same else _NEW_CHORD
            chord = segment
        elif on_beat and struck:
            weight += _REPEATED_CHORD
        weights.append(weight)
    return weights


def _sonority(segment: Segment) -> tuple[object, ...]:
    return segment.bass.pitch_class, segment.pitch_classes


def _agreements(label: Label, piece: Piece, segments: Sequence[Segment]) -> list[float]:
    """Return how well a label suits each segment. One shorter than a beat counts for less."""
    if not (chord := label.chord):
        return [0.0] * len(segments)
    agreements = []
    for segment in segments:
        meter = piece.bars.bar_at(segment.start).meter
        beats = (segment.end - segment.start) / segment.resolution * meter.beats
        beats *= meter.denominator / (4 * meter.numerator)
        shared = _shared(label, segment)
        in_the_bass = segment.notes[0].pitch.pitch_class == chord.bass
        agreements.append(_AGREEMENT * min(1, beats) * (0.75 * shared + 0.25 * in_the_bass))
    return agreements


def _shared(label: Label, segment: Segment) -> float:
    """Return the share of a label's and a segment's notes that both have."""
    heard, members = segment.pitch_classes, set(label.chord.members if label.chord else ())
    return len(heard & members) / len(heard | members)
