"""A realisation is compared with its figured bass."""

import pytest

import rameau
from helpers import DATA, needs_data

MINOR = r"a \minor"


@pytest.mark.parametrize(
    ("chords", "figures", "key"),
    [
        ("C3 G3 E4 C5 | F3 A3 D4 C5 | G3 G3 F4 B4 | C3 G3 E4 C5", "s2 <6 5> <7> s", r"c \major"),
        ("C3 G3 E4 C5 | D3 G3 F4 B4 | F3 G3 D4 B4 | E3 G3 E4 C5", "s2 <4 3> <2> <6>", r"c \major"),
        ("A2 A3 E4 C5 | B2 G#3 D4 D5 | E3 G#3 E4 B4 | A2 A3 E4 C5", r"s2 <6\\> <_+> s", MINOR),
        ("A2 A3 E4 C5 | D3 B3 E4 G#4 | C3 A3 E4 A4 | E3 G#3 E4 B4", "s2 <4+> <6> <_+>", MINOR),
        (
            "C3 G3 E4 C5 | G2 G3 D4 C5,B4 | C3 G3 E4 D5,C5 | C3 G3 E4 C5",
            "s2 <4>4 <3> <9> <8> s2",
            r"c \major",
        ),
        ("C3 G3 E4 C5 | G2 G3 D4 C5,B4 | C3 G3 E4 C5 | C3 G3 E4 C5", "s2 <4 3> s s", r"c \major"),
        ("C3,B2 G3 E4 C5 | A2 A3 E4 C5 | G2 G3 D4 B4 | C3 G3 E4 C5", "s2 s <5 3> s", r"c \major"),
        (
            "C3 G3 E4 C5 | G3 G3 Eb4 C5 | G3 G3 D4 B4 | C3 G3 Eb4 C5",
            "<_!>2 <6 4> <_!> s",
            r"c \minor",
        ),
    ],
    ids=["6/5 and 7", "4/3 and 2", "strokes", "4+", "suspensions", "4 3", "passing", "naturals"],
)
def test_a_right_realisation(exercise, check, chords, figures, key):
    assert check(exercise(chords, key, figures=figures), "figures") == []


@pytest.mark.parametrize(
    ("second", "figure", "expected"),
    [
        ("E3 G3 E4 B4", "<_+>2", "♯ over E asks for G#, but the tenor has G natural."),
        ("C3 G3 E4 C5", "<6>2", "but no voice has A and the tenor has G."),
        ("E3 G#3 E4 B4", "<4>4 <_+>", "but no voice has A."),
        (
            "E3 B3 E4 A4",
            "<4>4 <_+>",
            "♯ over E asks for a fifth (B) and a third (G#), but no voice has G#.",
        ),
        ("C3 A3 E4 A4", "s2", "C with no figure asks for a fifth (G) and a third (E), but"),
        ("D3 B3 F4 A4", "<6>2", "but the soprano has A."),
    ],
    ids=["sharp", "sixth", "no suspension", "no resolution", "no figure", "a note too many"],
)
def test_a_wrong_realisation(exercise, check, second, figure, expected):
    chords = f"A2 A3 E4 C5 | {second} | E3 G#3 E4 B4 | A2 A3 E4 A4"
    [finding] = check(
        exercise(chords, MINOR, figures=f"s2 {figure} <_+>2 s"), "figures,wrong-notes"
    )
    assert finding.startswith("1.") and " figures: " in finding and expected in finding


@pytest.mark.parametrize(("third", "faults"), [("B2 G3 E4 C5", 0), ("B2 G3 D4 B4", 1)])
def test_a_line_continues_the_chord(exercise, check, third, faults):
    chords = f"C3 G3 E4 C5 | {third} | A2 A3 E4 C5 | G2 G3 D4 B4"
    figures = r"\bassFigureExtendersOn <5 3>2 <5 3> \bassFigureExtendersOff s s"
    score = exercise(chords, figures=figures)
    assert rameau.query("figures", score).column("figure") == ["5 3", "_ _"]
    assert len(check(score, "figures")) == faults


def test_the_figures_may_be_in_the_given_bass_alone(exercise, check):
    given = exercise("C3 | F3 | G3 | C3", figures="s2 <6> <7> s", name="bass")
    score = exercise("C3 G3 E4 C5 | F3 A3 F4 C5 | G3 G3 F4 B4 | C3 G3 E4 C5")
    assert check(score, "figures") == []
    [finding] = check(score, "figures,given", given=given)
    assert finding.startswith("1.3 figures: 6 over F")
    changed = exercise("C3 G3 E4 C5 | D3 A3 F4 D5 | G3 G3 F4 B4 | C3 G3 E4 C5")
    assert [each[:9] for each in check(changed, "figures,given", given=given)] == ["1.3 given"]


@needs_data
@pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
def test_bachs_voices_satisfy_his_figures():
    scores = sorted((DATA / "figured-bass" / "scores").glob("*.musicxml"))
    assert len(rameau.query("figures", scores)) == 825
    assert len(rameau.check(scores, only="figures")) <= 0.03 * 825
