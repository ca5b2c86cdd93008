import pytest

import rameau
from helpers import lilypond, rows
from helpers import rameau as run

SOPRANO = "e'4 d' d' d' | c' e' d' c' | b' a' g'2 | c''4 b' a'2"
BASS = "c4 f g g | c c g a | g d g2 | a4 e a2"
SHEET = "m1 C: I b2 ii65 b3 V b4 V7\nm2 I b3 V7 b4 vi G: ii\nm3 I b2 V b3 I\nm4 a: i b2 V b3 i"


@pytest.fixture(autouse=True)
def shared_cache(cache, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("RAMEAU_CACHE", str(tmp_path_factory.getbasetemp() / "search"))


@pytest.fixture(scope="module")
def score(tmp_path_factory):
    path = lilypond(tmp_path_factory.mktemp("scores"), SOPRANO, BASS)
    path.with_suffix(".rntxt").write_text(SHEET)
    return path


def hits(pattern, score, options):
    """The places that the command finds with some options, or that Python finds with none."""
    if options:
        return rows("search", pattern, score, "--places", *options)
    return rameau.search(pattern, score, places=True)


@pytest.mark.parametrize(
    ("pattern", "options", "expected"),
    [
        ("ii65 V I", [], ["C ii65 V V7 I"]),
        ("ii6/5, V7, I", [], []),
        ("ii V I", [], []),
        ("ii V I", ["--no-inversions"], ["C ii65 V V7 I"]),
        ("ii* V* I", [], ["C ii65 V V7 I"]),
        ("V I|i", [], ["C V V7 I", "G V I", "a V i"]),
        ("V I|i", ["--mode", "minor"], ["a V i"]),
        ("V7 ?", ["--no-inversions"], ["C V V7 I", "C V7 vi"]),
        ("I ? I", [], ["G I V I"]),
        ("ii65 * vi", [], ["C ii65 V V7 I V7 vi"]),
        ("ii I", [], ["G ii I"]),
        ("vi I", [], []),
        ("I * vi", [], ["C I V7 vi"]),
    ],
)
def test_progressions(score, pattern, options, expected):
    assert [f"{r['key']} {r['chords']}" for r in hits(pattern, score, options)] == expected


@pytest.mark.parametrize(
    ("pattern", "options", "expected"),
    [
        ("3 2 1", [], ["B4 A4 G4", "C5 B4 A4"]),
        ("^3 ^2 ^1", ["--no-repeats"], ["E4 D4 C4", "B4 A4 G4", "C5 B4 A4"]),
        ("b3 2 1", [], ["C5 B4 A4"]),
        ("n3 * 1", [], ["E4 D4 D4 D4 C4", "B4 A4 G4"]),
        ("-2 -2", [], ["E4 D4 C4", "B4 A4 G4", "C5 B4 A4"]),
        ("m-2 -M2", [], ["C5 B4 A4"]),
        ("P1 ? +3", [], ["D4 D4 C4 E4"]),
        ("1 5 1", ["--voice", "bass"], ["G3 D3 G3", "A3 E3 A3"]),
        ("top: 3 2 1; chords: I V* I", [], ["B4 A4 G4"]),
        ("top: 3 2 2 1; bass: 1 4 5 1", [], ["E4 D4 D4 C4"]),
        ("top: -2 -2; rhythm: 4 4 2", ["--where", "key = 'a'"], ["C5 B4 A4"]),
    ],
)
def test_melodies(score, pattern, options, expected):
    assert [r["pitches"] for r in hits(pattern, score, options)] == expected


def test_a_melody_gives_its_harmonisations_in_any_key(score, tmp_path):
    higher = (f"\\transpose c e {{ {voice} }}" for voice in (SOPRANO, BASS))
    other = lilypond(tmp_path, *higher, name="other")
    other.with_suffix(".rntxt").write_text(
        SHEET.replace("C:", "E:").replace("G:", "B:").replace("a:", "c#:")
    )
    found = [
        (r["mode"], r["harmonisation"], r["count"], r["example"])
        for r in rows("search", "3 2 1", score, other)
    ]
    assert found == [("major", "I V I", "2", "piece bar 3"), ("minor", "i V i", "2", "piece bar 4")]


def test_every_chord_under_a_held_note_is_in_the_harmonisation(score):
    [found, *_] = rows("search", "3 2 1", score, "--no-repeats", "--places")
    assert found["harmonisation"] == "I ii65-V-V7 I"


def test_voices_are_found_by_their_height_where_they_have_no_names(tmp_path):
    score = tmp_path / "short.ly"
    upper, lower = "{ c'2 b g1 } \\\\ { e'2 d' c'1 }", "{ c2 g, c1 } \\\\ { g2 g e1 }"
    score.write_text(f"<< \\new Staff << {upper} >> \\new Staff << {lower} >> >>")
    assert (
        len(rows("search", "3 2 1", score))
        == len(rows("search", "1 5 1", score, "--voice", "bass"))
        == 1
    )


def test_pieces_without_the_voice_are_counted(score):
    done = run("search", "3 2 1", score, "examples:hymn", "--voice", "Alto")
    assert "piece: left out: it has no such voice" in done.stderr
    assert done.stderr.endswith("; 1 left out\n")


@pytest.mark.parametrize(
    ("pattern", "column", "said"),
    [
        ("ii65 X I", 6, '"X" is not a numeral'),
        ("ii65 V8 I", 6, '"V8" is not a numeral'),
        ("3 2 V", 5, '"V" is not a degree'),
        ("3 9", 3, '"9" is not a degree'),
        ("V | | I", 5, "is missing here"),
        ("V I|", 5, "is missing here"),
        ("* V", 1, "cannot begin or end"),
        ("? ?", 1, "only wildcards"),
        ("top: 6 5 4; bass: 4 3", 13, "bass has 2 stages, but top has 3"),
        ("sporano: 3 2 1", 1, 'did you mean "top: 3 2 1"?'),
        ("top: do re mi", 6, 'did you mean "top: 1 2 3"?'),
        ("V vii0 I", 3, 'did you mean "V viio I"?'),
    ],
)
def test_a_bad_pattern_is_pointed_at(pattern, column, said):
    done = run("search", pattern)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: pattern:1:{column}: ")
    assert said in done.stderr
    assert (
        done.stderr.splitlines()[2].index("^")
        == done.stderr.splitlines()[1].index(pattern) + column - 1
    )
