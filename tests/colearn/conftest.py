import pytest

from ch_ray import api
from tests.colearn.pupils import Classroom


@pytest.fixture
def room(monkeypatch, tmp_path, serve, warm_sandbox):
    """Co-learning in this process, with a scripted student and a Learner that only keeps count."""
    monkeypatch.setattr(api, "write_report", lambda folder: None)
    return Classroom(monkeypatch, tmp_path, serve)
