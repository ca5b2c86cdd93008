"""The student's own analysis is compared with the notes."""

import pytest

import rameau
from helpers import DATA, harmony, lilypond, needs_data

CADENCE = "C3 G3 E4 C5 | F3 A3 F4 D5 | G3 G3 E4 C5 | G2 G3 D4 B4 | C3 G3 E4 C5 | C3 G3 E4 C5"
TO_THE_DOMINANT = "C3 G3 E4 C5 | A2 A3 E4 C5 | D3 A3 F#4 C5 | G2 G3 G4 B4"
RULES = "numerals,wrong-notes"


@pytest.mark.parametrize(
    ("chords", "sheet"),
    [
        (CADENCE, "m1 C: I b3 ii6; m2 I64 b3 V; m3 I"),
        (CADENCE, "m1 C: I b3 ii6; m2 Cad64 b3 V; m3 I"),
        (CADENCE, "m1 C: I b3 ii6; m2 V64 b3 V; m3 I"),
        (CADENCE, "m1 C: I b3 ii6; m2 V; m3 I"),
        (TO_THE_DOMINANT, "m1 C: I b3 vi; m2 V7/V b3 V"),
        (TO_THE_DOMINANT, "m1 C: I b3 vi; m2 G: V7 b3 I"),
        (TO_THE_DOMINANT, "m1 C: I b3 vi G: ii; m2 V7 b3 I"),
        (TO_THE_DOMINANT, "m1 C: I G: IV b3 ii; m2 V7 b3 I"),
        (
            "C3 G3 E4 C5 | G2 G3 D4 C5,B4 | C3,D3 G3 E4,F4 C5 | E3 G3 G4 C5",
            "m1 C: I b3 V; m2 I b3 I6",
        ),
    ],
)
def test_a_defensible_reading_is_accepted(exercise, check, chords, sheet):
    assert check(exercise(chords, sheet=sheet), RULES) == []


@pytest.mark.parametrize(
    ("label", "reason"),
    [
        ("IV", "IV is F–A–C, but the soprano has D."),
        ("ii", "ii needs D in the bass, but the bass has F, the third."),
        ("II6", "II6 is D–F#–A, but the bass has F."),
        ("ii65", "ii65 is D–F–A–C, but no voice has C."),
        ("iio6", "iio6 is D–F–Ab, but the tenor has A."),
    ],
)
def test_a_wrong_numeral_gets_the_reason_and_the_right_one(exercise, check, label, reason):
    score = exercise(CADENCE, sheet=f"m1 C: I b3 {label}; m2 I64 b3 V; m3 I")
    assert check(score, RULES) == [f"1.3 numerals: {reason} The notes, D–F–A over F, are ii6."]


def test_a_seventh_must_be_named(exercise, check):
    score = exercise(TO_THE_DOMINANT, sheet="m1 C: I b3 vi; m2 V/V b3 V")
    [finding] = check(score, RULES)
    assert finding.startswith("2.1 numerals") and finding.endswith("are V7/V.")


def test_an_analysis_in_the_wrong_key_is_not_transposed_first(exercise, check):
    score = exercise(CADENCE, sheet="m1 G: I b3 ii6; m2 I64 b3 V; m3 I")
    assert rameau.find_sheet(rameau.read(score)).analysis.key == rameau.Key.parse("C")
    assert check(score, RULES) == [
        "1.1 numerals: The numerals from here are right in C major, "
        "but the last key that is named is G major."
    ]
    assert rameau.check(score).problems == []


def test_right_chords_in_a_key_that_the_music_is_not_in(exercise, check):
    score = exercise(CADENCE, sheet="m1 F: V b3 vi6; m2 V64 b3 V/V; m3 V")
    [finding] = check(score, RULES)
    assert finding.startswith("1.1 numerals: The numerals from here are those of F major, but")


def test_a_change_of_key_that_is_not_named_is_one_fault(exercise, check):
    chords = f"{TO_THE_DOMINANT} | C3 A3 E4 C5 | D3 A3 F#4 A4 | G2 B3 D4 G4 | G2 B3 D4 G4"
    [finding] = check(exercise(chords, sheet="m1 C: I b3 vi; m2 V7 b3 I; m3 ii6 b3 V; m4 I"), RULES)
    assert finding.startswith("2.1 numerals: The numerals from here are right in G major")


