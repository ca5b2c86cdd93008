import csv
import re
from fractions import Fraction

import pytest
from music21 import roman

import rameau
from helpers import CASES, DATA, MUSIC21_CORPUS, lilypond, needs_data

FIGURES = [
    "I",
    "i6",
    "ii65",
    "iiø43",
    "ii/o6/5",
    "viio7",
    "#viio7",
    "viø7",
    "VI",
    "VII",
    "bVI",
    "bVII",
    "bII6",
    "N6",
    "III+6",
    "IV7",
    "IVd7",
    "iv7",
    "V9",
    "V2",
    "V4/2",
    "V7/IV",
    "viio7/V",
    "V/vi",
    "V/VII",
    "V7/V/V",
    "Cad64",
    "Cad64/V",
    "It6",
    "Ger65",
    "Ger7",
    "Fr43",
    "It6/V",
    "#ivo7",
    "v6",
    "vi",
]


@pytest.fixture
def read(tmp_path):
    def read(text, music, opening=""):
        (tmp_path / "x.rntxt").write_text(text, encoding="utf-8")
        piece = rameau.read(lilypond(tmp_path, music, opening=opening))
        return rameau.read_sheet(tmp_path / "x.rntxt", piece)

    return read


def changes(sheet):
    ticks = sheet.analysis.piece.bars.resolution
    return [(Fraction(span.start, ticks), str(span.label)) for span in sheet.analysis.spans]


@pytest.mark.parametrize("key", ["C", "f#"])
def test_numerals_mean_what_music21_takes_them_for_and_are_written_back_alike(key):
    reminders = dict.fromkeys(["sixthMinor", "seventhMinor"], roman.Minor67Default.CAUTIONARY)
    for figure in FIGURES:
        label = rameau.label(f"{key}: {figure}")
        assert rameau.label(str(label)) == label
        for text in figure, label.figure:
            theirs = roman.RomanNumeral(text, key, **reminders)
            names = [p.name.replace("-", "b") for p in theirs.pitches][:4]
            assert set(map(str, label.chord.members)) == set(names), text
            assert str(label.chord.bass) == names[0], text


@pytest.mark.parametrize(
    ("case", "opening", "last"),
    [("rntxt-minor-sixth-seventh", "", 1), ("rntxt-three-eight", "\\time 3/8 \\partial 8", 1)],
)
def test_cases(read, case, opening, last):
    table = (CASES / case / "expected.md").read_text(encoding="utf-8")
    rows = [
        line.strip("| ").split(" | ") for line in table.splitlines() if re.match(r"\| \d", line)
    ]
    onsets = [Fraction(row[0]) for row in rows]
    lengths = [b - a for a, b in zip(onsets, [*onsets[1:], onsets[-1] + last], strict=True)]
    names = [re.sub(r"(?<=\w)b", "es", row[-1]).replace("#", "is").lower() for row in rows]
    music = " ".join(f"<{notes}>4*{length}" for notes, length in zip(names, lengths, strict=True))
    sheet = read((CASES / case / "input.rntxt").read_text(encoding="utf-8"), music, opening)
    assert sheet.fit == 1
    for segment, row in zip(sheet.analysis.piece.segments, rows, strict=True):
        assert " ".join(map(str, sheet.analysis.label_of(segment).chord.members)) == row[-1]


def test_copies_variants_held_bars_and_pivots(read):
    text = "m1 C: I b3 V\nm1var1 vi\nNote: a remark\nm3-4 = m1-2\nm5 vi G: ii || b3 V :||\n"
    sheet = read(text, "c2 g g1 c2 g g1 a2 d")
    assert changes(sheet) == [
        (0, "C: I"), (2, "C: V"), (8, "C: I"), (10, "C: V"), (16, "G: ii"), (18, "G: V"),
    ]  # fmt: skip
    assert str(sheet.analysis.spans[4].label.alternatives[0]) == "C: vi"


def test_beats_in_thirds(read):
    sheet = read(
        "Time Signature: 6/8\nm1 C: I b1.33 V b1.66.5 I b2 V", "c8 g8. c16 g4.", "\\time 6/8"
    )
    assert [onset for onset, _ in changes(sheet)] == [0, 0.5, 1.25, 1.5]


def test_second_endings(read):
    music = "\\repeat volta 2 { <c e>1 } \\alternative { { <g b>1 } { <f a>1 } } <c e>1"
    sheet = read("m1 C: I\nm2a V\nm2b IV\nm3 I", music)
    assert changes(sheet) == [(0, "C: I"), (4, "C: V"), (8, "C: IV"), (12, "C: I")]


