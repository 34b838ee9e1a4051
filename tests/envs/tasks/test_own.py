"""A user's own class as a task."""

import json
import re
import shutil
from contextlib import closing
from pathlib import Path
from random import Random

import psutil
import pytest

from ch_ray import api
from ch_ray.envs.catalog import open_environment, task_maker
from ch_ray.envs.settings import EnvSettings
from ch_ray.envs.tasks.conformance import check_task
from ch_ray.errors import RunError, UsageError
from tests.manual import example
from tests.playing import Run, call, scripted, told

OWN = Path(__file__).with_name("own")
GUESS = (OWN / "guess.py").read_text()
UNREPEATABLE = """
import secrets
from ch_ray.tasks import Task

class Arm(Task):
    goal, actions, budget, repeatable = "Lift three times.", ("LIFT",), 5, False
    def __init__(self, seed): self.height, self.noise = 0, secrets.token_hex(8)
    def observe(self): return f"Height {self.height}, {self.noise}"
    def act(self, action): self.height, self.noise = self.height + 1, secrets.token_hex(8)
    def completed(self): return self.height == 3
"""
SNAPSHOTS = """
    def snapshot(self): return f"{self.height} {self.noise}".encode()
    def restore(self, data): self.height, self.noise = int(data.split()[0]), data.split()[1].decode()
"""


def act(action):
    return call("act", action=action)


@pytest.fixture
def write(tmp_path):
    def write(code, name="mine.py"):
        (tmp_path / name).write_text(code)
        return str(tmp_path / name)

    return write


def opened(task, **settings):
    return closing(open_environment(EnvSettings(task=str(task), **settings)).environment)


def test_a_class_in_a_file_plays_resumes_from_another_place_and_replays(play, ch, tmp_path):
    number = Random(3).randint(1, 9)
    script, words = scripted(act("9"), act("ten"), act(str(number))), ("seed=3", "harness=minimal")
    play(script, f"task={OWN / 'guess.py'}", *words, "limits.steps=2", out="a")
    run = play(script, f"task={shutil.copy(OWN / 'guess.py', tmp_path)}", *words, out="a")
    assert (run.status.score, run.status.completed, run.status.presses) == (100, True, 3)
    assert "'ten' is not an action" in told(run.requests[0])
    assert ch("replay", run.path)[0] == 0


def test_a_class_goes_through_a_sweep(tmp_path):
    words = (f"task={OWN / 'guess.py'}:Guess", "player=random", "harness=minimal", "seed=range(4)")
    runs = api.sweep(*words, "cluster=inline", out=tmp_path).runs
    for seed, run in enumerate(runs):
        assert run.completed == (Run(Path(run.dir)).ledger.inputs[-1] == str(Random(seed).randint(1, 9)))
    assert [(run.state, run.model_calls) for run in runs] == [("finished", 0)] * 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "mine.py").write_text(GUESS, encoding, newline="\r\n")
    with opened(tmp_path / "mine.py") as task:
        assert task.spec.goal == "Find my number, from 1 to 9."


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("class Guess(Task)", "class Guess", "does not name one subclass of Task. docs/tasks.md"),
        ("class Guess(Task):", "class Guess(Task)", "failed to load: SyntaxError"),
        ("def completed", "def complete", "abstract method '?completed"),
        ("(self, seed)", "(self)", "could not be made from a seed: TypeError"),
        ("Random(seed)", "Random(sed)", "at line 12: NameError"),
        ("goal =", "gaol =", "it needs a `goal`"),
        ('tuple("123456789")', "range(1, 10)", "its `actions` are not a list of texts"),
        ('tuple("123456789")', "None", "its `actions` are not a list of texts"),
        ('tuple("123456789")', 'set("123456789")', "its `actions` are not a list of texts"),
        ("budget = 4", "budget = None", "its `budget` is not a whole number"),
        ("budget = 4", "pattern = '('", "its `pattern` is no regular expression"),
    ],
)
def test_a_slip_in_the_class_is_one_line(write, old, new, cause):
    with pytest.raises(UsageError, match=cause):
        opened(write(GUESS.replace(old, new)))


