"""The rule that a realisation follows its figured bass."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rameau import Analysis, Note, Piece, PitchClass
from rameau.theory import (
    A4,
    M6,
    P5,
    FiguredInterval,
    d5,
    figured_intervals,
    lowest_of_part,
    m3,
    placed_figures,
)
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding, listed, spelled, the
from rameau_queries.check.naming import is_complete, plain_chord
from rameau_queries.check.passages import Passage

_ORDINALS = ["octave", "second", "third", "fourth", "fifth", "sixth", "seventh", "octave", "ninth"]
_SIGNS = str.maketrans("#bn", "♯♭♮")


class Asked(NamedTuple):
    """What one figure asks for, or a bass note that has none."""

    passage: Passage
    text: str
    bass: Note
    intervals: Sequence[FiguredInterval]
    held: frozenset[PitchClass] = frozenset()
    """The notes of the chord before, if a line continues some of them."""

    @property
    def tones(self) -> set[PitchClass]:
        return {self.bass.pitch.pitch_class, *self.held, *(each.pitch for each in self.intervals)}

    @property
    def name(self) -> str:
        if not self.text:
            return f"{self.bass.pitch.pitch_class} with no figure"
        figure = "/".join(self.text.translate(_SIGNS).split())
        return f"{'The line' if figure == '_' else figure} over {self.bass.pitch.pitch_class}"


class Breach(NamedTuple):
    finding: Finding
    in_the_figure: bool
    """False for a slip that would be one under any figure, such as a stray note."""


def figures(exercise: Exercise) -> Iterator[Finding]:
    """The notes do not follow the figured bass. A bass note with no figure takes 5/3."""
    return (each.finding for each in breaches(exercise) if each.in_the_figure)


def breaches(exercise: Exercise) -> Iterator[Breach]:
    """Yield at most one breach for each figure, and for each bass note with none."""
    for on_one_note in _by_bass_note(exercise):
        passages = [asked.passage for asked in on_one_note]
        whole = Passage(passages[0].piece, passages[0].start, passages[-1].end)
        for asked in on_one_note:
            if breach := _breach(asked, on_one_note, whole, exercise.reading):
                yield breach


def figured_piece(exercise: Exercise) -> Piece:
    """Return the exercise with its figures or, if it has none, with those that were set."""
    piece, given = exercise.layers.piece, exercise.given
    if not given or any(each.kind == "figure" for each in piece.notation.annotations):
        return piece
    staff, ticks = len(piece.notation.staves) - 1, piece.bars.resolution
    annotations = tuple(
        each._replace(start=each.start * ticks // given.bars.resolution, staff=staff)
        for each in given.notation.annotations
        if each.kind == "figure"
    )
    return replace(piece, notation=replace(piece.notation, annotations=annotations))


def _by_bass_note(exercise: Exercise) -> Iterator[list[Asked]]:
    """Yield what is asked over each bass note. Given figures do not hold over a changed one."""
    piece, voices = figured_piece(exercise), exercise.reading.piece
    placed = [figure for figure in placed_figures(piece) if figure.bass]
    if not placed:
        return
    staff = placed[0].annotation.staff
    texts = {f.start: f.annotation.text for f in placed if f.annotation.staff == staff}
    # A composer's continuo, which only doubles the voices, leaves many a sixth unfigured.
    parts = {each.part for each in voices.notation.staves}
    is_continuo = piece.notation.staves[staff].part not in parts
    set_notes = (
        exercise.given.notes if exercise.given and piece is not exercise.layers.piece else ()
    )
    kept = {(note.onset, note.pitch.pitch_class) for note in set_notes}
    before: Asked | None = None
    for bass, start, end in _bass_notes(piece, staff):
        signatures = (k for k in piece.notation.key_signatures if k.staff == staff)
        sharps = max(((k.start, k.sharps) for k in signatures if k.start <= start), default=(0, 0))
        starts = sorted({start, *(tick for tick in texts if start <= tick < end)})
        on_one_note = []
        for tick, until in zip(starts, [*starts[1:], end], strict=True):
            text = texts.get(tick, "")
            intervals = figured_intervals(text, bass.pitch.pitch_class, sharps[1])
            held = frozenset(before.tones if before and "_" in text else ())
            before = Asked(Passage(voices, tick, until), text, bass, intervals, held)
            on_one_note.append(before)
        is_changed = kept and (bass.onset, bass.pitch.pitch_class) not in kept
        if not is_changed and (not is_continuo or any(asked.text for asked in on_one_note)):
            yield on_one_note


def _bass_notes(piece: Piece, staff: int) -> list[tuple[Note, int, int]]:
    """Return each lowest note of a staff's part, with the ticks between which it is that."""
    found: list[tuple[Note, int, int]] = []
    for segment in piece.segments:
        if bass := lowest_of_part(piece, staff, segment):
            start = found.pop()[1] if found and found[-1][0] is bass else segment.start
            found.append((bass, start, segment.end))
    return found


