"""The model's states: the thesis's five fields of tonic, mode, degree, accidental and quality.

Sevenths and inversions are ignored, and an applied chord is a change of key: V/V in G is D: V.
The last four fields are a *function*, numbered from 0 to 335.
"""

from functools import cache
from typing import NamedTuple

from rameau import Key, Label, Numeral, PitchClass, Triad
from rameau.model.key import Mode, degree_of, scale_step

MODES: tuple[Mode, ...] = ("major", "minor")
QUALITIES = (
    Triad.MAJOR,
    Triad.MINOR,
    Triad.AUGMENTED,
    Triad.DIMINISHED,
    Triad.HALF_DIMINISHED,
    Triad.GERMAN,
    Triad.ITALIAN,
    Triad.FRENCH,
)
FUNCTIONS = len(MODES) * 7 * 3 * len(QUALITIES)
INTERVALS = 96
"""Spelled intervals are places on the line of fifths, modulo this."""


class State(NamedTuple):
    tonic: int
    """On the line of fifths."""
    function: int


def state_of(label: Label | None) -> State | None:
    """`None` for a label with no numeral, or with one that the five fields cannot hold."""
    if not (label and label.key and label.numeral) or label.numeral.triad not in QUALITIES:
        return None
    numeral = label.numeral
    key = numeral.read_in(label.key)
    sixth = numeral.triad.is_augmented_sixth
    degree, accidental = (1, 0) if sixth else degree_of(numeral.root, key.mode)
    if abs(accidental) > 1:
        return None
    step = (MODES.index(key.mode) * 7 + degree - 1) * 3 + accidental + 1
    return State(key.tonic.fifths, step * len(QUALITIES) + QUALITIES.index(numeral.triad))


@cache
def label_of(state: State) -> Label:
    step, quality = divmod(state.function, len(QUALITIES))
    mode, degree, accidental = MODES[step // 21], step // 3 % 7 + 1, step % 3 - 1
    triad = QUALITIES[quality]
    if triad.is_augmented_sixth:
        numeral = Numeral.augmented_sixth(triad)
    else:
        numeral = Numeral(scale_step(degree, mode, accidental), triad)
    return Label(Key(PitchClass(state.tonic), mode), numeral)
