from contextlib import closing
from importlib.resources import files
from typing import get_args

import pytest

from ch_ray.envs.tasks.generated import World
from ch_ray.sandbox.sandbox import Sandbox
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.trinity.worlds.audit import RefusalError, audit
from ch_ray.trinity.worlds.design import AuditSettings, Flaw, Specimen
from ch_ray.trinity.worlds.likeness import copied
from ch_ray.trinity.worlds.shapes import misshapen
from tests.trinity.worlds.samples import BAD, CODE, DESIGN, GOOD, LAYOUT, MAZE, SPECIMENS, changed


@pytest.fixture(scope="module")
def judge():
    with closing(Sandbox(SandboxSettings())) as sandbox:

        def judge(text, design=DESIGN, specimens=SPECIMENS, **settings):
            try:
                effort = audit(World.read(text), design, specimens, AuditSettings(**settings), sandbox)
            except RefusalError as refusal:
                return refusal.check, str(refusal)
            return None, str(effort)

        yield judge


@pytest.mark.parametrize("text", [GOOD, CODE, MAZE], ids=["dial", "code", "maze"])
def test_a_good_world_passes(judge, text):
    assert judge(text, DESIGN.model_copy(update={"state_keys": ()}), random_episodes=60)[0] is None


def test_the_world_that_the_creator_is_shown_passes(judge):
    example = files("ch_ray.trinity.worlds").joinpath("prompts/example.txt").read_text()
    assert judge(example, DESIGN.model_copy(update={"state_keys": ("weights", "history")}))[0] is None


@pytest.mark.parametrize("check", get_args(Flaw))
def test_each_kind_of_bad_world_is_refused_by_name(judge, check):
    assert judge(BAD[check])[0] == check


@pytest.mark.parametrize(
    ("text", "check", "words"),
    [
        (changed("BUDGET = 10", "BUDGET = 3"), "winning", "over BUDGET"),
        (changed('["up" if gap', '["UP" if gap'), "winning", "not an action that the world declares"),
        (changed('{"text": text,', '{"text": text, "legal_actions": ["up"],'), "winning", "legal_actions"),
        (changed("rng.randint(10, 40)", "random.Random().randint(10, 40)"), "determinism", "seed 0"),
        (changed('"higher"', '"lower"'), "axes", "not harder when lower"),
        (
            changed('level["distance"]', '2 + 0 * len(rng.randbytes(4 * level["distance"]))'),
            "axes",
            "not harder",
        ),
        (changed("rng.randint(10, 40)", '9 // (6 - level["distance"])'), "axes", "ZeroDivisionError"),
    ],
    ids=["long", "undeclared", "unlisted", "unseeded", "backwards", "stirring", "broken-end"],
)
def test_a_refusal_says_what_to_mend(judge, text, check, words):
    found, reason = judge(text, random_episodes=40)
    assert found == check
    assert words in reason


def test_state_that_a_real_tasks_module_could_not_read_is_refused(judge):
    text = changed('{"text": text,', '{"text": text, "probes": [[1, 2]] * state["turns"],')
    design = DESIGN.model_copy(update={"state_keys": ("dial", "probes: each guess and its result")})
    real = Specimen(task="real", state={"dial": 2.5, "probes": [{"guess": "secret"}]})
    reason = "In observe(), probes is a list of lists of numbers, where real tasks give a list of objects."
    assert judge(text, design, [real]) == ("state", reason)


@pytest.mark.parametrize(
    ("own", "real", "fits"),
    [
        ([3, 4], [{"x": 3, "y": 4}], False),
        ([["#", "."]], [["#."]], False),
        (["#.", 7], [["#."]], False),
        ("3", [3], False),
        ([3, 4], [{"x": 3, "y": 4}, [0.5]], True),
        ([], [["#."]], True),
        (["#."], [[]], True),
        (None, [3], True),
        (3, [None], True),
    ],
)
def test_a_shape_fits_if_any_real_task_may_give_it(own, real, fits):
    assert (misshapen("key", [{"key": own}], [{"key": each} for each in real]) is None) == fits


QUESTION = "Ann says that Bob lies, and Bob says that Cy and Ann are of one kind. Who tells the truth?"
BOARD = "#####\n#...#\n#...#\n#...#\n#####"
REAL = [
    Specimen(task="real", observations=(LAYOUT, QUESTION, BOARD), solutions=(("N", "E", "E", "S"), ("N",)))
]
TURNED = "\n".join(map(" ".join, zip(*LAYOUT.replace("#", "W").split(), strict=True)))


@pytest.mark.parametrize(
    ("code", "seen", "route", "seeds", "what"),
    [
        ("", TURNED, "", 5, "layout"),
        (repr(LAYOUT.split()), "", "", 5, "layout"),
        ("", f"Riddle: {QUESTION.upper()}", "", 5, "wording"),
        ("", "", "nees", 5, "solution"),
        ("", LAYOUT, "nees", 1, None),
        ("", BOARD, "n", 10, None),
    ],
    ids=["disguised", "in-code", "wording", "solution", "coincidence", "commonplace"],
)
def test_a_copy_is_told_from_a_coincidence(code, seen, route, seeds, what):
    others = 10 - seeds
    assert copied(code, [seen] * seeds + ["x"] * others, [route] * seeds + ["x"] * others, REAL) == what
