import pytest


def musedata(*records, parts=1):
    header = ["", "", "", "date", "WK#:1", "source", "Work", "Movement", "Oboe", "1 0"]
    groups = ["Group memberships: score", f"score: part 1 of {parts}", "$  K:0  Q:1  T:1/1  C:4"]
    return "\n".join([*header, *groups, *records, "/END", ""])


@pytest.mark.parametrize(
    ("records", "notes"),
    [
        (["F##4   1", "Bff3   1"], "F##4@0+1 Bbb3@1+1"),
        (["irest  1", "C4     1", "$  Q:4", "D4     1"], "C4@1+1 D4@2+1/4"),
        (["C4     1", " E4", "f1     1        6", "D4     1"], "E4@0+1 C4@0+1 D4@1+1"),
        (["@ a comment", "&", "C4     1", "&", "D4     1", "/FINE", "A footnote"], "D4@0+1"),
        (["$  X:-23", "G4     1", "$  X:-40", "G4     1"], "C4@0+1 G3@1+1"),
    ],
)
def test_notes(scores, records, notes):
    assert scores.notes(scores.read(".md", musedata(*records))) == notes


def test_the_header(scores):
    piece = scores.read(".md", musedata("C4     4", parts=5))
    assert (piece.title, piece.voices[0].name) == ("Work: Movement", "Oboe")
    assert piece.bars.bars[0].meter == (4, 4, "common")
    assert piece.problems[0].message == "the file holds 1 of the work's 5 parts"


@pytest.mark.parametrize(
    ("record", "words"),
    [("H4     1", "no MuseData record"), ("C4     x", "duration"), ("back   2", "past the start")],
)
def test_an_error_has_its_line(scores, record, words):
    problem = scores.refusal(".md", musedata("C4     1", record))
    assert words in problem.message
    assert problem.place.line == 15
