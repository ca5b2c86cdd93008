"""The queries that need an analysis. Each score has hits and near misses."""

import pytest

import rameau
from helpers import lilypond

CHORDS = "e'4 e' f' f' | e' e' fis' g'", "c4 e d g | c a d g"
SHEET = "m1 C: I b2 I6 b3 ii b4 V7\nm2 I b2 vi G: ii b3 V b4 I"


def test_chord_frequencies(ask):
    found = ask("chord-frequencies", "mode chord chords", *CHORDS, sheet=SHEET)
    assert found == ["major, I, 3", "major, ii, 2", "major, I6, 1", "major, V, 1", "major, V7, 1"]
    assert (
        ask("chord-frequencies", "chord chords", *CHORDS, sheet=SHEET, inversions=False)[0]
        == "I, 4"
    )
    types = ask("chord-frequencies", "chord inversion chords", *CHORDS, sheet=SHEET, types=True)
    assert types == ["major, 0, 4", "minor, 0, 2", "dominant seventh, 0, 1", "major, 1, 1"]


def test_notes_by_chord_count_a_held_note_once(ask):
    found = ask(
        "notes-by-chord", "quality above_root notes", "e'4 f' e'2", "c1", sheet="m1 C: I b3 vi6"
    )
    assert found == ["major, M3, 1", "major, P1, 1", "major, P4, 1", "minor, P5, 1"]


def test_degrees_and_keys(ask):
    music, sheet = ("c'2 dis' e'1", "a1 e"), "a: i vii°4.3/V V"
    assert ask("count-minor-notes", "degree notes", *music, sheet=sheet)[:2] == ["5, 2", "#4, 1"]
    assert ask("count-major-notes", "degree", *music, sheet=sheet) == []
    assert ask("notes-by-key", "key pitch_class notes", *music, sheet=sheet)[0] == "a, E, 2"


def test_a_progression_stays_in_one_key_and_a_pivot_is_in_both(ask):
    found = ask(
        "progressions", "key progression duration", *CHORDS, sheet=SHEET, length=3, places=True
    )
    assert found == [
        "C, I I6 ii, 3",
        "C, I6 ii V7, 3",
        "C, ii V7 I, 3",
        "C, V7 I vi, 3",
        "G, ii V I, 3",
    ]
    merged = ask(
        "progressions", "progression duration", *CHORDS, sheet=SHEET, inversions=False, places=True
    )
    assert merged[:2] == ["I ii, 3", "ii V7, 2"]
    direct = ask(
        "progressions",
        "progression",
        *CHORDS,
        sheet=SHEET.replace("G: ii b3", "b3 G:"),
    )
    assert ("I vi" in direct, "vi V" in direct) == (True, False)
    assert ask("chords-in-key", "key numeral stay", *CHORDS, sheet=SHEET, places=True)[5:7] == [
        "C, vi, 1",
        "G, ii, 2",
    ]


def test_nothing_leads_from_a_first_ending_to_the_second(tmp_path):
    score = lilypond(
        tmp_path, "\\repeat volta 2 { <c e g>1 } \\alternative { { <g b d'>1 } { <f a c'>1 } }"
    )
    score.with_suffix(".fun").write_text("C: I V IV")
    assert rameau.query("progressions", score).column("progression") == ["I V"]
    assert rameau.query("schoenberg", score).column("class") == ["descending"]


def test_schoenberg_goes_by_roots_and_not_by_common_notes(ask):
    music = "e'4 e' c' f' | f' d' e' g'", "c4 e a f | g b c e"
    found = ask(
        "schoenberg", "motion class", *music, sheet="C: I I6 vi IV V7 V6 I iii", places=True
    )
    assert found == [
        "down a third, ascending",
        "down a third, ascending",
        "up a step, superstrong",
        "up a fourth, ascending",
        "up a third, descending",
    ]


