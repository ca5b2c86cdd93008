"""Typed numerals, and the sheets that hold a corrected analysis."""

from dataclasses import replace

import pytest
from music21 import converter

import rameau
from helpers import DATA, lilypond, needs_data, rows
from rameau import Key, RameauError
from rameau.commands import Draft, draft_text, read_draft, typed_draft
from rameau_plugins.dcml.writing import dcml_table

SOPRANO = "e''8 d'' f''4 e'' d''8 f'' | e''1"
VOICES = SOPRANO, "g'4 a' g' g' | g'1", "c'4 c' c' b | c'1", "c4 f g g | c1"
BEATS = [(1, 1), (1, 2), (1, 3), (1, 4), (2, 1)]


@pytest.fixture
def piece(tmp_path):
    """I IV Cad64 V I, with a passing note and a passing seventh."""
    return rameau.read(lilypond(tmp_path, *VOICES))


def placed(analysis):
    positions = (analysis.piece.bars.position(span.start) for span in analysis.spans)
    return [(bar.number, beat) for bar, beat in positions]


@pytest.mark.parametrize(
    "text",
    [
        "C: I IV Cad64 V I",
        "I IV cad6/4 V I",
        "| C major: I IV Cad⁶₄ V | I ||",
        "C:I, IV, K64, V,\r\nI",
        "m1 C: I IV Cad64 V\nm2 I",
        "m1 C: I IV b3 Cad64 b4 V m2 I",
        "C: I - IV V64 V - I",
    ],
)
def test_ways_of_typing_one_analysis(piece, text):
    analysis = typed_draft(text, piece, Key.parse("C")).analysis
    assert (str(analysis), placed(analysis)) == ("C: I IV Cad64 V I", BEATS)


@pytest.mark.parametrize("text", ["C: vi ii6 iii IV V7", "Eb: I IV Cad64 V I", "C: V I IV vi | ii"])
def test_wrong_numerals_stay_as_typed_under_the_chords(piece, text, tmp_path):
    (path := tmp_path / "x.rntxt").write_text(draft_text(typed_draft(text, piece)))
    analysis = rameau.read_sheet(path, piece).analysis
    assert (str(analysis), placed(analysis)) == (text.replace("| ", ""), BEATS)


def test_a_passing_seventh_a_pivot_and_a_cadence(piece):
    draft = typed_draft("F: V = C: I IV Cad64 V V7 I PAC", piece)
    assert placed(draft.analysis)[3:] == [(1, 4), (1, 4.5), (2, 1)]
    assert [str(old) for old in draft.analysis.spans[0].label.alternatives] == ["F: V"]
    assert [mark.text for mark in draft.marks] == ["perfect authentic"]


def test_the_opening_alone_is_not_stretched_over_the_piece(piece):
    analysis = typed_draft("C: I IV", piece).analysis
    assert placed(analysis) == BEATS[:2] and analysis.spans[-1].end == 2 * piece.bars.resolution


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("I IV", "has no key"),
        ("C: I H", 'chord 2: "H" is not a numeral'),
        ("C: I 6", 'chord 2: "6" is not a numeral'),
        ("C: I | V I", "bar 2 has 2 numerals"),
        ("C: I | V | I", "fill 3 bars of the score's 2"),
        ("m3 C: I", "has no bar 3"),
        ("m1 C: I b5 V", "has no beat 5"),
        ("m1 b3 C: I b2 V", "out of order"),
        ("m2 C: I m1 V", "after a later bar"),
        ("C: " + "I V " * 5, "the piece has 10 numerals"),
        ("C:", "no numeral"),
    ],
)
def test_no_numeral_is_dropped_silently(piece, text, message):
    with pytest.raises(RameauError, match=message):
        typed_draft(text, piece)


def test_romantext_without_beats_is_placed_too(piece, tmp_path):
    (path := tmp_path / "x.rntxt").write_text("m1 C: I IV F: I C: Cad64 V\nm2 I")
    sheet = rameau.read_sheet(path, piece)
    assert placed(sheet.analysis) == BEATS and not sheet.problems


def test_a_draft_keeps_its_checks_and_is_partly_checked_in_any_edition(tmp_path):
    piece = rameau.read("chorales:1")
    analysis = rameau.analyze(piece, "default")
    ticks = [span.start for span in analysis.spans]
    draft = Draft.of(analysis).confirmed(ticks[5]).with_cadence(ticks[9], "half", ())
    (path := tmp_path / "x.rntxt").write_text(text := draft_text(draft))
    again = read_draft(path, piece)
    assert again.labels == draft.labels and again.cadences == draft.cadences
    assert set(ticks) - again.unchecked == {ticks[5]}
    assert len(converter.parse(text, format="romantext").flatten().notes) >= len(ticks)
    for changed in (
        text,
        text.replace("checksum: ", "checksum: 0"),
        "\ufeff" + text.replace("Status", "STATUS"),
    ):
        path.write_bytes(changed.replace("\n", "\r\n").encode())
        sheet = rameau.read_sheet(path, piece)
        assert (sheet.analysis.source, sheet.marks) == ("partly checked", draft.marks)


def test_a_partly_checked_sheet_is_no_answer_to_score_against(piece, tmp_path):
    (tmp_path / "piece.rntxt").write_text(draft_text(Draft.of(rameau.analyze(piece)).confirmed(0)))
    with pytest.warns(rameau.RameauWarning) as warned, pytest.raises(RameauError):
        rameau.evaluate(tmp_path / "piece.ly")
    assert any("checked only part" in str(each.message) for each in warned)


def test_the_analyzers_share_of_a_sheet_is_not_marked_as_a_students(piece, tmp_path):
    wrong = typed_draft("C: I ii6 iii vi I", piece)
    (path := tmp_path / "piece.rntxt").write_text(draft_text(wrong))
    assert "numerals" in {row["rule"] for row in rows("check", tmp_path / "piece.ly")}
    drafted = Draft.of(replace(wrong.analysis, source="default"))
    path.write_text(draft_text(drafted.confirmed(0)))
    assert "numerals" not in {row["rule"] for row in rows("check", tmp_path / "piece.ly")}


def chords(sheet):
    return [(s.start, s.label.key, s.label.chord) for s in sheet.analysis.spans if s.label.chord]


def check_round_trips(score, tmp_path):
    sheet = rameau.find_sheet(piece := rameau.read(score))
    draft = Draft.of(sheet.analysis, sheet.marks)
    for name, text in ("x.rntxt", draft_text(draft)), ("x.harmonies.tsv", dcml_table(draft)):
        (tmp_path / name).write_text(text, encoding="utf-8")
        again = rameau.read_sheet(tmp_path / name, piece)
        assert chords(again) == chords(sheet) and set(again.marks) == set(sheet.marks)
        assert again.analysis.source == "sheet"


@pytest.mark.parametrize("score", ["chorales:3", "examples:lament", "examples:minuet"])
def test_a_persons_analysis_comes_back_from_both_formats(score, tmp_path):
    check_round_trips(score, tmp_path)


@needs_data
@pytest.mark.parametrize("name", ["beethoven-piano-02-1", "beethoven-piano-01-3"])
def test_so_does_that_of_a_sonata(name, tmp_path):
    check_round_trips(DATA / "dcml/beethoven_piano_sonatas" / name / "score.mscz", tmp_path)
