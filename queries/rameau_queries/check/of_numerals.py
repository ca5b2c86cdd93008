"""The rule about the student's own Roman numerals."""

from collections.abc import Iterator
from itertools import groupby

from rameau import Analysis, Label, Span
from rameau.theory import MEMBERS
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding, chord_notes, key_in_words, listed, the
from rameau_queries.check.fitting import misfit
from rameau_queries.check.passages import Passage
from rameau_queries.check.verdicts import Verdict


def numerals(exercise: Exercise) -> Iterator[Finding]:
    """A Roman numeral does not describe the notes, or chords have none where others do."""
    reading = exercise.reading
    for verdict in exercise.verdicts:
        if verdict.fault and not verdict.wrong_note:
            yield from _wrong_numerals(verdict, reading)
        elif not verdict.label.chord and exercise.has_slips:
            passage = verdict.passage
            message = f"The numeral here cannot be read.{_right(passage, reading, verdict.label)}"
            yield _finding(passage, message, "unreadable")
    yield from _wrong_keys(exercise)
    yield from _unlabelled(exercise)


def _finding(passage: Passage, message: str, kind: str = "plain") -> Finding:
    notes = passage.segments[0].notes[::-1]
    return Finding(notes, "all", message, kind, (passage.start, passage.end))


def _spans(passage: Passage, reading: Analysis) -> list[Span]:
    """Return the reading's chords during a passage, cut to its length."""
    spans = dict.fromkeys(reading.span_at(max(s.start, passage.start)) for s in passage.segments)
    return [
        Span(max(span.start, passage.start), min(span.end, passage.end), span.label)
        for span in spans
        if span and span.label.chord
    ]


def _wrong_numerals(verdict: Verdict, reading: Analysis) -> Iterator[Finding]:
    """Yield a finding for the first chord under a label that it does not fit, and for later ones.

    A label lasts until the next, so one that is right at first has a later chord with none.
    """
    whole, label = verdict.passage, verdict.label
    parts = [Passage(whole.piece, start, end) for start, end, _ in _spans(whole, reading)]
    wrong = [(part, fault) for part in parts if (fault := misfit(label, part))]
    if wrong and wrong[0][0].start > whole.start:
        wrong = [(part, fault) for part, fault in wrong if fault.kind != "bass"] or wrong
        for part, _ in wrong:
            right = _right(part, reading, label)
            yield _finding(part, f"The chord changes here, and is no longer {label.figure}.{right}")
    else:
        first = parts[0] if wrong else whole
        reason = _reason(verdict._replace(fault=wrong[0][1]) if wrong else verdict)
        yield _finding(first, f"{reason}{_right(first, reading, label)}")


def _reason(verdict: Verdict) -> str:
    label, fault = verdict.label, verdict.fault
    assert fault and label.chord and label.key
    name = (
        label.figure
        if label.key == verdict.key
        else f"In {key_in_words(label.key)}, {label.figure}"
    )
    if fault.kind == "bass":
        found = fault.notes[0].pitch.pitch_class
        member = label.chord.by_sound.get(found.tempered, MEMBERS[0])
        return f"{name} needs {fault.wanted} in the bass, but the bass has {found}, the {member}."
    chord = f"{name} is {chord_notes(label.chord)}"
    if fault.kind == "missing":
        return f"{chord}, but no voice has {fault.wanted}."
    firsts = {note.pitch.pitch_class: note for note in fault.notes[::-1]}
    having = listed([f"{the(note.voice)} has {pitch}" for pitch, note in firsts.items()][:3])
    return f"{chord}, but {having}."


def _right(passage: Passage, reading: Analysis, written: Label) -> str:
    """Return a sentence that names the chord of a passage, if one fits it."""
    span = reading.span_at(passage.start)
    label = span.label if span else Label()
    if not (span and label.key and label.chord and label.chord != written.chord):
        return ""
    if misfit(label, Passage(passage.piece, passage.start, min(span.end, passage.end))):
        return ""
    key = f" in {key_in_words(label.key)}" if label.key != written.key else ""
    over = f" over {label.chord.bass}" if label.chord.inversion else ""
    return f" The notes, {chord_notes(label.chord)}{over}, are {label.figure}{key}."


def _wrong_keys(exercise: Exercise) -> Iterator[Finding]:
    """Yield one finding for each stretch whose numerals agree with each other, in a wrong key."""
    by_key = groupby(exercise.verdicts, lambda v: (v.named_key, v.label.key, bool(v.heard_key)))
    for (named, meant, astray), run in by_key:
        verdicts = list(run)
        first, wrong = verdicts[0], sum(bool(verdict.fault) for verdict in verdicts)
        if not meant or 2 * wrong > len(verdicts):
            continue
        if astray:
            heard = verdicts[-1].key
            message = (
                f"The numerals from here are those of {key_in_words(meant)}, "
                f"but the music is in {key_in_words(heard)}."
            )
            yield _finding(
                first.passage,
                message + _right(first.passage, exercise.reading, Label(meant)),
                "key",
            )
        elif meant != named:
            message = (
                f"The numerals from here are right in {key_in_words(meant)}, "
                f"but the last key that is named is {key_in_words(named)}."
            )
            yield _finding(first.passage, message, "key")


def _unlabelled(exercise: Exercise) -> Iterator[Finding]:
    """Yield a finding for the chords before the first numeral, and for those after the last."""
    if not exercise.verdicts:
        return
    piece = exercise.reading.piece
    before = Passage(piece, 0, exercise.verdicts[0].passage.start)
    after = Passage(piece, exercise.verdicts[-1].passage.end, piece.segments[-1].end)
    for passage in before, after:
        segments = passage.segments if passage.start < passage.end else ()
        if chord := next((s for s in segments if len(s.pitch_classes) > 2), None):
            passage = Passage(piece, max(chord.start, passage.start), passage.end)
            right = _right(passage, exercise.reading, Label(exercise.verdicts[0].key))
            yield _finding(passage, f"The chords from here have no numerals.{right}", "missing")
