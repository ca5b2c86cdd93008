import json

from helpers import rameau
from rameau import Report, Table
from rameau_plugins.writers import tables

AWKWARD = r"SELECT '=1+1' AS a, 'F#|<b>_{x}\' AS b, -2 AS n, NULL AS missing, e'one\ntwo\x1b' AS c"


def written(format, statement=AWKWARD):
    return rameau("sql", statement, "examples:hymn", "--format", format).stdout


def test_csv_keeps_text_from_becoming_a_formula_and_leaves_numbers_alone():
    assert written("csv").splitlines()[1] == "'=1+1,F#|<b>_{x}\\,-2,,\"one"


def test_json_is_exact():
    [row] = json.loads(written("json"))
    assert (row["a"], row["n"], row["missing"]) == ("=1+1", -2, None)
    assert json.loads(written("json", "SELECT 1.5 AS x, 'nan'::DOUBLE AS x")) == [
        {"x": 1.5, "x_2": None}
    ]


def test_markdown_and_latex_are_escaped():
    assert r"F#\|\<b\>\_{x}\\" in written("markdown")
    assert r"F\#\textbar{}\textless{}b\textgreater{}\_\{x\}\textbackslash{}" in written("latex")


def test_a_table_has_one_line_for_each_row_and_no_control_characters():
    text = written("table")
    assert len(text.splitlines()) == 3
    assert "\x1b" not in text


def test_bars_are_to_scale():
    lines = written("table", "SELECT unnest([60, 30, 0]) AS percent").splitlines()
    assert [line.count("█") for line in lines[2:]] == [30, 15, 0]


def test_the_terminals_bars_say_which_column_they_show():
    def printed(*columns):
        return tables.plain(Report(Table(columns, [(50.0, 10.0), (25.0, 90.0)]))).splitlines()

    heading, _, first, second = printed("percent", "percent_of_time")
    assert heading.rindex("percent") == first.index("█")
    assert (first.count("█"), second.count("█")) == (30, 15)
    assert "█" not in printed("percent", "percent")[2]
