"""A figure's labels and values are its table's."""

import re
from collections import Counter

import pytest

import drawn
import rameau
from helpers import lilypond
from rameau import Chart, Pitch, Query, Table, UsageError, cell_text
from rameau.commands import registry

pytestmark = [
    pytest.mark.filterwarnings("ignore::rameau.RameauWarning"),
]
SCORES = "examples:all"
FAULTY = r"""<<
\new ChordNames \chordmode { c2 g2:7 c1 }
\new Staff \new Voice = "Soprano" { c''4 d'' a'' fis'' | g''4 c'' e'2 } \addlyrics { a b a c d e f }
\new Staff \new Voice = "Alto" { g'4 a' f' d' | d'4 e' g'2 }
\new Staff \new Voice = "Tenor" { e'4 f' c' a | b4 g c'2 }
\new Staff \new Voice = "Bass" { c4 d f d | g,4 c c2 }
\new FiguredBass \figuremode { <5>4 <6> <6> <7> }
>>"""
"""It has what the examples lack: words, figures, symbols and several faults."""
ELSEWHERE = dict.fromkeys(["imitation", "modules", "tonal-types"], "palestrina:Agnus_01")
ELSEWHERE |= {"hidden-intervals": "chorales:8", "voice-overlaps": "chorales:8"}
ELSEWHERE["schemata"] = "chorales:6"


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    path = tmp_path_factory.mktemp("scores") / "faulty.ly"
    path.write_text(FAULTY)
    return path


def name(value):
    return "(none)" if value is None else cell_text(value)


def label(row, columns):
    return " · ".join(name(row[column]) for column in columns)


def panel(row, columns):
    return ", ".join(f"{column.replace('_', ' ')}: {name(row[column])}" for column in columns)


def assert_shows(figure, found, expected):
    """All that is drawn is in the table, and the figure says so if it is not all of the table."""
    assert found and found.items() <= expected.items()
    said = re.search(r"Shows ([\d,]+) of the ([\d,]+)", drawn.words(figure))
    counts = [int(n.replace(",", "")) for n in said.groups()] if said else [len(expected)] * 2
    assert counts == [len(found), len(expected)]


def midi(pitch):
    return Pitch.parse(pitch).midi


def assert_true(table):
    figure, chart = table.plot(), table.chart
    if chart.kind == "ranges":
        lines, bands = drawn.ranges(figure)
        named = {label(row, chart.labels): row for row in table}
        assert lines == sorted((k, midi(r["lowest"]), midi(r["highest"])) for k, r in named.items())
        books = {k: r["textbook"].split("-") for k, r in named.items() if r["textbook"]}
        assert bands == {k: tuple(map(midi, ends)) for k, ends in books.items()} != {}
    elif chart.kind == "heat map":
        by = (
            chart.by
            if figure.axes[0].get_ylabel() == chart.by[0].replace("_", " ")
            else chart.by[::-1]
        )
        expected = {
            (panel(r, chart.within), *(name(r[c]) for c in by)): r[chart.value] for r in table
        }
        assert_shows(figure, drawn.cells(figure), expected)
    else:
        keys = [(panel(row, chart.within), label(row, chart.by), None) for row in table]
        values = (
            dict(zip(keys, table.column(chart.value), strict=True))
            if chart.value
            else Counter(keys)
        )
        assert not chart.value or len(values) == len(table)
        assert_shows(figure, drawn.bars(figure), {k: (v, None, None) for k, v in values.items()})


@pytest.mark.parametrize("query", sorted(query.item.name for query in registry().all(Query)))
def test_every_querys_figure_has_the_values_of_its_table(query, faulty):
    scores = [ELSEWHERE[query]] if query in ELSEWHERE else [SCORES, faulty]
    options = {"source": "pardo"} if query == "disagreements" else {}
    table = rameau.query(query, *scores, jobs=0, **options)
    assert len(table) > 0
    assert_true(table)


@pytest.mark.parametrize("query", ["transitions", "surviving-degrees", "count-major-notes"])
def test_the_places_of_a_query_that_counts_are_counted_alike(query):
    table = rameau.query(query, SCORES, places=True, jobs=0)
    assert table.chart.value is None
    assert_true(table)


