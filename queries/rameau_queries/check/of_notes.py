"""The rule about wrong accidentals and stray notes."""

from collections.abc import Iterator, Sequence

from rameau import Analysis, Chord, Key, Label, Note, PitchClass, Span, Triad
from rameau.theory import M7, P4, P5, departure, m2, m3, m6, m7, move, neighbours
from rameau_queries.check import of_figures
from rameau_queries.check.blame import is_wrong_note
from rameau_queries.check.chromatic import diatonic, in_scale, leads_on
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import (
    Finding,
    chord_notes,
    in_key,
    key_in_words,
    names,
    spelled,
    the,
)
from rameau_queries.check.fitting import Misfit, misfit
from rameau_queries.check.naming import plain_chord, spelled_chord
from rameau_queries.check.passages import Passage

_RESPELLED = Triad.DIMINISHED, Triad.AUGMENTED, Triad.GERMAN, Triad.SWISS, Triad.FRENCH


def wrong_notes(exercise: Exercise) -> Iterator[Finding]:
    """An accidental is wrong or missing, or a note is neither in the chord nor a non-chord tone."""
    breaches = list(of_figures.breaches(exercise))
    told = {note for each in breaches if each.in_the_figure for note in each.finding.notes}
    slips = [
        _against_label(v.fault, v.label) for v in exercise.verdicts if v.fault and v.wrong_note
    ]
    slips += (each.finding._replace(ticks=None) for each in breaches if not each.in_the_figure)
    if exercise.is_chordal:
        slips += _against_key(exercise)
    for finding in slips:
        if told.isdisjoint(finding.notes):
            told.update(finding.notes)
            yield finding._replace(kind="accidental" if finding.kind == "accidental" else "plain")


def _finding(notes: Sequence[Note], message: str, kind: str = "accidental") -> Finding:
    return Finding(tuple(notes), names(*dict.fromkeys(n.voice for n in notes)), message, kind)


def _against_label(fault: Misfit, label: Label) -> Finding:
    assert label.chord and label.key
    note, chord = fault.notes[0], in_key(label)
    if fault.kind == "accidental":
        assert fault.wanted
        wanted, found = spelled(fault.wanted), spelled(note.pitch.pitch_class)
        message = f"{chord} needs {wanted}, but {the(note.voice)} has {found}."
        return _finding(fault.notes, message)
    message = (
        f"{note.pitch} does not belong to {chord} ({chord_notes(label.chord)}), "
        "and does not move as a non-chord tone would."
    )
    return _finding(fault.notes, message, "plain")


def _against_key(exercise: Exercise) -> Iterator[Finding]:
    """Yield the slips that show with no numeral or figure to compare the notes with."""
    reading = exercise.reading
    labelled = {v.passage.start for v in exercise.verdicts if v.stands}
    for index, span in enumerate(reading.spans):
        passage, label = Passage(reading.piece, span.start, span.end), span.label
        if not (label.key and label.chord and passage.segments):
            continue
        following = reading.spans[index + 1 : index + 3]
        if fault := misfit(label, passage):
            yield from _in_no_chord(fault, label, passage)
        else:
            if not (span.start in labelled and label.numeral and label.numeral.applied_to):
                yield from _unraised(passage, label, following)
            yield from _misspelled(passage, label)
            if span.start not in labelled:
                yield from _foreign_chord(passage, label, following)
        yield from _clashes(passage, label)
        yield from _foreign_ornaments(passage, label, reading)


def _in_no_chord(fault: Misfit, label: Label, passage: Passage) -> Iterator[Finding]:
    """Yield a note that keeps the others from being any chord for a whole beat."""
    assert label.key
    for note in fault.notes[:1] if fault.kind != "bass" else ():
        held = Passage(passage.piece, max(note.start, passage.start), min(note.end, passage.end))
        if held.beats < 1 or any(map(plain_chord, held.segments)):
            continue
        if is_wrong_note(fault, label, label.key, passage):
            yield _against_label(fault, label)
        else:
            heard = dict.fromkeys(each.pitch.pitch_class for each in held.segments[0].notes)
            message = (
                f"{'–'.join(map(str, heard))} is no chord, and {note.pitch} does not move as a "
                "non-chord tone would."
            )
            yield _finding([note], message, "plain")._replace(ticks=(held.start, held.end))


