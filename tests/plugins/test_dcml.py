import pytest

import rameau
from helpers import lilypond

HEADER = "mn mn_onset timesig globalkey localkey chord numeral form figbass"
MUSIC = "<a c e>2 <gis b d f> <f aes c> <d fis a c> <g b d>1 <fis ais cis>2 <e g b>"
ROWS = """
1 0 4/4 a i i i . .
1 1/2 4/4 a i #viio7 #vii o 7
2 0 4/4 a i vi vi . .
2 1/4 4/4 a i . . . .
2 1/2 4/4 a i IV7 IV . 7
3 0 4/4 a VII I(4) I . .
4 0 4/4 a v V/V V . .
4 1/2 4/4 a v/i i i . .
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        lines = ["\t".join(c.strip(".") for c in line.split()) for line in text.splitlines()]
        (tmp_path / "piece.harmonies.tsv").write_text("\ufeff" + "\r\n".join(lines), "utf-8")
        return rameau.find_sheet(rameau.read(lilypond(tmp_path, MUSIC)))

    return read


def test_degrees_follow_the_natural_minor_and_keys_are_numerals(read):
    sheet = read(HEADER + ROWS)
    assert (sheet.fit, sheet.problems) == (1, ())
    assert str(sheet.analysis) == "a: i viio7 bvi IV7 G: I[no3][add4] e: V/V i"


def test_version_1(read):
    header = "measure beat timesig global_key local_key chord numeral form figbass relativeroot"
    sheet = read(f"{header}\n1 1.0 4/4 a i .a.i i . . .\n1 3.0 4/4 a i #viio7 #vii o 7 .")
    assert str(sheet.analysis) == "a: i viio7"


def test_a_bad_chord_is_reported_with_its_line(read):
    sheet = read(HEADER + ROWS.replace("vi vi", "x7 x"))
    assert sheet.problems[0].place.line == 4


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("mn chord\n1 I", "no column timesig"), (HEADER + ROWS.replace("4/4", "4-Apr"), "a date")],
)
def test_unreadable_tables(read, text, complaint):
    with pytest.raises(rameau.RameauError, match=complaint):
        read(text)


@pytest.mark.parametrize("separator", ";,")
def test_a_table_as_a_spreadsheet_saves_it(read, tmp_path, separator):
    expected = str(read(HEADER + ROWS).analysis)
    path = tmp_path / "piece.harmonies.tsv"
    header, rest = path.read_text("utf-8").replace("\t", separator).split("\n", 1)
    path.write_text(f"{header.upper()}\n{rest}", "utf-8")
    assert str(rameau.find_sheet(rameau.read(tmp_path / "piece.ly")).analysis) == expected


def test_a_long_stretch_in_a_wrong_key_is_left_without_labels(tmp_path):
    keys = ["I"] * 20 + ["II"] * 16 + ["I"] * 20
    rows = [f"{n} 0 4/4 C {key} I I {4 * n - 4} 4" for n, key in enumerate(keys, 1)]
    header = "mn mn_onset timesig globalkey localkey chord numeral quarterbeats duration_qb"
    (tmp_path / "piece.harmonies.tsv").write_text("\n".join([header, *rows]).replace(" ", "\t"))
    sheet = rameau.find_sheet(rameau.read(lilypond(tmp_path, "<c e g>1 " * len(keys))))
    assert [str(label) for label in sheet.analysis.labels[19:37]] == [
        "C: I",
        *["None"] * 16,
        "C: I",
    ]
    assert "bars 21 to 36 fit the notes poorly, so their labels are left out" in str(sheet.problems)


def test_a_table_has_the_convention_of_its_school(read):
    assert read(HEADER + ROWS).analysis.convention == "dcml"
