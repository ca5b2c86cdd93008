"""How well an analysis agrees with the notes."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from rameau.base.problems import Place, Problem, counted
from rameau.model.analysis import Analysis, Span
from rameau.model.bars import Bar
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.piece import Piece
from rameau.model.pitch import P1

# A sheet that fits has about nine tenths of the notes in its chords, and a misplaced one half.
# Good sheets have short poor patches too, over pedals and scales, so evidence is summed over bars.
_CHANCE = 0.5
_POOR = 0.62
_POOR_ALONE = 0.45  # For a single line, even in octaves, half of whose notes may be passing notes.
_WRONG = 0.4  # No texture explains so poor a fit for long: the labels are in the wrong key.
_CLEAR_GAIN = 0.05
_MIN_EVIDENCE = 0.9
_LONG_BARS = 16
_LONG_SHARE = 0.25
_MIN_SHIFTED_BARS = 4
_SHOWN = 5


class Stretch(NamedTuple):
    first: Bar
    last: Bar
    bars: int
    evidence: float

    def holds(self, tick: int) -> bool:
        return self.first.start <= tick < self.last.end


class _Sound(NamedTuple):
    """A segment, with what every attempt to place a sheet needs of it."""

    start: int
    end: int
    bar: int
    """The index of the bar in which it starts."""
    pitches: list[int]
    """Modulo 12."""
    unison: int
    """How many they are if all are alike, and else 0."""


def _sounds(piece: Piece) -> tuple[list[int], list[_Sound]]:
    """Return the start and the sound of each segment."""
    if "sounds" not in piece.memo:
        sounds = []
        for _, start, end, _, notes in piece.segments:
            pitches = [note.pitch.midi % 12 for note in notes]
            unison = len(pitches) if pitches.count(pitches[0]) == len(pitches) else 0
            sounds.append(_Sound(start, end, piece.bars.index_at(start), pitches, unison))
        piece.memo["sounds"] = [sound.start for sound in sounds], sounds
    found: tuple[list[int], list[_Sound]] = piece.memo["sounds"]
    return found


class Agreement:
    """The time that notes spend inside and outside the analyst's chords, bar by bar."""

    def __init__(self, analysis: Analysis) -> None:
        piece = analysis.piece
        starts, sounds = _sounds(piece)
        inside, total, alone = ([0] * len(piece.bars) for _ in range(3))
        for span in analysis.spans:
            if not (tones := _chord_tones(span.label)):
                continue
            first, stop = bisect_right(starts, span.start, 1) - 1, bisect_left(starts, span.end)
            for start, end, bar, pitches, unison in sounds[first:stop]:
                if start < span.start:
                    start, bar = span.start, piece.bars.index_at(span.start)
                if (time := (end if end < span.end else span.end) - start) > 0:
                    inside[bar] += sum(map(tones.__contains__, pitches)) * time
                    total[bar] += len(pitches) * time
                    alone[bar] += unison * time
        self.inside, self.total, self._alone = (
            Counter(dict(compress(zip(piece.bars, times, strict=True), total)))
            for times in (inside, total, alone)
        )

    @property
    def fit(self) -> float | None:
        return self.inside.total() / self.total.total() if self.total else None

    def of_bar(self, bar: Bar) -> float | None:
        return self.inside[bar] / self.total[bar] if self.total[bar] else None

    def poor_stretches(self) -> list[Stretch]:
        """Return the long stretches that agree no better than chance, as under a wrong key."""
        bars = list(self.total)
        if bars and self.inside.total() < _CHANCE * self.total.total():
            return [Stretch(bars[0], bars[-1], len(bars), _MIN_EVIDENCE)]
        shortfalls = {
            bar: _POOR - ((_POOR - _POOR_ALONE) * self._alone[bar] + self.inside[bar]) / total
            for bar, total in self.total.items()
        }
        long = min(_LONG_BARS, _LONG_SHARE * len(bars))
        return [s for s in _stretches(shortfalls) if s.evidence > _MIN_EVIDENCE and s.bars >= long]

    def is_wrong(self, stretch: Stretch) -> bool:
        """Return whether the notes of a long stretch contradict its labels."""
        bars = [bar for bar in self.total if stretch.first <= bar <= stretch.last]
        inside, total = (sum(time[bar] for bar in bars) for time in (self.inside, self.total))
        return stretch.bars >= _LONG_BARS and inside < _WRONG * total

    def outdone_by(self, other: "Agreement") -> list[Stretch]:
        """Return the stretches in which another placing of the same labels fits better."""
        gains = {
            bar: other.inside[bar] / other.total[bar] - self.inside[bar] / total - _CLEAR_GAIN
            for bar, total in self.total.items()
            if other.total[bar]
        }
        return list(_stretches(gains))

    def shifted(self, moved: "Agreement") -> list[Stretch]:
        """Return the stretches in which the labels, moved by some bars, fit too well for chance."""
        found = self.outdone_by(moved)
        return [s for s in found if s.evidence > _MIN_EVIDENCE and s.bars >= _MIN_SHIFTED_BARS]