def test_a_heat_map_of_two_columns_sums_as_its_table_does():
    table = rameau.query("cadences", SCORES, count_by="type,measure", jobs=0)
    assert_true(table)
    sums = Counter()
    for (_, kind, _), count in drawn.cells(table.plot()).items():
        sums[kind] += count
    assert sums == Counter(rameau.query("cadences", SCORES, jobs=0).column("type"))


def test_a_heat_map_keeps_a_chord_that_is_often_reached_and_seldom_left():
    cells = drawn.cells(rameau.query("transitions", "chorales:1-20", source="sheet").plot())
    assert cells["mode: minor", "V7", "I"] > 10


def test_doublings_have_a_panel_for_each_inversion_and_ambitus_has_pitches():
    panels = {key[0] for key in drawn.bars(rameau.query("doublings", SCORES, jobs=0).plot())}
    assert {"quality: major, inversion: 0", "quality: major, inversion: 1"} <= panels
    [axes] = rameau.query("ambitus", "examples:hymn", jobs=0).plot().axes
    ticks = dict(zip(map(drawn.flat, axes.get_xticklabels()), axes.get_xticks(), strict=True))
    assert ticks["C4"] == 60 and all(midi(pitch) == x for pitch, x in ticks.items())


def test_many_ranges_are_bundled_and_none_is_lost():
    chart = rameau.query("voice-ranges", "examples:hymn", jobs=0).chart
    rows = [(f"p{n}", "AB"[n % 2], f"C{2 + n % 3}", f"G{4 + n % 2}", None) for n in range(200)]
    table = Table(("piece", "voice", "lowest", "highest", "textbook"), rows, chart=chart)
    lines, _ = drawn.ranges(table.plot())
    assert lines == sorted((f"{v} (100)", midi(low), midi(high)) for _, v, low, high, _ in rows)


@pytest.fixture(scope="module")
def tunes(tmp_path_factory):
    """Thirty short tunes, and a table that gives each a school, a composer and a year."""
    folder, rows = tmp_path_factory.mktemp("tunes"), ["piece,school,author,year"]
    for n in range(30):
        lilypond(folder, "c'4 " + "e' c' " * (1 + n % 7) + "a' c' " * (1 + n // 7), name=f"t{n}")
        rows.append(f"t{n},{'AB'[n % 2]},Author {n % 6},{1700 + 5 * n}")
    (folder / "about.csv").write_text("\n".join(rows))
    return lambda by: rameau.query(
        "leaps", folder, by=by, count_by="interval", metadata=folder / "about.csv", jobs=0
    )


def results(row):
    return row["percent"], row["low"], row["high"]


def test_a_few_groups_are_clustered_bars_with_intervals(tunes):
    table = tunes("school")
    expected = {("", r["interval"], f"{r['school']} (15 pieces)"): results(r) for r in table}
    assert drawn.bars(table.plot()) == expected and None not in table.column("low")
    assert "grouped by school" in drawn.words(table.plot())


def test_many_groups_have_a_panel_for_each_category(tunes):
    table = tunes("author")
    keys = [(panel(r, ["interval"]), f"{r['author']} (5 pieces)", None) for r in table]
    assert drawn.bars(table.plot()) == dict(zip(keys, map(results, table), strict=True))


def test_bands_of_years_are_a_trend(tunes):
    table = tunes("year/50")
    keys = [(panel(row, ["interval"]), int(row["year"][:4]) + 25) for row in table]
    assert drawn.trends(table.plot()) == dict(zip(keys, map(results, table), strict=True))


def test_an_evaluation_shows_its_measure_and_its_confusions():
    table = rameau.evaluate(SCORES, analyzers=["pardo"], measure="key", jobs=0)
    [row] = table
    assert drawn.bars(table.plot()) == {("", "pardo", None): (row["key"], row["low"], row["high"])}
    table = rameau.evaluate(SCORES, analyzers=["pardo"], by="confusion", jobs=0)
    cells = {("analyzer: pardo", r["sheet"], c): r[c] for r in table for c in table.columns[2:]}
    assert drawn.cells(table.plot()) == {key: value for key, value in cells.items() if value}


def test_sql_with_labels_and_one_number_is_drawn():
    sql = "SELECT mode, inversion::VARCHAR AS i, count(*) AS n FROM chords GROUP BY ALL"
    table = rameau.sql(sql, SCORES, jobs=0)
    expected = {("", label(row, ["mode", "i"]), None): (row["n"], None, None) for row in table}
    assert drawn.bars(table.plot()) == expected


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("SELECT mode, inversion, count(*) FROM chords GROUP BY ALL", "several columns of numbers"),
        ("SELECT mode, 0.5 AS x, count(*) FROM chords GROUP BY ALL", "several columns of numbers"),
        ("SELECT mode, duration FROM chords", "several rows have the same mode"),
        ("SELECT piece, min(measure) AS measure FROM chords GROUP BY ALL", "rows are places"),
        ("SELECT count(*) FROM chords", "no column of labels"),
        ("SELECT DISTINCT mode FROM chords", "no column of numbers"),
    ],
)
def test_ambiguous_sql_is_not_drawn(sql, reason):
    with pytest.raises(UsageError, match=reason):
        rameau.sql(sql, SCORES, jobs=0).plot()


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("Drawn as bars of m, by voice.", 'no column "m"'),
        ("Drawn as bars of n, by piece.", "several rows have the same piece"),
        ("Drawn as bars of piece, by voice.", "does not hold numbers"),
        ("Drawn as ranges from n to n, by voice.", "is no pitch"),
        ("Drawn as a heat map of n, by voice.", "cannot be read"),
    ],
)
def test_a_wrong_declaration_is_explained(tmp_path, line, error):
    path = tmp_path / "own.sql"
    path.write_text(f"-- Mine.\n-- {line}\nSELECT piece, voice, count(*) n FROM notes GROUP BY ALL")
    with pytest.raises(UsageError, match=error):
        rameau.query(path, "examples:hymn", jobs=0).plot()


