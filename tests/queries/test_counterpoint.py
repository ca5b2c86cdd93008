"""Harmonic intervals, modules and dissonances."""

import csv
from collections import Counter
from fractions import Fraction

import pytest

import rameau
from helpers import DATA, lilypond, needs_data

CLAUSULA = "r4 d''4~ d''4 cis''4 d''1", "f'2 e'2 d'1"


def test_an_interval_begins_wherever_either_line_strikes(ask):
    columns = "onset duration interval compound motion strength"
    assert ask("harmonic-intervals", columns, *CLAUSULA, places=True) == [
        "1, 1, 6, M6, , 0.25",
        "2, 1, 7, m7, oblique, 0.5",
        "3, 1, 6, M6, oblique, 0.25",
        "4, 4, 8, P8, contrary, 1",
    ]


def test_intervals_are_within_an_octave_and_negative_where_lines_cross(ask):
    voices = "e''4 f'' c'' a c' c'", "c'4 d' c c' c' c'"
    assert ask("harmonic-intervals", "interval motion", *voices, places=True) == [
        "3, ",
        "3, parallel",
        "8, similar",
        "-3, contrary",
        "1, oblique",
        "1, none",
    ]
    found = ask("harmonic-intervals", "interval", *voices, places=True, quality=True)
    assert found[:4] == ["M3", "m3", "P8", "m-3"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["1, 3, 6 -2 7 1 6", "2, 6, 7 1 6 -2 8"]),
        ({"length": 4}, ["1, 7, 6 -2 7 1 6 -2 8"]),
        ({"quality": True}, ["1, 3, M6 m-2 m7 P1 M6", "2, 6, m7 P1 M6 M-2 P8"]),
    ],
)
def test_a_cadential_suspension_is_a_module(ask, options, expected):
    assert ask("modules", "onset duration module", *CLAUSULA, places=True, **options) == expected


def test_a_module_stops_at_a_rest_and_may_pass_over_repeats(ask):
    voices = "e''4 e'' f'' r g'' a''", "c'4 c' d' d' e' f'"
    options = {"places": True, "length": 2}
    assert ask("modules", "module", *voices, **options) == ["3 1 3", "3 2 3", "3 2 3"]
    found = ask("modules", "module", *voices, **options, repeats=False, compound=True)
    assert found == ["10 2 10", "10 2 10"]


def test_a_module_colours_its_notes(tmp_path):
    score = lilypond(tmp_path, *CLAUSULA)
    [row] = rameau.query("modules", score, places=True, where="module = '7 1 6 -2 8'")
    notes = rameau.read(score).notes
    assert sorted(notes[n - 1].pitch.name for n in row["notes"]) == ["C#5", "D4", "D5", "D5", "E4"]


@pytest.mark.parametrize(
    ("upper", "lower", "expected"),
    [
        ("e'2 f' g'1", "c'1 c'", ["2, Soprano, F4, passing, "]),
        ("e'2 d' e'1", "c'1 c'", ["2, Soprano, D4, neighbour, "]),
        (*CLAUSULA, ["2, Soprano, D5, suspension, 7-6"]),
        ("r4 d''4 d''4 cis'' d''1", "f'2 e' d'1", ["2, Soprano, D5, suspension, 7-6"]),
        ("r4 d''~ d''8 b' cis''4 d''1", "f'2 e' d'1", ["2, Soprano, D5, suspension, 7-6"]),
        ("e'2 d' c'1", "r4 c'~ c' b c'1", ["2, Bass, C4, suspension, 2-3"]),
        ("d''2. c''4 c''1", "g'1 c'", ["3, Soprano, C5, anticipation, "]),
        ("d''4. c''8 a'4 b' c''1", "d'1 c'", ["1.5, Soprano, C5, cambiata, "]),
        ("e'2 b' g'1", "c'1 c'", ["2, Soprano, B4, other, "]),
        # The note that passes under a dotted one is the dissonance, though the other then falls.
        ("r4 c''4. b'8 a'4 g'1", "f'4 e'8 d' c'2 c'1", ["1.5, Bass, D4, passing, "]),
        ("c''2 a' g'1", "e'2 f' e'1", []),
    ],
)
def test_each_kind_of_dissonance(ask, upper, lower, expected):
    found = ask("dissonances", "onset voice pitch kind figure", upper, lower)
    assert found[: len(expected) or None] == expected


