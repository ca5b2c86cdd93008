"""Contours, runs of intervals and rhythms."""

import random
import re
import shutil
from fractions import Fraction

import pytest

import rameau
from helpers import ROOT, lilypond, rows

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")


def tune(folder, *phrases):
    """Write a melody in C major as kern, with each of some lists of notes marked as a phrase."""
    lines = [note for phrase in phrases for note in f"{{{phrase}}}".split()]
    path = folder / "tune.krn"
    path.write_text("\n".join(["**kern", "*M4/4", "*C:", *lines, "*-", ""]), encoding="utf-8")
    return path


def column(name, query, *scores, **options):
    return rameau.query(query, *scores, places=True, **options).column(name)


def test_the_nine_contours(tmp_path):
    phrases = {
        "4c 4g 4e": "convex",
        "4g 4c 4e": "concave",
        "4c 4e 4g": "ascending",
        "4g 4e 4c": "descending",
        "4d 4c 4e 4d": "horizontal",
        "4c 4c 4g": "horizontal-ascending",
        "4g 4g 4c": "horizontal-descending",
        "4c 4g 4g": "ascending-horizontal",
        "4g 4c 4c": "descending-horizontal",
    }
    assert column("contour", "contours", tune(tmp_path, *phrases)) == list(phrases.values())


def test_a_contour_merges_ties_drops_rests_and_ignores_durations(tmp_path):
    score = tune(tmp_path, "4r 4d [2c 4c] 16e 4r 4d 4r", "[4c 4c] 4d", "4e 4e 4f 4e")
    found = rameau.query("contours", score, places=True)
    columns = "phrase", "is_last", "contour", "note_count", "to_inner", "source"
    assert [tuple(row[name] for name in columns) for row in found] == [
        (1, False, "horizontal", 4, 0, "file"),
        (3, True, "convex", 4, 0.5, "file"),
    ]


def test_a_chorales_contours_are_its_sopranos_between_fermatas():
    found = rameau.query("contours", "chorales:1", places=True)
    assert found.column("measure") == [0, 4, 7, 10, 14, 18]
    assert found.column("contour") == [*["convex"] * 4, "descending", "convex"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["[2 1]", "[1 -4]", "[-2 -2]"]),
        ({"of": "qualities"}, ["M2 P1", "P1 P-4", "M-2 m-2"]),
        ({"of": "semitones"}, ["[2 0]", "[0 -5]", "[-2 -1]"]),
        ({"of": "degrees", "length": 3}, ["1 2 2", "2 2 6", "5 4 3"]),
        ({"repetitions": False}, ["[2 -4]", "[-2 -2]"]),
        ({"across_rests": True}, ["[2 1]", "[1 -4]", "[-4 3]", "[-2 -2]"]),
        ({"across_phrases": True}, ["[2 1]", "[1 -4]", "[5 -2]", "[-2 -2]"]),
    ],
    ids=str,
)
def test_ngrams(tmp_path, options, expected):
    score = tune(tmp_path, "4c [4d 4d] 4d 4A 4r 4c", "4g 4f 4e")
    assert column("ngram", "melodic-ngrams", score, **{"length": 2} | options) == expected


def test_a_run_of_degrees_stays_in_one_key(ask):
    voices, sheet = ("e'4 d' fis' g'", "c4 g d g"), "m1 C: I b2 V b3 G: V b4 I"
    options = {"of": "degrees", "length": 2, "across_phrases": True, "places": True}
    found = ask("melodic-ngrams", "voice key ngram", *voices, sheet=sheet, lines="all", **options)
    assert found == ["Soprano, C, 3 2", "Bass, C, 1 5", "Soprano, G, 7 1", "Bass, G, 5 1"]


def test_no_run_leads_from_a_first_ending_into_the_second(tmp_path):
    score = lilypond(tmp_path, r"\repeat volta 2 { c'1 } \alternative { { d'1 } { g'2 a' } }")
    assert column("ngram", "melodic-ngrams", score, length=1, across_phrases=True) == ["[2]", "[2]"]


