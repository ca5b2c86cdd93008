import pytest


@pytest.fixture(autouse=True)
def shared_cache(cache, tmp_path_factory, monkeypatch):
    """One cache for all these tests, which ask many questions of the same few scores."""
    monkeypatch.setenv("RAMEAU_CACHE", str(tmp_path_factory.getbasetemp() / "engraving"))
