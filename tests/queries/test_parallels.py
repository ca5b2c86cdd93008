import csv
from collections import Counter

import pytest

import rameau
from helpers import CASES, DATA, lilypond, needs_data, rows


def hits(name, score, *columns):
    return [tuple(row[column] for column in columns) for row in rameau.query(name, score)]


def test_two_true_fifths_among_look_alikes():
    score = CASES / "parallels-look-alikes" / "input.krn"
    assert hits("parallel-fifths", score, "measure", "beat", "motion", "kind", "after") == [
        (2, 1, "similar", "plain", "G3 D4"),
        (3, 2, "contrary", "fermata", "D3 A4"),
    ]
    assert hits("parallel-octaves", score) == []


@pytest.mark.parametrize("to", ["c", "fis", "ces"])
@pytest.mark.parametrize(
    ("upper", "lower", "kinds"),
    [
        ("c'2 d'", "c2 d", ["plain"]),
        ("c2 d", "c2 d", ["plain"]),
        ("c'2 g'", "c'2 g", ["contrary"]),
        ("c'4. d'8 e'2", "c4. d8 g2", ["offbeat"]),
        ("c'4 d' e' f'", "c4 d e f", []),
        ("c'2 c''", "c2 c'", []),
        ("c'2 dis'", "c2 ees", []),
        ("c'4 r d'2", "c2 d", []),
        ("c'4 e' d'2", "c2 d", []),
    ],
)
def test_octaves(tmp_path, to, upper, lower, kinds):
    score = lilypond(tmp_path, *(f"\\transpose c {to} {{ {line} }}" for line in (upper, lower)))
    assert rameau.query("parallel-octaves", score).column("kind") == kinds


def test_motion_follows_voices_and_not_the_order_of_pitches(tmp_path):
    assert hits("parallel-fifths", lilypond(tmp_path, "g2 d", "c2 a")) == []
    assert hits("parallel-fifths", lilypond(tmp_path, "c2 d", "g2 a"), "upper") == [("Soprano",)]


def test_chords_are_followed_when_they_change_size(tmp_path):
    assert hits("parallel-fifths", lilypond(tmp_path, "<c e g>4 <d f a> <e b> r"), "beat") == [
        (2,),
        (3,),
    ]
    score = CASES / "harmony-fifths-in-changing-chords" / "input.ly"
    assert hits("parallel-fifths", score, "lower", "before", "after") == [
        ("Bass", "C3 G3", "D3 A3"),
        ("Bass", "D3 A3", "E3 B3"),
        ("Bass", "E3 B3", "F3 C4"),
    ]


def test_a_doubled_line_makes_no_octaves_and_one_fifth(tmp_path):
    score = lilypond(tmp_path, "e''4 a' b' g'", "c'4 d' e' f'", "c4 d e f")
    assert hits("parallel-octaves", score) == []
    assert hits("parallel-fifths", score, "beat") == [(3,)]
    assert (
        rameau.query("parallel-octaves", score, doublings=True).column("kind") == ["doubling"] * 3
    )
    assert len(rameau.query("parallel-fifths", score, doublings=True).rows) == 2


def test_in_four_parts_a_stretch_of_octaves_is_still_a_fault(tmp_path):
    voices = "c''4 d'' e'' f''", "g'4 f' g' a'", "e'4 a c' c'", "c4 d e f"
    chords = "<g' c''>4 <f' d''> <g' e''> <a' f''>", "<c e'>4 <d a> <e c'> <f c'>"
    for score in lilypond(tmp_path, *voices), lilypond(tmp_path, *chords, name="short"):
        assert hits("parallel-octaves", score, "upper", "lower") == [("Soprano", "Bass")] * 3


@needs_data
def test_the_chorales():
    found = Counter(
        (
            row["piece"],
            size,
            row["upper"],
            row["lower"],
            row["measure_name"],
            row["beat"],
            row["motion"],
            str(row["kind"] == "fermata").lower(),
        )
        for size, name in [("P5", "parallel-fifths"), ("P8", "parallel-octaves")]
        for row in rows("query", name, "chorales:all")
        if row["piece"] != "chorales:150"
    )
    with (DATA / "chorales" / "parallels.csv").open() as file:
        _, *listed = csv.reader(file)
    listed = [
        row for row in listed if (row[0], row[5]) != ("124", "4")
    ]  # Rameau corrects that bar.
    assert found == Counter((f"chorales:{number}", *rest) for number, _, *rest in listed)
    assert found.total() == 126


@pytest.mark.parametrize(
    ("upper", "found"),
    [
        ("{ e'1 } \\alternative { { g1 } { a1 } }", []),
        ("{ g1 } \\alternative { { e1 } { a1 } }", [(3,)]),
    ],
)
def test_a_second_ending_follows_the_bar_before_the_first(tmp_path, upper, found):
    lower = "{ c1 } \\alternative { { c1 } { d1 } }"
    score = lilypond(tmp_path, upper, lower, opening="\\repeat volta 2")
    assert hits("parallel-fifths", score, "measure") == found
