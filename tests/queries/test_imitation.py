"""The query `imitation`."""

import csv
from fractions import Fraction

import pytest

import rameau
from helpers import DATA, MUSIC21_CORPUS, lilypond, needs_data
from helpers import rameau as command

SUBJECT = "d'2 a' f' d' cis' d'4 e' f'1"
ANSWER = "a'2 d'' c'' a' gis' a'4 b' c''1"
HEAD = "g'2 a'4 b' c''2 a'"


def lower(music):
    return rf"\transpose c' c {{ {music} }}"


def rests(bars):
    return "r1 " * bars


def entries(*scores):
    return [(row["point"], row["onset"]) for row in rameau.query("imitation", *scores)]


def test_an_exposition_with_tonal_answers_is_one_point(ask):
    voices = (
        f"{rests(4)} {ANSWER} {rests(10)}",
        f"{SUBJECT} {rests(14)}",
        f"{rests(14)} {lower(ANSWER)}",
        f"{rests(10)} {lower(SUBJECT)} {rests(4)}",
    )
    assert ask("imitation", "point entry voice pitch interval delay length", *voices) == [
        "1, 1, Alto, D4, , , 8",
        "1, 2, Soprano, A4, 5, 16, 8",
        "1, 3, Bass, D3, -12, 24, 8",
        "1, 4, Tenor, A3, 5, 16, 8",
    ]
    assert set(ask("imitation", "head subject", *voices)) == {"5 -3 -3 -2, 5 -3 -3 -2 2 2 2"}


@pytest.mark.parametrize(
    ("follower", "expected"),
    [
        ("r1 g4 a2 b4 c'1 a1", ["0, Soprano", "4, Bass"]),  # Another rhythm.
        ("r1 g2 f4 e d2 f r1", []),  # The inversion.
        ("g2 a4 b c'2 a r1 r1", []),  # In octaves.
        ("e2 f4 g a2 f r1 r1", []),  # In tenths.
    ],
)
def test_what_counts_as_an_answer(ask, follower, expected):
    assert ask("imitation", "onset voice", f"{HEAD} r1 r1", follower) == expected


def test_a_note_may_be_split_for_the_words(ask):
    leader, follower = "g'2 c''2 b'4. a'8 g'4 e' f'1 r", "r1 g2 c'4 c' b4. a8 g4 e f1"
    assert ask("imitation", "onset", leader, follower) == ["0", "4"]


def test_within_a_phrase_an_entry_takes_more_than_four_intervals(ask):
    subject = "d'2 a'4. g'8 f'4 d' bes'2 a'4 e' f'2"
    assert ask("imitation", "onset", f"{subject} r1", f"f1 {lower(subject)}") == ["0", "4"]
    assert not ask("imitation", "onset", f"{HEAD} r1", "c1 g2 a4 b c'2 a")


def test_voices_that_answer_together_make_one_entry(ask):
    voices = f"{HEAD} r1", "r1 e'2 f'4 g' a'2 f'", "r1 c2 d4 e f2 d"
    assert ask("imitation", "entry onset", *voices) == ["1, 0", "2, 4"]


@pytest.mark.parametrize("between", [0, 12])
def test_a_subject_that_comes_back_is_a_new_point(ask, between):
    voices = f"{HEAD} r1 {rests(between)} " * 2, f"r1 {lower(HEAD)} {rests(between)} " * 2
    assert ask("imitation", "point entry", *voices) == ["1, 1", "1, 2", "2, 1", "2, 2"]


def test_one_voice_that_repeats_itself_is_no_imitation(ask):
    assert not ask("imitation", "onset", f"{HEAD} r1 " * 3, "c1 " * 9)


def test_a_misspelled_answer_is_found(tmp_path):
    score = lilypond(tmp_path, "gis'4 bis'2 cis''4 a'2 gis'2 r1", "r1 cis4 f2 fis4 d2 cis2")
    assert entries(score) == [(1, 0), (1, 4)]


def test_a_fugue_on_two_staves(tmp_path):
    """The opening of Bach's C minor fugue, BWV 847, with both upper voices in one hand."""
    subject = (
        "r8 c''16 b' c''8 g' aes' c''16 b' c''8 d'' g' c''16 b' c''8 d'' f'16 g' aes'4 g'16 f'"
    )
    answer = "r8 g''16 fis'' g''8 c'' ees'' g''16 fis'' g''8 a'' d'' g''16 fis'' g''8 a'' c''4 r"
    counter = "ees'16 c'' b' a' g' f' ees' d' c'8 ees'' d'' c'' bes' a' bes' c'' fis' g' a' fis'"
    right = rf"<< {{ R1*2 {answer} bes'1 }} \\ {{ {subject} {counter} g'1 }} >>"
    score = tmp_path / "fugue.ly"
    score.write_text(
        rf"\new PianoStaff << \new Staff {right} \new Staff {{ R1*6 {lower(subject)} }} >>", "utf-8"
    )
    assert entries(score) == [(1, 0.5), (1, 8.5), (1, 24.5)]


def test_palestrina_s_paired_entries():
    found = entries("palestrina:Kyrie_00")
    assert [onset for point, onset in found if point == 1] == [0, 4, 32, 36]


def test_chordal_music_and_figuration_have_none():
    assert not entries("chorales:1-8", "examples:hymn", MUSIC21_CORPUS / "bach" / "bwv846.mxl")


def test_a_lone_melody_is_left_out(tmp_path):
    done = command("query", "imitation", lilypond(tmp_path, f"{HEAD} r1 {HEAD}"), "examples:hymn")
    assert "only one line" in done.stderr


@needs_data
@pytest.mark.parametrize("name", ["Jos2803", "Rue1028e"])
def test_crim_s_entries_are_found_in_few_more_rows(name):
    with (DATA / "counterpoint" / "imitation-crim.csv").open(encoding="utf-8") as file:
        labels = [row for row in csv.DictReader(file) if row["piece"] == name]
    theirs = {(Fraction(row["onset"]), row["pitch"]) for row in labels}
    table = rameau.query("imitation", DATA / "counterpoint" / "scores" / f"{name}.krn")
    ours = {(row["onset"], row["pitch"]) for row in table}
    assert len(ours & theirs) >= 0.9 * len(theirs)
    assert len(ours) <= 1.5 * len(theirs)
