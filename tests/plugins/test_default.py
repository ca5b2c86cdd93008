import random
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest

import rameau
from helpers import DATA, MUSIC21_CORPUS, ROOT, harmony, lilypond, needs_data, needs_torch, rows
from helpers import rameau as run
from rameau_plugins.arrays import unstack_networks
from rameau_plugins.neural.features import extract_features
from rameau_plugins.neural.network import Ensemble
from rameau_plugins.neural.steps import Steps

SHIPPED = ROOT / "plugins" / "rameau_plugins" / "neural" / "default.npz"
SAMPLES = ROOT / "tests" / "plugins" / "readers" / "samples"

pytestmark = pytest.mark.filterwarnings("ignore::rameau.RameauWarning")


def analysis_of(tmp_path, *voices):
    return rameau.analyze(rameau.read(lilypond(tmp_path, *voices)), "default")


def everything(analysis):
    return [
        (s.start / analysis.piece.bars.resolution, str(s.label), s.label.confidence)
        for s in analysis.spans
    ]


@pytest.mark.parametrize(
    ("chords", "expected"),
    [
        ("<c g c' e'> <f a c' d'> <g g c' e'> <g b d' f'> <c e g c'>1", "C: I ii65 Cad64 V7 I"),
        ("<c g c' ees'> <f aes des' f'> <g g b d'>2 <c g c' ees'>1", "c: i bII6 V i"),
        (
            "<c' ees' g' c''> <aes ees' fis' c''> <g ees' g' c''> <g d' g' b'> <c ees' g' c''>1",
            "c: i Ger65 Cad64 V i",
        ),
        ("<c g c' e'> <f a c' f'> <fis a c' d'> <g g b d'> <c g c' e'>1", "C: I IV V65/V V I"),
    ],
)
def test_the_textbook_chords(tmp_path, chords, expected):
    assert str(analysis_of(tmp_path, chords)) == expected


