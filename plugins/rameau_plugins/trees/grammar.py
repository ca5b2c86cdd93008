"""The probabilistic grammar of Nakamura et al. (2016).

A rule's probability is that of its side given the children's beat weights, times that of the
secondary's pitch given the side and the primary's, times that of the left child's length given
the side and the whole length.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rameau import Join, Melody, Model
from rameau_plugins.arrays import Array
from rameau_plugins.trees import chart
from rameau_plugins.trees.metre import Metre
from rameau_plugins.trees.phrases import in_phrases, respecting

PITCHES = 12
WEAKER, EQUAL, STRONGER = range(3)
"""The left child's beat, beside the right's."""

_UNIT = 20_160  # Parts of a quarter note. Tuplets up to ten and 256th notes are whole in them.
_SHIFT = 31
_NEVER = 1e-25
_LENGTHS = 64  # Smoothing takes a length to divide in so many ways.


class Tables(NamedTuple):
    """The three factors, as counts or as probabilities."""

    sides: Array
    """By the comparison of beats, and side."""
    pitches: Array
    """By side, the secondary's pitch and the primary's."""
    top: Array
    """Likewise under the start symbol, which draws both pitches."""
    lengths: Array
    """By division and side. The divisions are listed elsewhere."""


class Rules(NamedTuple):
    """What the factors depend on, for every split of one melody."""

    pitches: Array
    """Of each note, in semitones above the tonic."""
    beats: Array
    divisions: Array
    """Each different pair of a whole length and a left child's, packed in one number, in order."""
    division: Array
    """An index into those."""

    @staticmethod
    def of(melody: Melody) -> "Rules":
        places, levels = chart.layout(len(melody.notes)), Metre.of(melody).levels
        pitches = [(note.pitch.midi - melody.key.tonic.tempered) % PITCHES for note in melody.notes]
        beats = EQUAL + np.sign(
            levels[places.first[places.right]] - levels[places.first[places.left]]
        )
        edges = np.array(melody.edges)
        quarters = (edges[places.last + 1] - edges[places.first]) / melody.piece.bars.resolution
        lengths = np.minimum(np.rint(quarters * _UNIT), 2**_SHIFT - 1).astype(np.int64)
        packed = lengths[places.whole] << _SHIFT | lengths[places.left]
        return Rules(np.array(pitches), beats, *np.unique(packed, return_inverse=True))

    def weights(self, chances: Tables) -> chart.Weights:
        """`chances.lengths` must be for this melody's own divisions."""
        sides, pitches, top, lengths = (np.log(np.maximum(table, _NEVER)) for table in chances)
        heads = np.zeros((len(chart.layout(len(self.pitches)).first), PITCHES))
        splits = sides.take(self.beats, 0) + lengths.take(self.division, 0)
        return chart.Weights(self.pitches, splits, pitches, top, heads)

    def counts(self, uses: chart.Weights) -> Tables:
        def summed(rows: Array, size: int) -> Array:
            return np.column_stack([np.bincount(rows, side, size) for side in uses.splits.T])

        lengths = summed(self.division, len(self.divisions))
        return Tables(summed(self.beats, 3), uses.arcs, uses.top_arcs, lengths)


def unpacked(divisions: Array) -> tuple[Array, Array]:
    """The whole lengths and the left children's, in quarter notes."""
    return (divisions >> _SHIFT) / _UNIT, (divisions & 2**_SHIFT - 1) / _UNIT


def totals(lengths: Array, divisions: Array, wanted: Array) -> Array:
    """For each wanted division, the sum over all the divisions of its whole length."""
    wholes, index = np.unique(divisions >> _SHIFT, return_inverse=True)
    sums = np.column_stack([np.bincount(index, side) for side in lengths.T])
    return _looked_up(sums, wholes, wanted >> _SHIFT)


def _looked_up(rows: Array, keys: Array, wanted: Array) -> Array:
    index = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    found: Array = rows[index] * (keys[index] == wanted)[:, None]
    return found


def normalised(counts: Tables, length_totals: Array) -> Tables:
    """Where a condition has no counts at all, nothing is possible."""
    sums = (
        counts.sides.sum(1, keepdims=True),
        counts.pitches.sum(1, keepdims=True),
        counts.top.sum((1, 2), keepdims=True),
        length_totals,
    )
    return Tables(
        *(part / np.maximum(whole, 1e-300) for part, whole in zip(counts, sums, strict=True))
    )


def smoothed(arrays: Mapping[str, Array], wanted: Array) -> Tables:
    """The probabilities of a model, for some divisions."""
    extra, known = float(arrays["smoothing"]), arrays["divisions"]
    counts = Tables(*(arrays[name].astype(float) for name in Tables._fields))
    own = counts._replace(lengths=_looked_up(counts.lengths, known, wanted))
    sums = totals(counts.lengths, known, wanted) + _LENGTHS * extra
    return normalised(Tables(*(table + extra for table in own)), sums)


def analyze(melody: Melody, model: Model) -> list[Join]:
    def parse(phrase: Melody) -> list[Join]:
        rules = Rules.of(phrase)
        weights = rules.weights(smoothed(model.arrays, rules.divisions))
        heads = respecting(weights.heads, len(phrase.notes), phrase.groups)
        return chart.best(weights._replace(heads=heads))

    return in_phrases(melody, parse)