def test_a_note_inside_a_triplet_is_no_syncopation(ask):
    upper = "\\tuplet 3/2 { e''4 d'' c'' } c''2 c''1"
    assert ask("dissonances", "pitch kind", upper, "c'1 c'") == ["D5, passing"]


def test_a_dissonance_that_is_struck_again_counts_once(ask):
    assert len(ask("dissonances", "pitch", "e''4 d'' d'' d'' c''1", "c'1 c'")) == 1


def test_a_fourth_is_dissonant_only_above_the_lowest_line(ask):
    assert ask("dissonances", "pitch", "c''1 c''", "g'1 g'", "e'1 c'") == []
    assert ask("dissonances", "pitch kind", "b'2 c'' b'1", "g'1 g'") == ["C5, neighbour"]


def test_a_false_fifth_counts_on_request(ask):
    voices = "g'2 f' e'1", "b1 c'"
    assert ask("dissonances", "pitch kind", *voices) == []
    assert ask("dissonances", "pitch kind", *voices, quality=True) == ["F4, passing"]


def test_one_passing_bass_explains_its_clashes_with_two_lines():
    found = rameau.query("dissonances", "chorales:1", where="measure = 3 AND beat = 2")
    assert [(row["voice"], row["kind"]) for row in found] == [("Bass", "passing")]


def test_an_alberti_bass_makes_no_fourths(tmp_path):
    score = tmp_path / "piano.ly"
    right, left = "c''1 e''2 d''4 c'' c''1 c''", "\\repeat unfold 8 { c8 g e g }"
    score.write_text(f"\\new PianoStaff << \\new Staff {{ {right} }} \\new Staff {{ {left} }} >>")
    assert [(r["pitch"], r["kind"]) for r in rameau.query("dissonances", score)] == [
        ("D5", "passing")
    ]


@pytest.mark.parametrize("query", ["dissonances", "harmonic-intervals", "modules"])
def test_a_lone_melody_is_left_out(query, tmp_path):
    with pytest.warns(rameau.RameauWarning, match="fewer than 2 voices"):
        assert not len(rameau.query(query, lilypond(tmp_path, "c'4 d' e'2")))


def test_the_pairs_of_very_many_lines_are_not_listed(tmp_path):
    score = tmp_path / "many.ly"
    score.write_text("<<" + "\\new Staff { c'4 d' } " * 65 + ">>")
    with pytest.warns(rameau.RameauWarning, match="over 64 lines"):
        assert not len(rameau.query("harmonic-intervals", score))


def test_the_suspensions_of_modal_polyphony_are_its_non_chord_tones_too():
    def suspensions(query):
        rows = rameau.query(query, "palestrina:Agnus_01", where="kind = 'suspension'")
        return sorted((row["onset"], row["voice"], row["pitch"], row["figure"]) for row in rows)

    assert len(suspensions("dissonances")) > 15
    assert suspensions("non-chord-tones") == suspensions("dissonances")


@needs_data
def test_dissonances_agree_with_humlib():
    folder = DATA / "counterpoint"
    ours = rameau.query("dissonances", folder / "scores")
    pieces = set(ours.column("piece"))
    with (folder / "dissonances.csv").open(encoding="utf-8") as file:
        theirs = [row for row in csv.DictReader(file) if row["piece"] in pieces]
    for kind in "passing", "neighbour", "suspension":
        found = Counter((r["piece"], r["onset"], r["pitch"]) for r in ours if r["kind"] == kind)
        expected = Counter(
            (r["piece"], float(Fraction(r["onset"])), r["pitch"])
            for r in theirs
            if r["group"] == kind
        )
        assert 2 * (found & expected).total() >= 0.9 * (found.total() + expected.total()), kind