def test_a_transposed_piece_gets_exactly_the_transposed_analysis():
    rng = random.Random(5)
    for piece in rameau.read_all("chorales:30-35", MUSIC21_CORPUS / "mozart" / "k545"):
        interval = rameau.Interval(rng.randint(-14, 14), 0)
        interval = rameau.Interval(
            interval.fifths, -(interval.semitones // 12) + rng.randint(-1, 0)
        )
        here, there = rameau.analyze(piece), rameau.analyze(piece.transposed(interval))
        for one, other in zip(here.labels, there.labels, strict=True):
            for a, b in zip((one, *one.runners_up), (other, *other.runners_up), strict=True):
                assert (a.key + interval, a.numeral, a.confidence) == (
                    b.key,
                    b.numeral,
                    b.confidence,
                )


def test_the_format_the_layout_and_the_signature_change_nothing(tmp_path):
    musicxml, kern = (rameau.read(SAMPLES / f"song.{suffix}") for suffix in ("musicxml", "krn"))
    assert everything(rameau.analyze(musicxml)) == everything(rameau.analyze(kern))
    voices = analysis_of(
        tmp_path, "\\key e \\major gis'2 a'4 fis' e'1", "b2~ b4 dis' b1", "e2 fis4 b, e1"
    )
    chords = analysis_of(
        tmp_path, "<< { <e gis'>2 <fis a'>4 <b, dis' fis'> <e b e'>1 } \\\\ { b2. } >>"
    )
    assert everything(voices) == everything(chords)


def test_it_does_not_matter_which_voices_have_the_fermata():
    piece = rameau.read("chorales:41")
    heads = tuple(h._replace(fermata=h.fermata and not h.voice) for h in piece.notation.written)
    soprano_only = rameau.Piece(replace(piece.notation, written=heads))
    assert sum(n.fermata for n in soprano_only.notes) < sum(n.fermata for n in piece.notes)
    assert everything(rameau.analyze(soprano_only)) == everything(rameau.analyze(piece))


def figured(tmp_path, figure):
    """Two voices, whose second chord is F with A above it."""
    piece = rameau.read(
        lilypond(
            tmp_path,
            "g'2 a' b'1 c''2 a' g'2 b' c''1",
            "e2 f g1 e2 f g g, c1",
            opening="\\key c \\major",
        )
    )
    bass = [note.start for note in piece.notes if note.voice.name == "Bass"]
    texts = zip(bass, ["6", figure, "", "6", figure, "", "", ""], strict=True)
    figures = tuple(rameau.Annotation(tick, 1, "figure", text) for tick, text in texts if text)
    return rameau.Piece(replace(piece.notation, annotations=figures))


@pytest.mark.parametrize(("figure", "numeral"), [("5", "IV"), ("6", "ii6"), ("6 5", "ii65")])
def test_the_composers_figures_say_what_two_voices_leave_open(tmp_path, figure, numeral):
    piece = figured(tmp_path, figure)
    assert rameau.analyze(piece).labels[1].figure == numeral
    moved = rameau.analyze(piece.transposed(rameau.Interval.parse("M3")))
    assert str(moved.labels[1]) == f"E: {numeral}"


@needs_data
def test_the_dcml_convention_changes_key_less_often():
    songs = harmony("lieder", "dev")[:4]
    changes = [
        len(rameau.query("modulations", songs, source=name).rows)
        for name in ("default:convention=dcml", "default")
    ]
    assert changes[0] < changes[1]


@needs_data
def test_evaluation_takes_the_convention_of_the_sheet():
    names = "default", "default:convention=dcml", "default:convention=romantext"
    folder = DATA / "dcml" / "schumann_liederkreis"
    plain, dcml, other = (row["full"] for row in rameau.evaluate(folder, analyzers=names))
    assert plain == dcml != other


def test_an_unknown_convention_is_refused():
    done = run("analyze", "examples:hymn", "-a", "default:convention=riemann")
    assert done.returncode == 2
    assert "one of romantext, dcml" in done.stderr


def test_keys_are_spelled_as_the_score_spells_them(tmp_path):
    phrase = "<c g c' e'> <f a c' f'> <g g b d'> <a, a c' e'> " * 3
    analysis = analysis_of(
        tmp_path, f"\\transpose c ges {{ {phrase} }} \\transpose c fis {{ {phrase} }}"
    )
    assert [str(label.key) for label in analysis.labels[:21]] == ["Gb"] * 12 + ["F#"] * 9


def test_a_root_that_sounds_is_spelled_as_it_is_written():
    for piece in rameau.read_all(
        "chorales:216", MUSIC21_CORPUS / "chopin", MUSIC21_CORPUS / "schubert"
    ):
        analysis = rameau.analyze(piece)
        for span in analysis.spans:
            root = span.label.chord.root
            heard = {
                n for s in piece.segments_between(span.start, span.end) for n in s.pitch_classes
            }
            respelled = root not in heard and root.tempered in {note.tempered for note in heard}
            assert not respelled or span.label.chord.triad.is_augmented_sixth
            assert rameau.label(str(span.label)) == span.label


def test_confidence_and_runners_up_are_in_the_output_and_in_sql():
    [shown, *_] = rows("analyze", "examples:minuet")
    assert 0 < float(shown["confidence"]) <= 1
    table = rameau.sql("FROM chords ORDER BY confidence", "chorales:41", source="default")
    doubtful = next(iter(table))
    assert doubtful["confidence"] < 0.7 < table.column("confidence")[len(table) // 2]
    assert len(doubtful["runners_up"]) == len(doubtful["runner_up_confidences"]) > 0
    for row in table:
        assert row["confidence"] + sum(row["runner_up_confidences"]) <= 1.002
        assert f"{row['key']}: {row['numeral']}" not in row["runners_up"]
    assert rameau.sql(
        "SELECT DISTINCT confidence FROM labels WHERE source = 'sheet'", "examples:hymn"
    ).rows == [(None,)]


def twelve_tone(seed):
    rng, names = (
        random.Random(seed),
        ["c", "cis", "d", "ees", "e", "f", "fis", "g", "gis", "a", "bes", "b"],
    )
    row = [name for _ in range(8) for name in rng.sample(names, 12)]
    return " ".join(f"<{a} {b}' {c}''>" for a, b, c in zip(*[iter(row)] * 3, strict=True))


@pytest.mark.parametrize(
    "music",
    [
        "c'1",
        "<c e g c'>1",
        "<c e g>4 q q q",
        "c'4 d' e' f' g'2 g' a'4 a' a' a' g'1 f'4 e' d' d' c'1",
        "<c c'>4 <d d'> <e e'> <g g'> <c c'>1",
        "<c cis d dis e f fis>1 r1*5000 c4 fisis beses eis gis' des,",
        *map(twelve_tone, range(3)),
    ],
)
def test_what_has_no_harmony_gets_little_confidence(tmp_path, music):
    assert max(label.confidence for label in analysis_of(tmp_path, music).labels) < 0.5


def test_silence_gets_no_labels():
    hymn = rameau.read("examples:hymn")
    rests = tuple(head._replace(pitch=None) for head in hymn.notation.written)
    assert rameau.analyze(rameau.Piece(replace(hymn.notation, written=rests))).spans == ()


def test_a_long_piece_is_analysed_alike_across_its_windows(tmp_path):
    phrase = "<c g c' e'>4 <f a c' f'> <g g b d'> <c g c' e'> "
    analysis = analysis_of(tmp_path, phrase * 300)
    assert [label.figure for label in analysis.labels] == ["I", "IV", "V", "I"] * 300


def test_it_runs_without_pytorch_from_small_weights():
    code = "import rameau, sys; rameau.analyze(rameau.read('examples:hymn')); print(*sys.modules)"
    assert "torch" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert SHIPPED.stat().st_size < 5_000_000


def test_onnx_runtime_keeps_no_telemetry(tmp_path, monkeypatch):
    """With telemetry on, it writes an identifier and a queue of events under the user's home."""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(tmp_path))
    assert rows("analyze", "examples:hymn", env=home)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(bool(find_spec("torch")), reason="PyTorch is installed")
def test_training_without_pytorch_says_what_to_install(tmp_path):
    done = run("train", "default", "examples:hymn", "-o", tmp_path / "m.npz")
    assert done.returncode == 1
    assert ".[train]" in done.stderr


@needs_data
def test_chorales_without_fermatas_lose_little():
    def accuracy(change):
        hits = []
        for piece in rameau.read_all(harmony("chorales", "dev")[::2]):
            pairs = zip(
                rameau.analyze(change(piece)).labels,
                rameau.find_sheet(piece).analysis.labels,
                strict=True,
            )
            hits += [
                b and a.chord == b.chord and a.key in {x.key for x in (b, *b.alternatives)}
                for a, b in pairs
            ]
        return 100 * sum(map(bool, hits)) / len(hits)

    def bare(piece):
        heads = tuple(head._replace(fermata=False) for head in piece.notation.written)
        return rameau.Piece(replace(piece.notation, written=heads, key_signatures=()))

    assert accuracy(bare) > accuracy(lambda piece: piece) - 4 > 84


@needs_data
def test_the_shipped_model_lists_the_pieces_that_it_learnt_from():
    names = {piece.name for piece in rameau.Model.load(SHIPPED).pieces}
    folders = [*(DATA / "harmony").glob("*/*"), *(DATA / "dcml").glob("*/*")]
    assert names <= {folder.name for folder in folders}
    assert len(names) > 1850


@needs_torch
def test_the_shipped_graph_and_pytorch_agree():
    import torch

    from rameau_plugins.neural.training.export import Predictor
    from rameau_plugins.neural.training.network import Network

    arrays, piece = rameau.Model.load(SHIPPED).arrays, rameau.read("chorales:1")
    shown, ensemble = extract_features(piece, Steps.of(piece)), Ensemble(arrays)
    network = Network(ensemble.vocabulary, dropout=0)
    network.load_arrays(unstack_networks(arrays)[0])
    layers = *network.chord.parameters(), *network.numeral_layer()
    with torch.no_grad():
        expected = Predictor(network)(*map(torch.from_numpy, shown), *layers)
    for found, tensor in zip(ensemble.networks[0].run(shown), expected, strict=True):
        np.testing.assert_allclose(found, tensor, atol=1e-4)


@needs_torch
def test_a_graph_that_pytorch_exports_gives_the_same_analysis(tmp_path, monkeypatch):
    from rameau_plugins.neural.training.export import graph

    arrays, piece = rameau.Model.load(SHIPPED).arrays, rameau.read("chorales:2")
    shown = extract_features(piece, Steps.of(piece))
    shipped = Ensemble(arrays).run(shown)
    (tmp_path / "new.onnx").write_bytes(graph())
    monkeypatch.setattr("rameau_plugins.neural.network.GRAPH", tmp_path / "new.onnx")
    np.testing.assert_allclose(Ensemble(arrays).run(shown).probs, shipped.probs, atol=1e-5)


@needs_torch
def test_training_from_nothing_is_seeded_and_learns():
    first, again = (rameau.train("default:networks=1", "examples:hymn", seed=1) for _ in range(2))
    assert first == again
    [row] = rameau.evaluate("examples:hymn", models=[first])
    assert row["full"] > 80


@needs_torch
def test_fine_tuning_learns_an_analysts_habit_and_keeps_the_rest(tmp_path):
    chords = "<c g c' e'> <f a c' f'> <fis a c' d'> <g g b d'> <c g c' e'>1"
    score = lilypond(tmp_path, chords)
    score.with_suffix(".fun").write_text("C: I IV G: V6.5 I C: I")
    done = run("train", "default", score, "--fine-tune", "-o", tmp_path / "mine.npz")
    assert done.returncode == 0, done.stderr
    assert (
        str(rameau.analyze(rameau.read(score), model=tmp_path / "mine.npz"))
        == "C: I IV G: V65 I C: I"
    )
    before, after = rameau.evaluate(
        "chorales:1-8", analyzers=["default", str(tmp_path / "mine.npz")]
    )
    assert after["full"] > before["full"] - 10
    assert after["seen"] == before["seen"]


@needs_torch
def test_training_on_dcml_tables_alone_gives_a_model_that_needs_no_option(tmp_path):
    score = lilypond(tmp_path, "<c g c' e'> <f a c' f'> <fis a c' d'> <g g b d'> <c g c' e'>1")
    rows = ["mn mn_onset timesig globalkey localkey chord numeral"]
    places = "1 0", "1 1/4", "1 1/2", "1 3/4", "2 0"
    labels = "I I I", "I IV IV", "V V65 V", "V I I", "I I I"
    rows += [f"{place} 4/4 C {label}" for place, label in zip(places, labels, strict=True)]
    score.with_suffix(".harmonies.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    model = rameau.train("default:networks=1", score)
    assert str(rameau.analyze(rameau.read(score), model=model)) == "C: I IV G: V65 I C: I"
