"""`--by`, and the columns of `pieces` in `--count-by` and `--where`."""

from collections import Counter

import numpy as np
import pytest

import rameau
from helpers import ROOT, lilypond, rows
from rameau.evaluation.significance import Counts, p_values, shares

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")

RISING, FALLING = ["c'", "d'", "e'", "f'", "g'", "a'"], ["a''", "g''", "f''", "e''", "d''", "c''"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Six tunes by Up that mostly rise and six by Down that mostly fall, and a table of them."""
    folder = tmp_path_factory.mktemp("groups")
    lines = ["piece,composer,year,Sung by,weight"]
    for number in range(12):
        name, scale = ("Up", RISING) if number < 6 else ("Down", FALLING)
        (folder / name).mkdir(exist_ok=True)
        notes = [*scale, scale[4], *[scale[4]] * (number % 6)]
        lilypond(folder / name, " ".join(notes), name=f"t{number}")
        choir = "" if number > 9 else "A" if number else "B"
        lines.append(f"t{number},{name},{1700 + 19 * number},{choir},{number / 8}")
    (folder / "table.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder


def ask(corpus, query="leaps", **options):
    options = {"count_by": "direction", "metadata": corpus / "table.csv"} | options
    return rameau.query(query, corpus, **options)


def messages(table):
    return " | ".join(problem.message for problem in table.problems)


def test_each_share_has_an_interval_and_a_real_difference_a_small_p(corpus):
    table = ask(corpus, by="composer")
    assert table.columns == (
        "direction",
        "composer",
        "count",
        "pieces",
        "percent",
        "low",
        "high",
        "p",
    )
    found = {(row["direction"], row["composer"]): row for row in table}
    assert len(found) == 6
    assert (found["up", "Up"]["count"], found["up", "Up"]["percent"]) == (30, 58.8)
    assert all(row["low"] < row["percent"] < row["high"] for row in table)
    assert found["up", "Up"]["p"] == found["up", "Down"]["p"] < 0.01
    assert found["same", "Up"]["p"] == 1


def test_the_result_is_the_same_each_time_and_in_any_order(corpus):
    again = rameau.query("leaps", corpus / "Up", corpus / "Down", count_by="direction", by="Folder")
    assert sorted(again.rows) == sorted(ask(corpus, by="composer").rows)


@pytest.mark.parametrize(
    ("by", "groups"),
    [
        ("year/100", ["1700 to 1799", "1800 to 1899", "1900 to 1999"]),
        ("year", ["1700 to 1749", "1750 to 1799", "1800 to 1849", "1850 to 1899", "1900 to 1949"]),
        ("year:1800", ["before 1800", "from 1800"]),
        ("year: 1850, 1750", ["before 1750", "1750 to 1849", "from 1850"]),
        ("weight/0.5", ["0 to under 0.5", "0.5 to under 1", "1 to under 1.5"]),
        ("bar_count", [2, 3]),
        ("Sung by", ["A", "B"]),
    ],
)
def test_groups_and_bands(corpus, by, groups):
    table = ask(corpus, by=by)
    assert list(dict.fromkeys(table.column(table.columns[1]))) == groups


def test_spellings_of_one_name_are_one_group(corpus, tmp_path):
    lines = [
        "piece,composer,period,tonic",
        't0,"Ockeghem, Johannes",early,C',
        "t1,Johannes Ockeghem,Early ,c",
        "t2,Johannes Ockeghem,Early,c",
    ]
    (tmp_path / "few.csv").write_text("\n".join(lines))
    for by, groups in (
        ("composer", {"Johannes Ockeghem"}),
        ("period", {"Early"}),
        ("tonic", {*"Cc"}),
    ):
        assert set(ask(corpus, by=by, metadata=tmp_path / "few.csv").column(by)) == groups


def test_small_groups_and_pieces_with_no_value_are_named(corpus):
    table = ask(corpus, by="sung_by")
    assert "too small to judge, with under 5 pieces: B (1)" in messages(table)
    assert "2 pieces have no sung_by" in messages(table)
    small = [row for row in table if row["sung_by"] == "B"]
    assert small and all(row["low"] is row["high"] is row["p"] is None for row in small)


@pytest.mark.parametrize(
    ("by", "error"),
    [
        ("compser", 'did you mean "composer"'),
        ("composer/10", "holds no numbers"),
        ("year/0", "cannot be 0 wide"),
        ("year:early", "year/50"),
        ("region", "no piece that was used has a value for region"),
        ("composer,year", "one column"),
        ("colour", 'no column or item of metadata "colour"'),
    ],
)
def test_a_wrong_grouping_is_explained(corpus, by, error):
    with pytest.raises(rameau.UsageError, match=error):
        ask(corpus, by=by)


def test_where_keeps_places_or_results(corpus):
    moving = ask(corpus, by="composer", where="direction != 'same'")
    assert sorted(moving.column("percent")) == [16.7, 16.7, 83.3, 83.3]
    assert set(ask(corpus, by="composer", where="p < 0.05").column("direction")) == {"up", "down"}


def test_the_places_behind_a_comparison_have_their_group(corpus):
    places = ask(corpus, by="year:1800", places=True)
    counted = {(row["direction"], row["year"]): row["count"] for row in ask(corpus, by="year:1800")}
    assert Counter((row["direction"], row["year"]) for row in places) == counted
    assert "measure" in places.columns


def test_the_columns_of_pieces_count_and_filter_places(corpus):
    assert sorted(ask(corpus, count_by="composer").rows) == [("Down", 51, 50), ("Up", 51, 50)]
    early = ask(corpus, count_by=(), places=True, where="year < 1710 AND composer = 'Up'")
    assert set(early.column("piece")) == {"t0"}
    assert early.columns == ask(corpus, count_by=(), places=True).columns


def test_a_query_with_no_categories_is_compared_by_the_bars_that_have_one(corpus):
    table = ask(corpus, "out-of-range", count_by=(), by="composer")
    bars = rameau.sql("SELECT sum(bar_count) FROM pieces", corpus / "Up").rows[0][0]
    up = next(row for row in table if row["composer"] == "Up")
    places = rameau.query("out-of-range", corpus / "Up")
    with_one = len({(row["piece"], row["measure"]) for row in places})
    assert (up["count"], up["bars"]) == (len(places), bars)
    assert up["percent"] == round(100 * with_one / bars, 1) > 0
    assert "percent is of the bars that have one" in table.basis


def test_a_search_is_compared_from_the_command_line(corpus):
    found = rows("search", "+2 +2 +2", corpus, "--by", "folder")
    assert [(row["folder"], row["count"]) for row in found] == [("Down", "0"), ("Up", "6")]


def test_ones_own_query_without_places_is_compared_by_its_pieces(corpus, tmp_path):
    (tmp_path / "high.sql").write_text("SELECT piece FROM notes WHERE midi > 80")
    table = ask(corpus, tmp_path / "high.sql", count_by=(), by="composer")
    assert [(row["composer"], row["percent"]) for row in table] == [("Down", 100), ("Up", 0)]


def test_an_export_gives_the_same_comparison(corpus, tmp_path):
    rameau.export(tmp_path / "x.duckdb", corpus, tables=["leaps"], metadata=corpus / "table.csv")
    exported = rameau.query("leaps", db=tmp_path / "x.duckdb", count_by="direction", by="Sung by")
    assert exported.rows == ask(corpus, by="sung_by").rows


def test_the_first_format_of_exports_is_compared_too():
    export = ROOT / "tests" / "formats" / "1" / "export.duckdb"
    table = rameau.query("count-major-notes", db=export, by="meter")
    assert sum(table.column("notes")) == sum(
        rameau.query("count-major-notes", db=export).column("notes")
    )


def test_any_item_of_metadata_makes_groups():
    table = rameau.query("dissonances", "palestrina:Agnus_01,Kyrie_14", by="otl")
    assert set(table.column("OTL")) == {"Agnus", "Kyrie"}


def test_groups_with_labels_from_different_sources_are_warned_of():
    scores = "examples:hymn", "chorales:21"
    table = rameau.query("chord-frequencies", scores, by="collection")
    assert "chorales has 1 from default, examples has 1 from sheet" in messages(table)
    alike = rameau.query("chord-frequencies", scores, by="collection", source="default")
    assert "source of their labels" not in messages(alike)


def test_a_query_that_needs_no_analysis_gets_none_for_its_groups():
    assert "labels" not in rameau.query("parallel-fifths", "chorales:21", by="composer").basis


@pytest.mark.parametrize("query", [row["name"] for row in rows("query")])
def test_every_query_can_be_compared(query):
    table = rameau.query(query, "examples:all", by="meter", jobs=0)
    assert table.columns[-4:] == ("percent", "low", "high", "p")
    assert all(0 <= percent <= 100 for percent in table.column("percent"))


def test_p_and_the_intervals_are_calibrated_on_random_groups():
    """Each split draws two groups of 20 from one corpus, so no difference is real."""
    counted = rameau.sql(
        "PIVOT notes ON pitch_class USING count(*) GROUP BY piece ORDER BY piece", "essen:altdeu10"
    )
    matrix = np.array([row[1:] for row in counted.rows], float)
    whole, group = matrix.sum(0) / matrix.sum(), np.repeat([0, 1], 20)
    random, false_findings, covered = np.random.default_rng(1), [], []
    for seed in range(400):
        drawn = matrix[random.integers(len(matrix), size=len(group))]
        cells = np.nonzero(drawn)
        counts = Counts(*cells, drawn[cells], np.zeros(len(whole), int), drawn.sum(1)[:, None])
        found = shares(counts, group)
        covered.append(((found.low <= whole) & (whole <= found.high))[:, whole > 0.01])
        false_findings.append((p_values(counts, group, seed) < 0.05).any())
    assert 0.025 < np.mean(false_findings) < 0.075
    assert 0.93 < np.mean(covered) < 0.97


@pytest.mark.parametrize(
    "condition",
    [
        "year < 1870",
        "piece NOT LIKE '%t9' AND piece NOT LIKE '%t1_'",
        "piece IN (SELECT piece FROM pieces WHERE year < 1870)",
    ],
)
def test_pieces_that_a_condition_excludes_are_not_compared(corpus, condition):
    where = f"direction = 'down' AND interval = 'M2' AND {condition} -- early"
    table = ask(corpus, by="composer", count_by=(), where=where)
    files = [next(corpus.glob(f"*/t{number}.ly")) for number in range(9)]
    options = {
        "by": "composer",
        "where": "direction = 'down' AND interval = 'M2'",
        "metadata": corpus / "table.csv",
    }
    assert table.rows == rameau.query("leaps", *files, **options).rows
    assert table.column("pieces") == [3, 6]
    assert "9 are compared" in table.basis


def test_a_term_that_also_tests_the_places_excludes_no_piece(corpus):
    table = ask(corpus, by="composer", where="year < 1870 OR direction = 'up'")
    assert set(table.column("pieces")) == {6}


def test_one_category_is_compared_as_a_share_of_the_bars():
    table = rameau.query("cadences", "chorales:1-12", by="mode", where="type = 'half'")
    assert "bars" in table.columns
    assert all(0 < percent < 50 for percent in table.column("percent"))


def test_a_group_with_no_places_is_named(corpus):
    table = ask(corpus, by="composer", where="direction = 'up' AND measure = 1")
    assert "no shares, in Down" in messages(table)


def test_opus_numbers_that_look_like_one_decimal_stay_apart(corpus, tmp_path):
    (tmp_path / "t.csv").write_text("piece,work\nt0,18.1\nt1,18.10\nt2,18.2", encoding="utf-8")
    table = ask(corpus, by="work", metadata=tmp_path / "t.csv")
    assert set(table.column("work")) == {"18.1", "18.10", "18.2"}


@pytest.mark.parametrize("option", ["by", "where"])
def test_a_list_in_place_of_a_text_is_refused(corpus, option):
    with pytest.raises(rameau.UsageError, match=f"{option} takes one text"):
        ask(corpus, **{option: ["composer"]})
