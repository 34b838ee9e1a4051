from contextlib import closing
from importlib.resources import files
from typing import get_args

import pytest

from ch_ray.envs.tasks.generated import World
from ch_ray.sandbox.sandbox import Sandbox
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.trinity.worlds.audit import RefusalError, audit
from ch_ray.trinity.worlds.design import AuditSettings, Flaw
from tests.trinity.worlds.samples import BAD, DESIGN, GOOD, SPECIMENS


@pytest.fixture(scope="module")
def judge():
    with closing(Sandbox(SandboxSettings())) as sandbox:

        def judge(text, design=DESIGN, **settings):
            try:
                effort = audit(World.read(text), design, SPECIMENS, AuditSettings(**settings), sandbox)
            except RefusalError as refusal:
                return refusal.check, str(refusal)
            return None, str(effort)

        yield judge


def test_a_good_world_passes(judge):
    assert judge(GOOD)[0] is None


def test_the_world_that_the_creator_is_shown_passes(judge):
    example = files("ch_ray.trinity.worlds").joinpath("prompts/example.txt").read_text()
    assert judge(example, DESIGN.model_copy(update={"state_keys": ("weights", "history")}))[0] is None


@pytest.mark.parametrize("check", get_args(Flaw))
def test_each_kind_of_bad_world_is_refused_by_name(judge, check):
    assert judge(BAD[check])[0] == check
