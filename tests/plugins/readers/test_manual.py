"""The examples of docs/readers.md read real files, and the page covers `rameau.reading`."""

import re

import pytest

from helpers import ROOT
from rameau import reading

PAGE = (ROOT / "docs" / "readers.md").read_text(encoding="utf-8")
SCORE = re.findall(r"(?s)```text\n(.*?)```", PAGE)[0]


@pytest.fixture(scope="module")
def examples():
    names = {}
    for code in re.findall(r"(?s)```python\n(.*?)```", PAGE):
        exec(code, names)
    return names


def test_a_bad_piece_costs_only_itself(examples, scores, tmp_path):
    path = tmp_path / "two.voices"
    path.write_text(f"{SCORE}\nC4:1 H4:1\n")
    piece, error = examples["voices_reader"].read(path)
    assert scores.notes(piece, "Part 1") == "E4@0+2 D4@2+4 C4@6+2"
    assert scores.bars(piece) == "1 2"
    assert error.problem.place[1:3] == (4, 6)
    assert "C4:1 H4:1" in error.problem.excerpt


@pytest.mark.parametrize("reader", ["read_as_given", "read_aligned"])
def test_a_sheet_is_read_despite_a_mistyped_line(examples, tmp_path, reader):
    (tmp_path / "x.voices").write_text("E4:4 | D4:4\nC3:4 | G2:4\n")
    (tmp_path / "x.bars").write_text("1 C: I\n2 C: V\n3 C: Q\n")
    [piece] = examples["read_voices"](tmp_path / "x.voices")
    sheet = examples[reader](tmp_path / "x.bars", piece)
    assert [str(span.label) for span in sheet.analysis.spans] == ["C: I", "C: V"]
    assert [problem.place.line for problem in sheet.problems] == [3]


def test_every_public_name_is_documented():
    names = [name for name in dir(reading) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"`{name}\b", PAGE)] == []