def _breach(
    asked: Asked, on_one_note: Sequence[Asked], whole: Passage, reading: Analysis
) -> Breach | None:
    """Return how a passage fails its figure. Figures on one note may be met anywhere over it."""
    passage = asked.passage
    if not passage.segments or not (asked.text or _bears_a_chord(asked)):
        return None
    tones = {tone for other in on_one_note for tone in other.tones} | _optional(asked)
    asked = asked._replace(intervals=[_as_meant(i, asked, reading) for i in asked.intervals])
    tones |= asked.tones
    for interval in asked.intervals:
        wrong = _with_other_accidental(interval, passage, tones)
        if wrong and interval.pitch not in whole.pitch_classes:
            found = f"{the(wrong[0].voice)} has {spelled(wrong[0].pitch.pitch_class)}"
            message = f"{asked.name} asks for {spelled(interval.pitch)}, but {found}."
            return Breach(_finding(wrong, message, passage, "accidental"), bool(interval.sign))
    strict = _is_plain(passage) and passage.beats >= 1
    strays = passage.strays({tone.tempered for tone in tones}, strict)
    strays = [note for note in strays if not _is_late_seventh(note, asked)]
    lacking = [i for i in asked.intervals if i.written and i.pitch not in whole.pitch_classes]
    if not strays and len(lacking) == 1 and _may_lack(lacking[0], asked, whole):
        lacking = []
    if not (lacking or strays):
        return None
    wanted = listed([f"{_ordinal(i.number)} ({i.pitch})" for i in _top_down(asked.intervals)])
    faults = [f"no voice has {' or '.join(str(i.pitch) for i in lacking)}"] if lacking else []
    faults += [f"{the(note.voice)} has {note.pitch.pitch_class}" for note in strays[:2]]
    wanted = wanted or listed(sorted(map(str, asked.held)))
    message = f"{asked.name} asks for {wanted}, but {listed(faults)}."
    notes = strays or passage.segments[0].notes[::-1]
    finding = _finding(notes, message, passage, "plain" if asked.text else "unfigured")
    return Breach(finding, bool(lacking) or _is_plain(passage))


def _as_meant(interval: FiguredInterval, asked: Asked, reading: Analysis) -> FiguredInterval:
    """Return an interval with the accidental that sounds, if that goes without saying.

    It does where the signature would give a diminished third, or an imperfect fifth that is not
    written, and where the note belongs to the key of the moment, as its leading note does.
    """
    bass, heard = asked.bass.pitch.pitch_class, asked.passage.pitch_classes
    others = [note for note in heard if note.letter == interval.pitch.letter]
    if interval.sign or interval.pitch in heard or len(others) != 1:
        return interval
    [note], span = others, reading.span_at(asked.passage.start)
    is_usual = (note - bass == m3 and interval.pitch.fifths < note.fifths) or (
        note - bass == P5 and not interval.written
    )
    in_key = span and span.label.key and span.label.key.holds(note)
    return interval._replace(pitch=note) if is_usual or in_key else interval


