"""The query `tonal-types`, and the original clefs that it reads."""

import pytest

import rameau
from helpers import lilypond, rows

MEI = """<mei xmlns="http://www.music-encoding.org/ns/mei">
<meiHead><workList><work><incip><score><scoreDef><staffGrp>{incipit}</staffGrp></scoreDef></score>
</incip></work></workList></meiHead>
<music><body><mdiv><score><scoreDef><staffGrp>
<staffDef n="1" clef.shape="G" clef.line="2"/><staffDef n="2" clef.shape="F" clef.line="4"/>
</staffGrp></scoreDef><section><measure>
<staff n="1"><layer><note pname="g" oct="4" dur="1"/></layer></staff>
<staff n="2"><layer><note pname="g" oct="3" dur="1"/></layer></staff>
</measure></section></score></mdiv></body></music></mei>"""


def tonal_type(score, columns):
    [row] = rameau.query("tonal-types", score)
    return tuple(row[name] for name in columns.split())


def kern(folder, *lines):
    text = "\n".join(["**kern **kern", *lines, "*- *-\n"]).replace(" ", "\t")
    (folder / "x.krn").write_text(text, encoding="utf-8")
    return folder / "x.krn"


@pytest.mark.parametrize(
    ("voices", "expected"),
    [
        (("d''1 e''", "a'1 b'", "f1 e"), "E, 4, E3 B4 E5"),  # Phrygian.
        (("g'1~ g'", "e'1 d'", "c1 g,"), "G, 4, G2 D4 G4"),  # Plagal, under a held final.
        (("c''1 b'2 c''", "g1 c"), "C, 6, C3 C5"),  # Over a held bass.
        (("d''1 c''", "f1 e"), "E, 4, E3 C5"),  # An inversion.
        (("d''1 c''", "g1 c", "g1 g"), "C, 4, C3 G3 C5"),  # The bass is not the lowest.
        (("c''1 r", "c1 r"), "C, 0, C3 C5"),
    ],
)
def test_the_final_is_the_lowest_note_of_the_last_sonority(ask, voices, expected):
    assert ask("tonal-types", "final onset sonority", *voices) == [expected]


def test_the_last_section_gives_the_final_and_the_signature(tmp_path):
    score = kern(tmp_path, "*k[] *k[]", "1D 1a", "=|| =||", "*k[b-] *k[b-]", "1G 1g")
    assert tonal_type(score, "final signature system signatures") == ("G", -1, "mollis", None)


def test_partial_signatures_and_ranges(tmp_path):
    score = lilypond(tmp_path, "a'2 d''", "f'2 d'", r"\key f \major d2 d,")
    ranges = "Soprano A4-D5, Alto D4-F4, Bass D2-D3"
    assert tonal_type(score, "system signatures ranges") == ("durus", "0 0 -1", ranges)


def test_a_transposing_part_has_its_concert_signature(tmp_path):
    score = lilypond(tmp_path, r"\transposition bes \key g \major g'1", r"\key f \major f1")
    assert tonal_type(score, "signature signatures") == (-1, None)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["*clefGv2 *clefG2"], ("G2 Gv2", None, False)),
        (["*clefF4 *clefC1"], ("C1 F4", "low", False)),
        (["*clefGv2 *clefG2", "*oclefC4 *"], ("G2 C4", "high", True)),
        (["*clefF4 *clefC1", "*mclefF4 *mclefG2"], ("C1 F4", "low", True)),
        ([], (None, None, False)),
    ],
)
def test_kern_clefs(tmp_path, lines, expected):
    score = kern(tmp_path, *lines, "1G 1g")
    assert tonal_type(score, "clefs cleffing original_clefs") == expected


def test_original_clefs_do_not_replace_the_printed_ones(tmp_path):
    piece = rameau.read(kern(tmp_path, "*clefF4 *clefG2", "*oclefF3 *oclefC1", "1G 1g"))
    assert [clef.name for clef in piece.notation.clefs] == ["G2", "F4"]
    assert piece.metadata["original clefs"] == "C1 F3"


@pytest.mark.parametrize(
    ("incipit", "expected"),
    [("C1 F4", ("C1 F4", True)), ("C1", ("G2 F4", False)), ("C1 Fx", ("G2 F4", False))],
)
def test_an_mei_incipit_gives_the_original_clefs(tmp_path, incipit, expected):
    staves = (f'<staffDef clef.shape="{shape}" clef.line="{n}"/>' for shape, n in incipit.split())
    (tmp_path / "x.mei").write_text(MEI.format(incipit="".join(staves)), encoding="utf-8")
    assert tonal_type(tmp_path / "x.mei", "clefs original_clefs") == expected


def test_types_are_counted():
    movements = "palestrina:Kyrie_00,Agnus_00"
    [row] = rows("query", "tonal-types", movements, "--count-by", "final,signature")
    assert (row["final"], row["signature"], row["count"]) == ("G", "0", "2")
