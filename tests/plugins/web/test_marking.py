"""Marking a class on the page."""

import csv
import io
import shutil
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from helpers import CASES

STUDENTS = {"Søren": "wrong-numerals", "Дмитрий": "retrogression", "ann": "missed-sharp"}
RULES = b"marks = 20\n[costs]\ndefault = 1\nnumerals = 2\n"


@pytest.fixture
def handed_in(tmp_path):
    (folder := tmp_path / "week 1").mkdir()
    for student, case in STUDENTS.items():
        shutil.copy(CASES / "exercises" / f"{case}.musicxml", folder / f"{student}.musicxml")
    (folder / "ann.pdf").write_bytes(b"%PDF")
    (folder / "bob.pdf").write_bytes(b"%PDF")
    return folder


def test_a_class_is_marked_and_handed_back(page, server, drop, download, handed_in, tmp_path, rows):
    page.goto(f"{server.address}/mark")
    drop(handed_in)
    expect(page.locator("#basis")).to_contain_text("3 pieces, and 1 not marked")
    (rules := tmp_path / "rules.toml").write_bytes(RULES)
    drop(rules)
    expect(page.locator("#basis")).to_contain_text("Rules: rules.toml")
    page.reload()
    expect(page.locator("table.class tbody tr").first).to_contain_text("bob.pdf")
    with ZipFile(download(page.get_by_role("link", name="everything"))) as archive:
        reports = {f"{name}.html" for name in STUDENTS}
        assert set(archive.namelist()) == {"class.csv", "class.html", *reports}
        assert "14 out of 20" in archive.read("Søren.html").decode()
        table = list(csv.DictReader(io.StringIO(archive.read("class.csv").decode("utf-8-sig"))))
    printed = rows("check", handed_in, "--summary", "--rubric", rules)
    marks = [{row["piece"]: (row["findings"], row["mark"]) for row in x} for x in (table, printed)]
    assert marks[0] == marks[1]
    page.get_by_role("link", name="Søren").click()
    expect(page.locator(".remarks li")).to_have_count(3)
    expect(page.locator(".harm.grave")).to_have_count(3)
    page.locator("[rel=next]").click()
    expect(page.locator("h1")).to_have_text("Дмитрий")
    expect(page.locator("#feedback .note[color]").first).to_be_visible()
    assert "Søren" not in download(page.get_by_role("link", name="this report")).read_text("utf-8")


def test_the_keyboard_marks_loose_files(tab, server, press, handed_in):
    tab.goto(f"{server.address}/mark")
    with tab.expect_file_chooser() as chooser:
        press(tab.get_by_role("button", name="Choose files"))
    chooser.value.set_files(sorted(handed_in.iterdir()))
    expect(tab.locator("#class h2").first).to_have_text("Marks for class")
    press(tab.get_by_role("link", name="ann", exact=True))
    with tab.expect_download() as started:
        press(tab.get_by_role("link", name="a marked copy"))
    assert started.value.suggested_filename == "ann-feedback.musicxml"


def test_a_change_to_the_given_bass_is_found(server):
    upper = rb"\new Staff << { e''2 d'' c''1 } \\ { g'2 g' e'1 } >> \new Staff << { c'2 b g1 } \\ "
    files = {"set/kept.ly": b"<< %s { c2 g, c1 } >> >>" % upper, "bass.ly": b"{ c2 g, c1 }"}
    server.add(files | {"set/moved.ly": b"<< %s { c2 b, c1 } >> >>" % upper})
    text = server.get("/mark", scores="mine:set/", given="bass", format="csv")[1]
    assert {r["piece"]: r["given"] for r in csv.DictReader(io.StringIO(text))} == {
        "kept": "0",
        "moved": "1",
    }
