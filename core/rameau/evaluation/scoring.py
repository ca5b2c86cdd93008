"""Scoring an analysis against the sheets of its piece, or a tree against an analyst's."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from rameau.analyzers.phrase_lessons import AUTOMATIC
from rameau.analyzers.sources import Sources
from rameau.evaluation.metrics import MEASURES, Measure, Metric, Reading, label_reader
from rameau.model.analysis import Analysis
from rameau.model.label import Label
from rameau.model.tree import Tree
from rameau.plugin.extensions import Task

Accept = Literal["majority", "any"]

OTHER_ROOT = "other root"
"""Stands for the type of a chord that has the right type and the wrong root."""

CONFIDENCE_BANDS = 10
TOP_HEIGHT = 7
"""Taller nodes are counted with those of this height, as in Nakamura et al. (2016)."""


@dataclass(frozen=True)
class ScoringRules:
    task: Task = "functional"
    metric: Metric = "modern"
    tolerance: int = 0
    """Segments by which a change of key may be early or late."""
    accept: Accept = "majority"
    """Which readings are right, where a piece has several sheets."""
    grouped: bool = False
    """Whether an analyzer of trees is given the analyst's grouping."""
    harmony: Sources = AUTOMATIC
    """The source of the analysis that an analyzer of phrases is given."""


@dataclass
class Tally:
    """The counts of one piece: in quarter notes, in segments (thesis metric), nodes or events."""

    piece: str
    folder: str
    seen: bool = False
    """Whether the model was trained on this music."""
    total: float = 0
    hits: dict[Measure, float] = field(default_factory=lambda: defaultdict(int))
    confusion: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(int))
    """By the sheet's type of chord and the analyzer's."""
    calibration: dict[tuple[int, str], float] = field(default_factory=lambda: defaultdict(int))
    """By band of confidence, and "total", "confidence" or "hits"."""
    heights: dict[tuple[int, str], float] = field(default_factory=lambda: defaultdict(int))
    """By the height of a node in the analyst's tree, and "total" or a measure."""
    events: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(int))
    """Of phrases: by measure or type of cadence, and "marked", "found" or "hits"."""

    def fraction(self, measure: Measure) -> tuple[float, float]:
        """Return a measure's numerator and denominator. For events, the quotient is F."""
        if not self.events:
            return self.hits[measure], self.total
        hits, marked, found = (self.events[measure, x] for x in ("hits", "marked", "found"))
        return 2 * hits, marked + found

    def add_confidence(self, confidence: float, right: bool, weight: float = 1) -> None:
        band = min(int(confidence * CONFIDENCE_BANDS), CONFIDENCE_BANDS - 1)
        self.calibration[band, "total"] += weight
        self.calibration[band, "confidence"] += weight * confidence
        self.calibration[band, "hits"] += weight * right


class _Slice(NamedTuple):
    """A stretch in which no label changes."""

    segment: int
    weight: float
    label: Label | None
    guess: Reading
    truths: list[list[Reading]]
    """For each analyst who names a chord here, the first reading and the alternatives."""


def add_analysis(
    tally: Tally, analysis: Analysis, sheets: Sequence[Analysis], rules: ScoringRules
) -> None:
    """Add an analysis to the tally, leaving out the stretches in which no sheet has a chord."""
    slices = list(_slices(analysis, sheets, rules))
    tolerated = _tolerated(slices, rules.tolerance)
    for index, (_, weight, label, guess, truths) in enumerate(slices):
        right = {m: getattr(guess, m) in accepted(truths, m, rules.accept) for m in MEASURES}
        if index in tolerated:
            same = (t for readings in truths for t in readings if t.chord == guess.chord)
            right["key"] = True
            right["full"] |= right["chord"] and any(t.inversion == guess.inversion for t in same)
        tally.total += weight
        for measure in MEASURES:
            tally.hits[measure] += weight * right[measure]
        tally.confusion[_confusion_cell(guess, truths, right["chord"], rules.accept)] += weight
        if label and label.confidence is not None:
            tally.add_confidence(label.confidence, right["full"], weight)