def test_modulations(ask):
    columns = "from_key to_key relation through length"
    assert ask("modulations", columns, *CHORDS, sheet=SHEET) == ["C, G, V, vi = ii, 3"]
    assert ask("modulations", columns, *CHORDS, sheet="C: I I6 ii V7 I vi G: V I") == [
        "C, G, V, vi = ii, 2"
    ]
    assert ask("modulations", columns, *CHORDS, sheet="C: I I6 ii V7 I vi V/V V") == []
    assert ask("modulations", columns, "e'2 gis'", "c2 e", sheet="C: I E: I") == ["C, E, III, , 2"]


@pytest.mark.parametrize(
    ("soprano", "bass", "sheet", "expected"),
    [
        ("e'4 d' c'2", "c4 g c2", "C: I V I", "perfect authentic, C, V I, 3 2 1"),
        ("e'4 d'8 c' c'2", "g4 g c2", "C: I6.4 V - I", "perfect authentic, C, V I, 3 2 1"),
        ("g'4 f' e'2", "c4 g c2", "C: I V7 I", "imperfect authentic, C, V7 I, 5 4 3"),
        ("e'4 d' c'2", "c4 b, c2", "C: I V6 I", "imperfect authentic, C, V6 I, 3 2 1"),
        ("e'4 b c'2", "c4 d c2", "C: I vii°6 I", "imperfect authentic, C, viio6 I, 3 7 1"),
        ("f'4 e' d'2", "f4 g g2", "C: IV I6.4 V", "half, C, IV V, 4 3 2"),
        ("c'8 d' c'4 b2", "f8 f e g g2", "C: IV ii6 I6 I6.4 V", "half, C, I6 V, 2 1 7"),
        ("e'4 fis' g'2", "c4 d g2", "C: I V/V V", "half, C, V/V V, 3 #4 5"),
        ("c'4 d' e'2", "a4 f e2", "a: i iv6 V", "Phrygian, a, iv6 V, b3 4 5"),
        ("c'4 d' e'2", "a4 d e2", "a: i iv V", "half, a, iv V, b3 4 5"),
        ("e'4 f' e'2", "c4 f c2", "C: I IV I", "plagal, C, IV I, 3 4 3"),
        ("e'4 d' c'2", "c4 g a2", "C: I V vi", "deceptive, C, V vi, 3 2 1"),
        ("c''4 b' a'2", "c4 e a2", "C: I V/vi vi", "perfect authentic, a, V i, b3 2 1"),
        ("e'4 c' c'2", "c4 a f2", "C: I vi IV", "other, C, vi IV, 3 1"),
    ],
)
def test_types_of_cadence(ask, soprano, bass, sheet, expected):
    assert ask("cadences", "type key chords soprano", f"{soprano}\\fermata", bass, sheet=sheet) == [
        expected
    ]


def test_phrases_end_at_fermatas_or_else_where_the_context_shows(ask):
    soprano = "e'4 d' c' d' | e' f' d'2 | e'4 g' e' f' | e' d' c' r | c' e' f' a' | g' f' e'2"
    bass = "c4 g c g | c f g2 | c4 c c f | c g c r | c c f f | c g c2"
    sheet = "C: I V I V I IV V I - - IV I V I I - IV - I V7 I"
    assert ask("cadences", "measure type sign", soprano, bass, sheet=sheet) == [
        "2, half, context",
        "4, perfect authentic, context",
        "6, imperfect authentic, final bar",
    ]
    paused = soprano.replace("d'2", "d'2\\fermata")
    assert ask("cadences", "measure sign", paused, bass, sheet=sheet) == [
        "2, fermata",
        "6, final bar",
    ]


def test_in_a_postlude_the_highest_notes_are_the_soprano(ask):
    music = "e''2 c'' | r1", "g'2 e' | d'2 e'", "c2 c | g c"
    found = ask("cadences", "type soprano", *music, sheet="m1 C: I\nm2 V b3 I", where="measure = 2")
    assert found == ["imperfect authentic, 1 2 3"]


