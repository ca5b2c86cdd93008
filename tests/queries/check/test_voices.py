import csv
import io
from unittest.mock import ANY

import pytest

import rameau
from helpers import lilypond, rows
from helpers import rameau as run
from rameau_queries.check.bach import COUNTS

# Four voices with fifths and octaves, a unison between tenor and bass, and a rising seventh.
VOICES = "g'2 a' | g' b' | c''1", "e'2 f' | d' f' | g'1", "c'2 c' | b g | e'1", "c2 f | g g | c1"
SHEET = "C: I IV V V7 I"


def staves(upper, lower):
    return f"\\new PianoStaff << \\new Staff {upper} \\new Staff {lower} >>"


def findings(score, *options):
    return [
        (r["measure"], r["beat"], r["voices"], r["rule"]) for r in rows("check", score, *options)
    ]


def test_a_finding_has_its_place_its_voices_a_sentence_and_bachs_rate():
    found = rows("check", "examples:exercise")
    fifths = next(row for row in found if row["rule"] == "parallel-fifths")
    assert (fifths["measure"], fifths["beat"], fifths["voices"]) == ("2", "1", "Tenor, Bass")
    assert fifths["finding"] == "Consecutive fifths: F–C moves to G–D."
    assert fifths["bach"].startswith("once in ")
    assert "F4 is the seventh of V7 in C major and should fall by step, but goes to G4." in str(
        found
    )


@pytest.mark.parametrize(
    "layout",
    [
        staves("<< {{ {0} }} \\\\ {{ {1} }} >>", "<< {{ {2} }} \\\\ {{ {3} }} >>"),
        staves("<< {{ {1} }} \\\\ {{ {0} }} >>", "<< {{ {2} }} \\\\ {{ {3} }} >>"),
        staves(
            "{{ <e' g'>2 <f' a'> <d' g'> <f' b'> <g' c''>1 }}",
            "{{ <c c'>2 <f c'> <g b> g <c e'>1 }}",
        ),
        staves(
            "{{ <e' g'>2 <f' a'> << {{ g' b' }} \\\\ {{ d' f' }} >> <g' c''>1 }}",
            "<< {{ {2} }} \\\\ {{ {3} }} >>",
        ),
        staves("{{ <c' e' g'>2 <c' f' a'> <b d' g'> <g f' b'> <e' g' c''>1 }}", "{{ {3} }}"),
        "<<" + "\\new Staff {{ {} }} " * 4 + ">>",
    ],
    ids=["short", "stems swapped", "chords", "mixed", "keyboard", "unnamed"],
)
def test_the_four_voices_are_found_in_any_layout(tmp_path, layout):
    named, score = lilypond(tmp_path, *VOICES), tmp_path / "other.ly"
    score.write_text(layout.format(*VOICES))
    for path in named, score:
        path.with_suffix(".fun").write_text(SHEET)
    assert rows("check", score) == [
        row | {"piece": "other", "notes": ANY} for row in rows("check", named)
    ]
    assert ("2", "3", "Alto", "sevenths") in findings(named)


