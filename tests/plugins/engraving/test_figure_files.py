"""`-o x.svg`, `.pdf` and `.png`."""

import os
import subprocess
import sys
from xml.etree.ElementTree import fromstring

import matplotlib
import pytest
from PIL import Image

from rameau import Chart, RameauError, RameauWarning, Report, Table, UsageError
from rameau.commands import Destination

from .in_process import run

LABELS = ["B♭ F♯ vii° iiø7", "$x^2$ <b> & \\frac", "Чайковский"]
TABLE = Table(("name", "n"), [(label, 3) for label in LABELS], chart=Chart("n", ("name",)))


def saved(path, table=TABLE, force=False):
    Destination.of(None, path, "picture", force=force).save(Report(table))
    return path.read_bytes()


def texts(svg):
    return [text.text for text in fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_a_figure_replaces_its_like_and_is_the_same_under_any_settings(tmp_path, suffix):
    first = saved(tmp_path / f"x.{suffix}")
    with matplotlib.rc_context({"font.size": 20, "text.usetex": True, "savefig.bbox": "tight"}):
        assert saved(tmp_path / f"x.{suffix}") == first


def test_text_stays_text_and_fonts_are_embedded(tmp_path):
    assert set(LABELS) <= set(texts(saved(tmp_path / "x.svg")))
    pdf = saved(tmp_path / "x.pdf")
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    saved(tmp_path / "x.png")
    with Image.open(tmp_path / "x.png") as image:
        assert image.width == 2100 and round(image.info["dpi"][0]) == 300


def test_a_letter_that_no_font_has_is_reported(tmp_path):
    with pytest.warns(RameauWarning, match="no installed font"):
        saved(tmp_path / "x.png", Table(("name", "n"), [("\U0010fffd", 1)]))


def test_another_kind_of_file_is_only_replaced_by_force(tmp_path):
    paper = tmp_path / "paper.pdf"
    paper.write_bytes(b"%PDF-1.5\n" + saved(tmp_path / "x.pdf"))
    with pytest.raises(RameauError, match="another kind"):
        saved(paper)
    assert saved(paper, force=True) == saved(tmp_path / "x.pdf")


def test_a_figure_and_an_engraved_score_are_different_kinds(tmp_path):
    score, figure = tmp_path / "score.svg", tmp_path / "figure.svg"
    assert run("show", "examples:hymn", "-a", "sheet", "-o", score).returncode == 0
    with pytest.raises(RameauError, match="another kind"):
        saved(score)
    saved(figure)
    with pytest.raises(RameauError, match="another kind"):
        Destination.of("svg", figure, "scores")


def test_a_terminal_gets_no_picture(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    with pytest.raises(UsageError, match="terminal"):
        Destination.of("png", None, "picture")


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (["query", "leaps", "--where", "voice = 'Bass'"], "where voice = 'Bass'"),
        (["search", "V I", "--mode", "major"], "mode: major"),
        (["sql", "SELECT voice, count(*) FROM notes GROUP BY ALL"], "Soprano"),
        (["evaluate", "-a", "pardo"], "Full accuracy (%)"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_commands_write_the_figure_alone(command, text):
    done = run(*command, "examples:hymn", "--format", "svg")
    assert text in texts(done.stdout), done.stderr


def test_ambiguous_sql_leaves_no_file(tmp_path):
    sql = "SELECT voice, measure, count(*) FROM notes GROUP BY ALL"
    done = run("sql", sql, "examples:hymn", "-o", tmp_path / "x.png")
    assert done.returncode == 2 and "::VARCHAR" in done.stderr and not os.listdir(tmp_path)


def test_a_query_that_draws_nothing_does_not_import_matplotlib():
    command = [sys.executable, "-X", "importtime", "-m", "rameau", "query", "ambitus", "-j", "0"]
    done = subprocess.run(
        [*command, "examples:hymn"], capture_output=True, encoding="utf-8", check=True
    )
    assert "duckdb" in done.stderr and "matplotlib" not in done.stderr
