"""The cadences of modal polyphony, and which music is that."""

import csv
from fractions import Fraction

import pytest

import rameau
from helpers import DATA, MUSIC21_CORPUS, lilypond, needs_data, rows
from helpers import rameau as command

COLUMNS = "type", "final", "cantizans", "tenorizans", "bassizans"


def last_cadence(tmp_path, *voices, **options):
    score = lilypond(tmp_path, *voices, opening=r"\time 4/2")
    found = rameau.query("cadences", score, style="modal", **options)
    return tuple(found.column(name)[-1] for name in COLUMNS)


@pytest.mark.parametrize(
    ("voices", "expected"),
    [
        (
            ("r2 d''1 cis''2 d''\\breve", "f'1 e' d'\\breve"),
            ("clausula vera", "D", "Soprano", "Bass", None),
        ),
        (
            ("r2 d''1 cis''2 d''\\breve", "f'1 e' d'\\breve", "d1 a d\\breve"),
            ("authentic", "D", "Soprano", "Alto", "Bass"),
        ),
        (  # The contratenor leaps an octave.
            ("r2 d''1 cis''2 d''\\breve", "f'1 e' d'\\breve", "d1 a a'\\breve"),
            ("authentic", "D", "Soprano", "Alto", "Bass"),
        ),
        (
            ("r2 e''1 d''2 e''\\breve", "g'1 f' e'\\breve"),
            ("Phrygian", "E", "Soprano", "Bass", None),
        ),
        (  # Under the Phrygian sixth, the bass may end a fifth below the final.
            ("r2 e''1 d''2 e''\\breve", "g'1 f' e'\\breve", "c'1 d' a\\breve"),
            ("Phrygian", "E", "Soprano", "Alto", None),
        ),
        (
            ("r2 d''1 c''4 b' d''\\breve", "f'1 e' d'\\breve"),
            ("clausula vera", "D", "Soprano", "Bass", None),
        ),
        (
            ("e''\\breve e''\\breve", "c''1 a' b'\\breve", "a\\breve e\\breve"),
            ("plagal", "E", None, None, "Bass"),
        ),
        (
            ("e''\\breve e''\\breve", "c''\\breve b'\\breve", "a1. g4 f e\\breve"),
            ("plagal", "E", None, None, "Bass"),
        ),
        (
            ("r2 d''1 cis''2 d''\\breve", "f'1 e' d'\\breve", "d1 a bes\\breve"),
            ("evaded", "D", "Soprano", "Alto", None),
        ),
    ],
)
def test_each_type(tmp_path, voices, expected):
    assert last_cadence(tmp_path, *voices) == expected


def test_a_cadence_into_both_endings_counts_once(tmp_path):
    def voice(approach, final):
        endings = f"\\alternative {{ {{ {final}\\breve }} {{ {final}\\breve }} }}"
        return f"\\repeat volta 2 {{ {approach} }} {endings}"

    score = lilypond(
        tmp_path, voice("r2 d''1 cis''2", "d''"), voice("f'1 e'", "d'"), opening=r"\time 4/2"
    )
    assert rameau.query("cadences", score, style="modal").column("onset") == [8]


def test_palestrina_has_finals_and_no_keys():
    found = rameau.query("cadences", "palestrina:Agnus_01")
    assert found.basis == "1 piece; labels from modal (1)"
    assert set(found.column("key")) == {None}
    assert set(found.column("final")) <= {"G", "D", "C"}
    last = list(found)[-1]
    assert (last["measure"], last["type"], last["final"]) == (35, "authentic", "G")


def test_phrases_run_from_cadence_to_cadence():
    phrases = list(rameau.query("phrases", "palestrina:Agnus_01"))
    ends = [row["onset"] + row["duration"] for row in phrases]
    assert [row["onset"] for row in phrases] == [0, *ends[:-1]]
    assert all(row["onset"] < row["arrival"] and row["cadence"] != "evaded" for row in phrases)


@pytest.mark.parametrize(
    ("score", "style", "source"),
    [
        ("palestrina:Kyrie_14", [], "modal"),
        ("palestrina:Kyrie_14", ["--source", "default"], "modal"),
        ("palestrina:Kyrie_14", ["--style", "tonal"], "default"),
        ("chorales:1", [], "default"),
        ("chorales:1", ["--style", "Modal"], "modal"),
        ("chorales:1", ["--source", "modal"], "modal"),
    ],
)
def test_the_style_chooses_the_analyzer(score, style, source):
    assert {row["source"] for row in rows("query", "cadences", score, *style)} == {source}


def test_an_unknown_style_is_refused():
    with pytest.raises(rameau.UsageError, match='no style "gothic"'):
        rameau.query("cadences", "chorales:1", style="gothic")


@pytest.mark.parametrize(
    ("score", "style"),
    [
        (MUSIC21_CORPUS / "palestrina" / "Agnus_01.krn", "modal"),
        (MUSIC21_CORPUS / "luca" / "gloria.xml", "modal"),
        ("monteverdi:madrigal.3.1", "modal"),
        (MUSIC21_CORPUS / "corelli" / "opus3no1" / "1grave.xml", "tonal"),
        ("chorales:1", "tonal"),
        ("examples:minuet", "tonal"),
        ("essen:altdeu10#1", "tonal"),
    ],
)
def test_the_style_of_real_music(score, style):
    assert rameau.read(score).style == style


def test_texture_alone_shows_the_style(tmp_path):
    lines = (MUSIC21_CORPUS / "palestrina" / "Agnus_01.krn").read_text("utf-8").splitlines()
    bare = tmp_path / "bare.krn"
    bare.write_text("\n".join(x for x in lines if not x.startswith(("!", "*I"))), "utf-8")
    assert rameau.read(bare).style == "modal"
    bare.write_text("!!!ODT: 1750\n" + bare.read_text("utf-8"), "utf-8")
    assert rameau.read(bare).style == "tonal"


def test_a_report_is_in_open_score_with_cadences_and_no_numerals(tmp_path):
    page = tmp_path / "cadences.html"
    where = "sign = 'final bar'"
    done = command("query", "cadences", "palestrina:Sanctus_29", "--where", where, "-o", page)
    assert done.returncode == 0, done.stderr
    text = page.read_text("utf-8")
    assert "authentic cadence on D, by modal" in text
    assert "Contralto" in text.partition("<svg")[2]
    assert 'class="harm"' not in text


@needs_data
def test_it_finds_the_analysts_cadences_in_chansons():
    folder = DATA / "counterpoint" / "du-chemin"
    found = {(r["piece"], r["onset"]) for r in rameau.query("cadences", folder / "scores")}
    with (folder / "cadences.csv").open(encoding="utf-8") as file:
        votes = {
            (row["piece"], float(Fraction(row["onset"]))): int(row["marked_by"])
            for row in csv.DictReader(file)
        }
    agreed = {place for place, count in votes.items() if count > 1}
    assert len(found & agreed) >= 0.85 * len(agreed)
    assert len(found & votes.keys()) >= 0.75 * len(found)
