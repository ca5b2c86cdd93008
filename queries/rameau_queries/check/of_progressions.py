"""The rules about which chord may follow which."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rameau import Chord, Label, Note, Piece, Triad
from rameau.theory import M2, P1, P4, move
from rameau_queries.check.exercise import Exercise
from rameau_queries.check.findings import Finding, chord_notes
from rameau_queries.check.fitting import misfit
from rameau_queries.check.passages import Passage


class _Chord(NamedTuple):
    """One chord in one position, for as long as it lasts."""

    passage: Passage
    label: Label
    chord: Chord

    @property
    def bass(self) -> Note:
        """The first lowest note that is the chord's bass."""
        lowest = [segment.notes[0] for segment in self.passage.segments]
        return next((n for n in lowest if n.pitch.pitch_class == self.chord.bass), lowest[0])

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.passage.segments[0].notes[::-1]

    @property
    def strength(self) -> float:
        return float(self.passage.piece.bars.strength(self.passage.start))

    @property
    def is_plain(self) -> bool:
        """Whether it stands on a beat and the notes bear it out."""
        on_beat = self.passage.piece.bars.position(self.passage.start).on_beat
        return on_beat and not misfit(self.label, self.passage)


def _chords(exercise: Exercise) -> list[_Chord]:
    reading, found = exercise.reading, []
    for chord, run in groupby(
        reading.spans if exercise.is_chordal else (), lambda s: s.label.chord
    ):
        spans = list(run)
        passage = Passage(reading.piece, spans[0].start, spans[-1].end)
        if chord and chord.root and passage.segments:
            found.append(_Chord(passage, spans[-1].label, chord))
    return found


def six_fours(exercise: Exercise) -> Iterator[Finding]:
    """A six-four chord is not cadential, passing, over a pedal or made by an arpeggio."""
    chords = _chords(exercise)
    for index, six_four in enumerate(chords):
        chord, label, passage = six_four.chord, six_four.label, six_four.passage
        is_triad = chord.triad in (Triad.MAJOR, Triad.MINOR) and not chord.seventh
        if not (is_triad and chord.inversion == 2 and six_four.is_plain):
            continue
        before = chords[index - 1] if index else None
        after = chords[index + 1] if index + 1 < len(chords) else None
        if passage.beats < 1 or passage.segments[0].bass.pitch_class != chord.bass:
            continue
        name, kind = f"{chord_notes(chord)} over {chord.bass} is {label.figure}", "plain"
        is_tonic = label.key and chord.root == label.key.tonic
        if after and _resolves(before, six_four, after):
            over_pedal = not before or before.chord.bass == chord.bass
            if over_pedal or not is_tonic or six_four.strength >= after.strength:
                continue
            message, kind = f"{name}, which should be on a stronger beat than its V.", "weak"
        elif after and _passes(before, six_four, after):
            continue
        elif is_tonic:
            message = f"{name}, but it never becomes V over the same bass, and does not pass."
        else:
            message = f"{name}, a six-four that is not cadential, passing or over a pedal."
        yield Finding(six_four.notes, "all", message, kind, (passage.start, passage.end))


def _resolves(before: _Chord | None, six_four: _Chord, after: _Chord) -> bool:
    """Return whether a six-four is cadential, or stands over a pedal."""
    bass = six_four.chord.bass
    if after.chord.root == bass:
        return after.chord.inversion in (0, 3)
    leads_to_five = after.label.numeral and after.label.numeral.applied_to and after.label.key
    if leads_to_five and after.label.numeral and after.label.key:
        return after.label.numeral.read_in(after.label.key).tonic == bass
    return bool(before and before.chord.bass == bass == after.chord.bass)


def _passes(before: _Chord | None, six_four: _Chord, after: _Chord) -> bool:
    """Return whether the bass steps or arpeggiates through a six-four that prolongs a harmony."""
    if not before:
        return False
    weak = six_four.strength < max(before.strength, after.strength)
    if before.chord.root == six_four.chord.root:
        return after.chord.root == six_four.chord.root or six_four.strength < before.strength
    way = move(before.passage.segments[-1].notes[0], six_four.bass)
    way = way if way in ("up", "down") else move(before.bass, six_four.bass)
    if way not in ("up", "down") or move(six_four.bass, after.bass) != way:
        return False
    rises_to_a_root = way == "up" and not after.chord.inversion
    return before.chord.root == after.chord.root or (weak and not rises_to_a_root)


def retrogressions(exercise: Exercise) -> Iterator[Finding]:
    """A dominant goes back to IV or ii, or ii goes straight to I, within a phrase.

    V may go to IV6, and an inverted chord may pass between two positions of another.
    """
    chords = _chords(exercise)
    for index, (first, second) in enumerate(pairwise(chords)):
        key, numeral = first.label.key, first.label.numeral
        if not (key and numeral and key == second.label.key and second.label.numeral):
            continue
        reached = second.label.numeral
        if numeral.applied_to or reached.applied_to or reached.inversion == 2:
            continue
        is_dominant = numeral.is_dominant and not numeral.triad.is_augmented_sixth
        deceptive = (reached.root, reached.inversion) == (P4, 1)
        if is_dominant and reached.root in (M2, P4) and not deceptive:
            kind, advice = "plain", "a dominant should go on to I or vi"
        elif numeral.root == M2 and (reached.root, reached.inversion) == (P1, 0):
            kind, advice = "ii-I", "ii should go on to V"
        else:
            continue
        later = chords[index + 2 : index + 3]
        if first.is_plain and second.is_plain and not _is_excused(first, second, later, exercise):
            message = f"{first.label.figure} goes back to {second.label.figure}: {advice}."
            yield Finding(
                second.notes, "all", message, kind, (second.passage.start, second.passage.end)
            )


def _is_excused(first: _Chord, second: _Chord, later: Sequence[_Chord], exercise: Exercise) -> bool:
    """Return whether a phrase ends between two chords, or the second only decorates the first."""
    piece, end = first.passage.piece, first.passage.end
    if end in piece.fermata_ends or _is_break(piece, end):
        return True
    longer = end - first.passage.start >= 2 * (second.passage.end - second.passage.start)
    if longer and any(phrase.end == end for phrase in exercise.phrases):
        return True
    if first.chord.bass == second.chord.bass and second.chord.root == first.chord.bass:
        return True  # A neighbour chord over a held bass, as ii42 is.
    if not (later and second.chord.inversion):
        return False
    returns = len(first.chord.members.keys() & later[0].chord.members.keys()) > 2
    return returns and move(first.bass, second.bass) == move(second.bass, later[0].bass) != "leap"


def _is_break(piece: Piece, tick: int) -> bool:
    """Return whether a general rest, a repeat sign or a double bar comes just before a tick."""
    bar = piece.bars.bar_at(tick - 1)
    return not piece.segments_between(tick - 1, tick) or (
        bar.end == tick and bool(bar.repeat_end or bar.barline in ("double", "final"))
    )