def _having(passage: Passage, name: PitchClass) -> list[Note]:
    return [note for note in passage.notes if note.pitch.pitch_class == name]


def _unraised(passage: Passage, label: Label, following: Sequence[Span]) -> Iterator[Finding]:
    """Yield the flat seventh of a chord that stands where a dominant would."""
    key, chord = label.key, label.chord
    assert key and chord
    notes = _having(passage, key.tonic + m7)
    if notes and _stands_for_dominant(chord, key, notes, passage, following):
        message = (
            f"The dominant of {key_in_words(key)} needs the leading note, "
            f"{spelled(key.tonic + M7)}, but {the(notes[0].voice)} has {spelled(key.tonic + m7)}."
        )
        yield _finding(notes, message)


def _stands_for_dominant(
    chord: Chord, key: Key, sevenths: Sequence[Note], passage: Passage, following: Sequence[Span]
) -> bool:
    """Return whether v or VII goes on as V or viio would. A descending line may keep its v6."""
    piece, reached = passage.piece, following[0].label.chord if following else None
    if passage.end in piece.fermata_ends and following:
        return False
    to_tonic = bool(reached and reached.root == key.tonic and reached.inversion != 2)
    rises = to_tonic and any(move(*departure(piece, note)) == "up" for note in sevenths)
    if (chord.root, chord.triad) == (key.tonic + m7, Triad.MAJOR):
        return rises and bool(chord.inversion or chord.seventh)
    if (chord.root, chord.triad) != (key.tonic + P5, Triad.MINOR):
        return False
    if not reached or rises:
        return True
    closes = len(following) == 1 or following[0].end in piece.fermata_ends
    is_corrected = (reached.root, reached.triad) == (chord.root, Triad.MAJOR)
    is_deceptive = bool(chord.seventh) and reached.root == key.tonic + m6
    return (to_tonic and closes) or (
        not chord.inversion and (to_tonic or is_corrected or is_deceptive)
    )


def _misspelled(passage: Passage, label: Label) -> Iterator[Finding]:
    """Yield a note that sounds right and is spelled otherwise, where the others are as expected."""
    assert label.chord and label.key
    members = label.chord.members
    if label.chord.triad in _RESPELLED or len(members.keys() & passage.pitch_classes) < 2:
        return
    for member in members:
        alike = [n for n in passage.notes if n.pitch.midi % 12 == member.tempered]
        if notes := [
            note
            for note in alike
            if note.pitch.pitch_class != member and note.start >= passage.start
        ]:
            written = notes[0].pitch.pitch_class
            message = (
                f"In {label.figure} of {key_in_words(label.key)}, {written} is spelled {member}."
            )
            yield _finding(notes, message)


def _clashes(passage: Passage, label: Label) -> Iterator[Finding]:
    """Yield a foreign note that sounds together with the key's own form of it."""
    assert label.key and label.chord
    for segment in passage.segments:
        for note in segment.notes:
            name = note.pitch.pitch_class
            if in_scale(name, label.key) or name in label.chord.members:
                continue
            right = diatonic(name, label.key)
            other = next((n for n in segment.notes if n.pitch.pitch_class == right), None)
            if other and passage.piece.bars.position(max(note.start, other.start)).on_beat:
                clash = f"clashes with {the(other.voice)}'s {right}"
                message = f"{spelled(name)} is not in {key_in_words(label.key)}, and {clash}."
                yield _finding([note], message)


