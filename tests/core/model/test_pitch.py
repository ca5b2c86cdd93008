import random

import pytest
from music21 import interval, pitch

from rameau import Interval, Key, Pitch, PitchClass


def random_pitch(rng):
    return Pitch.of(rng.choice("ABCDEFG"), rng.randint(-1, 1), rng.randint(1, 6))


def test_intervals_and_midi_numbers_agree_with_music21():
    rng = random.Random(1)
    for _ in range(300):
        a, b = random_pitch(rng), random_pitch(rng)
        theirs = [pitch.Pitch(p.name[0] + p.name[1:].replace("b", "-")) for p in (a, b)]
        expected = interval.Interval(*theirs)
        assert a.midi == theirs[0].midi
        assert (b - a).semitones == expected.semitones
        if a.position != b.position:
            assert str(b - a) == expected.directedName
        assert a + (b - a) == b
        assert Interval.parse(str(b - a)) == b - a


def test_spelling_is_kept():
    assert Pitch.parse("G#4") != Pitch.parse("Ab4")
    assert Pitch.parse("Cb5").midi == Pitch.parse("B4").midi
    assert str(Pitch.parse("C4") + Interval.parse("d5")) == "Gb4"


@pytest.mark.parametrize(("name", "simple"), [("P12", "P5"), ("P-12", "P5"), ("P8", "P1")])
def test_simple_intervals(name, simple):
    assert str(Interval.parse(name).simple) == simple


def test_degrees_are_spelled_against_the_major_scale():
    notes = map(PitchClass.parse, ["A", "Bb", "C", "C#", "D#", "G", "G#"])
    assert [Key.parse("a").degree(n) for n in notes] == ["1", "b2", "b3", "3", "#4", "b7", "7"]


def test_b_is_a_letter_before_it_is_a_flat():
    assert [repr(Key.parse(k)) for k in ("b", "bb")] == ["<Key B minor>", "<Key Bb minor>"]


@pytest.mark.parametrize(
    ("kind", "text"), [(Pitch, "H4"), (PitchClass, "C#b"), (Interval, "P3"), (Key, "")]
)
def test_nonsense_is_refused(kind, text):
    with pytest.raises(ValueError, match="is not"):
        kind.parse(text)
