"""The rules of harmony, on exercises that have no numerals."""

import pytest

RULES = "wrong-notes,six-fours,retrogressions,doubled-sevenths,unequal-fifths"
MAJOR, MINOR = r"c \major", r"c \minor"
TONIC, CLOSE = "C3 G3 E4 C5", "G2 G3 D4 B4 | C3 G3 E4 C5"
MINOR_TONIC, MINOR_CLOSE = "C3 G3 Eb4 C5", "G2 G3 D4 B4 | C3 G3 Eb4 C5"

RIGHT = {
    "cadential six-four": (MAJOR, f"{TONIC} | F3 A3 F4 D5 | G3 G3 E4 C5 | {CLOSE}"),
    "passing six-four": (MAJOR, f"{TONIC} | D3 G3 D4 B4 | E3 G3 C4 C5 | F3 A3 D4 D5 | {CLOSE}"),
    "pedal six-four": (MAJOR, f"{TONIC} | C3 A3 F4 C5 | {TONIC} | F3 A3 D4 D5 | {CLOSE}"),
    "six-four in IV": (MAJOR, f"{TONIC} | A3 C4 F4 C5 | G3 C4 E4 C5 | F3 A3 F4 C5 | {CLOSE}"),
    "deceptive": (MAJOR, f"{TONIC} | G2 G3 D4 B4 | A2 F3 C4 C5 | F2 A3 D4 D5 | {CLOSE}"),
    "applied chords": (MAJOR, f"{TONIC} | C3 Bb3 E4 G4 | F3 A3 F4 F4 | F#3 A3 D4 C5 | {CLOSE}"),
    "borrowed iv": (MAJOR, f"{TONIC} | F3 Ab3 F4 C5 | {CLOSE}"),
    "ornaments": (MAJOR, "C3 G3 E4,F4 C5 | E3 G3 G4 C5,D5 | G3 G3 D4 C5,B4 | C3 G3 E4 C5"),
    "Phrygian descent": (MINOR, f"{MINOR_TONIC} | Bb2 G3 G4 D5 | Ab2 C4 F4 C5 | {MINOR_CLOSE}"),
    "Neapolitan": (MINOR, f"{MINOR_TONIC} | F3 Ab3 F4 Db5 | {MINOR_CLOSE}"),
    "augmented sixth": (MINOR, f"{MINOR_TONIC} | Ab2 C4 F#4 C5 | G2 D4 G4 B4 | C3 Eb4 G4 C5"),
    "melodic minor": (MINOR, "C3 C4 Eb4 G4 | F3 C4 F4 A4 | G3 D4 G4 B4 | C3 Eb4 G4 C5"),
    "Picardy third": (MINOR, f"{MINOR_TONIC} | F3 Ab3 F4 C5 | {CLOSE}"),
    "upper unequal fifths": (MAJOR, "C3 C4 E4 C5 | D3 B3 F4 D5 | E3 C4 G4 C5 | G3 B3 G4 D5"),
}
WRONG = {
    "V to ii": (MAJOR, f"{TONIC} | G2 G3 D4 B4 | F2 A3 D4 D5 | {CLOSE}", "2.1 retrogressions"),
    "ii to I": (MAJOR, f"{TONIC} | D3 A3 F4 D5 | C3 C4 G4 E5 | {CLOSE}", "2.1 retrogressions"),
    "V64 by leap": (MAJOR, f"{TONIC} | F3 A3 F4 C5 | D3 B3 G4 D5 | C3 C4 G4 E5", "2.1 six-fours"),
    "weak six-four": (MAJOR, f"{TONIC} | G3 G3 E4 C5 | {CLOSE}", "1.3 six-fours"),
    "rising fourth": (
        MAJOR,
        f"{TONIC} | F3 A3 F4 C5 | G2 G3 D4,B3 C5,D5 | C3 G3 C4 E5",
        "2.1 wrong-notes",
    ),
    "last six-four": (MAJOR, f"{TONIC} | F3 A3 F4 C5 | G3 G3 D4 B4 | G3 G3 E4 C5", "2.3 six-fours"),
    "minor v": (
        MINOR,
        f"{MINOR_TONIC} | F3 Ab3 F4 C5 | G3 G3 D4 Bb4 | {MINOR_TONIC}",
        "2.1 wrong-notes",
    ),
    "half cadence on v": (
        MINOR,
        f"{MINOR_TONIC} | Eb3 G3 G4 C5 | F3 Ab3 F4 C5 | G3 G3 D4 Bb4",
        "2.3 wrong-notes",
    ),
    "VII6 for viio6": (
        MINOR,
        f"{MINOR_TONIC} | D3 F3 F4 Bb4 | Eb3 G3 Eb4 C5 | {MINOR_CLOSE}",
        "1.3 wrong-notes",
    ),
    "minor tonic": (
        MAJOR,
        f"{TONIC} | F3 A3 F4 C5 | G3 G3 D4 B4 | C3 G3 Eb4 C5",
        "2.3 wrong-notes",
    ),
    "major seventh in V": (
        MAJOR,
        f"{TONIC} | F3 A3 F4 C5 | G2 G3 F#4 B4 | C3 G3 E4 C5",
        "2.1 wrong-notes",
    ),
    "sharp that leads nowhere": (MAJOR, f"{TONIC} | F3 A3 F#4 C5 | {CLOSE}", "1.3 wrong-notes"),
    "misspelled": (MINOR, f"{MINOR_TONIC} | F3 G#3 F4 C5 | {MINOR_CLOSE}", "1.3 wrong-notes"),
    "stray": (MAJOR, f"{TONIC} | F3 A3 F4 C5 | G2 A3 D4 B4 | C3 E3 E4 C5", "2.1 wrong-notes"),
    "seventh of ii": (
        MAJOR,
        f"{TONIC} | D3 C4 F4 C5 | G2 B3 G4 D5 | C3 C4 G4 E5",
        "1.3 doubled-sevenths",
    ),
}


@pytest.mark.parametrize("moved", ["c", "d", "bes,"])
@pytest.mark.parametrize(("key", "chords"), RIGHT.values(), ids=RIGHT)
def test_what_textbooks_allow(exercise, check, key, chords, moved):
    assert check(exercise(chords, key, moved=moved), RULES) == []


@pytest.mark.parametrize("moved", ["c", "d", "bes,"])
@pytest.mark.parametrize(("key", "chords", "expected"), WRONG.values(), ids=WRONG)
def test_what_they_forbid(exercise, check, key, chords, expected, moved):
    found = check(exercise(chords, key, moved=moved), RULES)
    assert [finding.partition(":")[0] for finding in found] == [expected]


def test_a_wrong_note_is_one_fault(exercise, check):
    chords = f"{MINOR_TONIC} | F3 Ab3 F4 D5 | G3 G3 Eb4 C5 | G2 G3 D4 Bb4 | {MINOR_TONIC}"
    score = exercise(chords, MINOR, sheet="m1 c: i b3 iio6; m2 i64 b3 V; m3 i")
    assert check(score, skip="leaps,overlap,spacing,hidden-intervals") == [
        "2.3 wrong-notes: V in C minor needs B natural, but the soprano has Bb."
    ]


def test_no_retrogression_across_a_fermata(exercise, check):
    score = exercise(f"{TONIC} | G2 G3 D4 B4 | F3 A3 F4 C5 | {CLOSE}")
    assert len(check(score, "retrogressions")) == 1
    score.write_text(score.read_text().replace("b'2", r"b'2\fermata", 1))
    assert check(score, "retrogressions") == []
