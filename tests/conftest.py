import os
import shutil

import pytest

from helpers import EXAMPLES

# The tests start many processes, which are twice as slow if each compiles every module again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test has an empty cache of its own."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("RAMEAU_CACHE", str(folder))
    return folder


@pytest.fixture
def scores(tmp_path):
    """A folder with a copy of the examples and their sheets."""
    return shutil.copytree(EXAMPLES, tmp_path / "scores")
