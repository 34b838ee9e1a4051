from contextlib import closing

import pytest

from ch_ray.envs.catalog import task_maker
from ch_ray.envs.settings import EnvSettings
from ch_ray.envs.tasks.conformance import check_task
from ch_ray.envs.tasks.generated import World
from ch_ray.errors import RunError, UsageError
from tests.playing import call, told
from tests.trinity.worlds.samples import BAD, GOOD, best_action, changed


@pytest.fixture
def maker(tmp_path):
    def maker(text):
        (file := tmp_path / "dial.py").write_bytes(text if isinstance(text, bytes) else text.encode())
        return task_maker(EnvSettings(task=f"world:{file}"))

    return maker


def test_a_seed_fixes_the_instance_and_a_snapshot_restores_it(maker):
    make = maker(GOOD)
    assert check_task(make, 1).endswith("restored a snapshot")
    with closing(make(0)) as task, closing(make(1)) as other:
        assert task.state_hash() != other.state_hash()
        assert (task.spec.name, task.spec.budget) == ("world-dial", 10)
        while not task.is_over():
            task.act(best_action(task.observe().text))
        state = task.observe().state
        assert (task.score(), state["dial"]) == (100, state["mark"])


def test_a_refusal_costs_an_action(maker):
    with closing(maker(changed('return "Turned."', 'raise Refused("It sticks.")'))(0)) as task:
        task.act("sideways")
        task.act("up")
        state = task.observe().state
    assert (state["feedback"], state["refused"], state["actions_left"]) == ("Refused: It sticks.", True, 8)


def test_its_code_runs_only_in_the_sandbox(maker, tmp_path):
    make = maker(f"{GOOD}\nopen({str(tmp_path / 'mark')!r}, 'w')")
    with pytest.raises(UsageError, match="line 41, in <module>: A script has no files"):
        make(0)
    assert not (tmp_path / "mark").exists()


def test_a_crash_is_a_failure_with_its_line_and_never_a_loss(maker):
    with closing(maker(BAD["crash"])(0)) as task:
        for _ in range(5):
            task.act("up")
        with pytest.raises(RunError, match="failed: line 25, in act: KeyError: 'spins'"):
            task.act("up")
        assert not task.is_over()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_the_same_world_however_it_was_saved(encoding):
    assert World.read(GOOD.replace("\n", "\r\n").encode(encoding)).id == World.read(GOOD).id


def test_tuning_changes_the_value_alone():
    text = changed('"distance": {"value": 2', '"écart": {"value": 2')
    tuned = World.read(text).tuned({"écart": 5})
    assert tuned.text == text.replace('"value": 2', '"value": 5')
    assert tuned.id != World.read(text).id


_ACTIONS = 'ACTIONS = ["up", "down", "press"]'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"\xff\x00", "not UTF-8"),
        ("def (", "line 1 is not Python"),
        ("x = 1", "must set NAME"),
        (changed('"dial"\n', '"../dial"\n'), "NAME must be"),
        (changed('"value": 2', '"value": 9'), "min <= value <= max"),
        (changed('"value": 2', '"value": int("2")'), "AXES must be written out"),
        (changed("BUDGET = 10", ""), "budget is missing"),
        (changed(_ACTIONS, ""), "either ACTIONS or PATTERN"),
        (changed(_ACTIONS, 'PATTERN = "("'), "no regular expression"),
        (changed(_ACTIONS, 'PATTERN = "(a+)+b"'), "bounded repeats"),
        (changed(_ACTIONS, 'PATTERN = "(a{1,9}){1,9}b"'), "too many ways"),
        (changed('{"text": text,', "{"), 'a dict whose "text"'),
    ],
    ids=lambda each: each if len(each) < 40 else "",
)
def test_a_bad_file_is_refused_with_the_cause(maker, text, cause):
    with pytest.raises(UsageError, match=cause):
        maker(text)(0)


def test_a_run_keeps_its_world_and_goes_on_without_the_file(play, ch, tmp_path):
    (file := tmp_path / "dial.py").write_text(GOOD)
    words = (f"task=world:{file}", "harness=modules", "episodes=2")

    def script(request):
        return call("act", action=best_action(told(request)))

    assert not play(script, *words, "limits.steps=2", out="run").status.completed
    file.write_text(BAD["idle"])
    with pytest.raises(UsageError, match=r"task=.* is not the same as .*world\.py"):
        play(script, *words, out="run")
    file.unlink()
    run = play(script, *words, out="run")
    assert (run.status.score, (run.path / "world.py").read_text()) == (100, GOOD)
    assert ch("replay", run.path)[0] == 0
