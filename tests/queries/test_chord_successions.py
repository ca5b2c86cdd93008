"""`transitions` and `rule-of-the-octave`."""

from collections import Counter

import pytest

import rameau

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")

CADENCE = "e'4 e' f' e' | d' f' e' e' | fis' g'2.", "c4 e f g | g g c a | d g2."
SHEET = "m1 C: I b2 I6 b3 ii65 b4 I64\nm2 V b2 V7 b3 I b4 vi {}\nm3 {} b2 I"


def moves(ask, sheet, **options):
    columns = "key from_harmony to_harmony"
    return ask("transitions", columns, *CADENCE, sheet=sheet, places=True, **options)


def test_transitions_take_a_cadential_six_four_as_its_dominant(ask):
    sheet = SHEET.format("", "G: V")
    in_c = ["C, I, ii7", "C, ii7, V", "C, V, V7", "C, V7, I", "C, I, vi"]
    assert moves(ask, sheet) == [*in_c, "G, V, I"]
    assert moves(ask, sheet, sevenths=False)[:3] == ["C, I, ii", "C, ii, V", "C, V, I"]
    assert moves(ask, sheet, inversions=True)[:3] == ["C, I, I6", "C, I6, ii65", "C, ii65, I64"]


def test_only_a_pivot_chord_leads_into_a_new_key(ask):
    assert moves(ask, SHEET.format("G: ii", "V"))[-3:] == ["C, I, vi", "G, ii, V", "G, V, I"]


def test_transitions_are_the_progressions_of_two_harmonies_with_shares_by_origin():
    scores = "examples:hymn,lament,minuet"
    matrix = rameau.query("transitions", scores)
    pairs = rameau.query("progressions", scores, inversions=False)
    assert {(r["mode"], f"{r['from_harmony']} {r['to_harmony']}"): r["count"] for r in matrix} == {
        (row["mode"], row["progression"]): row["count"] for row in pairs
    }
    totals = Counter()
    for row in matrix:
        totals[row["mode"], row["from_harmony"]] += row["percent"]
    assert all(total == pytest.approx(100, abs=0.3) for total in totals.values())


def test_the_textbook_scale_follows_the_rule(ask):
    top = "e'4 f' g' c'' | b' c'' d'' c'' | d'' c'' b' b' | c'' b' c''2"
    bass = "c4 d e f | g a b c' | b a g f | e d c2"
    sheet = (
        "m1 C: I b2 V43 b3 I6 b4 ii65\nm2 V b2 IV6 b3 V65 b4 I\n"
        "m3 V6 b2 V43/V b3 V b4 V42\nm4 I6 b2 V43 b3 I"
    )
    found = ask("rule-of-the-octave", "direction bass_degree percent", top, bass, sheet=sheet)
    assert found == [
        *(f"ascending, {degree}, 100" for degree in "1234567"),
        *(f"descending, {degree}, 100" for degree in "1765432"),
    ]


def test_steps_are_told_from_leaps_six_fours_applied_chords_and_new_keys(ask):
    top = "e'4 f' d' e' | d' e' e' fis' | g'1"
    bass = "c16 e g e f4 fis g | g a e d | g1"
    sheet = "m1 C: I b2 IV b3 V6/V b4 I64\nm2 V b2 vi b3 I6 b4 G: V\nm3 I"
    columns = "bass_degree approach direction figures follows_rule"
    assert ask("rule-of-the-octave", columns, top, bass, sheet=sheet, places=True) == [
        "1, , leap, 5 3, ",
        "4, leap, chromatic, 5 3, ",
        "#4, chromatic, ascending, 6/V, ",
        "5, ascending, held, 6 4, ",
        "5, held, ascending, 5 3, true",
        "6, ascending, leap, 5 3, ",
        "3, leap, , 6, ",
        "5, , leap, 5 3, ",
        "1, leap, , 5 3, ",
    ]


@pytest.mark.parametrize(
    ("bass", "last", "directions"),
    [("c1", "I", "held pedal "), ("c2. b,4", "V6", "descending held ")],
    ids=["pedal", "suspension"],
)
def test_a_held_bass_under_a_chord_whose_label_moves(ask, bass, last, directions):
    sheet = f"m1 C: I b3 V65 b4 {last}"
    voices = "g'2 g'4 g'", "e'2 f'4 " + ("e'" if last == "I" else "d'"), bass
    found = ask("rule-of-the-octave", "direction", *voices, sheet=sheet, places=True)
    assert " ".join(found) == directions
