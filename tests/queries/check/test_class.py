"""What goes back to the students and to the teacher."""

import csv
import shutil
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup

import rameau
from helpers import CASES, EXAMPLES
from helpers import rameau as run

SAMPLES = CASES / "exercises"
UNMARKED = {"broken", "tune", "notes", "photo/page 1.jpg", "sam.sib", "more.zip"}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """A class as it is handed in, and the command that marked it into a folder inside it."""
    folder = tmp_path_factory.mktemp("marked") / "class"
    (folder / "photo").mkdir(parents=True)
    names = {"wrong-numerals": "=ann", "stray-note": "class", "retrogression": "zoë"}
    for sample, name in names.items():
        shutil.copy(SAMPLES / f"{sample}.musicxml", folder / f"{name}.musicxml")
    for name in "hymn.ly", "hymn.rntxt", "exercise.ly":
        shutil.copy(EXAMPLES / name, folder)
    others = {"broken.musicxml": "<score", "tune.ly": "{ c d e }", "notes.xml": "<notes/>"}
    others |= dict.fromkeys(
        ["photo/page 1.jpg", "sam.sib", "more.zip", "hymn.pdf", "Thumbs.db"], "x"
    )
    for name, text in others.items():
        (folder / name).write_text(text)
    cache = {"RAMEAU_CACHE": str(tmp_path_factory.mktemp("cache"))}
    for _ in range(2):  # The second run finds the first one's files in the folder.
        done = run("check", folder, "-o", folder / "back", env=cache)
    return folder, done


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_what_could_not_be_marked_is_at_the_top(marked):
    folder, done = marked
    rows = table(folder / "back" / "class.csv")
    top, rest = rows[: len(UNMARKED)], rows[len(UNMARKED) :]
    assert {row["piece"] for row in top} == UNMARKED
    assert all(row["problem"].startswith("not marked: ") and not row["findings"] for row in top)
    counts = {row["piece"]: int(row["findings"]) for row in rest}
    assert counts == {"'=ann": 3, "class": 1, "exercise": 3, "hymn": 0, "zoë": 2}
    assert done.returncode == 1 and "5 pieces, and 6 not marked" in done.stderr
    assert "Traceback" not in done.stderr and str(folder) not in str(rows)


def test_the_teachers_page_has_the_commonest_faults_and_leads_to_each_report(marked):
    back = marked[0] / "back"
    students, faults = page(back / "class.html").select("table")
    assert [cell.text for cell in faults.select("tbody tr")[0].select("td")] == [
        "parallel-fifths",
        "2",
        "2",
        "40",
    ]
    links = [link["href"] for link in students.select("a")]
    assert links == [f"./{n}.html" for n in ("exercise", "%3Dann", "class_", "hymn", "zo%C3%AB")]


def test_each_finding_is_numbered_and_coloured_in_the_score(marked):
    report = page(marked[0] / "back" / "exercise.html")
    listed = [(li["data-number"], li.span["style"][-7:]) for li in report.select(".remarks li")]
    drawn = [(badge.text, badge.circle["fill"]) for badge in report.select("svg g.badge")]
    assert sorted(drawn) == listed and [number for number, _ in listed] == ["1", "2", "3"]
    assert {note["color"] for note in report.select("svg .note[color]")} == {c for _, c in listed}
    assert "hymn" not in report.get_text() and str(marked[0]) not in str(report)


def test_wrong_numerals_are_red_with_the_right_ones_under_them(marked):
    report = page(marked[0] / "back" / "=ann.html")
    labels = [
        (g["data-source"], g.title.text.split()[-1], g["fill"])
        for g in report.select("g[data-row]")
    ]
    assert [text for row, text, fill in labels if fill != "black"] == ["ii6", "iii", "vi"]
    assert [text for row, text, _ in labels if row == "should be"] == ["IV", "V", "I"]


def test_a_clean_exercise_gets_a_report_too(marked):
    report = page(marked[0] / "back" / "hymn.html")
    assert report.select_one(".clean").text == "No fault was found." and report.select("svg .note")


@pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
def test_a_zip_of_a_folder_for_each_student(tmp_path):
    with ZipFile(tmp_path / "class.zip", "w") as archive:
        for name, sample in ("Ann", "stray-note"), ("Bo", "stray-note"):
            archive.write(SAMPLES / f"{sample}.musicxml", f"{name}_1/task.musicxml")
        archive.writestr("Cy_1/task.pdf", "x")
        archive.writestr("__MACOSX/Cy_1/._task.pdf", "x")
    summary = rameau.check(tmp_path / "class.zip", summary=True, jobs=0)
    assert [row[:2] for row in summary.rows] == [
        ("Cy_1/task.pdf", None),
        ("Ann_1/task", 1),
        ("Bo_1/task", 1),
    ]


def test_earlier_results_in_the_folder_are_not_marked(tmp_path):
    shutil.copy(SAMPLES / "stray-note.musicxml", tmp_path / "ann.musicxml")
    run("check", tmp_path, "-f", "musicxml", "-o", tmp_path / "copies")
    assert [row[:2] for row in rameau.check(tmp_path, summary=True).rows] == [("ann", 1)]
    with pytest.warns(rameau.RameauWarning, match="a copy that Rameau has marked"):
        assert not rameau.check(tmp_path / "copies" / "ann.musicxml").rows


def test_one_page_for_all(tmp_path):
    scores = SAMPLES / "stray-note.musicxml", SAMPLES / "missed-sharp.musicxml"
    assert run("check", *scores, "-j", "0", "-o", tmp_path / "all.html").returncode == 0
    sections = page(tmp_path / "all.html").select("section.marked")
    assert [len(each.select("svg g.badge")) for each in sections] == [1, 1]


def test_a_students_file_is_never_replaced(tmp_path):
    score = shutil.copy(SAMPLES / "stray-note.musicxml", tmp_path)
    for output in [tmp_path, "-f", "musicxml"], [score]:
        done = run("check", tmp_path, "--force", "-o", *output)
        assert "so it is not replaced" in done.stderr
    assert (tmp_path / "stray-note.musicxml").read_bytes() == (
        SAMPLES / "stray-note.musicxml"
    ).read_bytes()
