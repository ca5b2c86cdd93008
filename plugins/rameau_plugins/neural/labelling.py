"""Label a piece with a model: keys, numerals, confidences and runners-up."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from heapq import nlargest
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rameau import Key, Label, Model, Piece, PitchClass, Triad
from rameau.theory import P1, P5
from rameau_plugins.neural import spelling
from rameau_plugins.neural.decoding import Reading, Run, decode
from rameau_plugins.neural.features import DCML_CONVENTION, extract_features
from rameau_plugins.neural.migration import migrated
from rameau_plugins.neural.network import Ensemble
from rameau_plugins.neural.steps import Steps
from rameau_plugins.neural.vocabulary import Vocabulary

_RUNNERS_UP = 3
_MIN_SCALE = 0.4
_TONAL = 0.3, 0.45  # The mean probability is below these in atonal music, and above in tonal.


@lru_cache(maxsize=4)
def _ensemble(model: Model) -> Ensemble:
    return Ensemble(migrated(model.arrays))


def analyze(piece: Piece, model: Model, *, convention: str) -> list[Label]:
    """Return a label for each segment."""
    ensemble, steps = _ensemble(model), Steps.of(piece)
    features = extract_features(piece, steps)
    features.scalars[:, DCML_CONVENTION] = convention == "dcml"
    runs = decode(ensemble, features, np.diff(steps.edges).tolist())
    ticks = steps.ticks[[run.first for run in runs]]
    run_of = (ticks.searchsorted([s.start for s in piece.segments], side="right") - 1).tolist()
    sounding: list[set[int]] = [set() for _ in runs]
    for index, segment in zip(run_of, piece.segments, strict=True):
        sounding[index].update([note.pitch.fifths for note in segment.notes])
    fifths = list(map(sorted, sounding))
    scale = _confidence_scale(piece, runs)
    speller = _Speller(ensemble.vocabulary, steps.origin)
    best = list(speller.best_labels(runs, fifths))
    labels = []
    for run, label, following, notes in zip(runs, best, [*best[1:], None], fifths, strict=True):
        likeliest = nlargest(_RUNNERS_UP + 1, run.probs, key=run.probs.__getitem__)
        others = [reading for reading in likeliest if reading != run.reading][:_RUNNERS_UP]
        runners_up = tuple(
            _finish(speller.runner_up(other, label, notes), following, scale * run.probs[other])
            for other in others
            if run.probs[other] >= 0.02
        )
        labels.append(_finish(label, following, scale * run.probs[run.reading], runners_up))
    return [labels[index] for index in run_of]


def _confidence_scale(piece: Piece, runs: Sequence[Run]) -> float:
    """Return the factor that lowers confidence in music unlike the calibration data."""
    if not _has_progression(piece):
        return _MIN_SCALE
    mean = sum(run.probs[run.reading] * (run.stop - run.first) for run in runs) / runs[-1].stop
    return float(np.interp(mean, _TONAL, (_MIN_SCALE, 1)))


def _has_progression(piece: Piece) -> bool:
    """Return whether a piece is more than a lone melody, even in octaves, or a single chord."""
    sonorities: set[frozenset[int]] = set()
    for segment in piece.segments:
        sonorities.add(frozenset(note.pitch.midi % 12 for note in segment.notes))
        if sum(len(s) > 1 for s in sonorities) > 2:
            return True
    return False


def _finish(
    label: Label, following: Label | None, confidence: float, runners_up: tuple[Label, ...] = ()
) -> Label:
    """Return the label with its confidence. A tonic six-four before V or V2 is made cadential."""
    key, numeral = label.key, label.numeral
    if key and numeral and numeral.inversion == 2 and following and following.chord:
        tonic = (numeral.root, numeral.triad, numeral.seventh) == (P1, Triad(key.mode), None)
        if tonic and following.chord.root == key.tonic + P5 and following.chord.inversion in (0, 3):
            label = Label(key, replace(numeral, cadential=True))
    return label.rated(round(confidence, 3), runners_up)


@lru_cache(maxsize=8192)
def _label(vocabulary: Vocabulary, numeral: int, tonic: int) -> Label:
    in_c = vocabulary.labels[numeral]
    return Label(Key(PitchClass(tonic), vocabulary.functions[numeral].mode), in_c.numeral)


class _Speller(NamedTuple):
    vocabulary: Vocabulary
    origin: PitchClass

    def _spelled(self, reading: Reading, near: int, shift: int = 0) -> Label:
        """Return the label whose tonic is nearest to `near` in fifths, shifted enharmonically."""
        key, numeral = reading
        tonic = near + (self.origin.fifths + 7 * key - near + 6) % 12 - 6
        return _label(self.vocabulary, numeral, tonic + 12 * shift)

    def best_labels(self, runs: Sequence[Run], fifths: Sequence[list[int]]) -> Iterator[Label]:
        for _, group in groupby(zip(runs, fifths, strict=True), lambda pair: pair[0].reading[0]):
            chords = [(run.reading, notes) for run, notes in group]
            near = chords[0][1][len(chords[0][1]) // 2]
            votes = [spelling.shift_votes(self._spelled(r, near), notes) for r, notes in chords]
            for (reading, notes), shift in zip(chords, spelling.key_shifts(votes), strict=True):
                yield spelling.with_root_as_written(self._spelled(reading, near, shift), notes)

    def runner_up(self, reading: Reading, best: Label, notes: list[int]) -> Label:
        """Return the label of a runner-up, with its key spelled close to that of the best label."""
        tonic = best.key.tonic.fifths if best.key else 0
        return spelling.with_root_as_written(self._spelled(reading, tonic), notes)