def _stretches(evidence: dict[Bar, float]) -> Iterator[Stretch]:
    """Yield each run of bars over which evidence builds up, ending at its peak."""
    run: list[Bar] = []
    total = 0.0
    best = None
    for bar, weight in evidence.items():
        total += weight
        run.append(bar)
        if total <= 0:
            if best:
                yield best
            run, total, best = [], 0.0, None
        elif not best or total > best.evidence:
            best = Stretch(run[0], bar, len(run), total)
    if best:
        yield best


@lru_cache(maxsize=4096)
def _chord_tones(label: Label) -> frozenset[int]:
    """Return the chord's tones modulo 12: analysts often respell keys and diminished sevenths."""
    chords = (each.chord for each in (label, *label.alternatives) if each.chord)
    return frozenset(tone for chord in chords for tone in chord.by_sound)


def _contradicted(analysis: Analysis) -> Iterator[Span]:
    """Yield the chords of which at most one note sounds, against two or more foreign ones."""
    for span in analysis.spans:
        tones = _chord_tones(span.label)
        segments = analysis.piece.segments_between(span.start, span.end)
        sounding = {note.pitch.midi % 12 for segment in segments for note in segment.notes}
        elaborate = span.label.numeral and span.label.numeral.figures
        foreign = len(sounding & tones) <= 1 < len(sounding - tones)
        if span.label.chord and tones and foreign and not elaborate:
            yield span


def _wrong_modes(analysis: Analysis) -> Iterator[Key]:
    """Yield keys whose several tonic chords are all of the other mode: `g:` typed for `G:`."""
    tonics: dict[Key, list[str]] = defaultdict(list)
    for _, _, label in analysis.spans:
        numeral = label.numeral
        if label.key and numeral and numeral.root == P1 and not numeral.applied_to:
            tonics[label.key] += [] if numeral.cadential else [numeral.mode]
    for key, modes in tonics.items():
        if len(modes) > 1 and key.mode not in modes:
            yield key


def contradictions(analysis: Analysis, path: Path) -> Iterator[Problem]:
    """Yield warnings about the labels that the notes contradict."""
    if spans := list(_contradicted(analysis)):
        places = [f"{s.label} at {analysis.piece.bars.position(s.start)}" for s in spans[:_SHOWN]]
        listed = "; ".join([*places, "…"] if len(spans) > _SHOWN else places)
        message = f"the notes contradict {counted(len(spans), 'label')}: {listed}"
        hint = "the sheet is used as it stands; check those places"
        yield Problem(message, Place(path), hint, kind="fit")
    for key in _wrong_modes(analysis):
        message = f'"{key}:" is a {key.mode} key, but none of its tonic chords is {key.mode}'
        hint = "a capital letter is major, and a small one minor"
        yield Problem(message, Place(path), hint, kind="fit")
