"""Labels that are written in a score are its sheet, and no analyzer sees them."""

import warnings
from xml.sax.saxutils import escape

import pytest

import rameau
from helpers import DATA, needs_data, rows
from helpers import rameau as run

MAJOR = "C3 G3 E4 C5|F3 A3 D4 D5|G3 G3 E4 C5|G2 F3 D4 B4|C3 E3 C4 C5"
MINOR = "A2 E3 C4 A4|D3 F3 B3 B4|E3 E3 C4 A4|E3 D4 E4 G#4|A2 C4 E4 A4"
CADENCE = "C: I ii6 Cad64 V7 I"
WAYS = {
    "lyric": ("", "<lyric><text>{}</text></lyric>"),
    "words": ("<direction><direction-type><words>{}</words></direction-type></direction>", ""),
    "harmony": ("<harmony><function>{}</function><kind>none</kind></harmony>", ""),
}


def musicxml(folder, labels, way="lyric", music=MAJOR, verse_2=None):
    """Write a chord to a bar on two staves, with a label under each bass note."""

    def note(name, rest="", chord=False):
        alter = name.count("#") - name.count("b")
        pitch = f"<step>{name[0]}</step><alter>{alter}</alter><octave>{name[-1]}</octave>"
        start = "<chord/>" if chord else ""
        return f"<note>{start}<pitch>{pitch}</pitch><duration>4</duration>{rest}</note>"

    upper, lower = [], []
    chords = [chord.split() for chord in music.split("|")]
    for index, ((bass, *others), label) in enumerate(zip(chords, labels, strict=True)):
        before, inside = (part.format(escape(label)) if label else "" for part in WAYS[way])
        if verse_2 and verse_2[index]:
            inside += f'<lyric number="2"><text>{verse_2[index]}</text></lyric>'
        upper.append("".join(note(name, chord=n > 0) for n, name in enumerate(others)))
        lower.append(before + note(bass, inside))
    opening = "<attributes><divisions>1</divisions><key><fifths>0</fifths></key></attributes>"
    parts = "".join(
        f'<part id="{name}">'
        + "".join(
            f'<measure number="{n}">{opening if n == 1 else ""}{bar}</measure>'
            for n, bar in enumerate(bars, 1)
        )
        + "</part>"
        for name, bars in (("U", upper), ("L", lower))
    )
    listed = '<part-list><score-part id="U"/><score-part id="L"/></part-list>'
    path = folder / "exercise.musicxml"
    path.write_text(f"<score-partwise>{listed}{parts}</score-partwise>", encoding="utf-8")
    return path


def sheet_of(path):
    return rameau.find_sheet(rameau.read(path))


@pytest.mark.parametrize("way", WAYS)
def test_numerals_are_the_sheet_wherever_they_are_typed(tmp_path, way):
    path = musicxml(tmp_path, ["C: I", "ii6", "Cad64", "V7", "I"], way)
    assert str(sheet_of(path).analysis) == CADENCE
    assert rameau.sql("SELECT source FROM pieces", path).rows == [("sheet",)]
    assert rameau.sql("SELECT source FROM pieces", path, source="default").rows == [("default",)]


@pytest.mark.parametrize(
    "labels",
    [
        ["I", "ii⁶", "cad⁶₄", "V⁷", "I"],
        ["C major: I", "iib", "V6/4", "V7", "I"],
        ["(C:) I", "ii6", "K64", "V8-7", "I"],
        ["I", "ii 6", "V 6 4", "7", "I"],
        ["C I", "IIm6", "[V6-4]", "V7?", "I4-3"],
    ],
)
def test_the_spellings_of_textbooks(tmp_path, labels):
    assert str(sheet_of(musicxml(tmp_path, labels)).analysis) == CADENCE


def test_the_notes_tell_an_inversion_from_a_suspension_and_supply_a_missing_sign(tmp_path):
    music = "A2 E3 C4 A4|B2 D4 E4 G#4|B2 D4 G#4 B4|D3 F3 B3 B4|A2 C4 E4 A4"
    sheet = sheet_of(musicxml(tmp_path, ["i", "V4-3", "vii6", "ii6", "i4-3"], music=music))
    assert str(sheet.analysis) == "a: i V43 viio6 iio6 i"


@pytest.mark.parametrize(
    ("way", "last", "verse_2"),
    [
        ("words", "I PAC", None),
        ("harmony", "I (PAC)", None),
        ("lyric", "I", ["C:", "", "", "", "PAC"]),
    ],
)
def test_a_cadence_is_typed_beside_its_numeral_or_under_it(tmp_path, way, last, verse_2):
    path = musicxml(tmp_path, ["I", "ii6", "I64", "V7", last], way, verse_2=verse_2)
    found = rameau.sql("SELECT measure, type, chords, source FROM cadences", path)
    assert found.rows == [(5, "perfect authentic", "V7 I", "sheet")]
    assert not rameau.query("lyrics", path).rows


