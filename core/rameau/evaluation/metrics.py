"""The parts of a label that each metric compares."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Literal, NamedTuple

from rameau.model.chord import Chord, stack
from rameau.model.label import Label
from rameau.model.label_equivalence import five_fields, function_of, plain_numeral
from rameau.plugin.extensions import Task

Metric = Literal["modern", "thesis"]
LabelMeasure = Literal["full", "key", "chord"]
Measure = Literal[
    "full", "key", "chord", "node", "children", "span", "strict", "cadences", "typed", "phrases"
]
MEASURES: tuple[Measure, ...] = ("full", "key", "chord")
TASK_MEASURES: dict[Task, tuple[Measure, ...]] = {
    "functional": MEASURES,
    "chords": ("chord",),
    "trees": ("node", "children", "span", "strict"),
    "phrases": ("cadences", "typed", "phrases"),
}
"""The measures of each task, with the main one first."""

NON_CHORD = "non-chord"
UNLABELLED = "unlabelled"


class Reading(NamedTuple):
    """Two labels agree in a measure if its values are equal and are not `None`."""

    full: Hashable = None
    key: Hashable = None
    chord: Hashable = None
    inversion: int | None = None
    kind: str = UNLABELLED
    """The type of chord, in words."""


Reader = Callable[[Label], Reading]


def label_reader(metric: Metric, task: Task) -> Reader:
    if task == "chords":
        return _chord_name
    return _thesis if metric == "thesis" else _modern


@lru_cache(maxsize=8192)
def _modern(label: Label) -> Reading:
    """Return a label's reading by sound, with seventh, inversion and applied chord."""
    key = label.key and (label.key.tonic.tempered, label.key.mode)
    chord = label.chord
    if label.key and label.numeral:
        chord = plain_numeral(label.numeral, label.key).chord(label.key)
    if not (chord and chord.root):
        return Reading(key=key)
    function = function_of(label)
    sound = chord.root.tempered, *(m.semitones for m in stack(chord.triad, chord.seventh))
    return Reading(function and (key, function), key, sound, chord.inversion, chord.quality)


@lru_cache(maxsize=8192)
def _thesis(label: Label) -> Reading:
    fields = five_fields(label)
    if not fields:
        return Reading(key=label.key)
    chord = fields.key.tonic + fields.root, fields.triad
    return Reading(fields, fields.key, chord, kind=fields.triad.value)


@lru_cache(maxsize=8192)
def _chord_name(label: Label) -> Reading:
    """Return a label's reading as root, triad and seventh, augmented sixth, or non-chord."""
    if label.non_chord_tones:
        return Reading(NON_CHORD, chord=NON_CHORD, kind=NON_CHORD)
    if not label.chord:
        return Reading()
    name = _name(label.chord)
    return Reading(name, chord=name, kind=label.chord.quality)


def _name(chord: Chord) -> Hashable:
    if chord.triad.is_augmented_sixth:
        return chord.triad
    return chord.root, stack(chord.triad, chord.seventh)
