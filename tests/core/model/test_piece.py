from fractions import Fraction

import pytest

import rameau
from helpers import lilypond


def segments(piece):
    return [(s.onset, " ".join(n.pitch.name for n in s.notes)) for s in piece.segments]


def test_a_tie_merges_notes_but_still_cuts_a_segment(tmp_path):
    piece = rameau.read(lilypond(tmp_path, "e'2~ e'2", "c1"))
    assert [(n.pitch.name, n.duration) for n in piece.notes] == [("E4", 4), ("C3", 4)]
    assert segments(piece) == [(0, "C3 E4"), (2, "C3 E4")]
    assert [(len(s.struck), len(s.held)) for s in piece.segments] == [(2, 0), (0, 2)]


def test_silence_and_graces_make_no_segment_and_nothing_cuts_after_the_last_start(tmp_path):
    piece = rameau.read(lilypond(tmp_path, "e'4 r2 \\grace a'8 g'4 r1", "c2 r4 c4~ c1"))
    assert segments(piece) == [(0, "C3 E4"), (1, "C3"), (3, "C3 G4"), (4, "C3")]
    piece = rameau.read(lilypond(tmp_path, "e'4", "c1"))
    assert [s.duration for s in piece.segments] == [4]


def test_the_bass_is_the_lowest_note_when_voices_cross(tmp_path):
    assert rameau.read(lilypond(tmp_path, "c1", "g1")).segments[0].bass.name == "C3"


def test_time_is_exact(tmp_path):
    piece = rameau.read(
        lilypond(tmp_path, "\\tuplet 3/2 { c8 d e } \\tuplet 7/4 { c16 d e f g a b }")
    )
    assert piece.notes[4].onset == Fraction(8, 7)
    assert sum(note.duration for note in piece.notes) == 2


def test_chords_lead_note_for_note_or_else_to_the_nearest(tmp_path):
    piece = rameau.read(lilypond(tmp_path, "<c' g'>4 <d' a'> e' r8 f'"))
    following = [(n := piece.next_note(note)) and n.pitch.name for note in piece.notes]
    assert following == ["A4", "D4", "E4", "E4", "F4", None]
    assert piece.previous_note(piece.notes[4]).pitch.name == "D4"


def test_oblique_motion_has_the_held_note_before_and_after(tmp_path):
    [motion] = rameau.read(lilypond(tmp_path, "e'2 f'", "c1")).motions()
    assert (str(motion.before), str(motion.after)) == ("M10", "P11")
    assert (motion.direction, motion.both_move) == ("oblique", False)


def test_the_bar_map_runs_both_ways_through_pickups_and_split_bars():
    piece = rameau.read("chorales:2")
    assert str(piece.position(piece.notes[0])) == "bar 0, beat 4"
    assert "4a" in [bar.name for bar in piece.bars]
    for segment in piece.segments:
        bar, beat = piece.position(segment)
        assert piece.bars.onset(bar.number, beat) == segment.onset
    with pytest.raises(ValueError, match="no beat 1 in a bar 0"):
        piece.bars.onset(0)


@pytest.mark.parametrize(
    ("meter", "beats", "strengths"),
    [
        ("4/4", "1 3/2 2 5/2 3 7/2", "1 1/8 1/4 1/8 1/2 1/8"),
        ("3/4", "1 3/2 2 5/2 3 7/2", "1 1/4 1/2 1/4 1/2 1/4"),
        ("6/8", "1 4/3 5/3 2 7/3 8/3", "1 1/4 1/4 1/2 1/4 1/4"),
    ],
)
def test_beats_and_their_strength(tmp_path, meter, beats, strengths):
    piece = rameau.read(lilypond(tmp_path, "c8 c c c c c", opening=f"\\time {meter}"))
    assert " ".join(str(piece.position(note).beat) for note in piece.notes) == beats
    assert " ".join(str(piece.bars.strength(note.start)) for note in piece.notes) == strengths


def test_each_note_has_a_role(tmp_path):
    line = "c'8 d' e' f' e' a' g' a' e' d' d' c' g' a' a'4"
    score = lilypond(tmp_path, line, "c1 c1")
    score.with_suffix(".rntxt").write_text("m1 C: I\nm2 b4 vi6\n")
    table = rameau.sql("SELECT role FROM notes WHERE voice = 'Soprano' ORDER BY note", score)
    assert " ".join(table.column("role")) == (
        "root passing third neighbour third appoggiatura fifth escape "
        "third anticipation suspension root fifth anticipation root"
    )