def test_a_falling_run_needs_no_guard_in_csv(tmp_path):
    [row] = rows("query", "melodic-ngrams", tune(tmp_path, "4g 4f 4e 4d"))
    assert row["ngram"] == "[-2 -2 -2]"


@pytest.mark.parametrize("name", ["contours", "ngrams", "rhythms"])
def test_a_copy_of_the_file_runs(tmp_path, name):
    copy = shutil.copy(ROOT / "queries" / "rameau_queries" / "melody" / f"{name}.py", tmp_path)
    assert rameau.query(copy, tune(tmp_path, "4g 4f 4e 4d")).column("count") == [1]


RHYTHMS = r"""\time 3/4 \partial 8 g'8 | c''4. d''8 e''4~ | 8 f'' \tuplet 3/2 { g'' f'' e'' } d''4 |
    R2. | r4 c''8 r c''4~ | 2. | \grace d''8 c''2~ 8 8 | \time 6/8 c''4.~ 4 8 | c''4 r8"""


def test_rhythms(tmp_path):
    score = lilypond(tmp_path, RHYTHMS)
    found = rameau.query("rhythms", score, places=True)
    assert [(r["measure"], r["meter"], r["rhythm"], r["onsets"], r["is_full"]) for r in found] == [
        (0, "3/4", "... 8", 1, False),
        (1, "3/4", "4. 8 4", 3, True),
        (2, "3/4", "~8 8 8(3) 8(3) 8(3) 4", 5, True),
        (4, "3/4", "r4 4 4", 2, True),
        (5, "3/4", "~2.", 0, True),
        (6, "3/4", "2~8 8", 2, True),
        (7, "6/8", "4.~4 8", 2, True),
        (8, "6/8", "4. ...", 1, False),
    ]
    with_rests = column("rhythm", "rhythms", score, rests=True)
    assert (with_rests[3], with_rests[-1]) == ("r4 8 r8 4", "4 r8 ...")


def test_a_split_bar_is_one_and_each_line_has_its_own_rhythm():
    found = rameau.query("rhythms", "chorales:1", lines="all", places=True, where="measure = 7")
    assert found.column("voice") == ["Soprano", "Alto", "Tenor", "Bass"]
    assert set(found.column("rhythm")) == {"2 4"} and all(found.column("is_full"))


def test_a_tune_in_free_metre_is_not_counted_as_common_time(tmp_path):
    (tmp_path / "free.abc").write_text("X:1\nM:none\nL:1/4\nK:C\nC D2|E|F G A B c|]\n")
    found = rameau.query("rhythms", tmp_path / "free.abc", places=True)
    assert set(found.column("meter")) == {"none"}
    assert found.column("rhythm") == ["4 2", "4", "4 4 4 4 4"]


def quarters(value):
    """Return the length of a value such as `~2~8.` or `4(3)`."""
    parts = re.findall(r"(?:^|~|r)(\d+)(\.*)", value)
    length = sum(Fraction(4, int(base)) * (2 - Fraction(1, 2 ** len(dots))) for base, dots in parts)
    return length * Fraction(2, 3) if value.endswith("(3)") else length


@pytest.mark.parametrize("meter", ["4/4", "9/8"])
def test_every_rhythm_adds_up_to_its_bar(tmp_path, meter):
    draw = random.Random(1)
    lengths = "16", "8", "8.", "4", "4*2/3", "4.", "2", "1"
    music = " ".join(draw.choice(["c'", "d'", "r"]) + draw.choice(lengths) for _ in range(300))
    score = lilypond(tmp_path, music, opening=rf"\time {meter}")
    found = column("rhythm", "rhythms", score, rests=True, where="is_full")
    assert len(found) > 50
    assert {sum(map(quarters, rhythm.split())) for rhythm in found} == {4 * Fraction(meter)}