@pytest.mark.parametrize(
    ("method", "value", "cause"),
    [
        ("observe", "None", "returned a NoneType, and should return a text or a `Seen`"),
        ("observe", "{'guess': 1}", "returned a dict"),
        ("observe", "Seen('Guess.', {'guess': 1})", "then a brief text or None"),
        ("observe", "Seen('Guess.', state={'board': np.eye(2)})", "not JSON .*ndarray"),
        ("observe", "Seen('Guess.', state={'far': np.inf})", "not JSON"),
        ("score", "None", "should return a number"),
        ("image", "np.eye(2)", "should return a Pillow image"),
        ("snapshot", "'text'", "should return bytes"),
    ],
)
def test_a_method_that_returns_the_wrong_thing_is_named(write, method, value, cause):
    more = f"    def restore(self, data): ...\n    def {method}(self): return {value}\n"
    code = f"import numpy as np\nfrom ch_ray.tasks import Seen\n{GUESS}{more}"
    with opened(write(code)) as task, pytest.raises(RunError, match=rf"failed in {method}\(\): .*{cause}"):
        task.observe(), task.snapshot()


def test_the_doctor_finds_episodes_that_would_disturb_each_other(write):
    code = GUESS.replace("Random(seed).randint(1, 9)", "DICE.seed(seed) or 5").replace(
        "int(action)", "DICE.random()"
    )
    task = write(code.replace('"Higher."', "str(self.guess)") + "DICE = Random()\n")
    with pytest.raises(RunError, match="differ after 1 action"):
        check_task(task_maker(EnvSettings(task=task)), 0)


def test_a_fault_in_play_names_its_line_and_the_mended_class_continues(play, write):
    script, task = scripted(then=act("1")), f"task={write(GUESS.replace('int(action)', '1 // 0'))}"
    with pytest.raises(RunError, match=r"failed in act\(\) at line 18: ZeroDivisionError"):
        play(script, task, "harness=minimal", out="a")
    write(GUESS)
    run = play(script, task, "harness=minimal", out="a")
    assert (run.status.state, run.status.presses, len(run.requests)) == ("finished", 4, 3)


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ("", "", 0, " alike twice, and restored a snapshot"),
        ('"Guess."', "str(Random().random())", 1, "Looking at mine changes it"),
        ("randint(1, 9), 0", "randint(1, 9), 0; self.guess = self.number", 1, "is over before any action"),
        ('"Higher." if', "str(Random().random()) if 1 else 0 if", 1, "with one seed differ after 1 action."),
        ("budget = 4", "def score(self): return 200", 1, "gave a score of 200"),
        (
            "budget = 4",
            "snapshot = lambda _: b''; restore = lambda *_: 0; score = lambda it: it.guess",
            1,
            "restores less",
        ),
        ("budget = 4", "repeatable = False", 0, "so it was not moved"),
    ],
)
def test_the_doctor_checks_a_task(ch, write, old, new, status, words):
    found = ch("doctor", f"task={write(GUESS.replace(old, new))}", "player=random", "harness=minimal")
    assert (found[0], words in " ".join(found[1].split())) == (status, True), found


@pytest.mark.parametrize(("more", "heights"), [("", [0, 1, 0, 1, 2]), (SNAPSHOTS, [0, 1, 2])])
def test_what_cannot_be_repeated_resumes_from_a_snapshot_or_begins_its_episode_again(
    play, write, ch, more, heights
):
    words = (scripted(then=act("LIFT")), f"task={write(UNREPEATABLE + more)}", "harness=minimal")
    play(*words, "limits.steps=2", out="a")
    run = play(*words, out="a")
    assert [int(re.search(r"Height (\d)", step.observation)[1]) for step in run.steps] == heights
    assert (run.status.completed, run.status.presses) == (True, len(heights))
    assert any("began again" in warning for warning in run.status.warnings) == (not more)
    for command in (("replay", run.path), ("fork", run.path, "--step", 1)):
        status, _, errors = ch(*command)
        assert (status, "mine is not repeatable" in errors) == (2, True)