def _finding(notes: Sequence[Note], message: str, passage: Passage, kind: str) -> Finding:
    every = len(notes) == len(passage.segments[0].notes)
    voices = "all" if every else ", ".join(dict.fromkeys(note.voice.name for note in notes))
    return Finding(tuple(notes), voices, message, kind, (passage.start, passage.end))


def _bears_a_chord(asked: Asked) -> bool:
    """Return whether a bass note with no figure has a chord of its own, and does not just pass."""
    passage, first = asked.passage, asked.passage.segments[0]
    upper = {note.pitch.pitch_class for note in first.struck} - {asked.bass.pitch.pitch_class}
    return bool(upper) and asked.bass.start == first.start and passage.piece.position(first).on_beat


def _is_plain(passage: Passage) -> bool:
    chord = plain_chord(passage.segments[0])
    return bool(chord and is_complete(chord, passage.segments[0]))


def _optional(asked: Asked) -> set[PitchClass]:
    """Return the notes that custom lets a player add to a figure.

    They are the sixth to a diminished fifth, the second to an augmented fourth, the fourth to a
    major sixth over a minor third, and the third and fifth to a suspension that is typed as 4 3.
    A stroke through a 5 raises it for some, and lowers it for others.
    """
    bass, passage = asked.bass.pitch.pitch_class, asked.passage
    sizes = {each.pitch - bass for each in asked.intervals}
    steps = set()
    if d5 in sizes and not any(size.steps == 6 for size in sizes):
        steps.add(5)
    if A4 in sizes:
        steps |= {1, 5}
    if sizes == {m3, M6} and asked.intervals[0].sign:
        steps.add(3)
    if any((each.number, each.sign) == (5, "/") for each in asked.intervals):
        steps.add(4)
    written = [each for each in asked.intervals if each.written]
    if len(written) == 2 and written[0].number == written[1].number + 1:
        both = {each.pitch for each in written}
        steps |= set() if any(both <= s.pitch_classes for s in passage.segments) else {2, 4}
    return {note for note in passage.pitch_classes if (note - bass).steps in steps}


def _is_late_seventh(note: Note, asked: Asked) -> bool:
    """Return whether a note is a seventh that joins a triad after its bass has been struck."""
    is_seventh = (note.pitch - asked.bass.pitch).simple.steps == 6
    late = note.start > asked.bass.start or bool(asked.held)
    return is_seventh and late and all(each.number in (3, 5, 8) for each in asked.intervals)


def _may_lack(interval: FiguredInterval, asked: Asked, whole: Passage) -> bool:
    """Return whether a figure is met without one of its intervals.

    A chord in root position may lack its fifth, and so may 6/4/2, where that is the sixth. A chord
    that is shorter than a beat may lack its sixth, or any one of several figures, if it is off the
    beat or has that note just beside it.
    """
    numbers, several = {each.number for each in asked.intervals}, len(asked.text.split()) > 1
    if (interval.number, interval.sign) == (5, "/"):
        return any(note.letter == interval.pitch.letter for note in whole.pitch_classes)
    if interval.sign:
        return False
    nearby = Passage(whole.piece, whole.start - 1, whole.end + 1).pitch_classes
    off_beat = not whole.piece.bars.position(whole.start).on_beat
    passes = whole.beats < 1 and (off_beat or interval.pitch in nearby)
    if passes and (several or (interval.number == 6 and len(whole.pitch_classes) < 3)):
        return True
    is_fifth = interval.number == (6 if 2 in numbers else 5)
    return several and is_fifth and (2 in numbers or 6 not in numbers)


def _with_other_accidental(
    interval: FiguredInterval, passage: Passage, tones: set[PitchClass]
) -> list[Note]:
    same_letter = (n for n in passage.notes if n.pitch.pitch_class.letter == interval.pitch.letter)
    return [note for note in same_letter if note.pitch.pitch_class not in tones]


def _top_down(intervals: Sequence[FiguredInterval]) -> list[FiguredInterval]:
    return sorted(intervals, key=lambda interval: -interval.number)


def _ordinal(number: int) -> str:
    name = _ORDINALS[(number - 7 if number > len(_ORDINALS) else number) - 1]
    return f"an {name}" if name == "octave" else f"a {name}"
