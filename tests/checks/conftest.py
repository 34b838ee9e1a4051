import pytest

from ch_ray import api


@pytest.fixture
def play(play, monkeypatch):
    """With no report, which costs more than these short runs."""
    monkeypatch.setattr(api, "write_report", lambda folder: None)
    return play
