import pytest


@pytest.fixture(autouse=True)
def job_cache(tmp_path_factory, monkeypatch):
    """Keep the results of interrupted jobs out of the user's cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("segmatch_gui.io.jobs.user_cache_path", lambda name: folder)
    return folder