def test_leading_tones(ask):
    soprano = "b'4 c'' b' d'' | c'' fis' g'2 | d''2 c''\\fermata"
    alto = "g'4 e' d' g' | e' d' b2 | b'2 g'"
    bass = "g4 c g g | c d g2 | g2 c"
    sheet = "C: V I V - I V/V V - I"
    columns = "measure voice context motion"
    assert ask("leading-tones", columns, soprano, alto, bass, sheet=sheet, places=True) == [
        "1, Soprano, elsewhere, up to the tonic",
        "3, Alto, cadence, down a third",
    ]
    found = ask(
        "leading-tones", "numeral", soprano, alto, bass, sheet=sheet, places=True, applied=True
    )
    assert found == ["V", "V/V", "V"]


@pytest.mark.parametrize(
    ("upper", "lower", "sheet", "expected"),
    [
        ("c'4 d' e' f' e'1", "c1~ c", "m1 C: I", ["2, passing, ", "4, neighbour, "]),
        ("c'2~ c'4 b", "c2 g", "m1 C: I b3 V", ["3, suspension, 4-3"]),
        ("c'2 c'4 b", "c2 d", "m1 C: I b3 viio6", ["3, suspension, 7-6"]),
        ("d'2~ d'4 c'", "g2 c", "m1 C: V b3 I", ["3, suspension, 9-8"]),
        ("e'2 d'", "c2~ c4 b,", "m1 C: I b3 V6", ["3, suspension, 2-3"]),
        ("c'2~ c'8 a b4", "c2 g", "m1 C: I b3 V", ["3, suspension, 4-3", "3.5, appoggiatura, "]),
        ("d'4 c' c'2", "g2 c", "m1 C: V b3 I", ["2, anticipation, "]),
        ("c'2 f'4 e'", "c1", "m1 C: I", ["3, appoggiatura, "]),
        ("d'4 e' c'2", "g2 c", "m1 C: V b3 I", ["2, escape, "]),
        ("e'4 d' e'2", "c1", "m1 C: I b2 V b3 I", ["2, pedal, "]),
        ("g'4 f' e'2", "g2 c", "m1 C: V b2 V7 b3 I", []),
        ("d'8 e' f' g' e'2", "g2 c", "m1 C: V7 b3 I", ["1.5, passing, ", "2, passing, "]),
    ],
)
def test_non_chord_tones(ask, upper, lower, sheet, expected):
    assert ask("non-chord-tones", "beat kind figure", upper, lower, sheet=sheet) == expected


def test_a_passing_note_is_no_seventh(ask):
    sheet, columns = "m1 C: V7 b3 I", "pitch resolution"
    assert ask("seventh-resolution", columns, "d'8 e' f' g' e'2", "g2 c", sheet=sheet) == []
    assert ask("seventh-resolution", columns, "d'8 e' f'4 e'2", "g2 c", sheet=sheet) == [
        "F4, step down"
    ]


def test_doublings_wait_for_a_suspension_to_resolve(ask):
    music = "c''2~ c''4 b' | c''1", "g'4 f' g'2 | e'1", "e'2 d' | c'1", "c2 g | c1"
    found = ask(
        "doublings", "measure beat doubled omitted", *music, sheet="m1 C: I b3 V\nm2 I", places=True
    )
    assert found == ["1, 1, root, none", "1, 4, root, none", "2, 1, root, fifth"]


def test_disagreements_name_the_part_that_differs(ask):
    music = "g'4 c'' d'' f'' | g' g'", "e'4 a' b' b' | e' e'", "c'4 f' g' g' | c' c'"
    sheet = "m1 C: I b2 ii65 b3 V6 b4 V\nm2 F: V b2 C: V/IV"
    found = ask("disagreements", "beat against part", *music, sheet=sheet, source="pardo")
    assert found == [
        "2, C: ii65, root",
        "3, C: V6, inversion",
        "4, C: V, quality",
        "1, F: V, key",
        "2, C: V/IV, function",
    ]
    assert ask("disagreements", "part", *music, source="pardo", against="pardo:bonus=no") == []
