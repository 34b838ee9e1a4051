import pytest

from ch_ray import api
from ch_ray.errors import UsageError
from tests.playing import Run

ORACLE = ("player=oracle", "harness=minimal", "cluster=inline")


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr(api, "write_report", lambda folder: None)


def test_the_oracle_plays_a_run_that_holds_the_students_prompts_and_can_be_continued(tmp_path):
    for steps in (15, 40):
        api.run(*ORACLE, out=tmp_path / "broken", limits={"steps": steps})
    api.run(*ORACLE, out=tmp_path / "whole", limits={"steps": 40})
    broken, whole = Run(tmp_path / "broken"), Run(tmp_path / "whole")
    assert broken.essence == whole.essence
    assert len(whole.status.milestones) >= 2
    assert whole.status.presses == sum(event.kind == "prompted" for event in whole.events) == 40
    assert list(whole.ledger.models["agent"]) == ["oracle"]


def test_the_oracle_takes_the_same_way_in_longer_strides(tmp_path):
    api.run(*ORACLE, out=tmp_path / "long", oracle_buttons=6, limits={"steps": 12})
    long = Run(tmp_path / "long")
    api.run(*ORACLE, out=tmp_path / "short", limits={"steps": long.status.presses})
    assert 1 < max(len(step.inputs) for step in long.steps) <= 6
    assert long.status.state_hash == Run(tmp_path / "short").status.state_hash


def test_only_lantern_has_an_oracle():
    with pytest.raises(UsageError, match="needs Lantern: hanoi has no oracle"):
        api.run(*ORACLE, task="hanoi", limits={"steps": 1})