def test_a_pickup_that_the_score_numbers_1(read):
    opening = "\\set Score.currentBarNumber = #2 \\partial 4"
    assert changes(read("m0 b4 C: V\nm1 I", "<g b>4 <c e>1", opening)) == [(0, "C: V"), (1, "C: I")]


def test_a_mistyped_chord_is_placed_and_has_no_chord(read):
    sheet = read("m1 C: I\nm2 Vx b3 I", "c1 g2 c")
    assert str(sheet.problems[0].place).endswith("x.rntxt:2:4")
    assert changes(sheet) == [(0, "C: I"), (4, "C:"), (6, "C: I")]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("m1 I", "has no key"),
        ("Title: x", "has no chords"),
        ("m1 C: I\nm2 = m7", "copies bar 7"),
        ("m1 C: I\nm2-99999999 = m1-2", "not a bar"),
        ("m1 C: I\nm2-99999 = m1-99998", "far more bars"),
        ("m1 C: I" + " b2 V" * 999 + "\nm2-200 = m1-199", "more than 200,000"),
        ("Time Signature: quick\nm1 C: I", "not a time signature"),
    ],
)
def test_unreadable_sheets(read, text, complaint):
    with pytest.raises(rameau.RameauError, match=complaint):
        read(text, "c1")


def chorale_sheet(tmp_path, edit):
    original = MUSIC21_CORPUS / "bach" / "choraleAnalyses" / "riemenschneider001.rntxt"
    (tmp_path / "x.rntxt").write_text(edit(original.read_text(encoding="utf-8")), encoding="utf-8")
    return rameau.read_sheet(tmp_path / "x.rntxt", rameau.read("chorales:1"))


def test_a_sheet_that_skips_a_bar_is_refused_at_that_bar(tmp_path):
    def skip(text):
        return re.sub(r"(?m)^m(\d+)", lambda m: f"m{int(m[1]) + (int(m[1]) >= 10)}", text)

    sheet = chorale_sheet(tmp_path, skip)
    assert sheet.analysis is None
    assert "stops fitting the notes at bar 10" in sheet.problems[-1].message


def test_a_sheet_with_a_wrong_key_half_way_is_refused(tmp_path):
    sheet = chorale_sheet(tmp_path, lambda text: text.replace("m12 I6", "m12 Ab: I6"))
    assert sheet.analysis is None
    assert "at bar 12" in sheet.problems[-1].message


def test_a_long_passage_in_unison_does_not_count_against_a_sheet(read):
    chords, turns = "<c e g>1 " * 8, "c8 b, c d e dis e f g fis a fis f d e c " * 10
    text = "m1 C: I\nm36 I"
    sheet = read(text, f"{chords} {turns} {chords}")
    assert sheet.analysis
    assert sheet.problems == ()


def test_a_sheet_for_an_edition_in_another_key_is_transposed_with_a_warning(tmp_path):
    sheet = chorale_sheet(tmp_path, lambda text: text.replace("G: I", "Eb: I"))
    assert sheet.analysis.spans == chorale_sheet(tmp_path, str).analysis.spans
    assert "in G instead of Eb" in sheet.problems[-1].message


def test_the_last_chord_of_half_a_sheet_does_not_cover_the_rest(tmp_path):
    sheet = chorale_sheet(tmp_path, lambda text: text[: text.index("m11 ")])
    assert not sheet.complete
    assert sheet.analysis.labels[-1] is None
    assert "covers only bars 0 to 10" in sheet.problems[-1].message


@needs_data
def test_a_sample_of_when_in_rome_fits_as_its_index_says():
    with (DATA / "harmony" / "index.csv").open(encoding="utf-8") as index:
        sample = list(csv.DictReader(index))[::16]
    for row in sample:
        sheet = rameau.find_sheet(rameau.read(DATA / "harmony" / row["set"] / row["piece"]))
        assert sheet.fit > float(row["alignment"]) - 0.03, row["piece"]


def test_two_chords_on_one_beat_are_no_pivot_without_a_new_key(read):
    sheet = read("m1 C: I IV\nm2 V", "c1 g1")
    assert changes(sheet) == [(0, "C: I"), (4, "C: V")]
    assert str(sheet.problems[0].place).endswith("x.rntxt:1:9")


def test_a_wrong_time_signature_does_not_move_the_beats(read):
    sheet = read("Time Signature: 3/4\nm1 C: I b3 V", "c2 g")
    assert changes(sheet) == [(0, "C: I"), (2, "C: V")]
