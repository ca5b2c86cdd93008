import shutil

import pytest

import rameau
from helpers import MUSIC21_CORPUS, ROOT, rows
from helpers import rameau as run
from rameau.commands import Request
from rameau_queries.search.asking import Options, search

K545 = MUSIC21_CORPUS / "mozart" / "k545" / "movement1_exposition.mxl"


@pytest.mark.parametrize(
    ("schema", "top", "bass", "chords"),
    [
        ("prinner", "a'2 g' f' e'", "f2 e d c", "IV I6 viio6 I"),
        ("fonte", "g'2 f' f' e'", "cis2 d b, c", "V65/ii ii V65 I"),
        ("monte", "bes'2 a' c'' b'", "e2 f fis g", "V65/IV IV V65/V V"),
        ("quiescenza", "bes'2 a' b' c''", "c1~ c1", "V7/IV IV64 viio I"),
        ("meyer", "c''2 b' f'' e''", "c2 d b, c", "I V43 V65 I"),
        ("romanesca", "e''2 d'' c'' b'", "c'2 g a e", "I V vi iii"),
        ("fenaroli", "f''2 e'' b' c''", "b,2 c d e", "V65 I viio6 I6"),
        ("indugio", "d''2 e'' f'' e''", "f2 g a g", "ii6 I64 IV6 I64"),
    ],
)
def test_each_prototype_is_one_row(ask, schema, top, bass, chords):
    sheet = "m1 C: {} b3 {}\nm2 {} b3 {}".format(*chords.split())
    assert ask("schemata", "schema onset duration", top, bass, sheet=sheet) == [f"{schema}, 0, 8"]


def test_the_prinners_of_k545():
    found = [(r["schema"], r["measure"], r["top"]) for r in rows("query", "schemata", K545)]
    assert found == [("prinner", "3", "A5 G5 F5 E5"), ("prinner", "5", "A4 G4 F4 E4")]


@pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
@pytest.mark.parametrize(
    "pattern", ["top: 2 1; bass: 5 1; key: any", "IV* * V* I", "rhythm: 2 4 4", "lyrics: d* ?"]
)
def test_a_users_schema_is_found_where_search_finds_it(tmp_path, pattern):
    file, scores = tmp_path / "mine.txt", [K545, "chorales:1"]
    file.write_text(f"# Mine.\n\nMine = {pattern}\n")
    found = rameau.query("schemata", *scores, definitions=file, where="schema = 'mine'", jobs=1)
    searched = search(pattern, Options(), Request(scores, jobs=1)).table
    assert len(found) > 1
    for column in "piece", "onset", "duration":
        assert found.column(column) == pytest.approx(searched.column(column))


def test_the_cache_follows_the_users_file(tmp_path):
    file = tmp_path / "mine.txt"
    for pattern, bars in ("top: 6 5 4 3", [3, 5]), ("bass: 4 3 2 1", [5]):
        file.write_text(f"prinner = {pattern}")
        assert rameau.query("schemata", K545, definitions=file, jobs=1).column("measure") == bars


def test_a_mistake_in_the_file_is_pointed_at_once(tmp_path):
    file = tmp_path / "mine.txt"
    file.write_bytes("\ufeff# Mine\r\nlament = bass: 1 7b b6 5\r\n".encode())
    done = run("query", "schemata", "chorales:1-3", "--definitions", file)
    assert done.returncode == 2
    assert done.stderr.count('mine.txt:2:18: "7b" is not a degree') == 1
    assert 'did you mean "bass: 1 b7 b6 5"?' in done.stderr


def test_a_copy_of_the_query_runs(tmp_path):
    copy = shutil.copy(ROOT / "queries/rameau_queries/schemata/schemata.py", tmp_path / "copy.py")
    assert len(rows("query", copy, K545)) == 2