def test_numerals_in_the_wrong_key_are_a_warning(tmp_path):
    [problem] = sheet_of(musicxml(tmp_path, ["E: I", "ii6", "I64", "V7", "I"])).problems
    assert (problem.severity, "read in C" in problem.message) == ("warning", True)


def test_check_marks_the_numerals_in_a_score(tmp_path):
    path = musicxml(tmp_path, ["I", "V65", "I64", "V7", "I"])
    [finding] = rameau.check(path, only="numerals").column("finding")
    assert finding.startswith("V65 is G–B–D–F") and finding.endswith("are ii6.")


def test_capitals_take_their_quality_from_the_key_that_fits(tmp_path):
    sheet = sheet_of(musicxml(tmp_path, ["I", "II6", "Ic", "V7", "I"], music=MINOR))
    assert (str(sheet.analysis), sheet.fit) == ("a: i iio6 i64 V7 i", 1)


def test_figures_in_a_second_verse_complete_the_numerals(tmp_path):
    path = musicxml(tmp_path, ["I", "ii", "I", "V", "I"], verse_2=["", "6", "64", "7", ""])
    assert str(sheet_of(path).analysis) == "C: I ii6 I64 V7 I"


def test_figures_typed_as_lyrics_are_a_figured_bass(tmp_path):
    piece = rameau.read(musicxml(tmp_path, ["", "6", "6/4", "7", ""]))
    assert [(a.kind, a.text) for a in piece.notation.annotations] == [
        ("figure", text) for text in ("6", "6 4", "7")
    ]
    assert rameau.find_sheet(piece) is None


@pytest.mark.parametrize(
    ("way", "words"),
    [
        ("lyric", ["I", "love", "vi-", "o-", "lets"]),
        ("lyric", ["1", "2", "3", "4", "5"]),
        ("words", ["II", "dolce", "III", "", "II"]),
        ("words", ["A", "", "B", "", "C"]),
        ("words", ["C", "F", "G", "G", "C"]),
    ],
)
def test_words_fingerings_strings_and_rehearsal_marks_are_no_labels(tmp_path, way, words):
    piece = rameau.read(musicxml(tmp_path, words, way))
    assert (rameau.find_sheet(piece), piece.notation.annotations) == (None, ())
    sung = [head.lyrics[0] for head in piece.notation.written if head.lyrics]
    assert sung == (words if way == "lyric" else [])


@pytest.mark.parametrize("way", WAYS)
def test_a_mistyped_numeral_is_named_with_its_bar(tmp_path, way):
    sheet = sheet_of(musicxml(tmp_path, ["I", "ii6", "I64", "W7", "I"], way))
    assert str(sheet.analysis) == "C: I ii6 I64 C: I"
    assert '"W7" at bar 4, beat 1 is not a label' in sheet.problems[0].message


def test_labels_that_do_not_fit_give_way_to_the_analyzer(tmp_path):
    path = musicxml(tmp_path, ["C: ii", "iii", "viio", "vi", "V/iii"])
    done = run("sql", "SELECT source FROM pieces", path, "-f", "csv")
    assert done.stdout.split() == ["source", "default"]
    assert "exercise.musicxml: the sheet stops fitting" in done.stderr


def test_of_two_copies_the_labelled_one_counts(tmp_path):
    musicxml(tmp_path, ["la", "la", "la", "la", "la"]).rename(tmp_path / "a.musicxml")
    musicxml(tmp_path, ["I", "ii6", "I64", "V7", "I"], "words")
    assert rows("sql", "SELECT piece FROM pieces", tmp_path) == [{"piece": "exercise"}]


def test_a_sheet_beside_the_score_comes_first(tmp_path):
    path = musicxml(tmp_path, ["I", "ii6", "I64", "V7", "I"])
    path.with_suffix(".rntxt").write_text("m1 C: I\nm2 IV\nm3 I64\nm4 V\nm5 I")
    assert str(sheet_of(path).analysis) == "C: I IV I64 V I"


@pytest.mark.parametrize("way", WAYS)
def test_no_analyzer_sees_the_labels(tmp_path, install, way):
    install("""
        def spy(piece):
            notation = piece.notation
            seen = repr([piece.metadata, notation.written, notation.annotations, piece.memo])
            return [Label(Key.parse("F#" if "Cad64" in seen else "C")) for _ in piece.segments]
        @hookimpl
        def rameau_analyzers(): return [Analyzer("spy", spy)]
    """)
    path = musicxml(tmp_path, ["I", "ii6", "Cad64", "V7", "I"], way)
    assert rows("sql", "SELECT key FROM pieces", path, "--source", "spy") == [{"key": "C"}]


