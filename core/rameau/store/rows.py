"""Pieces and analyses as rows, in the order of the columns in `schema`.

Degrees, intervals and the ends of notes are worked out here, exactly, so that SQL need not.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from itertools import repeat, zip_longest
from operator import add

from rameau.analyzers.opening_key import opening_key
from rameau.model.analysis import Analysis, Span
from rameau.model.bars import BarMap
from rameau.model.dates import year_of
from rameau.model.key import degree_name
from rameau.model.label import Label
from rameau.model.label_equivalence import plain_numeral
from rameau.model.layers import Line, Lines, Phrases, Roles
from rameau.model.note import start_of
from rameau.model.piece import Piece
from rameau.model.pitch import Interval, PitchClass
from rameau.model.tree import Tree
from rameau.store.schema import LINE_COLUMNS, Row

_NO_LABEL = Label()
_NO_NEXT_NOTE: Row = None, None, None
_FIGURES = ("5 3", "6", "6 4"), ("7", "6 5", "4 3", "4 2")
"""Of a triad and of a seventh chord, by inversion."""
_SCALES = {"major": {*"1234567"}, "minor": {*"124567", "b3", "b6", "b7"}}


class _Moments(dict[int, tuple[int, float, str, float]]):
    """By tick, the bar's number, the beat, the bar's name and the metrical weight."""

    def __init__(self, bars: BarMap) -> None:
        self._bars = bars

    def __missing__(self, tick: int) -> tuple[int, float, str, float]:
        bar, beat = self._bars.position(tick)
        weight = self._bars.strength(tick)
        found = self[tick] = bar.number, _as_float(beat), bar.name, _as_float(weight)
        return found


def _as_float(fraction: Fraction) -> float:
    numerator, denominator = fraction.as_integer_ratio()  # `float` takes thrice as long.
    return numerator / denominator


def _moments(piece: Piece) -> _Moments:
    if "moments" not in piece.memo:
        piece.memo["moments"] = _Moments(piece.bars)
    moments: _Moments = piece.memo["moments"]
    return moments


def placing(piece: Piece, exact: bool = False) -> Callable[[int, int], tuple[Row, Row]]:
    """Return a function from a start and an end to the values of `PLACE` and `PLACE_DETAILS`.

    If `exact`, times are fractions.
    """
    moments, ticks = _moments(piece), _quarter(piece, exact)

    def place(start: int, end: int) -> tuple[Row, Row]:
        number, beat, name, _ = moments[start]
        return (number, beat, start / ticks, (end - start) / ticks), (end / ticks, name)

    return place


def _quarter(piece: Piece, exact: bool) -> Fraction | int:
    return Fraction(piece.bars.resolution) if exact else piece.bars.resolution


def piece_row(piece: Piece) -> Row:
    voices = [voice.name for voice in piece.voices]
    time = str(piece.bars.bars[0].meter), piece.bars.resolution
    said, key = dict(piece.metadata), opening_key(piece)
    about = year_of(said), said.get("genre"), said.get("region"), key and str(key), said
    return (
        piece.title,
        piece.composer,
        voices,
        *time,
        *about,
        len({bar.number for bar in piece.bars}),
    )


def note_rows(piece: Piece, lines: Lines | None = None, exact: bool = False) -> Iterator[Row]:
    """Yield a row for each note. Without `lines`, the columns that need them are empty."""
    moments, ticks = _moments(piece), _quarter(piece, exact)
    segments = {segment.start: segment.number for segment in piece.segments}
    in_lines = _line_rows(lines) if lines else repeat((None,) * (len(LINE_COLUMNS) - 1))
    for note, in_line in zip(piece.notes, in_lines, strict=False):
        number, pitch, voice, start, end = note[:5]
        measure, beat, measure_name, strength = moments[start]
        yield (
            measure,
            beat,
            start / ticks,
            (end - start) / ticks,
            number,
            voice.name,
            pitch.name,
            _pitch_class_name(pitch.fifths),
            pitch.midi,
            segments[start],
            strength,
            note.fermata,
            *in_line,
            end / ticks,
            measure_name,
        )


def _line_rows(lines: Lines) -> Iterator[Row]:
    """Yield each note's values from `next_note` to `in_bass`."""
    top, bass = ({note.number for note in line} for line in (lines.top, lines.bass))
    lowest = {note.number: name for name, notes in lines.parts.items() for note in notes}
    following = lines.in_parts.links.following
    for note in lines.piece.notes:
        number, pitch, in_line = note.number, note.pitch, lines.in_line(note)
        line, onward = in_line.voice.name, _NO_NEXT_NOTE
        if after := following.get(in_line.number):
            other = after.pitch
            interval = _interval_name(other.fifths - pitch.fifths, other.position - pitch.position)
            onward = lines.original(after).number, interval, other.midi - pitch.midi
        shared_with = lowest[number] if lowest.get(number, line) != line else None
        yield *onward, line, shared_with, number in top, number in bass


