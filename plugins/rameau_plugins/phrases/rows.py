"""The networks' inputs: a row of features for each beat, or for each note of a lone melody."""

from collections.abc import Sequence

import numpy as np

from rameau import Analysis, Note
from rameau_plugins.arrays import Array
from rameau_plugins.phrases.columns import (
    above,
    log_length,
    one_hot,
    shifted,
    step_size,
    sums_around,
    table,
)
from rameau_plugins.phrases.harmony import Spans, harmony_features
from rameau_plugins.phrases.metre import bar_times, metre_features
from rameau_plugins.phrases.network import Rows
from rameau_plugins.phrases.repetition import repetition_features
from rameau_plugins.phrases.texture import Texture


def beat_rows(texture: Texture, spans: Spans) -> Rows:
    beats = texture.beats
    features = np.hstack([texture.features, harmony_features(texture, spans)])
    return Rows(features, bar_times(beats.bars, beats.bar, beats.number))


def with_closes(rows: Rows, closes: Array) -> Rows:
    """Return rows with one more feature: whether a person has closed a phrase there."""
    return Rows(table([rows.features, 3 * (closes > 0)]), rows.time)


def note_rows(melody: Sequence[Note], analysis: Analysis) -> Rows:
    """Return the rows of a melody, of whose analysis only the keys are used."""
    piece, quarter = analysis.piece, analysis.piece.bars.resolution
    start, end, midi = np.array([(note.start, note.end, note.pitch.midi) for note in melody]).T
    bars = np.array([(b.start, b.lead, *b.meter[:2], b.meter.beats) for b in piece.bars])
    bar = np.asarray(np.searchsorted(bars[:, 0], start, side="right") - 1)
    opening, lead, numerator, denominator, beats = bars[bar].T
    pulse = 4 * quarter * numerator / (denominator * beats)
    beat = (start - opening + lead) / pulse
    gap = np.diff(start, append=end[-1])
    rest, length = np.maximum(start + gap - end, 0), np.log2(gap / np.median(gap)).clip(-3, 4)
    keys = [label.key if (label := analysis.label_of(note)) else None for note in melody]
    tonic = np.array([key.tonic.tempered if key else -1 for key in keys])
    degree, approach = one_hot(above(midi, tonic), 12), step_size(shifted(midi, -1), midi)
    rhythm = one_hot(np.rint(2 * length).clip(-3, 5) + 3, 9)
    before, after = (total / 4 for total in sums_around(length, 4))
    time, index = bar_times(piece.bars, bar, beat), np.arange(len(melody))
    passed = shifted(time, 1) - time[0]
    columns = [
        metre_features(piece.bars, bar, beat),
        rhythm,
        length / 2,
        (length - before) / 2,
        (length - after) / 2,
        log_length(gap / pulse),
        log_length(4 * rest / pulse),
        rest > 0,
        (beat + gap / pulse) % 1 == 0,
        (passed[:, None] + 0.01) % (1, 2, 4) < 0.02,  # Whole bars since the first note.
        degree,
        np.array([bool(key and key.mode == "minor") for key in keys]),
        approach,
        step_size(midi, shifted(midi, 1)),
        (midi - midi.mean()) / 6,
        np.exp(-index / 4),
        np.exp(-index[::-1] / 4),
        repetition_features([table([rhythm, approach]), table([rhythm, degree])], beat),
    ]
    return Rows(table(columns), time)
