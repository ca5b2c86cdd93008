"""The network's input from what is written beside the notes: figures, signatures and sections."""

from itertools import pairwise

import numpy as np

from rameau import Piece
from rameau_plugins.arrays import Array
from rameau_plugins.neural.figured_bass import figured_chords
from rameau_plugins.neural.steps import Steps

_CLASSES = np.arange(12)


def figure_features(piece: Piece, steps: Steps) -> tuple[list[Array], list[Array]]:
    """Return planes of the written and the implied pitches, and scalars for where figures are."""
    written, implied = np.zeros((2, len(steps), 12), bool)
    begins = np.zeros(len(steps), bool)
    for chord in figured_chords(piece):
        first = max(0, int(steps.ticks.searchsorted(chord.start, side="right")) - 1)
        held = slice(first, max(first + 1, int(steps.ticks.searchsorted(chord.end))))
        for plane, pitches in (written, chord.written), (implied, chord.implied):
            plane[held] = np.isin(_CLASSES, [steps.pitch_class(fifths) for fifths in pitches])
        begins[first] = True
    density = np.full(len(steps), min(1.0, 8 * begins.mean()))
    return [written, implied], [begins, implied.any(axis=1), density]


def signature_plane(piece: Piece, steps: Steps) -> Array:
    """Return a plane that marks the major tonic of the lowest staff's key signature."""
    lowest = max(piece.notes, key=lambda note: note.written[0].staff).written[0]
    shift = lowest.transposition.fifths if lowest.transposition else 0
    signatures = sorted(
        (s.start, steps.pitch_class(s.sharps + shift))
        for s in piece.notation.key_signatures
        if s.staff == lowest.staff
    )
    starts, tonics = np.array([(-1, -1), *signatures]).T
    return np.asarray(tonics[starts.searchsorted(steps.ticks, side="right") - 1, None] == _CLASSES)


def section_starts(piece: Piece, steps: Steps) -> Array:
    """Return for each step whether it is the first, or follows a repeat sign or a double bar."""
    bars = piece.bars.bars
    starts = [
        bar.start
        for before, bar in pairwise(bars)
        if bar.repeat_start
        or before.barline in ("double", "final")
        or (before.repeat_end and not bar.endings)
        or (before.endings and not bar.endings)
    ]
    opens = np.zeros(len(steps) + 1, bool)
    opens[steps.ticks.searchsorted([0, *starts])] = True
    return opens[:-1]