def _foreign_chord(passage: Passage, label: Label, following: Sequence[Span]) -> Iterator[Finding]:
    """Yield the one foreign note of a chord that does not behave as a chromatic chord does."""
    key, chord = label.key, label.chord
    assert key and chord
    heard = frozenset(chord.members.keys() & passage.pitch_classes)
    foreign = [name for name in heard if not key.holds(name)]
    if len(foreign) != 1 or passage.beats < 1 or _is_usual(label, passage, foreign[0], following):
        return
    right, notes = diatonic(foreign[0], key), _having(passage, foreign[0])
    bass = right if chord.bass == foreign[0] else chord.bass
    if bass and spelled_chord(heard - {foreign[0]} | {right}, bass):
        message = (
            f"{spelled(foreign[0])} is not in {key_in_words(key)}, and does not lead on as a "
            f"chromatic note would: {the(notes[0].voice)} should have {spelled(right)}."
        )
        yield _finding(notes, message)


def _is_usual(label: Label, passage: Passage, name: PitchClass, following: Sequence[Span]) -> bool:
    """Return whether a chromatic chord is a Picardy third, or resolves as its kind should."""
    key, numeral, chord, piece = label.key, label.numeral, label.chord, passage.piece
    assert key and chord and chord.root
    ends_phrase = not following or passage.end in piece.fermata_ends
    if chord.triad is Triad.MAJOR and not chord.seventh and ends_phrase:
        return bool(following) or chord.root in (key.tonic, key.tonic + P5)
    if numeral and numeral.applied_to and numeral.is_dominant:
        target = numeral.read_in(key).tonic
        roots = {span.label.chord.root for span in following if span.label.chord}
        if roots & {target, target + m6, target + -m3}:
            return True
    if chord.triad.is_augmented_sixth or (chord.root, chord.triad) == (key.tonic + m2, Triad.MAJOR):
        return True
    if any(in_scale(name, other) for other in _keys_of([s.label for s in following]) - {key}):
        return True
    if chord.seventh == M7 and name == chord.root + M7:
        return False
    notes = _having(passage, name)
    if in_scale(name, key):  # The raised sixth of a minor key, in a scale or on its way to one.
        ahead = {
            key.degree(n.pitch.pitch_class) for n in (departure(piece, n)[1] for n in notes) if n
        }
        behind = {key.degree(n.pitch.pitch_class) for n in map(piece.joined_note, notes) if n}
        return len(passage.segments) > 1 or bool(ahead & {"b6", "b7", "7"} or behind & {"b7", "7"})
    is_tonic = chord.root == key.tonic and chord.triad in (Triad.MAJOR, Triad.MINOR)
    if is_tonic and not chord.seventh:
        reached = following[0].label.chord if following else None
        return bool(reached and chord.triad is Triad.MAJOR and reached.root == key.tonic + P4)
    return any(leads_on(note, key, passage.piece) for note in notes)


def _foreign_ornaments(passage: Passage, label: Label, reading: Analysis) -> Iterator[Finding]:
    """Yield the non-chord tones that are in none of the keys around, and lead on by no semitone."""
    key, chord = label.key, label.chord
    assert key and chord
    for note in passage.notes:
        name = note.pitch.pitch_class
        if note.start < passage.start or name.tempered in chord.by_sound or in_scale(name, key):
            continue
        beside = (reading.label_of(n) for n in (note, *neighbours(note, passage.piece)) if n)
        labels = [*filter(None, beside), *_labels_near(passage, reading)]
        if any(each.chord and name in each.chord.members for each in labels):
            continue
        if not any(in_scale(name, each) for each in _keys_of(labels)) and not leads_on(
            note, key, passage.piece
        ):
            message = (
                f"{spelled(name)} is not in {key_in_words(key)} or in the chord, and does not lead "
                f"on by a semitone: {the(note.voice)} should have {spelled(diatonic(name, key))}."
            )
            yield _finding([note], message)


def _keys_of(labels: Sequence[Label]) -> set[Key]:
    """Return the keys that some chords are in or, if they are applied chords, that they imply."""
    return {each.numeral.read_in(each.key) for each in labels if each.key and each.numeral}


def _labels_near(passage: Passage, reading: Analysis) -> list[Label]:
    """Return the labels of the two chords after a passage, and of the one before it."""
    before, after = reading.span_at(passage.start - 1), reading.span_at(passage.end)
    later = reading.span_at(after.end) if after else None
    return [span.label for span in (before, after, later) if span]