@pytest.mark.parametrize(
    ("chord", "label", "rule"),
    [
        ("F#3 A3 D4 C5", "ii65", "numerals"),
        ("F3 A3 D4 C5", "V65/V", "wrong-notes"),
        ("F3 Ab3 F4 C5", "IV", "numerals"),
        ("F3 Ab3 F4 D5", "N6", "wrong-notes"),
        ("F3 A3 E4 C5", "IV", "numerals"),
    ],
)
def test_which_is_blamed_where_one_note_differs(exercise, check, chord, label, rule):
    chords = f"C3 G3 E4 C5 | {chord} | G3 G3 D4 B4 | C3 G3 E4 C5"
    [finding] = check(exercise(chords, sheet=f"m1 C: I b3 {label}; m2 V b3 I"), RULES)
    assert finding.startswith(f"1.3 {rule}:")


def test_numerals_in_capitals_have_the_quality_that_sounds(exercise, check):
    score = exercise(TO_THE_DOMINANT + " | C3 G3 E4 C5 | C3 G3 E4 C5")
    words = '\\addlyrics { I VI "II7" V I I }'
    score.write_text(score.read_text().replace("\n>>", f" {words}\n>>"))
    assert str(rameau.find_sheet(rameau.read(score)).analysis) == "C: I vi II7 V I"
    assert check(score, RULES) == []


def test_a_sheet_that_fits_nowhere_is_still_marked(exercise, check):
    score = exercise(CADENCE, sheet="m1 C: ii b3 V; m2 IV b3 vi; m3 viio")
    assert rameau.find_sheet(rameau.read(score)).analysis is None
    assert len(check(score, RULES)) == 5


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("m1 C: I; m2 I64 b3 V; m3 I", "1.3 numerals: The chord changes here, and is no longer I."),
        ("m1 C: I b3 iix6; m2 I64 b3 V; m3 I", "1.3 numerals: The numeral here cannot be read."),
        ("m1 C: I b3 ii6", "2.1 numerals: The chords from here have no numerals."),
    ],
)
def test_chords_with_no_numeral(exercise, check, sheet, expected):
    [finding] = check(exercise(CADENCE, sheet=sheet), RULES)
    assert finding.startswith(expected)


def test_a_wrong_numeral_excuses_no_fault_of_the_voices(exercise, check):
    chords = "C3 G3 E4 C5 | G2 B3 F4 D5 | C3 C4 G4 E5 | C3 C4 G4 E5"
    score = exercise(chords, sheet="m1 C: I b3 ii; m2 I")
    assert [finding.split(":")[0] for finding in check(score, "sevenths,numerals")] == [
        "1.3 sevenths",
        "1.3 numerals",
    ]


def test_a_sheet_that_cannot_be_placed_is_said_not_to_be_marked(exercise):
    score = exercise(CADENCE)
    score.with_suffix(".fun").write_text("C: I IV")
    with pytest.warns(rameau.RameauWarning, match="has 2 labels"):
        [row] = rameau.check(score, summary=True)
    assert "so the sheet is not used" in row["problem"]


def test_no_numeral_is_marked_with_an_analyzer_as_the_source(exercise, check):
    score = exercise(CADENCE, sheet="m1 C: ii b3 V; m2 IV b3 vi; m3 viio")
    assert check(score, RULES, source="default") == []


@needs_data
@pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
def test_analysts_numerals_are_accepted():
    folders = harmony("chorales", "dev")[:15] + harmony("textbooks", "dev")
    table = rameau.check(folders, only="numerals", summary=True)
    assert sum(table.column("findings")) <= 0.02 * sum(table.column("labels_read"))


@needs_data
@pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
def test_no_note_of_a_sonata_is_called_wrong():
    sonata = DATA / "harmony" / "sonatas" / "beethoven-sonata-op002-no1-3"
    table = rameau.check(sonata, only="wrong-notes,six-fours,retrogressions")
    assert not table.rows and any("not in plain chords" in p.message for p in table.problems)


@pytest.mark.parametrize(("bass", "is_accepted"), [("g,4 r r2", True), ("g,4 b, r2", False)])
def test_a_bass_that_rests_is_still_the_bass(tmp_path, check, bass, is_accepted):
    upper = "c''4 g' g'2 c''1", "e'4 d' d'2 e'1", "g4 b b2 g1"
    score = lilypond(tmp_path, *upper, f"{bass} c1")
    score.with_suffix(".rntxt").write_text("m1 C: I64 b2 V\nm2 I", encoding="utf-8")
    assert (check(score, "numerals") == []) == is_accepted