@pytest.mark.parametrize("suffix", ["musicxml", "ly"])
def test_rameaus_own_labels_are_no_sheet(tmp_path, suffix):
    path = tmp_path / f"hymn.{suffix}"
    assert run("analyze", "examples:hymn", "-a", "pardo", "-o", path).returncode == 0
    with warnings.catch_warnings(action="error"):
        assert sheet_of(path) is None


def test_an_analyzer_is_evaluated_against_the_labels(tmp_path):
    [row] = rameau.evaluate(
        musicxml(tmp_path, ["I", "ii6", "Cad64", "V7", "I"]), analyzers=["default"]
    )
    assert row["key"] == 100


def test_dcml_labels_give_chords_cadences_and_phrases(tmp_path):
    labels = ["C.I{", "ii6-IV", "V(64)", "V7|HC.SIM", "I|PAC}"]
    path = musicxml(tmp_path, labels, "harmony")
    assert str(sheet_of(path).analysis) == CADENCE
    found = rameau.sql("SELECT measure, type, chords, source FROM cadences", path)
    assert found.rows == [(4, "half", "ii6 V7", "sheet"), (5, "perfect authentic", "V7 I", "sheet")]
    phrases = rameau.sql("SELECT onset, bars, cadence, arrival, source FROM phrases", path)
    assert phrases.rows == [(0, 5, "perfect authentic", 16, "sheet")]
    by_rule = rameau.query("cadences", path, source="default")
    assert [(row["measure"], row["source"]) for row in by_rule] == [(5, "default")]


def test_the_analyzer_finds_the_cadences_of_phrases_that_have_no_label_for_them(tmp_path):
    path = musicxml(tmp_path, ["C.I", "ii6", "V(64)", "V7", "I\\\\"], "harmony")
    found = rameau.sql("SELECT measure, type, source FROM cadences", path)
    assert found.rows == [(5, "perfect authentic", "default")]
    phrases = rameau.sql("SELECT arrival, cadence, source FROM phrases", path)
    assert phrases.rows == [(16, "perfect authentic", "sheet")]


KERN = "**kern\n*M2/4\n*C:\n=1\n{4c\n4e\n=2\n4g}\n4r\n=3\n{4f\n4d\n=4\n[4c\n4c]}\n==\n*-\n"


def test_phrase_marks_are_a_tunes_phrases(tmp_path):
    (tmp_path / "tune.krn").write_text(KERN)
    found = rameau.sql("SELECT onset, duration, arrival, source FROM phrases", tmp_path)
    assert found.rows == [(0, 3, 2, "file"), (4, 4, 6, "file")]


def test_a_phrase_mark_here_and_there_is_no_division_into_phrases(tmp_path):
    (tmp_path / "tune.krn").write_text(KERN.replace("{4f", "4f").replace("]}", "]"))
    with pytest.warns(rameau.RameauWarning):
        assert set(rameau.query("phrases", tmp_path).column("source")) == {"default"}


def test_a_harm_spine_is_the_sheet(tmp_path):
    notes = "1C 1e 1g", "1BB 1d 1f 1g", "1r", "1F 1A- 1d-", "1G 1B 1d", "1C 1e 1g"
    labels = "I", "V7b", "r", "Nb", "V", "I"
    bars = [f"=\t=\n{chord}\t{label}" for chord, label in zip(notes, labels, strict=True)]
    lines = ["**kern\t**harm", "*M4/4\t*", "*C:\t*C:", *bars, "*-\t*-"]
    (tmp_path / "x.krn").write_text("\n".join(lines))
    sheet = sheet_of(tmp_path / "x.krn")
    assert (str(sheet.analysis), sheet.problems) == ("C: I V65 C: bII6 V I", ())


def test_a_second_ending_is_in_the_key_before_the_first(tmp_path):
    (tmp_path / "x.abc").write_text(
        'X:1\nL:1/1\nK:C\n"_C: I"[CEG]|1"_F: V7"[CEG_B]:|2"_V"[GBd]|"_I"[CEG]|]\n'
    )
    assert str(sheet_of(tmp_path / "x.abc").analysis) == "C: I F: V7 C: V I"


@needs_data
def test_a_dcml_score_says_what_its_table_says(tmp_path):
    [folder] = DATA.glob("dcml/*/mozart-k545-2")
    (tmp_path / "mozart-k545-2.mscz").write_bytes((folder / "score.mscz").read_bytes())
    for table in "chords", "cadences", "phrases":
        inside, beside = (rameau.sql(f"FROM {table}", path).rows for path in (tmp_path, folder))
        assert inside == beside
    assert [row[6] for row in inside[:2]] == [8, 8]
