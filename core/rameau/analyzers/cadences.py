"""The type of the cadence that ends a phrase."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

from rameau.model.analysis import Analysis
from rameau.model.chord import MEMBERS, Triad
from rameau.model.harmonies import Harmony, harmonies
from rameau.model.key import Key
from rameau.model.label import Label
from rameau.model.layers import Cadence, Lines
from rameau.model.note import Note
from rameau.model.numeral import Numeral
from rameau.model.piece import Piece
from rameau.model.pitch import M6, M7, P1, P4, P5, m6
from rameau.model.voices import top_down, without_accompaniment


class PhraseEnd(NamedTuple):
    """The ticks of a phrase's last chord, and what shows that the phrase ends there."""

    start: int
    end: int
    sign: str


class CadenceNamer:
    """Names the cadence at any point of a piece, from its `chords` and its `tune`."""

    def __init__(self, lines: Lines, analysis: Analysis) -> None:
        self.analysis = analysis.of(lines.in_parts)
        self.chords = harmonies(self.analysis, sevenths=False)
        self.tune = _soprano(lines.in_parts) if self.chords else []

    def cadence(self, end: PhraseEnd) -> Cadence | None:
        """Return the cadence that ends there, or `None` if it lacks chords or keys."""
        heard = bisect_left(self.chords, end.end, key=lambda chord: chord.start)
        sung = bisect_left(self.tune, end.end, key=lambda note: note.start)
        chords, tune = self.chords[max(0, heard - 3) : heard], self.tune[max(0, sung - 24) : sung]
        return _cadence(self.analysis, end, chords, tune)


def _soprano(piece: Piece) -> list[Note]:
    """Return the highest note at each onset of the top voice, or of a choir's top voice."""
    top = top_down(without_accompaniment(piece))[0]
    notes = {note.start: note for note in reversed(piece.notes) if note.voice == top}
    return list(notes.values())[::-1]


def _cadence(
    analysis: Analysis, end: PhraseEnd, chords: Sequence[Harmony], tune: Sequence[Note]
) -> Cadence | None:
    """Return the cadence that the last few chords and notes of a phrase make, if they have keys."""
    if not chords or chords[-1].end <= end.start:
        return None
    labels = [chord.label_at(end.end - 1) for chord in chords]
    key = _key(labels)
    if not key:
        return None
    *earlier, final = (label.in_key(key) for label in labels)
    if earlier and unapplied(final).root == P5 and _is_six_four(unapplied(earlier[-1])):
        opening = chords[-2].spans[0].label.in_key(key)
        earlier[-1:] = [] if _is_six_four(unapplied(opening)) else [opening]
    segments = analysis.piece.segments_between(chords[0].start, end.end)
    if not tune or tune[-1].end <= end.start:  # As in a song's postlude, the highest notes serve.
        tune = list(dict.fromkeys(segment.notes[-1] for segment in segments))
    degrees = _degrees(analysis, tune, key)
    before = unapplied(earlier[-1]) if earlier else None
    kind = cadence_type(before, unapplied(final), key, tonic_on_top=degrees[-1:] == ["1"])
    figures = " ".join(label.figure or "" for label in (*earlier[-1:], final))
    return Cadence(end.start, kind, key, figures, " ".join(degrees), end.sign)


def _key(labels: Sequence[Label]) -> Key | None:
    """Return the cadence's key: the last chord's, or one that it or its dominant tonicises."""
    final = labels[-1]
    if not all(label.numeral for label in labels) or not (final.key and final.numeral):
        return None
    if final.numeral.applied_to:
        return final.numeral.read_in(final.key)
    for before in labels[-2:-1]:
        if before.key and before.numeral and before.numeral.applied_to and final.chord:
            borrowed = before.numeral.read_in(before.key)
            if final.chord.root == borrowed.tonic and final.numeral.root != P5:
                return borrowed
    return final.key


def unapplied(label: Label) -> Numeral:
    """Return a label's numeral with its root measured from the tonic, even if it is applied."""
    key, chord = label.key, label.chord
    assert key and chord and chord.root
    return Numeral(chord.root - key.tonic, chord.triad, chord.seventh, chord.inversion or 0)


def _is_six_four(numeral: Numeral) -> bool:
    return (numeral.root, numeral.inversion, numeral.seventh) == (P1, 2, None)


def cadence_type(before: Numeral | None, final: Numeral, key: Key, tonic_on_top: bool) -> str:
    """Return the type of cadence that two `unapplied` numerals make, or `other`."""
    if (final.root, final.triad) == (P5, Triad.MAJOR):
        from_iv6 = before and (before.root, before.triad, before.inversion) == (P4, Triad.MINOR, 1)
        return "Phrygian" if from_iv6 and key.mode == "minor" and not final.inversion else "half"
    if not before:
        return "other"
    dominant = (before.root, before.triad) == (P5, Triad.MAJOR)
    if final.root == P1 and final.triad in (Triad.MAJOR, Triad.MINOR) and final.inversion < 2:
        if dominant or (before.root == M7 and before.is_dominant):
            perfect = dominant and tonic_on_top and before.inversion == final.inversion == 0
            return "perfect authentic" if perfect else "imperfect authentic"
        on_the_fourth = before.chord(key).bass == key.tonic + P4 and before.root.steps == 1
        subdominant = before.root == P4 and before.inversion < 2
        return "plagal" if subdominant or on_the_fourth else "other"
    on_the_sixth = final.root in (m6, M6) or (final.root, final.inversion) == (P4, 1)
    return "deceptive" if dominant and on_the_sixth else "other"


def _degrees(analysis: Analysis, tune: Sequence[Note], key: Key) -> list[str]:
    """Return the melody's last three degrees, without repeats or off-beat non-chord tones."""
    position = analysis.piece.position
    kept = (n for n in reversed(tune) if analysis.role(n) in MEMBERS or position(n).on_beat)
    last = islice(groupby(note.pitch.pitch_class for note in kept), 3)
    return [key.degree(name) for name, _ in last][::-1]