LONG = (
    "Mendelssohn Bartholdy, Felix, or perhaps his sister Fanny, "
    "number {} of the collected WORKS in the new edition"
)
COUNTS = Chart("percent", ("a",), ("b",), unit="%", amount="count", title=LONG)
COMPARED = Chart("percent", ("a",), group="b", unit="%", amount="count", interval=("low", "high"))
YEARS = {str(n): 1700.0 + 10 * n for n in range(30)}


def table_of(chart, firsts, seconds):
    pairs = [(a, b) for b in seconds for a in firsts]
    rows = [(a, b, 9000 - n, 50 + n % 50, 5, 100) for n, (a, b) in enumerate(pairs)]
    return Table(("a", "b", "count", "percent", "low", "high"), rows, LONG, chart=chart)


@pytest.mark.parametrize(
    "table",
    [
        table_of(COUNTS, [None], [None]),
        table_of(COUNTS, [f"I V {n}" for n in range(1000)], ["major", "minor"]),
        table_of(COUNTS, [*map(LONG.format, range(40)), None], ["x"]),
        table_of(COMPARED, ["half", "plagal"], list(map(LONG.format, range(40)))),
        table_of(COMPARED, ["half", None], ["_x", "$a^b$", LONG]),
        table_of(COMPARED._replace(groups=YEARS), [LONG, None], YEARS),
        table_of(
            Chart("count", ("a", "b"), kind="heat map", amount="count"),
            range(50),
            map(LONG.format, range(40)),
        ),
        table_of(Chart("count", ("a", "b"), kind="heat map"), [None], [None]),
    ],
    ids=["one", "2000", "long", "composers", "groups", "years", "heat map", "one cell"],
)
def test_a_figure_stays_legible_and_on_one_page(table):
    figure = table.plot()
    assert drawn.overflowing(figure) == []
    assert figure.get_figheight() < 11.5


def test_the_commonest_rows_are_kept_and_not_the_greatest_shares_of_rare_wholes():
    rows = [(n, str(whole), 1000 - 10 * whole - n, 1) for whole in range(30) for n in range(20)]
    table = Table(("a", "b", "count", "percent"), [(0, "rare", 1, 100), *rows], chart=COUNTS)
    assert_true(table)
    panels, labels, _ = map(set, zip(*drawn.bars(table.plot()), strict=True))
    assert "b: 0" in panels and "b: rare" not in panels and "0" in labels and "19" not in labels


def test_labels_that_are_cut_short_stay_distinct_and_no_rows_are_said_to_be_none():
    assert len(drawn.bars(table_of(COUNTS, map(LONG.format, range(5)), ["x"]).plot())) == 5
    assert "Nothing was found" in drawn.words(table_of(COUNTS, [], []).plot())
