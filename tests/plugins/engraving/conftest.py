import pytest


@pytest.fixture
def shared_cache(cache, tmp_path_factory, monkeypatch):
    """One cache for the tests that ask many questions of the same few scores."""
    monkeypatch.setenv("RAMEAU_CACHE", str(tmp_path_factory.getbasetemp() / "figures"))
