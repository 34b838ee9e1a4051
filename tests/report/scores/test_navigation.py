import random
from contextlib import closing

import pytest

from ch_ray.agent.settings import AgentSettings
from ch_ray.agent.tools.base import Rules
from ch_ray.envs.games.lantern import open_lantern
from ch_ray.envs.games.lantern.oracles.solver import Solver
from ch_ray.envs.games.oracles.routes import STEPS
from ch_ray.envs.games.reader import Area, Door, Sprite
from ch_ray.envs.protocol import Place
from ch_ray.envs.settings import EnvSettings
from ch_ray.harness.edits import Commit, Edit
from ch_ray.harness.entries import Memory, Skill
from ch_ray.harness.lineage import Lineage
from ch_ray.harness.settings import HarnessSettings
from ch_ray.harness.shipped import shipped
from ch_ray.report.scores.cases import Case, warp_to_warp
from ch_ray.report.scores.course import Course
from ch_ray.report.scores.navigation import LIMITS, Examiner, candidates
from ch_ray.sandbox.sandbox import Sandbox

YARD = Area(
    "Yard",
    rows=("D###", "....", "↓↓↓.", "....", "D###"),
    doors=(Door(0, 0, "North"), Door(0, 4, "South")),
    sprites=(),
)
# Down is a jump and the door: 2 presses. Up is 3 right, 2 up, 3 left and the door: 9.
DOWN = Case(YARD, Place("Yard", 0, 1), Place("Yard", 0, 4))
UP = Case(YARD, Place("Yard", 0, 3), Place("Yard", 0, 0))
AROUND = ["RIGHT"] * 3 + ["UP"] * 2 + ["LEFT"] * 3 + ["UP"]


def walker(down, up):
    return f"x = args['x']\ntools['press_buttons'](buttons={down} if args.get('y') else {up})"


def lineage_of(*commits):
    lineage = Lineage()
    for step, entries in enumerate(commits):
        commit = Commit(base=lineage.number, edits=tuple(map(Edit.put, entries)), author="agent", step=step)
        lineage.publish(lineage.propose(commit, HarnessSettings()))
    return lineage


@pytest.fixture(scope="module")
def game():
    with closing(open_lantern(EnvSettings())[0]) as game:
        yield game


@pytest.fixture(scope="module")
def score(game):
    # No skill here sleeps, and a busy machine must not pass for one that does.
    limits = LIMITS.model_copy(update={"seconds": 120})
    with closing(Sandbox(limits)) as sandbox:

        def score(code, *memories, cases=(DOWN, UP), view="full"):
            (candidate,) = candidates(lineage_of([Skill(id="walk", code=code), *memories]))
            return Examiner(sandbox, Rules(game.spec, AgentSettings(), limits), view, cases).score(candidate)

        yield score


def measures(score):
    return score.reached, score.distance_left, score.extra_presses, score.errors


def test_the_shortest_ways_score_as_dijkstra(score):
    assert measures(score(walker(["DOWN", "DOWN"], AROUND))) == (2, 0, 0, 0)


def test_extra_presses_count_bumps_and_waits_but_nothing_after_the_door(score):
    scored = score(walker(["LEFT", "WAIT", "DOWN", "DOWN", "A", "A"], ["UP", *AROUND]))
    assert measures(scored) == pytest.approx((2, 0, 3 / 11, 0))


def test_distance_left_is_dijkstras_from_where_the_skill_stopped(score):
    assert measures(score(walker(["DOWN", "DOWN"], AROUND[:4]))) == pytest.approx((1, 5 / 11, 0, 0))
    assert measures(score(walker(["RIGHT"], ["UP"]))) == pytest.approx((0, 12 / 11, None, 0))


def test_the_wrong_door_ends_a_case(score):
    assert measures(score(walker(["UP", "DOWN", "DOWN"], ["DOWN", *AROUND]))) == (0, 1, None, 0)


def test_a_skill_that_presses_for_ever_is_stopped_and_has_not_failed(score):
    code = "args['x'], args['y']\nwhile True: tools['press_buttons'](buttons=['A'])"
    assert measures(score(code)) == (0, 1, None, 0)


