import os
import shutil
from textwrap import dedent

import pytest

from helpers import EXAMPLES, HEADER

# The tests start many processes, which are twice as slow if each compiles every module again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test has an empty cache of its own, and never meets the user's library."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("RAMEAU_CACHE", str(folder))
    monkeypatch.setenv("RAMEAU_LIBRARY", f"{folder}-library")
    return folder


@pytest.fixture
def scores(tmp_path):
    """A folder with a copy of the examples and their sheets."""
    return shutil.copytree(EXAMPLES, tmp_path / "scores")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a one-file plugin as pip would, for the commands that the test runs."""
    site = tmp_path / "site"
    (site / "trial-1.dist-info").mkdir(parents=True)
    (site / "trial-1.dist-info/METADATA").write_text("Name: trial\nVersion: 1\n")
    (site / "trial-1.dist-info/entry_points.txt").write_text("[rameau]\ntrial = trial\n")
    monkeypatch.setenv("PYTHONPATH", str(site))
    return lambda code: (site / "trial.py").write_text(HEADER + dedent(code))
