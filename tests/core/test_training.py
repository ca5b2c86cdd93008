import io
import json
import random
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import rameau
from helpers import rameau as run
from helpers import rows


@pytest.fixture
def model(tmp_path):
    """One that has only ever heard the minor mode."""
    path = tmp_path / "minor.npz"
    rameau.train("hmm", "examples:lament").save(path)
    return path


def test_a_trained_model_is_used_by_every_command(tmp_path):
    path = tmp_path / "models" / "minor.npz"
    done = run("train", "knn:k=1,before=0", "examples:lament", "-o", path, "--seed", 3)
    assert done.returncode == 0, done.stderr
    model = rameau.Model.load(path)
    assert (model.analyzer, model.options["k"], model.options["seed"]) == ("knn", 1, 3)
    assert [piece.name for piece in model.pieces] == ["examples:lament"]
    with np.load(path, allow_pickle=False) as arrays:
        assert json.loads(arrays["metadata"].item())["format"] == 1

    modes = "SELECT DISTINCT mode, source FROM notes"
    assert rows("sql", modes, "examples:hymn", "--model", path) == [
        {"mode": "minor", "source": "knn"}
    ]
    assert not rows("query", "count-major-notes", "examples:hymn", "--model", path)
    assert rows("query", "count-major-notes", "examples:hymn", "--source", "knn")
    assert rows("analyze", "examples:hymn", "--model", path)[0]["knn"][0].islower()
    table = rows("evaluate", "examples:hymn", "-a", "knn", "-a", path)
    assert [(row["analyzer"], float(row["key"]) > 0) for row in table] == [
        ("knn", True),
        ("minor.npz", False),
    ]


def test_a_model_that_is_trained_again_renews_the_cache(model):
    def modes():
        return rameau.sql("SELECT DISTINCT mode FROM notes", "examples:hymn", model=model).rows

    assert modes() == [("minor",)]
    rameau.train("hmm", "examples:hymn").save(model)
    assert modes() == [("major",)]


def test_the_seed_decides_the_file():
    first, again, other = (
        rameau.train("tsui:epochs=5", "examples:hymn", seed=seed) for seed in (1, 1, 2)
    )
    assert first.to_bytes() == again.to_bytes()
    assert not np.array_equal(first.arrays["hidden"], other.arrays["hidden"])


def test_damage_anywhere_is_noticed_or_harmless(model):
    whole, data, rng = rameau.Model.load(model), model.read_bytes(), random.Random(1)
    refused = 0
    for _ in range(150):
        at = rng.randrange(1, len(data))
        model.write_bytes(data[:at] + rng.choice([b"", bytes([data[at] ^ 0x55]) + data[at + 1 :]]))
        try:
            assert rameau.Model.load(model) == whole
        except rameau.RameauError as error:
            refused += "minor.npz" in str(error)
    assert refused > 100


def rewritten(path, **changes):
    with np.load(path) as arrays:
        contents = dict(arrays)
    about = json.loads(contents["metadata"].item()) | changes.pop("about", {})
    np.savez(path, **contents | changes | {"metadata": np.array(json.dumps(about))})


def enormous(path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (2**40,)}
    )
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("more.npy", header.getvalue())


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_text("m1 C: I"), "not a model"),
        (lambda path: path.unlink(), "no such file"),
        (lambda path: rewritten(path, kinds=np.zeros(3)), "damaged"),
        (lambda path: rewritten(path, kinds=np.array([print], dtype=object)), "damaged"),
        (enormous, "damaged"),
        (lambda path: rewritten(path, about={"format": 99}), "upgrade Rameau"),
        (lambda path: replace(rameau.Model.load(path), version=99).save(path), "later version"),
        (lambda path: replace(rameau.Model.load(path), analyzer="x").save(path), "not installed"),
    ],
)
def test_a_bad_model_is_a_clear_error(model, spoil, said):
    spoil(model)
    done = run("analyze", "examples:hymn", "--model", model)
    assert (done.returncode, done.stdout) == (1, "")
    assert said in done.stderr
    assert "minor.npz" in done.stderr
    assert "hint:" in done.stderr


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("analyze examples:hymn -a knn --model minor.npz", "a model of hmm, not of knn"),
        ("query notes-by-key --source sheet --model minor.npz", "takes no model"),
        ("analyze examples:hymn -a hmm:spelled=no", "take effect in training"),
        ("analyze examples:hymn -a knn:befor=1", 'did you mean "before"'),
        ("analyze examples:hymn -a knn:k=0", "from 1 to 100"),
        ("analyze examples:hymn -a knn:fading=nan", "takes a number"),
        ("train pardo examples:hymn -o x.npz", "learns nothing"),
        ("train hmm examples:hymn -o x.npz --model minor.npz", "cannot go on"),
        ("train hmm examples:hymn", "needs an analyzer, some scores and -o"),
    ],
)
def test_wrong_calls(model, call, said):
    done = run(*call.split(), cwd=model.parent)
    assert done.returncode == 2
    assert said in done.stderr
    assert not (model.parent / "x.npz").exists()


def test_scores_without_sheets_are_named_and_no_input_is_replaced(scores):
    (scores / "hymn.rntxt").unlink()
    done = run("train", "hmm", scores, "-o", scores / "m.npz")
    assert "hymn: left out" in done.stderr
    assert "from 3 pieces" in done.stderr
    done = run("train", "hmm", scores / "hymn.ly", "-o", scores / "n.npz")
    assert (done.returncode, (scores / "n.npz").exists()) == (1, False)
    for precious in "lament.fun", "hymn.ly":
        before = (scores / precious).read_bytes()
        assert run("train", "hmm", scores, "-o", scores / precious).returncode == 1
        assert (scores / precious).read_bytes() == before


def test_help_lists_an_analyzers_options():
    assert "hidden=22" in run("train", "tsui", "--help").stdout