@pytest.mark.parametrize(
    ("rule", "music", "sheet", "expected"),
    [
        ("range", ("g''4 a'' b'' g''", "e,4 e, e, e,"), None, ["3, Soprano"]),
        (
            "leaps",
            ("f'4 gis' a' a | g'' f'' b' c'' | f'' b' g' g'", "c1 c c"),
            None,
            ["2, Soprano", "1, Soprano", "2, Soprano"],
        ),
        ("leaps", ("c'2\\fermata b'", "c1"), None, []),
        ("leading-notes", ("b'2 g'", "g'2 e'", "d'2 c'", "g2 c"), "C: V I", ["1, Soprano"]),
        ("leading-notes", ("d''2 c''", "b'2 g'", "g'2 e'", "g2 c"), "C: V I", []),
        ("leading-notes", ("b'2 a'", "g'2 f'", "d'2 c'", "g2 a"), "C: V IV6", []),
        ("leading-notes", ("e'4 d' c'2", "c4 b, a,2"), "C: I V6 vi", []),
        ("sevenths", ("f'2~ f'8 d' e'4", "g2 c"), "m1 C: V7 b3 I", []),
        ("sevenths", ("f'2 g'", "b2 c'", "g2 g", "d2 e"), "C: V4.3 I6", []),
        ("sevenths", ("f'2 g'", "b2 c'", "g2 e", "d2 c"), "C: V4.3 I", ["1, Soprano"]),
        (
            "doubled-leading-notes",
            ("b'2 c''", "g'2 g'", "d'2 e'", "b,2 c"),
            "C: V6 I",
            ["1, Soprano, Bass"],
        ),
        ("doubled-leading-notes", ("b'2 c''", "g'2 g'", "b2 e'", "e2 c"), "C: iii I", []),
        ("leading-notes", ("fis'2 d'", "d'2 b", "d2 g"), "C: V/V V", ["1, Soprano"]),
        ("leading-notes", ("fis'2 f'", "d'2 b", "d2 g"), "C: V/V V7", []),
        ("parallel-fifths", ("g'4 r a'2", "c'4 r d'2"), None, ["3, Soprano, Bass"]),
        ("parallel-fifths", ("g'4 r2 a'4", "c'4 r2 d'4"), None, []),
        ("missing-thirds", ("b'2 c''", "g'2 g'", "g2 c"), "C: V I", ["3, all"]),
        ("missing-thirds", ("c''4 b' c''2", "g'2 e'", "g2 c"), "m1 C: V b3 I", []),
        ("cross-relations", ("des''2 b'", "f'2 d'", "f2 g"), "c: bII6 V", []),
        ("cross-relations", ("f'2 a'", "d2 fis"), None, ["3, Soprano, Bass"]),
        ("hidden-intervals", ("e'2 a'", "c2 d"), None, ["3, Soprano, Bass"]),
        ("hidden-intervals", ("e'2\\fermata a'", "c2 d"), None, []),
        ("overlap", ("e'2 c''", "c'2 a'"), None, ["3, Bass, Soprano"]),
        ("crossing", ("e'2 c'", "c'2 e'"), None, ["3, Soprano, Bass"]),
        ("spacing", ("c''2 e''", "c'2 c'", "c,2 c,"), None, ["3, Soprano, Alto"]),
    ],
)
def test_each_rule_and_its_exceptions(ask, rule, music, sheet, expected):
    options = {"sheet": sheet, "where": f"rule = '{rule}'", "transposable": rule != "range"}
    assert ask("part-writing", "beat voices", *music, **options) == expected


def test_rules_can_be_switched_off():
    every = {rule for *_, rule in findings("examples:exercise")}
    assert {r for *_, r in findings("examples:exercise", "--skip", "sevenths,range")} == every - {
        "sevenths"
    }
    assert {r for *_, r in findings("examples:exercise", "--only", "sevenths")} == {"sevenths"}
    done = run("check", "examples:exercise", "--skip", "seventh")
    assert done.returncode == 2
    assert 'did you mean "sevenths"' in done.stderr
    assert len(rows("check", "--rules")) == 21


def test_a_folder_of_exercises(tmp_path):
    lilypond(tmp_path, *VOICES, name="ann")
    lilypond(tmp_path, "e'2 d' c'1", "c'2 b g1", "g2 g e1", "c2 g, c1", name="bo")
    lilypond(tmp_path, "<c e g c' e'>1", name="cy")
    done = run("check", tmp_path, "--summary", "-f", "csv")
    counts = {row["piece"]: row["findings"] for row in csv.DictReader(io.StringIO(done.stdout))}
    assert list(counts) == ["cy", "ann", "bo"]
    assert counts["cy"] == "" and int(counts["ann"]) > int(counts["bo"]) == 0
    assert "cy: left out: its chords are not in four parts, as at bar 1, beat 1" in done.stderr
    assert "nothing found in 1 piece: bo" in done.stderr


@pytest.mark.filterwarnings("ignore::rameau.RameauWarning")
def test_bachs_rates_are_those_of_the_chorales():
    table = rameau.query(
        "part-writing", "chorales:distinct", source="default", count_by=["rule", "kind"]
    )
    with COUNTS.open(encoding="utf-8") as file:
        stored = {(row["rule"], row["kind"]): int(row["count"]) for row in csv.DictReader(file)}
    assert table.basis.startswith("349 pieces")
    assert "left out" not in table.basis
    # Another processor may round a near tie in the analysis the other way.
    assert stored == pytest.approx({row[:2]: row[2] for row in table.rows}, abs=2)


def test_a_piece_that_is_not_checked_does_not_pass(scores):
    for sheet in set(scores.glob("exercise.*")) - {scores / "exercise.ly"}:
        sheet.unlink()
    checked = rows("check", scores, "--source", "sheet", "--summary")
    assert (checked[0]["piece"], checked[0]["findings"]) == ("exercise", "")
    assert checked[0]["problem"] == "not marked: no sheet fits it"


def test_a_piece_of_too_many_voices_is_left_out(tmp_path):
    (tmp_path / "crowd.ly").write_text("<<" + r" \new Staff { c'4 d' }" * 65 + " >>")
    done = run("check", tmp_path / "crowd.ly")
    assert "it has 65 voices, and at most 64 can be checked" in done.stderr
