"""The numerals that a model can predict, and analyses encoded as training targets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from rameau import Interval, Key, Label, Numeral, PitchClass, Span, Triad
from rameau.theory import Function, function_of, plain_numeral
from rameau_plugins.arrays import Array
from rameau_plugins.neural.steps import Steps

T = TypeVar("T")

_MIN_USES = 5  # Uses of a numeral before it is learnt.
_MAX_NUMERALS = 640  # The rarer ones are 1% of all.
_SMALL_VOCABULARY = 200  # Up to this size, rare numerals are kept too.
_C = PitchClass(0)


class Targets(NamedTuple):
    """For each step, the analyst's reading and the other one of a pivot chord. -1 is none."""

    key: Array
    """The tonic's pitch class, plus 12 in minor."""
    numeral: Array
    chord: Array
    """The root's pitch class times the number of shapes, plus the shape."""
    tones: Array
    """A bit for each pitch class of the chord."""
    change: Array
    """Whether the label differs from the one before."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    labels: tuple[Label, ...]
    """In C major or C minor, each as the analysts spell it most often."""

    @staticmethod
    def of(spans: Iterable[Span]) -> "Vocabulary":
        spellings: dict[Function, Counter[Label]] = defaultdict(Counter)
        for _, _, label in spans:
            if label.key and label.numeral:
                plain = Label(Key(_C, label.key.mode), _simplified(label.numeral, label.key))
                if function := function_of(plain):
                    spellings[function][plain] += 1
        min_uses = _MIN_USES if len(spellings) > _SMALL_VOCABULARY else 1
        commonest = sorted(sorted(spellings), key=lambda f: -spellings[f].total())[:_MAX_NUMERALS]
        common = (spellings[f] for f in sorted(commonest) if spellings[f].total() >= min_uses)
        return Vocabulary(tuple(counts.most_common(1)[0][0] for counts in common))

    @staticmethod
    def from_array(rows: Array) -> "Vocabulary":
        labels = []
        for mode, root, triad, seventh, inversion, target, target_triad in rows.tolist():
            applied_to = Numeral(Interval.parse(target), Triad(target_triad)) if target else None
            size = Interval.parse(seventh) if seventh else None
            numeral = Numeral(Interval.parse(root), Triad(triad), size, int(inversion), applied_to)
            labels.append(Label(Key(_C, mode), numeral))
        return Vocabulary(tuple(labels))

    def as_array(self) -> Array:
        rows = []
        for key, numeral in ((x.key, x.numeral) for x in self.labels if x.key and x.numeral):
            target = numeral.applied_to
            fields = numeral.root, numeral.triad, numeral.seventh or "", numeral.inversion
            rows.append((key.mode, *fields, *((target.root, target.triad) if target else ("", ""))))
        return np.array([list(map(str, row)) for row in rows])

    @cached_property
    def functions(self) -> list[Function]:
        return list(filter(None, map(function_of, self.labels)))

    @cached_property
    def shapes(self) -> dict[tuple[tuple[int, ...], int], int]:
        """A number for each quality in each inversion."""
        return _numbered(sorted({(f.quality, f.inversion) for f in self.functions}))

    @cached_property
    def masks(self) -> Array:
        """For major and then minor, what is added to each numeral's score to rule out the other."""
        modes = np.array([f.mode for f in self.functions])
        return np.where([modes == "major", modes == "minor"], 0, -1e4).astype(np.float32)

    @cached_property
    def chords(self) -> Array:
        """By tonic and numeral, the chord that is meant, numbered as in `Targets.chord`."""
        roots = np.array([f.root for f in self.functions]) + np.arange(12)[:, None]
        shapes = np.array([self.shapes[f.quality, f.inversion] for f in self.functions])
        return np.asarray(roots % 12 * len(self.shapes) + shapes)

    @cached_property
    def trait_matrix(self) -> Array:
        """Which traits each numeral has. Through them rare numerals share common ones' weights."""
        traits = [
            [
                ("root", f.mode, f.root),
                ("chord", f.root, f.quality),
                ("harmony", f.mode, f.root, f.quality, f.tonicised),
                ("tonicised", f.mode, f.tonicised),
                ("applied", bool(f.tonicised), (f.root - f.tonicised) % 12),
                ("inversion", f.inversion),
                ("numeral", f),
            ]
            for f in self.functions
        ]
        columns = _numbered(list(dict.fromkeys(trait for row in traits for trait in row)))
        matrix = np.zeros((len(traits), len(columns)), np.float32)
        for index, row in enumerate(traits):
            matrix[index, [columns[trait] for trait in row]] = 1
        return matrix

    @cached_property
    def _numbers(self) -> dict[Function, int]:
        return _numbered(self.functions)

    def targets(self, steps: Steps, spans: Sequence[Span], resolution: int) -> Targets:
        """Return the targets of each step, from the label at the middle of the step."""
        middles = (steps.edges[:-1] + steps.edges[1:]) / 2 * resolution
        starts, ends = np.array([span[:2] for span in spans]).T
        index = np.searchsorted(starts, middles) - 1
        index[middles > ends[index]] = -1
        rows = [
            [self._target(reading, steps.origin) for reading in (x, (*x.alternatives, x)[0])]
            for x in (*(span.label for span in spans), Label())
        ]
        table = np.array(rows)[index]
        change = np.diff(table[:, 0], axis=0, prepend=-1).any(axis=1)
        key, numeral, chord, tones = table.transpose(2, 0, 1)
        return Targets(key, numeral, chord, tones, change)

    def _target(self, label: Label, origin: PitchClass) -> tuple[int, int, int, int]:
        function = function_of(label)
        if not (function and label.key):
            return -1, -1, -1, 0
        tonic = (label.key.tonic - origin).semitones % 12
        root = (tonic + function.root) % 12
        shape = self.shapes.get((function.quality, function.inversion))
        return (
            tonic + 12 * (function.mode == "minor"),
            self._numbers.get(function, -1),
            -1 if shape is None else root * len(self.shapes) + shape,
            sum(1 << (root + member) % 12 for member in function.quality),
        )


def _numbered(items: Sequence[T]) -> dict[T, int]:
    return {item: number for number, item in enumerate(items)}


def _simplified(numeral: Numeral, key: Key) -> Numeral:
    """Return the numeral with plain figures and one slash at most: `V/V/V` becomes `V/II`.

    A tonic of another key becomes a degree of this one: `i/ii` becomes `ii`.
    """
    numeral = replace(plain_numeral(numeral, key), cadential=False)
    borrowed = numeral.read_in(key)
    target = borrowed.tonic - key.tonic
    if not (target.fifths and numeral.root.fifths):
        root = Interval.of_fifths(target.fifths + numeral.root.fifths)
        return replace(numeral, root=root, applied_to=None)
    return replace(numeral, applied_to=Numeral(target, Triad(borrowed.mode)))
