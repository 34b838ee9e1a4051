"""What holds for every benchmark."""

import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from llguidance import LLMatcher

from ch_ray.envs.protocol import Observation, Spec
from ch_ray.envs.tasks.chance import random_action
from ch_ray.envs.tasks.registry import SUITE
from tests.envs.tasks.episodes import HOSTILE, opened, trace
from tests.envs.tasks.solvers import solve

SEED = 1
ROOT = Path(__file__).parents[3]
every_benchmark = pytest.mark.parametrize("name", SUITE)


class Win(NamedTuple):
    spec: Spec
    actions: list[str]
    last: Observation
    ending: tuple


def ending(game):
    return game.met(), game.score(), game.is_over()


@cache
def win(name):
    with opened(name, SEED) as game:
        return Win(game.spec, solve(game), game.observe(), ending(game))


@cache
def traced(name):
    """Also a snapshot from half-way."""
    actions = win(name).actions
    with opened(name, SEED) as game:
        first = trace(game, actions[: len(actions) // 2])
        snapshot = game.snapshot()
        return snapshot, first, trace(game, actions[len(actions) // 2 :])


def test_the_suite_has_the_papers_two_splits():
    assert Counter(each.split for each in SUITE.values()) == {"train": 28, "unseen": 18}
    assert len({each.maker for each in SUITE.values()}) == 46


@every_benchmark
def test_a_winning_play_is_complete(name):
    assert win(name).ending == (("completion",), 100, True)
    assert win(name).last.text.splitlines()[0].endswith("The task is completed.")


@every_benchmark
def test_a_snapshot_restores_the_episode(name):
    (snapshot, _, rest), actions = traced(name), win(name).actions
    with opened(name, SEED) as game:
        game.act(random_action(game.spec, game.observe(), random.Random(0)))
        game.restore(snapshot)
        assert trace(game, actions[len(actions) // 2 :]) == rest
        assert (game.observe(), ending(game)) == (win(name).last, win(name).ending)


@every_benchmark
def test_junk_earns_nothing_and_ends_the_episode(name):
    with opened(name, SEED + 1) as game:
        assert game.spec == win(name).spec
        junk = ("", "pass 0", "[up] [1 2 3 4]", "١", "9" * 5000, "\0", "nan nan", *HOSTILE)
        for turn in range(game.spec.budget):
            game.act(junk[turn % len(junk)])
        assert ending(game) == ((), 0, True)
        assert all(turn["refused"] for turn in game.observe().state["history"])


@every_benchmark
def test_one_legal_action_over_and_over_does_not_complete(name):
    with opened(name, SEED) as game:
        dice, winning = random.Random(name), win(name).actions
        drawn = (random_action(game.spec, game.observe(frame=False), dice) for _ in range(50))
        action = next(each for each in drawn if each != winning[-1])
        while not game.is_over():
            game.act(action)
            assert "is not an action" not in game.observe(frame=False).screen_text
        assert not game.met()
        assert game.score() <= 50


@every_benchmark
def test_a_small_model_can_read_it_and_write_its_actions(name):
    spec = win(name).spec
    assert len(spec.goal) <= 200
    assert len(win(name).last.brief) <= (1600 if name == "zebra" else 800)
    schema = {"type": "string", **spec.action_schema}
    assert spec.action_schema
    assert not LLMatcher.validate_grammar(LLMatcher.grammar_from_json_schema(schema))
    assert all(
        re.fullmatch(spec.pattern, each) if spec.pattern else each in spec.actions
        for each in win(name).actions
    )


def test_episodes_on_threads_of_one_process_do_not_disturb_each_other():
    def play(name):
        actions = win(name).actions
        with opened(name, SEED) as game:
            first = trace(game, actions[: len(actions) // 2])
            random.seed(name)
            np.random.seed(0)
            return first, trace(game, actions[len(actions) // 2 :])

    names, interval = [name for name in SUITE for _ in range(2)], sys.getswitchinterval()
    alone = [traced(name)[1:] for name in names]
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(4) as threads:
            together = [*threads.map(play, names)]
    finally:
        sys.setswitchinterval(interval)
    assert dict(enumerate(zip(names, together, strict=True))) == dict(
        enumerate(zip(names, alone, strict=True))
    )


def test_another_process_plays_alike_and_prints_fetches_and_evaluates_nothing(tmp_path):
    file, halves = tmp_path / "episodes.json", {name: len(win(name).actions) // 2 for name in SUITE}
    parts = {name: [win(name).actions[:half], win(name).actions[half:]] for name, half in halves.items()}
    file.write_text(json.dumps({name: (SEED, parts[name]) for name in SUITE}))
    other = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    environment = {**os.environ, "PYTHONHASHSEED": other, "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-m", "tests.envs.tasks.episodes", file]
    child = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (child.returncode, child.stdout, child.stderr) == (0, "", "")
    report = json.loads(file.read_text())
    clean = {name: {"trace": [*traced(name)[1:]], "events": [], "global dice": False} for name in SUITE}
    assert report["suite"] == clean
    assert "exec" in report["unsafe scorer"]
    assert [*tmp_path.iterdir()] == [file]
