"""Layers: each is computed once, read back without loss, and can be a plugin's."""

from textwrap import dedent

import pytest

import rameau
from helpers import DATA, HEADER, ROOT, lilypond, needs_data, rows
from helpers import rameau as run

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")

COUNTING = """
    import os

    def counting(piece):
        with open(os.environ["LOG"], "a") as log:
            print(piece.name, file=log)
        return rameau.analyze(piece, "pardo").labels

    @hookimpl
    def rameau_analyzers():
        return [Analyzer("counting", counting)]
"""
THREE = "chorales:21-23"
IN_CHORDS = "<g' e''>2 <a' f''>4 <b' f''> <g' e''>1", "<c c'>2 <f c'>4 <g d'> <c c'>1"


@pytest.fixture
def runs(tmp_path, monkeypatch):
    (tmp_path / "log").touch()
    monkeypatch.setenv("LOG", str(tmp_path / "log"))
    return lambda: len((tmp_path / "log").read_text().split())


def test_an_analyzer_runs_once_for_each_piece(install, runs, tmp_path):
    install("    import rameau" + COUNTING)
    for call in ["sql", "FROM chords"], ["query", "cadences"], ["query", "doublings"], ["check"]:
        assert rows(*call, THREE, "--source", "counting")
    assert rows("analyze", THREE, "-a", "counting")
    assert run("show", THREE, "-a", "counting", "-o", tmp_path / "x.html").returncode == 0
    assert runs() == 3
    assert rows("evaluate", "chorales:1", "-a", "counting")
    assert rows("query", "disagreements", "chorales:1", "--source", "counting")
    assert runs() == 4


def test_editing_a_stylesheet_or_a_query_reruns_no_analysis(install, runs, tmp_path):
    install("")
    site = tmp_path / "site"
    (site / "trial.py").unlink()
    (site / "trial-1.dist-info/entry_points.txt").write_text(
        "[rameau]\na = trial.analysis\nb = trial.questions\n"
    )
    question = """
        class Row(NamedTuple):
            word: str
        def word(piece, analysis) -> Iterator[Row]:
            yield Row("old")
        @hookimpl
        def rameau_queries(): return [Query("word", word)]
    """
    files = {
        "__init__.py": "",
        "analysis/__init__.py": f"import rameau\nimport trial.shared{HEADER}{dedent(COUNTING)}",
        "analysis/page.css": "",
        "questions/__init__.py": HEADER + dedent(question),
        "shared/__init__.py": "",
    }
    for name, text in files.items():
        (site / "trial" / name).parent.mkdir(parents=True, exist_ok=True)
        (site / "trial" / name).write_text(text)

    def word_after(name, text):
        (site / "trial" / name).write_text(text)
        return rows("query", "word", "chorales:21", "--source", "counting")[0]["word"], runs()

    assert word_after("analysis/page.css", "") == ("old", 1)
    assert word_after("analysis/page.css", "p { color: red }") == ("old", 1)
    assert word_after(
        "questions/__init__.py", files["questions/__init__.py"].replace("old", "newer")
    ) == ("newer", 1)
    assert word_after("shared/__init__.py", "SHARED = 1") == ("newer", 2)


def everything(score):
    found = []
    for piece in rameau.read_all(score):
        analysis, sheet = rameau.analyze(piece), rameau.find_sheet(piece)
        ratings = [
            (x.confidence, [(y, y.confidence) for y in x.runners_up]) for x in analysis.labels
        ]
        roles, tree = list(map(analysis.role, piece.notes)), rameau.tree(piece)
        found += piece.notation, piece.title, piece.problems, piece.in_parts.notation
        found += analysis.spans, ratings, roles, tree.joins
        found += (
            (sheet.analysis and sheet.analysis.spans, sheet.fit, sheet.problems) if sheet else ()
        )
    return found


@pytest.mark.parametrize(
    "score",
    [
        "chorales:11,14,124",
        "examples:all",
        ROOT / "tests/plugins/readers/samples",
        ROOT / "tests/cases/xml-transposing-parts",
        ROOT / "tests/cases/abc-one-bad-tune",
        pytest.param(DATA / "mutopia/AbtF-swallows", marks=needs_data),
    ],
    ids=lambda score: str(score).rpartition("/")[2],
)
def test_what_is_read_back_equals_what_was_computed(score, cache, monkeypatch):
    computed = everything(score)
    monkeypatch.setattr("rameau.cache.entries.save_entries", lambda *_: pytest.fail("made again"))
    assert everything(score) == computed


def test_a_damaged_file_of_layers_is_rebuilt(cache):
    expected = rows("analyze", "examples:all")
    for file in cache.glob("*.sqlite*"):
        file.write_bytes(b"x" * 20_000)
    assert rows("analyze", "examples:all") == expected
    assert (cache / "rameau-layers.sqlite").read_bytes().startswith(b"SQLite")


def test_a_role_is_the_same_in_either_voicing(tmp_path):
    piece = rameau.read(lilypond(tmp_path, "<g' e''>2 <g' d''>4 <g' c''>", "<c c'>2. <c e'>4"))
    (tmp_path / "piece.fun").write_text("C: I - -")
    analysis = rameau.find_sheet(piece).analysis
    roles = {
        (note.voice.name, note.pitch.name): analysis.role(note) for note in piece.in_parts.notes
    }
    assert roles == {
        ("Soprano", "E5"): "third",
        ("Soprano", "D5"): "passing",
        ("Soprano", "C5"): "root",
        ("Alto", "G4"): "fifth",
        ("Tenor", "C4"): "root",
        ("Tenor", "E4"): "third",
        ("Bass", "C3"): "root",
    }
    with pytest.raises(ValueError, match="is not a note of"):
        analysis.role(piece.transposed(rameau.Interval.parse("A4")).notes[0])


