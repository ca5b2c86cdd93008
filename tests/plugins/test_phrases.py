"""The default analyzer of phrases: what it finds, how it is drawn, scored and trained."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rameau
import rameau_plugins.phrases
from helpers import CASES, DATA, MUSIC21_CORPUS, lilypond, needs_data, needs_torch, rows
from helpers import rameau as run

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")

SHIPPED = Path(rameau_plugins.phrases.__file__).with_name("default.npz")
IN_MOTION = CASES / "harmony-cadence-in-motion" / "input.ly"
DECLARED_KEY = CASES / "harmony-declared-key" / "input.krn"
MOZART = DATA / "dcml" / "mozart_piano_sonatas" / "mozart-k545-2"


def select(columns, table, *scores, **options):
    return rameau.sql(f"SELECT {columns} FROM {table} ORDER BY onset", *scores, **options).rows


def test_cadences_at_which_the_music_does_not_stop():
    half, perfect = select("measure, beat, type, duration, soprano", "cadences", IN_MOTION)
    assert half[:3] == (4, 1, "half")
    assert perfect[:4] == (8, 1, "perfect authentic", 2)
    assert perfect[4].endswith("7 1")
    assert select("measure, bars", "phrases", IN_MOTION) == [(1, 4), (5, 4)]


def test_a_melody_has_the_same_phrases_without_its_marks(tmp_path):
    unmarked = tmp_path / "tune.krn"
    unmarked.write_text(re.sub("[{}]", "", DECLARED_KEY.read_text()))
    columns = "onset, duration, arrival, cadence, source"
    marked = select(columns, "phrases", DECLARED_KEY)
    assert marked == [(0, 6, 4, None, "file"), (6, 10, 14, None, "file")]
    assert select(columns, "phrases", unmarked) == [(*row[:4], "default") for row in marked]


@pytest.mark.parametrize(
    ("soprano", "bass", "sheet", "expected"),
    [
        ("c''1 c'' b' c''", "c1 f g c", "C: I IV V I", ("perfect authentic", "V I", "1 7 1")),
        ("c''2 c'' b' c''", "c2 f g a", "C: I IV V vi", ("deceptive", "V vi", "1 7 1")),
        ("e'4 f' fis' g'", "c4 f d g", "C: I IV V/V V", ("half", "V/V V", "4 #4 5")),
        ("c''4 b' c'' d'' e''1", "a4 e a f e1", "a: i V i iv6 V", ("Phrygian", "iv6 V", "b3 4 5")),
    ],
)
def test_an_exercise_ends_in_its_cadence(tmp_path, soprano, bass, sheet, expected):
    score = lilypond(tmp_path, soprano, bass)
    score.with_suffix(".fun").write_text(sheet)
    assert select("type, chords, soprano", "cadences", score)[-1] == expected


def test_the_soprano_is_the_note_to_which_an_appoggiatura_resolves(tmp_path):
    score = lilypond(tmp_path, "e''2 f''4 d'' | c''2 b' | d''2 c''", "c2 f | g g | c1")
    score.with_suffix(".rntxt").write_text("m1 C: I b3 ii6\nm2 Cad64 b3 V\nm3 I")
    assert select("measure, type, soprano", "cadences", score) == [
        (3, "perfect authentic", "1 7 1")
    ]


@pytest.mark.parametrize("music", ["c4", "<c e g>32", "r1 <g b d'>1*500 r1*50"])
def test_a_lone_sound_is_a_phrase_with_no_cadence(tmp_path, music):
    assert select("phrase, cadence", "phrases", lilypond(tmp_path, music)) == [(1, None)]


def test_chorales_get_their_phrases_with_the_fermatas_hidden():
    done = run("evaluate", "chorales:1-6", "--task", "phrases", "--by", "type", "-f", "csv")
    assert "was trained on the music of" in done.stderr
    [ends] = (line.split(",") for line in done.stdout.splitlines() if "phrase end" in line)
    assert int(ends[2]) == len(rameau.query("phrases", "chorales:1-6"))
    assert float(ends[-1]) > 90


def test_an_evaluation_counts_each_kind_of_label(install):
    install("""
        def last_bar(piece: Piece, analysis: Analysis):
            last = analysis.spans[-1]
            yield Phrase(0, last.end, Cadence(last.start, "half", last.label.key, confidence=0.75))

        @hookimpl
        def rameau_analyzers(): return [Analyzer("last-bar", last_bar, layer="phrases")]
    """)
    command = "evaluate", "examples:hymn", "-a", "last-bar", "--source", "sheet"
    [row] = rows(*command)
    assert (row["cadences"], row["typed"], row["phrases"]) == ("66.7", "0", "66.7")
    assert "calibration error of last-bar is 0.750" in run(*command, "--by", "confidence").stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--task", "phrases", "--tolerance", "1"], "these options are for labels"),
        (["--source", "sheet"], "add --task phrases"),
        (["--measure", "typed"], "add --task phrases"),
        (["--task", "phrases"], "no score has phrases that a person has marked"),
    ],
)
def test_an_evaluation_that_cannot_be_made_says_why(options, message):
    done = run("evaluate", "examples:minuet", *options)
    assert done.returncode and message in done.stderr


def test_phrases_and_cadences_are_drawn():
    for command in ("show", IN_MOTION), ("query", "cadences", IN_MOTION):
        page = run(*command, "-f", "html").stdout
        assert re.findall(r">(HC|PAC)\??</text>", page) == ["HC", "PAC"]
        assert page.count('class="phrase"') >= 2


@needs_data
def test_a_persons_harmony_can_be_given_to_the_analyzer():
    assert set(select("source", "cadences", MOZART)) == {("sheet",)}
    both = {"source": ["sheet", "default"]}
    assert set(select("source", "chords", MOZART, **both)) == {("sheet",)}
    found = select("source, type, chords, soprano, confidence", "cadences", MOZART, **both)
    assert len(found) > 5
    for source, kind, chords, soprano, confidence in found:
        assert source == "default" and 0 < confidence <= 1
        if kind == "perfect authentic":
            assert chords.startswith("V") and soprano.endswith("1")
        elif kind == "half":
            assert chords.split()[-1].startswith("V")


def test_it_runs_without_pytorch_from_small_weights():
    code = "import rameau, sys; rameau.query('phrases', 'examples:minuet', jobs=0)"
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; print(*sys.modules)"])
    assert b"rameau_plugins.phrases.network" in loaded.split() and b"torch" not in loaded.split()
    assert SHIPPED.stat().st_size < 3_000_000


@needs_torch
def test_numpy_and_pytorch_agree(monkeypatch):
    import torch

    from rameau_plugins.phrases.network import Ensemble, Rows, arrays_of
    from rameau_plugins.phrases.training import network

    for name in "_DROPOUT", "_INPUT_DROPOUT", "_NOISE":
        monkeypatch.setattr(network, name, 0)
    arrays = {name: x[:1] for name, x in arrays_of(rameau.Model.load(SHIPPED), "beats").items()}
    width = arrays["input.weight"].shape[-1]
    features = np.random.default_rng(0).random((50, width), np.float32) / 4
    shown, theirs = Rows(features, np.arange(50) / 3), network.Network(width)
    theirs.load_state_dict({name: torch.tensor(x[0]) for name, x in arrays.items()})
    expected = theirs(shown)[:, :4].sigmoid().detach()
    np.testing.assert_allclose(Ensemble(arrays).run(shown).probs[:, :4], expected, atol=1e-4)


@needs_torch
def test_training_learns_and_its_model_is_used_in_any_command(tmp_path):
    model = tmp_path / "mine.npz"
    done = run("train", "default:networks=1", "examples:hymn", "--task", "phrases", "-o", model)
    assert done.returncode == 0, done.stderr
    [row] = rameau.evaluate("examples:hymn", models=[model])
    assert (row["seen"], row["phrases"], row["typed"]) == (1, 100, 100)
    for source in "sheet", "default":
        assert rameau.query("phrases", "examples:minuet", source=source, model=model).rows
    assert 'class="phrase"' in run("show", "examples:minuet", "--model", model, "-f", "svg").stdout


@needs_torch
def test_fine_tuning_on_a_melody_changes_only_the_networks_for_melodies():
    tuned = rameau.train("default", DECLARED_KEY, start=True, task="phrases").arrays
    shipped = rameau.Model.load(SHIPPED).arrays
    changed = {name for name in shipped if not np.array_equal(shipped[name], tuned[name])}
    assert {name.partition(".")[0] for name in changed} == {"melody"}


def test_a_tonic_is_not_closed_by_a_bass_that_does_not_sound_and_a_dominant_only_once():
    opening = MUSIC21_CORPUS / "mozart" / "k545" / "movement1_exposition.mxl"
    found = [(row["measure"], row["type"]) for row in rameau.query("cadences", opening)]
    assert (2, "perfect authentic") not in found
    assert [row for row in found if row[0] > 10] == [(11, "half")]


def test_each_note_has_the_number_of_its_phrase():
    sql = """
        SELECT count(*), count(*) FILTER (n.onset < p.onset OR n.onset >= p.release)
        FROM notes n JOIN phrases p USING (piece, phrase)
    """
    assert rameau.sql(sql, "chorales:1").rows == [(len(rameau.read("chorales:1").notes), 0)]


def test_notes_have_no_phrase_where_the_sheet_that_is_demanded_is_missing(tmp_path):
    score = lilypond(tmp_path, "e'1 d' c'", "c1 g, c")
    assert rameau.sql("SELECT phrase FROM notes", score, source="sheet").rows == [(None,)] * 6