def test_a_skill_that_does_not_compile_or_raises_is_scored_with_its_error(score):
    assert "SyntaxError" in score(walker(["DOWN"], ["UP"]) + "(").first_error
    scored = score(walker(["DOWN"], ["UP"]) + "\n1 / 0")
    assert measures(scored) == pytest.approx((0, 10 / 11, None, 2))
    assert "ZeroDivisionError" in scored.first_error


def test_a_skill_has_the_memories_of_its_version_afresh_in_each_case(score):
    code = (
        "args['target_x'], args['target_y']\n"
        "way = tools['process_memory'](action='read', entries=['way'])['results'][0]['entry']['content']\n"
        "tools['process_memory'](action='delete', entries=['way'])\n"
        "tools['press_buttons'](buttons=way.split())"
    )
    assert score(code, Memory(id="way", content="DOWN DOWN"), cases=(DOWN, DOWN)).reached == 2


def test_a_skill_is_shown_no_more_than_the_runs_view(score):
    lane = Area("Lane", ("." * 9 + "D",), (Door(9, 0, "East"),), ())
    code = "args['x'], args['y']\nif tools['get_map_data']()['warps']: tools['press_buttons'](['RIGHT'] * 9)"
    cases = [Case(lane, Place("Lane", 0, 0), Place("Lane", 9, 0))]
    assert [score(code, cases=cases, view=view).reached for view in ("full", "local")] == [1, 0]


def test_a_person_lengthens_dijkstras_way():
    area = YARD._replace(sprites=(Sprite(0, 3, "N", "child", "down"),), rows=(*YARD.rows[:4], "#D##"))
    assert Case(area, DOWN.start, Place("Yard", 1, 4)).distance(DOWN.start) == 3
    assert Case(area, DOWN.start, Place("Yard", 0, 3)).distance(DOWN.start) is None


def test_each_change_to_a_navigation_skills_code_is_a_version_and_other_skills_are_passed_over():
    walk = Skill(id="walk", code=walker(["UP"], ["UP"]))
    lineage = lineage_of(
        [walk, Skill(id="mash", code="tools['press_buttons'](buttons=['A'] * args['x'])")],
        [walk.model_copy(update={"description": "Walks."}), Skill(id="look", code="args['x'], args['y']")],
        [walk.model_copy(update={"code": walker(["DOWN"], ["UP"])})],
    )
    assert [(each.skill.id, each.version.number) for each in candidates(lineage)] == [
        ("walk", 0),
        ("walk", 2),
    ]


def test_the_experts_walk_is_dijkstras_on_every_case_and_arrives_under_the_local_view_too(score, game):
    cases, code = warp_to_warp(game.reader.atlas), shipped("expert", "lantern").harness.skills["go_to"].code
    assert {"Cinder Road", "Hushwood", "Lower Deep"} <= {case.area.name for case in cases}
    assert measures(score(code, cases=cases)) == (len(cases), 0, 0, 0)
    local = score(code, cases=cases, view="local")
    assert (local.reached, local.errors) == (len(cases), 0)
    assert local.extra_presses > 0


def test_a_course_moves_the_player_as_the_cartridge_does():
    game, _ = open_lantern(EnvSettings(view="local"))
    with closing(game):
        solver, dice, jumps = Solver(game.reader), random.Random(0), 0
        while "Lamp Oil" not in game.reader.scene().bag or game.reader.scene().text:
            game.act(solver.button())
        area, start, snapshot = game.reader.area(), game.place(), game.snapshot()
        for _ in range(10):
            game.restore(snapshot)
            course = Course(Case(area, start, start), "local", budget=1000)
            for button in dice.choices(list(STEPS), k=25):
                before = game.place()
                game.act(button)
                if game.place().location != area.name:
                    break
                course.act(button)
                jumps += game.place().y - before.y == 2
                assert course.look(False).map == game.observe(frame=False).map
        assert jumps