@cache
def _pitch_class_name(fifths: int) -> str:
    return str(PitchClass(fifths))


@cache
def _interval_name(fifths: int, steps: int | None = None) -> str:
    """Return the name of an interval. Without its steps, it is the one within an octave upwards."""
    if steps is None:
        return str(Interval.of_fifths(fifths))
    return str(Interval(fifths, (steps - 4 * fifths) // 7))


def phrase_note_rows(piece: Piece, phrases: Phrases) -> Iterator[Row]:
    """Yield each phrase's range of notes. A note that two phrases share goes to the later."""
    for number, (phrase, following) in enumerate(zip_longest(phrases, phrases[1:]), 1):
        end = min(phrase.end, following.start) if following else phrase.end
        first, stop = (bisect_left(piece.notes, tick, key=start_of) for tick in (phrase.start, end))
        yield number, first + 1, stop


def segment_rows(piece: Piece, exact: bool = False) -> Iterator[Row]:
    place, moments = placing(piece, exact), _moments(piece)
    for segment in piece.segments:
        where, details = place(segment.start, segment.end)
        pitches, strength = [note.pitch.name for note in segment.notes], moments[segment.start][3]
        yield *where, segment.number, pitches[0], pitches, strength, segment.fermata, *details


@lru_cache(maxsize=4096)
def _label_values(label: Label | None) -> Row:
    """Return a label's key, mode, numeral, root, quality, inversion and applied_to."""
    label = label or _NO_LABEL
    key, chord = label.key, label.chord
    target = label.numeral and label.numeral.applied_to
    return (
        key and str(key),
        key and key.mode,
        label.figure,
        chord and chord.root and str(chord.root),
        chord and chord.quality,
        chord and chord.inversion,
        target and key and target.text(key.mode),
    )


_label_name = lru_cache(maxsize=4096)(Label.__str__)


def _label_row(label: Label | None) -> Row:
    """Return the values of `LABEL`. The confidence is not cached, as equal labels differ in it."""
    if not label or label.confidence is None:
        return *_label_values(label), None, None, None
    others = list(map(_label_name, label.runners_up))
    confidences = [other.confidence for other in label.runners_up]
    return *_label_values(label), label.confidence, others, confidences


def analysed_piece_row(piece: Piece, analysis: Analysis | None, fit: float | None) -> Row:
    key, source = (analysis.key, analysis.source) if analysis else (None, None)
    return *piece_row(piece), *_label_values(Label(key))[:2], source, fit and round(fit, 3)


def analysed_note_rows(
    piece: Piece, lines: Lines | None, analysis: Analysis | None, roles: Roles | None
) -> Iterator[Row]:
    return map(add, note_rows(piece, lines), _note_labels(piece, analysis, roles))


def _note_labels(piece: Piece, analysis: Analysis | None, roles: Roles | None) -> Iterator[Row]:
    """Yield the analysed columns of each note. The notes of one span share most of them."""
    names: Iterable[str | None] = repeat(None)
    if roles:
        names = roles.names if roles.piece is piece else map(roles.__getitem__, piece.notes)
    source, end = analysis and analysis.source, -1
    for note, role in zip(piece.notes, names, strict=False):
        if note.start >= end:
            span = analysis.span_at(note.start) if analysis else None
            _, end, label = span or (0, 0, _NO_LABEL)
            key, mode, numeral, _, quality, *_ = _label_values(label)
            tonic, root = label.key and label.key.tonic, label.chord and label.chord.root
        degree = tonic and degree_name(note.pitch.fifths - tonic.fifths)
        above = root and _interval_name(note.pitch.fifths - root.fifths)
        yield key, mode, degree, numeral, role, quality, above, label.confidence, source


@lru_cache(maxsize=4096)
def _harmony(label: Label) -> str | None:
    if not (label.key and label.numeral) or label.numeral.triad.is_augmented_sixth:
        return label.figure
    plain = replace(plain_numeral(label.numeral, label.key), inversion=0, cadential=False)
    return plain.text(label.key.mode)


def chord_rows(analysis: Analysis, top: Line) -> Iterator[Row]:
    previous_end = None
    spans, place = analysis.spans, placing(analysis.piece)
    for span, following, harmony in zip_longest(spans, spans[1:], analysis.harmonies):
        label = span.label
        if not (label.chord or label.non_chord_tones):
            continue
        where, details = place(span.start, span.end)
        next_key, _, next_numeral = _label_values(following and following.label)[:3]
        pivot = next((x for x in label.alternatives if x.key != label.key), None)
        pivot_values: Row = (None,) * 3
        if pivot and pivot.key:
            in_old_key = pivot if harmony is label else harmony.in_key(pivot.key)
            pivot_values = str(pivot.key), pivot.figure, _harmony(in_old_key)
        follows = previous_end == span.start and span.start not in analysis.piece.bars.jumps
        context = next_numeral, next_key, _harmony(harmony), *pivot_values, follows
        fundamental = *_label_values(harmony)[3:5], harmony is not label
        outer = *_outer_voices(span, top), _is_chromatic(label)
        yield *where, *_label_row(label), *context, analysis.source, *details, *fundamental, *outer
        previous_end = span.end


@lru_cache(maxsize=4096)
def _is_chromatic(label: Label) -> bool | None:
    key, chord = label.key, label.chord
    if not (key and chord):
        return None
    return any(key.degree(member) not in _SCALES[key.mode] for member in chord.members)


def _outer_voices(span: Span, top: Line) -> Row:
    """Return a chord's bass_degree, top_degree and figures."""
    key, chord = span.label.key, span.label.chord
    if not chord:
        return None, None, None
    first = bisect_right(top, span.start, key=start_of)
    notes = top[max(0, first - 1) : bisect_left(top, span.end, key=start_of)]
    heard, members = [note.pitch for note in notes if note.end > span.start], chord.by_sound
    pitch = next((pitch for pitch in heard if pitch.midi % 12 in members), next(iter(heard), None))
    return (
        key and chord.bass and key.degree(chord.bass),
        key and pitch and key.degree(pitch.pitch_class),
        None if chord.inversion is None else _FIGURES[len(members) > 3][chord.inversion],
    )


def label_rows(analysis: Analysis) -> Iterator[Row]:
    place = placing(analysis.piece)
    for segment, label in zip(analysis.piece.segments, analysis.labels, strict=True):
        where, details = place(segment.start, segment.end)
        yield *where, segment.number, *_label_row(label), analysis.source, *details


def tree_rows(tree: Tree) -> Iterator[Row]:
    melody, place = tree.melody, placing(tree.melody.piece)
    for node in tree.nodes:
        where, details = place(melody.edges[node.first], melody.edges[node.last + 1])
        head, rank = melody.notes[node.head], (node.is_primary, node.height, node.depth, node.level)
        yield *node[:2], head.number, head.pitch.name, *rank, *where, tree.source, *details
