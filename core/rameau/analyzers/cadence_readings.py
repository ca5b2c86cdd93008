"""The chords, the key and the melody that make a cadence of a given type at a given moment."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, islice

from rameau.analyzers.cadences import cadence_type, unapplied
from rameau.model.analysis import Analysis, Span
from rameau.model.chord import Triad
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.layers import Cadence, Lines
from rameau.model.note import Note
from rameau.model.pitch import P1, P5, PitchClass, m3

PERFECT, IMPERFECT, HALF = "perfect authentic", "imperfect authentic", "half"
CADENCE_TYPES = PERFECT, IMPERFECT, HALF, "deceptive", "evaded", "plagal"
"""The types that analysts tell apart. A Phrygian cadence is a kind of half cadence."""

_EARLIER_SPANS = 8
_EARLIER_NOTES = 24
_UNLIKELY = 0.05


def main_type(name: str) -> str:
    """Return `half` for `Phrygian`, and any other type of cadence unchanged."""
    return HALF if name == "Phrygian" else name


class CadenceReader:
    """Describes cadences so that the type, the key, the chords and the soprano agree."""

    def __init__(self, lines: Lines, analysis: Analysis) -> None:
        self._lines, self._analysis, self._piece = lines, analysis, lines.piece

    def reading(self, tick: int, kind: str) -> Cadence | None:
        """Return the cadence of a type that arrives at a tick, if the music there can be one.

        An analyzer's runners-up are tried after its first choices. A half cadence comes back as
        `Phrygian` where it is one.
        """
        for span, final in self._finals(tick):
            for before in self._approaches(tick, final):
                key = _key(kind, before, final)
                if not key:
                    continue
                for soprano in self._sopranos(tick, span, final, key):
                    name = _type(kind, before, final, key, soprano.split()[-1:] == ["1"])
                    if main_type(name) == main_type(kind):
                        return Cadence(tick, name, key, _figures(before, final, key), soprano)
        return None

    def plain(self, tick: int, kind: str) -> Cadence | None:
        """Return a cadence at a tick with the labels as they stand, whatever type it is given."""
        span = self._analysis.span_at(tick)
        if not (span and (key := span.label.key)):
            return None
        if not span.label.numeral:
            return Cadence(tick, kind, key)
        before = next(self._approaches(tick, span.label), None)
        soprano = next(self._sopranos(tick, span, span.label, key))
        if kind == PERFECT and soprano.split()[-1:] != ["1"]:
            soprano = ""  # The melody is not on top.
        return Cadence(tick, kind, key, _figures(before, span.label, key), soprano)

    def _finals(self, tick: int) -> Iterator[tuple[Span, Label]]:
        """Yield the chords that may arrive: also one that suspensions over its bass delay."""
        span = self._analysis.span_at(tick)
        if not span:
            return
        spans, after = [span], self._analysis.span_at(span.end)
        bass = [s.bass.pitch_class for s in self._piece.segments_between(tick, tick + 1)]
        chord = (
            after.label.chord
            if after and after.start <= tick + self._piece.bars.full_bar_at(tick)
            else None
        )
        if after and chord and chord.bass in bass:
            numeral = span.label.numeral
            delayed = numeral and (numeral.cadential or numeral.figures)
            spans.insert(0 if delayed else 1, after)
        yield from ((each, each.label) for each in spans if each.label.numeral)
        yield from ((span, other) for other in self._runners_up(span))

    def _approaches(self, tick: int, final: Label) -> Iterator[Label]:
        """Yield the positions of the harmony before a chord, the last first.

        A diminished chord may only pass from the harmony before it, which is then yielded too.
        """
        earlier = islice(self._spans_before(tick), _EARLIER_SPANS)
        leading = dropwhile(lambda span: _belongs_to(span.label, final), earlier)
        spans: list[Span] = []
        for root, run in islice(groupby(leading, lambda span: _root(span.label)), 2):
            chord = spans[0].label.chord if spans else None
            if not chord or (chord.triad is Triad.DIMINISHED and root != _root(final)):
                spans += run
        yield from (span.label for span in spans)
        others = (other for span in spans for other in self._runners_up(span))
        yield from (other for other in others if not _belongs_to(other, final))

    def _runners_up(self, span: Span) -> Iterator[Label]:
        """Yield a span's other readings, but for unlikely ones whose bass is not the music's."""
        line = self._lines.bass
        first, stop = (bisect_left(line, t, key=lambda note: note.start) for t in span[:2])
        basses = {note.pitch.pitch_class for note in line[first:stop]}
        if span.label.chord and span.label.chord.bass:
            basses.add(span.label.chord.bass)
        for other in span.label.runners_up:
            likely = (other.confidence or 0) >= _UNLIKELY
            if other.numeral and other.chord and (likely or other.chord.bass in basses):
                yield other

    def _spans_before(self, tick: int) -> Iterator[Span]:
        """Yield the spans with numerals that lead to a tick, backwards, and past first endings."""
        spans, jumps = self._analysis.spans, self._piece.bars.jumps
        while index := bisect_left(spans, jumps.get(tick, tick), key=lambda span: span.start):
            span = spans[index - 1]
            if not span.label.numeral:
                return
            yield span
            tick = span.start

    def _sopranos(self, tick: int, span: Span, final: Label, key: Key) -> Iterator[str]:
        """Yield the last degrees of the top line, and then those of the highest notes.

        Each ends on its first chord tone at the arrival, or on a tonic to which that falls by step.
        """
        assert final.chord
        end, tones = (
            min(span.end, max(tick, span.start) + self._piece.bars.full_bar_at(tick)),
            final.chord.by_sound,
        )
        found = False
        for tune in self._tunes(tick, end):
            arriving = [note for note in tune if note.end > tick and note.start < end]
            goals = [note for note in arriving if note.pitch.midi % 12 in tones]
            for goal in goals[:1] + _falls_to(key.tonic, goals[:2]):
                found = True
                yield self._degrees([note for note in tune if note.start < tick], goal, key)
        if not found:
            yield ""

    def _tunes(self, tick: int, end: int) -> Iterator[Sequence[Note]]:
        top = self._lines.top
        stop = bisect_left(top, end, key=lambda note: note.start)
        first = bisect_left(top, tick, key=lambda note: note.start)
        yield top[max(0, first - _EARLIER_NOTES) : stop]
        segments = self._piece.segments_between(tick - 2 * self._piece.bars.full_bar_at(tick), end)
        yield list(dict.fromkeys(segment.notes[-1] for segment in segments))

    def _degrees(self, earlier: Sequence[Note], goal: Note, key: Key) -> str:
        """Return the degrees of a note and of the last two chord tones before it."""

        def is_chord_tone(note: Note) -> bool:
            label = self._analysis.label_of(note)
            return bool(label and label.chord and note.pitch.midi % 12 in label.chord.by_sound)

        notes = [goal], filter(is_chord_tone, reversed(earlier))
        last = islice(groupby(note.pitch.pitch_class for part in notes for note in part), 3)
        return " ".join([key.degree(name) for name, _ in last][::-1])


def _falls_to(tonic: PitchClass, notes: Sequence[Note]) -> list[Note]:
    """Return the second of two notes if it is the tonic a third below the first, as in 3 2 1."""
    if len(notes) < 2 or notes[1].pitch.pitch_class != tonic:
        return []
    return [notes[1]] if 0 < notes[0].pitch.midi - notes[1].pitch.midi <= 4 else []


def _root(label: Label) -> PitchClass | None:
    return label.chord.root if label.chord else None


def _belongs_to(label: Label, final: Label) -> bool:
    """Return whether a chord is another position of the final one, or a six-four over its root."""
    chord, root = label.chord, _root(final)
    six_four = chord and label.numeral and label.numeral.inversion == 2 and not chord.seventh
    return _root(label) == root or bool(six_four and chord and chord.bass == root)


def _key(kind: str, before: Label, final: Label) -> Key | None:
    """Return the key in which two chords would be a cadence of a type."""
    root = _root(before if kind in ("deceptive", "evaded") else final)
    if not (root and final.key and final.chord):
        return None
    tonic = root if kind in (PERFECT, IMPERFECT, "plagal") else PitchClass(root.fifths - 1)
    for label in final, before:
        if label.key and label.numeral:
            for key in label.key, label.numeral.read_in(label.key):
                if key.tonic == tonic:
                    return key
    if tonic == final.chord.root:
        return Key(tonic, "minor" if final.chord.triad is Triad.MINOR else "major")
    if not final.key.holds(tonic):
        return None
    return Key(tonic, "minor" if final.key.holds(tonic + m3) else "major")


def _type(wanted: str, before: Label, final: Label, key: Key, tonic_on_top: bool) -> str:
    """Return the type by the rules. A dominant may be evaded by any chord, even the tonic."""
    first, last = unapplied(before.in_key(key)), unapplied(final.in_key(key))
    if wanted == "evaded":
        return wanted if (first.root, first.triad) == (P5, Triad.MAJOR) else "other"
    if last.seventh and last.root == P1:
        return "other"
    return cadence_type(first, last, key, tonic_on_top)


def _figures(before: Label | None, final: Label, key: Key) -> str:
    return " ".join(label.in_key(key).figure or "" for label in (before, final) if label)