def accepted(
    truths: Iterable[Iterable[Reading]], measure: Measure, accept: Accept
) -> set[Hashable]:
    """Return the values that any analyst gives, or that most do. Tied values are all accepted."""
    votes = Counter(v for readings in truths for v in {getattr(r, measure) for r in readings})
    del votes[None]
    needed = max(votes.values(), default=0) if accept == "majority" else 1
    return {value for value, count in votes.items() if count >= needed}


def _confusion_cell(
    guess: Reading, truths: list[list[Reading]], right: bool, accept: Accept
) -> tuple[str, str]:
    if right:
        return guess.kind, guess.kind
    chords = accepted(truths, "chord", accept)
    truth = next(t.kind for readings in truths for t in readings if t.chord in chords)
    return truth, OTHER_ROOT if truth == guess.kind else guess.kind


def _slices(
    analysis: Analysis, sheets: Sequence[Analysis], rules: ScoringRules
) -> Iterator[_Slice]:
    piece, read = analysis.piece, label_reader(rules.metric, rules.task)
    by_time = rules.metric == "modern"
    numbers = {segment.start: segment.number for segment in piece.segments}
    edges = {*numbers, *(segment.end for segment in piece.segments[-1:])}
    if by_time:
        edges |= {tick for a in (analysis, *sheets) for span in a.spans for tick in span[:2]}
    number = 0
    for start, end in pairwise(sorted(edges)):
        number = numbers.get(start, number)
        spans = (source.span_at(start) for source in (analysis, *sheets))
        label, *given = (span.label if span else None for span in spans)
        readings = ([read(x) for x in (truth, *truth.alternatives)] for truth in given if truth)
        truths = [chords for found in readings if (chords := [r for r in found if r.chord])]
        if truths:
            weight = (end - start) / piece.bars.resolution if by_time else 1
            yield _Slice(number, weight, label, read(label) if label else Reading(), truths)


def _tolerated(slices: Sequence[_Slice], tolerance: int) -> set[int]:
    """Return the slices between a sheet's change of key and the same change in the analysis."""
    guessed: dict[tuple[Hashable, Hashable], list[int]] = defaultdict(list)
    changes = []
    for index, (before, after) in enumerate(pairwise(slices if tolerance else ()), 1):
        if before.guess.key != after.guess.key:
            guessed[before.guess.key, after.guess.key].append(index)
        keys = ((a[0].key, b[0].key) for a, b in zip(before.truths, after.truths, strict=False))
        changes += [(index, (old, new)) for old, new in keys if old != new]
    tolerated: set[int] = set()
    for index, (old, new) in changes:
        for guess_at in guessed[old, new]:
            if abs(slices[guess_at].segment - slices[index].segment) <= tolerance:
                key = new if guess_at < index else old
                between = range(min(guess_at, index), max(guess_at, index))
                tolerated.update(i for i in between if slices[i].guess.key == key)
    return tolerated


def add_tree(tally: Tally, tree: Tree | None, truth: Tree) -> None:
    """Add a tree to the tally. Each inner node of either tree is matched at most once."""
    nodes = _nodes(tree) if tree else ()
    unmatched = Counter(pair for _, values in nodes for pair in values.items())
    for height, values in _nodes(truth):
        tally.total += 1
        tally.heights[min(height, TOP_HEIGHT), "total"] += 1
        for measure, value in values.items():
            if unmatched.get((measure, value)):
                unmatched[measure, value] -= 1
                tally.hits[measure] += 1
                tally.heights[min(height, TOP_HEIGHT), measure] += 1


def _nodes(tree: Tree) -> Iterator[tuple[int, dict[Measure, Hashable]]]:
    """Yield the height of each inner node, and the value that each measure compares."""
    below: dict[int, tuple[int, frozenset[int]]] = {}
    for join in tree.joins:
        secondary = below.pop(join.secondary, (0, frozenset([join.secondary])))
        primary = below.get(join.primary, (0, frozenset([join.primary])))
        height, notes = 1 + max(secondary[0], primary[0]), secondary[1] | primary[1]
        below[join.primary] = height, notes
        strict = join, primary[1], secondary[1]
        yield height, {"node": join, "children": frozenset(join), "span": notes, "strict": strict}
