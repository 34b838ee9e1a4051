"""What runs that follow one another do not pay for twice."""

from contextlib import closing

import pytest

from ch_ray import api
from ch_ray.agent.modules.workshop import ModuleError, Workshop
from ch_ray.agent.settings import AgentSettings
from ch_ray.sandbox.sandbox import Sandbox
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.sweep.evaluation import evaluation_words
from ch_ray.tenancy import Tenancy
from tests.agent.modules.making import module


def counted(monkeypatch, name):
    calls, method = [], getattr(Sandbox, name)
    monkeypatch.setattr(Sandbox, name, lambda *args: (calls.append(args), method(*args))[1])
    return calls


def test_what_is_kept_outlasts_its_tenants_and_is_closed_by_the_last_to_want_it():
    tenancy, closed = Tenancy(lambda key: [key]), []
    with tenancy.keeping(closed.append):
        with tenancy.keeping(closed.append):
            first = tenancy.enter("a")
            assert tenancy.leave("a") is None
        assert (tenancy.enter("a") is first, tenancy.leave("a"), closed) == (True, None, [])
        tenancy.enter("b")
    assert (closed, tenancy.leave("b")) == ([["a"]], ["b"])


def test_runs_in_a_row_share_a_sandbox_which_ends_with_their_sweep(monkeypatch, tmp_path):
    started, closed = counted(monkeypatch, "__init__"), counted(monkeypatch, "close")
    words = ("task=hanoi", "seed=0,1,2", "player=random", "agent.tools=[press_buttons,run_code]")
    own = ("sandbox.seconds=77", "sweep.at_once=1", "limits.steps=1", "cluster=inline", f"out={tmp_path}")
    assert api.evaluate(*words, *own).results[0].tasks["hanoi"].runs == 3
    assert (len(started), len(closed)) == (1, 1)


def test_a_module_runs_once_on_equal_args_unless_it_failed(monkeypatch):
    calls = counted(monkeypatch, "run")
    halving = module("halving", "reasoning", "result = {'parts': [77 // args['by']]}", {"by": "integer"})
    with closing(Workshop(SandboxSettings(), AgentSettings())) as workshop:
        workshop.run(halving, {"by": 7})["parts"].clear()
        assert [workshop.run(halving, {"by": by}) for by in (7, 11)] == [{"parts": [11]}, {"parts": [7]}]
        other = halving.model_copy(update={"code": halving.code.replace("77", "70")})
        assert workshop.run(other, {"by": 7}) == {"parts": [10]}
        for _ in range(2):
            with pytest.raises(ModuleError, match="ZeroDivisionError"):
                workshop.run(halving, {"by": 0})
    assert [script.args["by"] for _, script, *_ in calls] == [7, 11, 7, 0, 0]


@pytest.mark.parametrize(
    ("given", "at_once"),
    [
        ({"model": "tiny"}, ["sweep.at_once=8"]),
        ({"model": "tiny", "sweep.at_once": "3"}, ["sweep.at_once=3"]),
        ({"model": "tiny", "cluster": "attach"}, []),
        ({"model": "gemini-flash"}, []),
        ({"player": "random"}, []),
    ],
)
def test_an_evaluation_gives_local_weights_no_more_runs_than_they_keep_prefixes_of(given, at_once):
    assert [word for word in evaluation_words({"task": "nim", **given}) if "at_once" in word] == at_once
