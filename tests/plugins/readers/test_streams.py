"""Streams of music21, with music21's own offsets and pitches as the oracle."""

from fractions import Fraction

import pytest
from music21 import chord, converter, harmony, instrument, meter, note, spanner, stream, tie

import rameau
from helpers import MUSIC21_CORPUS

CORPUS = [
    "bach/bwv66.6.mxl",  # A pickup, ties and fermatas.
    "bach/bwv281.krn",
    "chopin/mazurka06-2.krn",  # Tuplets, graces, voices and bars split by repeats.
    "leadSheet/fosterBrownHair.mxl",
    "demos/nested_tuplet_finale_test.xml",
    "ryansMammoth/AcaciaReel.abc",
]


def parsed(name):
    return converter.parseFile(MUSIC21_CORPUS / name, forceSource=True)


def theirs(music):
    return sorted(
        (Fraction(n.offset), Fraction(n.quarterLength), p.name.replace("-", "b") + str(p.octave))
        for n in music.toSoundingPitch().stripTies().flatten().notes
        if n.quarterLength and not isinstance(n, harmony.Harmony)
        for p in n.pitches
    )


def ours(piece):
    return sorted((n.onset, n.duration, str(n.pitch)) for n in piece.notes)


def tiny(text):
    return converter.parse(f"tinyNotation: {text}")


@pytest.mark.parametrize("name", CORPUS)
def test_a_stream_has_the_notes_and_bars_of_its_file(name):
    piece, from_file = rameau.read(parsed(name)), rameau.read(MUSIC21_CORPUS / name)
    assert piece.name == from_file.name
    assert ours(piece) == ours(from_file)
    assert [(bar.lead > 0, bar.repeat_end) for bar in piece.bars] == [
        (bar.lead > 0, bar.repeat_end) for bar in from_file.bars
    ]
    assert sum(n.fermata for n in piece.notes) == sum(n.fermata for n in from_file.notes)
    symbols = [[a.text for a in p.notation.annotations][:4] for p in (piece, from_file)]
    assert symbols[0] == symbols[1]


def test_a_stream_is_read_as_it_is_now():
    score = parsed("bach/bwv66.6.mxl")
    for music in score, score.transpose("m3"), score.measures(3, 5), score.parts[1]:
        assert ours(rameau.read(music)) == theirs(music)
    assert [bar.number for bar in rameau.read(score.measures(3, 5)).bars] == [3, 4, 5]
    first = "SELECT pitch FROM notes WHERE note = 1"
    assert rameau.sql(first, score).rows == [("C#5",)]
    score.parts[0].recurse().notes[0].pitch.name = "D"
    assert rameau.sql(first, score).rows == [("D5",)]
    with pytest.warns(rameau.RameauWarning, match="lost its measures"):
        assert len(rameau.read(score.flatten()).notes) == len(rameau.read(score).notes)


def test_a_stream_with_no_measures_is_barred_by_its_metre():
    music = stream.Stream([meter.TimeSignature("3/4")])
    music.append([note.Note("C4", quarterLength=4), note.Rest()])
    music.append([note.Note(name, quarterLength=Fraction(1, 3)) for name in ("D4", "E-4", "F#4")])
    music.append(chord.Chord("C4 E4 G4"))
    music.insert(1, note.Note("G3", quarterLength=2.5))
    piece = rameau.read(music)
    assert ours(piece) == theirs(music)
    assert (piece.name, str(piece.position(piece.notes[-1]))) == ("untitled", "bar 3, beat 1")
    assert "<svg" in piece._repr_html_()
    assert not music.hasMeasures()


def test_transposing_parts_and_octave_signs_sound_as_music21_has_them():
    part = tiny("4/4 d4 e f# g~ g1")
    part.insert(0, instrument.Clarinet())
    part.atSoundingPitch = False
    part.insert(0, spanner.Ottava(*part.recurse().notes[:2], type="8va", transposing=True))
    assert [str(n.pitch) for n in rameau.read(part).notes] == ["C5", "D5", "E4", "F4"]
    assert ours(rameau.read(part)) == theirs(part)
    part.atSoundingPitch = "unknown"
    with pytest.warns(rameau.RameauWarning, match="atSoundingPitch"):
        assert str(rameau.read(part).notes[-1].pitch) == "G4"


def test_a_measure_keeps_its_number_and_its_metre():
    part = tiny("3/4 c2. d2 e4")
    [bar] = rameau.read(part.measure(2)).bars
    assert (bar.number, str(bar.meter)) == (2, "3/4")


def test_one_note_of_a_chord_may_be_tied():
    first, second = chord.Chord("C4 E4"), chord.Chord("C4 F4")
    first.notes[0].tie, second.notes[0].tie = tie.Tie("start"), tie.Tie("stop")
    music = stream.Stream()
    music.append([first, second])
    assert ours(rameau.read(music)) == [(0, 1, "E4"), (0, 2, "C4"), (1, 1, "F4")]


def test_parts_that_are_out_of_step_start_each_bar_together():
    upper, lower = tiny("2/4 e2 f2"), tiny("2/4 C2 D2")
    first, second = upper.getElementsByClass(stream.Measure)
    first.append(note.Note("G4", quarterLength=0.25))
    upper.setElementOffset(second, 2.25)
    with pytest.warns(rameau.RameauWarning, match="bar 1 is longer"):
        piece = rameau.read(stream.Score([upper, lower]))
    assert [str(pitch) for *_, pitch in ours(piece)[-2:]] == ["D3", "F4"]
    assert piece.notes[-1].onset == piece.notes[-2].onset


def test_an_opus_is_several_pieces_and_a_faulty_one_is_refused():
    faulty = tiny("4/4 c1")
    faulty.recurse().notes[0].pitch.accidental = "half-sharp"
    opus = stream.Opus([stream.Score([part]) for part in (tiny("c1"), faulty, tiny("d1"))])
    with pytest.warns(rameau.RameauWarning, match="microtone"):
        assert [piece.name for piece in rameau.read_all(opus)] == ["untitled", "untitled (2)"]
    with pytest.raises(rameau.RameauError, match="no pitched notes"):
        rameau.read(stream.Score())
    with pytest.raises(rameau.UsageError, match="is not a score"):
        rameau.read_all(faulty.recurse().notes)


def test_numerals_in_a_stream_are_its_sheet():
    upper, lower = tiny("4/4 e2 d2 c1"), tiny("4/4 C2 GG2 CC1")
    for bass, numeral in zip(lower.recurse().notes, ["C: I", "V", "I"], strict=True):
        bass.lyric = numeral
    score = stream.Score([upper, lower])
    for given in score, rameau.read(score):
        assert rameau.sql("SELECT source FROM pieces", given).rows == [("sheet",)]
    assert str(rameau.analyze(score).key) == "C"
