"""Features of a moment's place in its bar, its section and the piece."""

import numpy as np

from rameau import BarMap
from rameau_plugins.arrays import Array
from rameau_plugins.phrases.columns import earliest, latest, log_length, one_hot, shifted, table


def metre_features(bars: BarMap, bar: Array, beat: Array) -> Array:
    """Return the features of moments, given by their bar's index and the beats since its downbeat.

    A section ends at a repeat sign, a double bar line or a change of metre.
    """
    rows = [
        (*b.meter[:2], b.meter.beats, b.lead > 0, b.repeat_start, min(b.endings, default=0))
        for b in bars
    ]
    numerator, denominator, beats, upbeat, opens, ending = np.array(rows).T
    closes = np.array([b.repeat_end or b.barline in ("double", "final") for b in bars])
    new_metre = (shifted(numerator, 1) != numerator) | (shifted(denominator, 1) != denominator)
    closes |= (shifted(opens, 1, 0) > 0) | new_metre
    closes[bar[-1]] = True
    count = np.cumsum(upbeat == 0)
    first = latest(shifted(closes, -1, True))
    since = count - count[first] - upbeat[first]
    until = count[earliest(closes)] - count
    of_bars = [
        one_hot(np.minimum(beats, 5) - 2, 4),
        numerator != beats,
        np.log2(4 * numerator / (denominator * beats)),
        one_hot(since % 8, 8),
        one_hot(since % 4, 4),
        since % 2,
        one_hot(until % 4, 4),
        until % 2,
        one_hot(until, 3),
        log_length(since),
        log_length(until),
        one_hot(np.minimum(ending, 2) - 1, 2),
        np.exp((count[bar[0]] - count).clip(max=0) / 4),
        np.exp((count - count[bar[-1]]).clip(max=0) / 4),
        np.full(len(count), np.log(count[-1] + 1) / 2 - 2),
    ]
    whole, in_bar = beat == np.floor(beat), beats[bar]
    of_moments = [
        beat == 0,
        2 * beat == in_bar,
        whole,
        beat == 1,
        beat >= in_bar - 1,
        np.minimum(beat / in_bar, 1),
        closes[bar] & (shifted(bar, 1) != bar),
    ]
    return table([table(of_bars)[bar], *of_moments])


def bar_times(bars: BarMap, bar: Array, beat: Array) -> Array:
    """Return the time of such moments in bars. The two parts of a split bar count as one."""
    upbeat, beats = np.array([(b.lead > 0, b.meter.beats) for b in bars]).T
    times = np.cumsum(upbeat == 0)[bar] + np.minimum(beat / beats[bar], 0.999)
    return np.maximum.accumulate(times)
