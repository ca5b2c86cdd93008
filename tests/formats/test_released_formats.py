"""What users have stored must open in every later version. Never write these files again.

Each folder is one format version: exports of the project's examples, and models trained on them.
"""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import rameau

each_version = pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda f: f.name
)


def expected(folder):
    return json.loads((folder / "expected.json").read_text("utf-8"))


@each_version
@pytest.mark.parametrize("name", ["export.duckdb", "parquet"])
def test_an_export_opens_whole(folder, name):
    for table, rows in expected(folder)["tables"].items():
        assert list(rameau.sql(f"FROM {table}", db=folder / name)) == rows
    assert rameau.query("count-major-notes", db=folder / name).column("degree")[0] == "1"
    assert rameau.query("parallel-fifths", db=folder / name).column("measure") == [2]
    assert rameau.query("schoenberg", db=folder / name).column("class")[0] == "ascending"
    assert rameau.query("chord-frequencies", db=folder / name, inversions=False).rows[0][1] == "I"


@each_version
def test_models_give_what_they_gave(folder):
    piece, then = rameau.read("examples:minuet"), expected(folder)
    assert list(map(str, rameau.analyze(piece, model=folder / "hmm.npz").labels)) == then["labels"]
    assert list(map(list, rameau.tree(piece, model=folder / "pcfg.npz").joins)) == then["joins"]


@each_version
def test_a_fine_tuned_network_gives_the_labels_that_it_gave(folder):
    for name, then in json.loads((folder / "default.json").read_text("utf-8")).items():
        spans = rameau.analyze(rameau.read(name), model=folder / "default.npz").spans
        assert [[s.start, str(s.label)] for s in spans] == [row[:2] for row in then]
        confidences = [span.label.confidence for span in spans]
        assert confidences == pytest.approx([row[2] for row in then], abs=0.002)


def test_a_model_saved_under_an_older_numpy_opens(tmp_path):
    original = Path(__file__).with_name("1") / "hmm.npz"
    copy = shutil.copy(original, tmp_path / "x.npz")
    with zipfile.ZipFile(copy, "a") as archive, archive.open("allow_pickle.npy", "w") as member:
        np.save(member, False)
    assert rameau.Model.load(copy) == rameau.Model.load(original)
