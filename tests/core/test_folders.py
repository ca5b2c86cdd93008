"""Nothing in a folder is passed over in silence."""

import sys

import pytest

from helpers import lilypond, rameau, rows


def names(*scores, **options):
    return [row["piece"] for row in rows("sql", "SELECT piece FROM pieces", *scores, **options)]


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges on Windows")
def test_linked_folders_are_searched_once(tmp_path):
    for folder in "mine/own", "elsewhere":
        (tmp_path / folder).mkdir(parents=True)
    lilypond(tmp_path / "mine/own", "c d", name="near")
    lilypond(tmp_path / "elsewhere", "c e", name="far")
    for link, target in ("a", "elsewhere"), ("b", "elsewhere"), ("c", "mine/own"), ("d", "mine"):
        (tmp_path / "mine" / link).symlink_to(tmp_path / target)
    assert names(tmp_path / "mine", "--keep-duplicates") == ["far", "near"]
    (tmp_path / "mine/up").symlink_to(tmp_path)
    (tmp_path / "mine/lost").symlink_to(tmp_path / "nothing")
    said = rameau("notes", tmp_path / "mine").stderr
    assert "up: this link leads to a folder above it" in said
    assert "lost: this link leads nowhere" in said


def test_square_brackets_in_a_pattern(tmp_path):
    (tmp_path / "My Scores [2024]").mkdir()
    lilypond(tmp_path / "My Scores [2024]", "c d", name="song")
    lilypond(tmp_path, "c e", name="a1")
    assert names("My Scores [2024]/*.ly", cwd=tmp_path) == ["song"]
    assert names("[ab]?.ly", cwd=tmp_path) == ["a1"]


def test_a_warning_that_many_files_have_is_counted_and_listed_in_full_on_request(tmp_path):
    for number in range(12):
        score = lilypond(
            tmp_path, "e'1 e'1 e'1 e'1 e'1", f"c1 c1 c1 c1 c{2 ** (number % 4)}", name=f"x{number}"
        )
        score.with_suffix(".rntxt").write_text("m1 C: I\nm4 I b4 viio\nm5 I")
    done = rameau("query", "chord-frequencies", tmp_path, "--keep-duplicates")
    assert done.stderr.count("the notes contradict") == 3
    assert "9 more files have a warning" in done.stderr
    listed = rows("sql", "FROM problems WHERE severity = 'warning'", tmp_path, "--keep-duplicates")
    assert len(listed) == 12