def test_a_plugin_replaces_the_lines_and_the_roles(install, tmp_path):
    install("""
        def halves(piece):
            high = [note for note in piece.notes if note.pitch.midi > 66]
            return Lines(piece, {"High": high, "Low": [n for n in piece.notes if n not in high]})
        def by_line(piece, lines: Lines):
            return Roles(lines.in_parts, [note.voice.name for note in lines.in_parts.notes])
        @hookimpl
        def rameau_analyzers():
            lines = Analyzer("halves", halves, layer="lines")
            return [lines, Analyzer("by-line", by_line, layer="roles")]
    """)
    score = lilypond(tmp_path, *IN_CHORDS)
    assert [row["voice"] for row in rows("query", "ambitus", score)][:2] == ["Soprano", "Alto"]
    done = run("query", "ambitus", score, "--source", "halves", "-f", "csv")
    assert [line.split(",")[0] for line in done.stdout.split()] == ["voice", "High", "Low"]
    assert done.stderr == "1 piece; lines from halves\n"
    sql = "SELECT DISTINCT role FROM notes ORDER BY role"
    for sources, roles in [(["halves"], "High Low"), ([], "Alto Bass Soprano Tenor")]:
        named = [f"--source={name}" for name in (*sources, "by-line", "hmm")]
        assert [row["role"] for row in rows("sql", sql, score, *named)] == roles.split()
    assert "gives lines" in run("analyze", score, "-a", "halves").stderr


@pytest.mark.parametrize(
    ("layer", "function", "said"),
    [
        ("lines", "def f(piece): return Lines(piece, {'A': piece.notes[1:]})", "every note"),
        ("roles", "def f(piece): return []", "must return Roles"),
        ("phrases", "def f(piece): return [1]", "a Phrase for each"),
        ("lines", "def f(piece, roles: Roles): ...", "need each other"),
    ],
)
def test_a_faulty_layer_is_named(install, layer, function, said):
    hook = f"@hookimpl\ndef rameau_analyzers(): return [Analyzer('f', f, layer='{layer}')]"
    install(f"{function}\n{hook}")
    done = run("query", "leading-tones", "examples:hymn", "--source", "f")
    assert done.returncode == 1 and said in done.stderr and "Traceback" not in done.stderr


def test_a_filter_asks_for_layers_by_type(tmp_path):
    (tmp_path / "endings.py").write_text(
        HEADER
        + dedent("""
        class Ending(NamedTuple):
            notes: tuple[Note, ...]
            degree: str
            role: str
            levels: int

        def endings(
            piece, tree: Tree, phrases: Phrases, lines: Lines, analysis: Analysis, roles: Roles
        ) -> Iterator[Ending]:
            for phrase in phrases:
                last = lines.top.within(phrase)[-1]
                yield Ending((last,), analysis.degree(last), roles[last], tree.levels)
        """)
    )
    table = rameau.query(tmp_path / "endings.py", "chorales:1")
    assert table.column("degree") == ["2", "1", "2", "1", "2", "1"]
    assert table.column("role")[:2] == ["fifth", "root"]
    assert set(table.column("levels")) == {rameau.tree(rameau.read("chorales:1")).levels}


def test_a_plugins_reader_takes_a_named_file_of_an_editor(install, tmp_path):
    install("""
        import rameau
        @hookimpl
        def rameau_readers():
            return [Reader("own", (".sib", ".mscx"), lambda p: rameau.read_all(p.read_text()))]
    """)
    for name in "x.sib", "x.mscx":
        (tmp_path / name).write_text("examples:hymn")
        assert rows("notes", tmp_path / name)[0]["piece"] == "x"


def test_a_query_may_have_the_name_of_a_table(install):
    install("""
        class Row(NamedTuple):
            size: int
        def size(piece) -> Iterator[Row]:
            yield Row(len(piece.segments))
        @hookimpl
        def rameau_queries(): return [Query("segments", size)]
    """)
    assert rows("query", "segments", "examples:hymn") == [{"piece": "examples:hymn", "size": "15"}]
    sql = "SELECT size - (SELECT count(*) FROM segments) AS n FROM segments_query"
    assert rows("sql", sql, "examples:hymn") == [{"n": "0"}]


def test_a_filters_options_are_checked(tmp_path):
    text = """
        from typing import Literal
        class Row(NamedTuple):
            said: str
        def echo(piece, *, NAME: Literal["up", "down"] = "up") -> Iterator[Row]:
            yield Row(NAME)
    """
    for name in "way", "output":
        (tmp_path / f"{name}.py").write_text(HEADER + dedent(text).replace("NAME", name))
    assert rows("query", "way.py", "examples:hymn", "--way=down", cwd=tmp_path)[0]["said"] == "down"
    done = run("query", "way.py", "examples:hymn", "--way", "upp", cwd=tmp_path)
    assert done.returncode == 2 and "one of up, down" in done.stderr
    done = run("query", "output.py", "examples:hymn", "--output", "3", cwd=tmp_path)
    assert done.returncode == 2 and "rename the query's option" in done.stderr
    assert not (tmp_path / "3").exists()
