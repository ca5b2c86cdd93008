"""Tables to and from pandas, and their figures."""

import subprocess
import sys

import pandas as pd
import pytest

import rameau

HYMN = "examples:hymn"
TYPED = (
    "SELECT 1 AS whole, NULL::INT AS unknown, 1.5 AS share, 0.5::DOUBLE AS beat, true AS flag,"
    " 'x' AS word, [1, 2] AS notes, 2 AS whole"
)
DTYPES = ["Int64", "Int64", "float64", "float64", "boolean", "string", "object", "Int64"]


@pytest.mark.parametrize("condition", ["true", "false"])
def test_a_frame_has_its_columns_and_types_even_when_empty(condition):
    table = rameau.sql(f"{TYPED} WHERE {condition}", HYMN)
    frame = table.to_pandas()
    assert (tuple(frame.columns), list(map(str, frame.dtypes))) == (table.columns, DTYPES)
    assert list(frame["notes"]) == [[1, 2]] * len(table)


def test_an_empty_search_or_check_has_typed_columns():
    for table in rameau.search("N6 N6 ii", HYMN), rameau.check(HYMN, only="parallel-octaves"):
        frame = table.to_pandas()
        assert frame.empty
        assert [str(frame[c].dtype) for c in ("piece", "measure", "beat")] == [
            "string",
            "Int64",
            "float64",
        ]


def test_own_tables_in_sql(tmp_path):
    mine = pd.DataFrame({"piece": [HYMN, "other"], "mark": [7, None], "seen": [True, False]})
    join = "SELECT mark, seen FROM pieces JOIN mine USING (piece)"
    assert rameau.sql(join, HYMN, mine=mine).rows == [(7, True)]
    assert rameau.sql(join, HYMN, tables={"mine": mine.set_index("piece")}).rows == [(7, True)]
    typed = rameau.sql(TYPED.rpartition(",")[0], HYMN)
    assert rameau.sql("FROM typed", HYMN, typed=typed).rows == typed.rows
    assert rameau.sql("FROM typed", HYMN, typed=typed.to_pandas()).rows == typed.rows
    rameau.export(tmp_path / "x.duckdb", HYMN, tables=["segments"])
    assert rameau.sql(join, db=tmp_path / "x.duckdb", mine=mine).rows == [(7, True)]
    with pytest.raises(rameau.UsageError, match="marks"):
        rameau.sql("SELECT marks FROM mine", HYMN, mine=mine)
    with pytest.raises(rameau.UsageError, match='no table called "mine"'):
        rameau.sql("FROM mine", HYMN)


@pytest.mark.parametrize("name", ["notes", "Cadences", "parallel_fifths", "_given", "a b"])
def test_an_own_table_cannot_hide_another(name):
    with pytest.raises(rameau.UsageError, match=name):
        rameau.sql("SELECT 1", HYMN, tables={name: pd.DataFrame({"a": [1]})})


def test_a_mistyped_option_is_no_table():
    with pytest.raises(rameau.UsageError, match='did you mean "source"'):
        rameau.sql("SELECT 1", HYMN, sorce="sheet")


def test_a_frame_is_metadata():
    names = [f"chorales:{number}" for number in range(1, 5)]
    mine = pd.DataFrame(
        {
            "Liked": [True, False, True, False],
            "code": ["1", "2", "3", None],
            "year": [1, 1, 2, None],
        },
        index=pd.Index(names, name="piece"),
    ).assign(year=lambda frame: 1700 + frame["year"], weight=[0.125, 1.25, 2, 3])
    options = {"metadata": mine, "jobs": 0}
    table = rameau.sql("SELECT liked, code, year, weight FROM pieces", names, **options)
    assert table.rows[::3] == [(True, "1", 1701, 0.125), (False, None, None, 3)]
    with pytest.warns(rameau.RameauWarning):  # The groups are too small to judge.
        compared = rameau.query("leaps", names, by="liked", **options)
    assert list(map(str, compared[:0].to_pandas().dtypes))[-5:] == ["Int64", *["float64"] * 4]
    assert {str(value).lower() for value in compared.column("liked")} == {"true", "false"}
    with pytest.raises(rameau.RameauError, match='no column "piece"'):
        rameau.sql("FROM pieces", names, metadata=mine.reset_index(drop=True))


def test_a_figure_shows_itself_without_pyplot():
    table = rameau.sql("SELECT voice, count(*) AS notes FROM notes GROUP BY ALL", HYMN)
    figure = table.plot()
    assert sorted(bar.get_width() for bar in figure.axes[0].patches) == sorted(
        table.column("notes")
    )
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(rameau.UsageError, match="no figure"):
        rameau.sql("FROM notes", HYMN).plot()


def test_pandas_is_optional(monkeypatch):
    code = f"import sys, rameau; rameau.check('{HYMN}', source='sheet')[:1]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "music21", "matplotlib"} & set(loaded)
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(rameau.RameauError, match="pip install pandas"):
        rameau.Table(("a",), []).to_pandas()
