"""The teacher's rubric and given line."""

import pytest

import rameau
from helpers import rameau as run
from helpers import rows

FAULTY = "C3 C4 E4 G4 | F3 C4 F4 A4 | G3 D4 G4 B4 | C3 E4 G4 A5,G5"
PLAIN = "C3 G3 E4 C5 | F3 A3 F4 C5 | G3 G3 D4 B4 | C3 G3 E4 C5"
RUBRIC = """
marks = 10
only = ["parallel-fifths", "parallel-octaves", "range"]

[ranges]
soprano = "C4-A5"
tenor = "C3-D4"

[costs]
default = 0.5
parallel-fifths = 2
"""


@pytest.fixture
def rubric(tmp_path):
    def written(text, encoding="utf-8"):
        (tmp_path / "rubric.toml").write_bytes(text.encode(encoding))
        return tmp_path / "rubric.toml"

    return written


def test_a_rubric_chooses_rules_and_ranges_and_gives_a_mark(exercise, rubric):
    score, path = exercise(FAULTY), rubric(RUBRIC)
    assert [row["voices"] for row in rameau.check(score, only="range")] == ["Soprano"]
    found = rows("check", score, "--rubric", path)
    assert [(row["rule"], row["voices"], row["cost"]) for row in found] == [
        ("parallel-fifths", "Tenor, Bass", "2"),
        ("parallel-octaves", "Alto, Bass", "0.5"),
        ("range", "Tenor", "0.5"),
    ]
    [row] = rameau.check(score, rubric=path, summary=True)
    assert (row["findings"], row["cost"], row["mark"]) == (3, 3, 7)
    assert rameau.check(rules=True, rubric=path).column("cost") == [2, 0.5, 0.5]


def test_a_mark_is_never_negative(exercise, rubric):
    assert rameau.check(exercise(FAULTY), rubric=rubric("marks = 1"), summary=True)[0]["mark"] == 0


@pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
def test_incomplete_work_gets_no_mark_and_comes_first(exercise, rubric, tmp_path):
    sheet = "m1 C: I b3 IV\nm2 V b3 I"
    exercise(PLAIN, sheet=sheet, name="ann")
    exercise(PLAIN, name="bo")
    exercise("C3 E4 | F3 F4 | G3 D4 | C3 E4", sheet=sheet, name="cy")
    stopped = exercise(PLAIN, sheet=sheet, name="di")
    stopped.write_text(stopped.read_text().replace("b'2 c''2", "r1"))
    table = rameau.check(
        tmp_path, rubric=rubric("marks = 10\nnumerals = true"), summary=True, jobs=0
    )
    assert [(row["piece"], row["mark"], row["problem"]) for row in table] == [
        ("bo", None, "incomplete: no numerals were found"),
        ("cy", None, "incomplete: it has 2 voices, and the rubric asks for 4"),
        ("di", None, "incomplete: the soprano stops early, after bar 1, beat 3"),
        ("ann", 10, None),
    ]
    table = rameau.check(tmp_path, rubric=rubric("marks = 10\nvoices = 2"), summary=True, jobs=0)
    assert table.column("piece") == ["bo", "di", "ann", "cy"] and table[3]["mark"] is not None
    assert "unlike most, it has no numerals" in table[0]["problem"]


def test_a_kind_of_finding_can_be_treated_apart(exercise, rubric):
    score = exercise("C3 G3 E4 C5 | G2 D4 G4 B4 | C3 G3 E4 C5 | D3 A3 F4 D5")
    costs = '[costs]\nparallel-fifths = 3\n"parallel-fifths:contrary" = 1'
    table = rameau.check(score, only="parallel-fifths", rubric=rubric(costs))
    assert [(row["kind"], row["cost"]) for row in table] == [("contrary", 1)] * 2 + [("plain", 3)]
    skipping = rubric('skip = ["parallel-fifths:contrary"]')
    assert rameau.check(score, only="parallel-fifths", rubric=skipping).column("kind") == ["plain"]


def test_the_command_line_overrules_the_rubric(exercise, rubric):
    score, path = exercise(FAULTY), rubric('skip = ["range"]')
    assert rameau.check(score, rubric=path, only="range").column("rule") == ["range"]


def test_a_rubric_as_people_save_it(exercise, rubric):
    score = exercise(FAULTY)
    clean = rameau.check(score, rubric=rubric(RUBRIC)).rows
    typed = RUBRIC.replace("parallel-fifths =", "Parallel_Fifths =").replace("[costs]", "[Costs]")
    typed = typed.replace('"C4-A5"', '["c4", "a5"]').replace("C3-D4", "C3 – D4")
    for encoding in "utf-8-sig", "utf-16", "cp1252":
        assert (
            rameau.check(score, rubric=rubric(typed.replace("\n", "\r\n"), encoding)).rows == clean
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "marks = 10\n[costs]\nparalel-fifths = 2",
            'toml:3: there is no rule called "paralel-fifths"',
        ),
        ("[costs]\nrange = -1", "toml:2: range must be a number from 0"),
        ("[costs]\nrange = false", "to switch a rule off, name it in skip"),
        ("[costs]\nrange = nan", "range must be a number"),
        ("[costs]\nrange = 0,5", "this is not TOML"),
        ("[costs]\nrange = 1\nmarks = 20", "put it at the top of the file"),
        ('[ranges]\nsoprano = "A5-C4"', "write the lowest note first"),
        ('[ranges]\nviola = "C3-C5"', 'there is no singer called "viola"'),
        ('skip = ["range:high"]', 'there is no kind of range called "high"'),
        ("skip = 3", "skip must be a list of rules"),
        ("marks = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda text: text[:24],
)
def test_a_mistake_in_a_rubric_is_named(exercise, rubric, text, message):
    with pytest.raises(rameau.RameauError) as raised:
        rameau.check(exercise(PLAIN), rubric=rubric(text))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("C3 | F3 | G3 | C3", []),
        ("C5 | C5 | B4 | C5", []),
        ("C3 C5 | F3 C5 | G3 B4 | C3 C5", []),
        ("C3 | F3", []),
        ("C3 | D3 | G3 | C3", ["1.3 given: The given bass has D3, but yours has F3."]),
        ("C3 | F3 | G2 | C3", ["2.1 given: The given bass has G2, but yours has G3."]),
        ("E5 | D5 | B4 | C5", ["1.1 given: The given soprano has E5 D5, but yours has C5 C5."]),
        ("C3 | F3,F3 | G3 | C3", ["1.3 given: The given bass has F3 F3, but yours has F3."]),
        (
            "D3 | G3 | A3 | D3",
            ["1.1 given: All of the bass is a major second lower than it was given."],
        ),
        (
            "C3 | F3 | G3 | C3 | G2 | C3",
            ["2.3 given: The given bass has G2 C3, but yours has nothing."],
        ),
    ],
)
def test_where_the_given_line_is_changed(exercise, check, given, expected):
    assert check(exercise(PLAIN), "given", given=exercise(given, name="set")) == expected


def test_the_teachers_files_in_the_folder_are_no_students(exercise, rubric, tmp_path):
    exercise(PLAIN, name="ann")
    given = exercise("C3 | F3 | G3 | C3", name="bass")
    done = run(
        "check",
        tmp_path,
        "--given",
        given,
        "--rubric",
        rubric("marks = 5"),
        "--summary",
        "-f",
        "csv",
    )
    assert done.stdout == "piece,findings,mark,cost\nann,0,5,0\n"
    assert "warning" not in done.stderr
