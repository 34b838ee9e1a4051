"""What particular benchmarks hide, and the faults of their packages."""

import subprocess
import sys
from random import Random

import pytest

from ch_ray.envs.tasks.registry import SUITE
from tests.envs.tasks.episodes import opened
from tests.envs.tasks.solvers import ORACLES, solve


def state(game):
    return game.observe(frame=False).state


def first_looks(name, seeds):
    for seed in seeds:
        with opened(name, seed) as game:
            yield game.observe(frame=False).model_dump_json()


@pytest.mark.parametrize(
    "name", ["mastermind", "guess-the-number", "minesweeper", "bandit", "shell-game", "micromouse"]
)
def test_instances_with_different_secrets_begin_alike(name):
    assert len({*first_looks(name, range(4))}) == 1


@pytest.mark.parametrize("name", ["cryptarithm", "nim", "frozen-lake", "sokoban", "lights-out", "jugs"])
def test_the_seed_picks_the_instance(name):
    assert len({*first_looks(name, range(4))}) == 4


@pytest.mark.parametrize(
    "name", [each.id for each in SUITE.values() if each.source == "reasoning-gym" and each.id != "jugs"]
)
def test_a_question_is_asked_without_its_answer(name):
    with opened(name, 3) as game:
        before, entry = game.observe(), game.task._entry
        entry["answer"] = entry["metadata"].get("test_example", {})["output"] = None
        entry["metadata"].get("sequence", [0])[-1] = None
        entry["metadata"].update(dict.fromkeys(("solution", "solution_path", "possible_answer", "rule")))
        assert game.observe() == before


def test_an_answer_that_is_partly_right_earns_nothing():
    with opened("knights-knaves", 0) as game:
        right = ORACLES["knights-knaves"](game.task._entry)
        game.act(right[:3] + "TL"[right[3] == "T"])
        assert (game.score(), game.is_over()) == (0, True)


def test_the_walker_knows_only_what_it_has_seen_and_the_corridor_keeps_nothing():
    with opened("four-rooms", 0) as game:
        assert (state(game)["targets"], state(game)["objects"]) == ([], [])
        assert sum(mark != "?" for row in state(game)["grid"] for mark in row) <= 49
    with opened("memory-corridor", 0) as game:
        cues = []
        for action in ("left", "left", "left", "left"):
            game.act(action)
            cues.append(any(thing["x"] == 1 for thing in state(game)["objects"]))
        assert (cues[1], cues[3]) == (True, False)


def test_eleusis_tests_pairs_that_were_never_played():
    with opened("eleusis", 5) as game:
        for action in ("ANSWER " + "Y" * 12, "PLAY 7H", "PLAY KS", "TEST", "PLAY 2C"):
            game.act(action)
        now = state(game)
        assert [turn["refused"] for turn in now["history"]] == [True, False, False, False, True]
        assert not {(each["last"], each["card"]) for each in now["trials"]} & {*map(tuple, now["questions"])}


def test_eleusis_asks_only_what_play_could_have_shown():
    for seed in (105, 116, 156):
        with opened("eleusis", seed) as game:
            solve(game)
            assert game.met()


def test_one_card_three_times_is_no_set():
    with opened("set", 0) as game:
        game.act("1 1 1")
        assert (state(game)["refused"], game.score()) == (True, 0)


def test_a_mine_loses():
    with opened("minesweeper", 0) as game:
        game.act("0 0")
        game.act(
            next(
                cell
                for cell in state(game)["legal_actions"]
                if game.task._env.grid[int(cell[0])][int(cell[2])] < 0
            )
        )
        assert (game.is_over(), game.met()) == (True, ())


@pytest.mark.parametrize(
    ("name", "move", "line"), [("connect-four", "0", "XXXO"), ("tic-tac-toe", None, "OOX")]
)
def test_the_opponent_blocks_a_line(name, move, line):
    with opened(name, 0) as game:
        for turn in range(len(line) - 1):
            game.act(move or str(turn))
        board = state(game)["board"]
        assert line == ("".join(row[0] for row in board[:1:-1]) if move else board[0])


def test_crafter_goes_the_same_way_through_the_night_however_often_it_is_looked_at():
    def creatures(looking):
        task, dice = SUITE["crafter"].make(0), Random(0)
        for step in range(250):
            task.act(dice.choice(("move_left", "move_right", "move_up", "move_down", "do")))
            if looking and not step % 20:
                task.image()
        return [(type(each), *each.pos) for each in task._env._world.objects]

    assert creatures(looking=True) == creatures(looking=False)


def test_listing_the_suite_imports_no_package_and_a_missing_one_is_named():
    code = (
        "import sys; from ch_ray.envs.catalog import open_environment, EnvSettings\n"
        "print({'textarena', 'reasoning_gym', 'minigrid', 'crafter', 'mujoco'} & {*sys.modules})\n"
        "sys.modules['textarena'] = None\n"
        "open_environment(EnvSettings(task='mastermind'))"
    )
    child = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert child.stdout == "set()\n"
    assert child.stderr.endswith(
        "UsageError: task=mastermind needs textarena: pip install '.[tasks]' in a clone.\n"
    )
