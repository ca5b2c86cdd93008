"""Naming a plain chord from its notes alone."""

from dataclasses import replace
from functools import lru_cache

from rameau import Chord, Interval, Key, Label, Numeral, PitchClass, Segment, Triad
from rameau.theory import M3, M7, P5, d7, m3, m7, stack
from rameau_queries.check.chromatic import in_scale

_MOST_NOTES = 4
_KINDS: list[tuple[Triad, Interval | None]] = [
    (Triad.MAJOR, None),
    (Triad.MINOR, None),
    (Triad.DIMINISHED, None),
    (Triad.AUGMENTED, None),
    (Triad.MAJOR, m7),
    (Triad.MAJOR, M7),
    (Triad.MINOR, m7),
    (Triad.HALF_DIMINISHED, m7),
    (Triad.DIMINISHED, d7),
    (Triad.ITALIAN, None),
    (Triad.GERMAN, None),
    (Triad.FRENCH, None),
    (Triad.SWISS, None),
]


def plain_chord(segment: Segment) -> Chord | None:
    """Return the triad, seventh chord or augmented sixth that a segment's notes spell, if any.

    In root position a major or minor chord may lack its fifth.
    """
    return spelled_chord(segment.pitch_classes, segment.bass.pitch_class)


@lru_cache(maxsize=8192)
def spelled_chord(notes: frozenset[PitchClass], bass: PitchClass) -> Chord | None:
    """Return the plain chord that has just these notes, over a bass."""
    if len(notes) > _MOST_NOTES:
        return None
    for triad, seventh in _KINDS:
        for root in notes:
            members = _members(root, triad, seventh)
            may_lack_fifth = root == bass and triad in (Triad.MAJOR, Triad.MINOR)
            if notes == members or (may_lack_fifth and notes == members - {root + P5}):
                return Chord(root, triad, seventh, bass)
    return None


@lru_cache(maxsize=1024)
def _members(root: PitchClass, triad: Triad, seventh: Interval | None) -> frozenset[PitchClass]:
    return frozenset(root + interval for interval in stack(triad, seventh))


def is_complete(chord: Chord, segment: Segment) -> bool:
    """Return whether a segment has all of its plain chord, but perhaps the fifth of a V7."""
    dominant_seventh = (chord.triad, chord.seventh) == (Triad.MAJOR, m7)
    return dominant_seventh or len(segment.pitch_classes) == len(chord.members)


@lru_cache(maxsize=8192)
def label_in(chord: Chord, key: Key) -> Label:
    """Return a plain chord's numeral in a key: an applied one if it has a foreign leading note."""
    assert chord.root
    numeral = Numeral(chord.root - key.tonic, chord.triad, chord.seventh, chord.inversion or 0)
    if chord.triad.is_augmented_sixth:
        numeral = replace(numeral, root=Numeral.augmented_sixth(chord.triad).root)
        tonic = chord.root + -numeral.root
    elif chord.triad is Triad.MAJOR and chord.seventh != M7:
        numeral, tonic = replace(numeral, root=P5), chord.root + -P5
    elif chord.triad in (Triad.DIMINISHED, Triad.HALF_DIMINISHED):
        numeral, tonic = replace(numeral, root=M7), chord.root + -M7
    else:
        return Label(key, numeral)
    if tonic == key.tonic:
        return Label(key, numeral)
    plain = Label(key, replace(numeral, root=chord.root - key.tonic))
    foreign = not all(in_scale(note, key) for note in chord.members)
    has_own_triad = key.holds(tonic) and key.holds(tonic + P5)
    borrowed = not chord.seventh and (
        chord.root.fifths <= key.tonic.fifths or chord.root == key.tonic
    )
    if not chord.triad.is_augmented_sixth and (borrowed or not (foreign and has_own_triad)):
        return plain
    major = key.holds(tonic + M3) or not key.holds(tonic + m3)
    target = Numeral(tonic - key.tonic, Triad.MAJOR if major else Triad.MINOR)
    return Label(key, replace(numeral, applied_to=target))
