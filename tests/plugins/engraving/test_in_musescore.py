"""Written MusicXML, as MuseScore itself reads it."""

import shutil
from fractions import Fraction
from xml.etree import ElementTree

import pytest

import rameau
from helpers import CASES, EXAMPLES, by_musescore, needs_musescore, written_rows
from helpers import rameau as run

pytestmark = needs_musescore

QUARTERS = {"whole": 4, "half": 2, "quarter": 1, "eighth": Fraction(1, 2), "16th": Fraction(1, 4)}
SAMPLE = CASES / "exercises" / "doubled-seventh.musicxml"


def texts(path):
    """The bar, the quarter notes into it and the words of each text in a MuseScore file."""
    found = []
    for staff in ElementTree.parse(path).iterfind("Score/Staff"):
        for number, bar in enumerate(staff.iterfind("Measure")):
            for voice in bar.iterfind("voice"):
                time = Fraction(0)
                for item in voice:
                    if item.tag == "StaffText":
                        found.append((number, time, "".join(item.find("text").itertext())))
                    elif item.tag == "location":
                        time += 4 * Fraction(item.findtext("fractions", "0"))
                    elif length := QUARTERS.get(item.findtext("durationType")):
                        time += length * (2 - Fraction(1, 2 ** int(item.findtext("dots", "0"))))
    return sorted(found)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Scores, what Rameau writes of them, and each of those as MuseScore saves it."""
    folder = tmp_path_factory.mktemp("musescore")
    env = {"RAMEAU_CACHE": str(folder / "cache")}
    shutil.copy(SAMPLE, folder / "held.musicxml")
    (folder / "held.rntxt").write_text("m1 C: I b2 I b2.5 vi6 b3 V65 b4 viio\nm2 I b4.5 vi6")
    sources = {
        "held": folder / "held.musicxml",
        "chorale": "chorales:2",
        "minuet": EXAMPLES / "minuet.ly",
    }
    for name, source in sources.items():
        done = run("analyze", source, "-a", "sheet", "-o", folder / f"{name}-out.musicxml", env=env)
        assert done.returncode == 0, done.stderr
    for name, source in ("xml", SAMPLE), ("ly", EXAMPLES / "exercise.ly"):
        done = run("check", source, "-o", folder / f"{name}-out.musicxml", env=env)
        assert done.returncode == 0, done.stderr
    by_musescore(
        {file: file.with_suffix(".mscx") for file in folder.glob("*-out.musicxml")}, folder
    )
    return folder, sources


@pytest.mark.parametrize("name", ["held", "chorale", "minuet"])
def test_each_numeral_stands_on_its_beat(opened, name):
    folder, sources = opened
    piece = rameau.read(sources[name])
    expected = []
    for start, _, label in rameau.find_sheet(piece).analysis.spans:
        bar = piece.bars.bar_at(start)
        into = Fraction(start - bar.start, piece.bars.resolution)
        expected.append((piece.bars.bars.index(bar), into, label.figure))
    found = [(*place, words.split()[-1]) for *place, words in texts(folder / f"{name}-out.mscx")]
    assert found == expected and any(into for _, into, _ in found)
    assert written_rows(rameau.read(folder / f"{name}-out.mscx").notation) == written_rows(
        piece.notation
    )


@pytest.mark.parametrize(("name", "source"), [("xml", SAMPLE), ("ly", EXAMPLES / "exercise.ly")])
def test_a_marked_copy_has_each_finding_on_its_beat_and_in_colour(opened, name, source):
    saved, findings = opened[0] / f"{name}-out.mscx", rameau.check(source)
    for number, row in enumerate(findings, 1):
        here = [
            words
            for *place, words in texts(saved)
            if place == [row["measure"] - 1, row["beat"] - 1]
        ]
        assert any(f"({number})" in words for words in here)
        assert row["finding"] in " ".join(" ".join(words for *_, words in texts(saved)).split())
    coloured = ElementTree.parse(saved).findall(".//Note[color]")
    assert len(coloured) == len({note for notes in findings.column("notes") for note in notes})
    assert written_rows(rameau.read(saved).notation) == written_rows(rameau.read(source).notation)