def test_a_resumed_run_keeps_the_unrepeatable_episodes_that_had_ended(play, write):
    words = (scripted(then=act("LIFT")), f"task={write(UNREPEATABLE)}", "harness=minimal", "episodes=3")
    for steps in (3, 7):
        play(*words, f"limits.steps={steps}", out="a")
    status = play(*words, out="a").status
    assert ([each.actions for each in status.episodes], status.presses) == ([3, 3, 3], 10)
    assert [each.presses for each in status.milestones] == [3, 6, 10]


def test_a_gymnasium_environment_is_a_task_in_a_few_lines(write):
    code = example("tasks.md", "import GymTask")
    for policy, completed in ((lambda seen: seen[2] + seen[3] > 0, True), (lambda _: True, False)):
        with opened(write(code)) as task:
            while not task.is_over():
                task.act("RIGHT" if policy(task.observe().state["observation"]) else "LEFT")
            assert (bool(task.met()), task.score() == 100) == (completed, completed)


@pytest.mark.parametrize(
    ("space", "good", "taken", "bad"),
    [
        ("Discrete(3, start=-1)", "-1", -1, "2"),
        ("Box(-1, 1, (2,))", "0.5, -7", [0.5, -1], "0.5"),
        ("MultiDiscrete([2, 3])", "1 2", [1, 2], "1 3"),
        ("MultiBinary(2)", "1 0", [1, 0], "1 0.5"),
        ("Text(3)", "abc", "abc", "abcd"),
        (
            "Dict(a=Discrete(2), b=Tuple([Box(0, 1, (1,))]))",
            '{"a": 1, "b": [[1]]}',
            {"a": 1, "b": [[1]]},
            "[1]",
        ),
    ],
)
def test_every_kind_of_action_space_is_read(write, space, good, taken, bad):
    code = f"""
import gymnasium, numpy
from gymnasium.spaces import *
from ch_ray.tasks import GymTask

class Echo(gymnasium.Env):
    action_space = {space}
    def reset(self, seed): return dict(eye=numpy.zeros((32, 32, 3), "uint8")), dict(secret=7)
    def step(self, action): return action, 1, False, False, dict(secret=7)

class Mine(GymTask):
    goal, make, completed = "Echo.", lambda _: Echo(), lambda _: False
"""
    with opened(write(code)) as task:
        assert task.observe().frame.startswith(b"\x89PNG")
        task.act(bad)
        assert task.observe().state["refused"]
        task.act(good)
        state = task.observe().state
        assert (state["observation"], state["refused"], "secret" in json.dumps(state)) == (
            taken,
            False,
            False,
        )


@pytest.fixture
def counter(write):
    return write(
        "from ch_ray.tasks import ProcessTask\n"
        "class Counter(ProcessTask):\n"
        f"    goal, command, repeatable = 'Count.', ['sh', {str(OWN / 'counter.sh')!r}], False"
    )


def test_a_task_in_another_process_and_language_plays(play, counter):
    run = play(scripted(act("DOWN"), then=act("UP")), f"task={counter}", "harness=minimal")
    assert (run.status.completed, [run.outcome(step).ok for step in (1, 2)]) == (True, [False, True])
    assert "At 2." in told(run.requests[-1])


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("CRASH", "ended. Its last words: the motor is on fire"),
        ("HANG", "did not answer within 0.2 s"),
        ("LIE", r"cannot be read \(score is 101"),
    ],
)
def test_a_process_that_fails_is_an_error_and_is_not_left_behind(counter, action, cause):
    with opened(counter) as task:
        process = psutil.Process(task.observe().state["pid"])
        task._current.task.seconds = 0.2 if action == "HANG" else 60
        with pytest.raises(RunError, match=cause):
            task.act(action)
    assert not process.is_running()


def test_the_docs_show_the_class_that_is_tested():
    assert example("tasks.md", "class Guess") == GUESS


def test_the_check_is_not_fooled_by_a_task_that_draws_one_instance_twice_by_chance():
    make, seeds = task_maker(EnvSettings(task="hanoi")), iter([0, 0, 0, *range(1, 99)])
    with pytest.raises(RunError, match="with one seed differ after 0 actions"):
        check_task(lambda _: make(next(seeds)), 0)
