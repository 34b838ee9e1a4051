from contextlib import closing, suppress
from functools import cache

import pytest

from ch_ray import api
from ch_ray.bench.server import ScriptedServer
from ch_ray.envs.games.lantern import open_lantern
from ch_ray.envs.games.lantern.oracles.solver import Solver
from ch_ray.envs.protocol import IllegalActionError, Landmark, Observation, Place
from ch_ray.envs.settings import EnvSettings
from ch_ray.envs.tasks.hanoi import Hanoi
from ch_ray.journal.events import Called, Outcome, Played
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Call
from ch_ray.refiner.model_free.memories import remember
from ch_ray.refiner.model_free.trail import Trail
from ch_ray.settings import read_settings
from tests.playing import Run, call, press, scripted, served

RULES = ("refiner.model_free=true", "refiner.warmup=1", "refiner.timing.enabled=true")
CHEAP = ("model.vision=false", "model.context_tokens=256", "agent.recap=0", "agent.tools=[press_buttons]")


@cache
def solution(goal):
    game, progress = open_lantern(EnvSettings())
    with closing(game):
        solver, buttons = Solver(game.reader), []
        while goal not in progress.met():
            buttons.append(solver.button())
            game.act(buttons[-1])
    return buttons


@pytest.fixture(scope="module")
def first_act(tmp_path_factory):
    """The solver's presses, one a step."""
    buttons, out = solution("opened_gate"), tmp_path_factory.mktemp("rules") / "run"
    with ScriptedServer(scripted(*map(press, buttons))) as server:
        api.run(
            *served(server),
            "cluster=inline",
            f"out={out}",
            *RULES,
            *CHEAP,
            "refiner.tidy.enabled=true",
            f"limits.steps={len(buttons)}",
        )
    return Run(out, server.requests)


def test_it_asks_no_model_and_remembers_doors_and_dialogue(first_act):
    assert not first_act.asked("refiner")
    memories = first_act.harness.memories.values()
    doors = {(each.location, each.tags[1]): each.coordinates for each in memories if "door" in each.tags}
    assert doors["Tallow", "to:Odo's Workshop"] == (6, 7)
    assert {("Home", "to:Tallow"), ("Moth Meadow", "to:Tallow")} < {*doors}
    reward, errand = sorted((each for each in memories if "who:Odo" in each.tags), key=lambda m: m.content)
    assert '"Wick! I dropped my oil in Moth Meadow' in errand.content
    assert errand.content.endswith('Fetch it, would you?"')
    assert reward.content.endswith("You got the Hill Key.")
    assert "spent" not in errand.tags + reward.tags


def test_a_find_leads_back_to_whoever_asked_for_it_until_that_is_done(first_act):
    found, rewarded = (each.step for each in first_act.ledger.milestones[3:5])
    lineage, steps = first_act.ledger.lineage, first_act.steps
    memories = lineage.at(steps[found + 4].harness_version).memories
    assert memories["lead"].content.startswith("Go to Odo at")
    odo = next(each for each in memories.values() if "who:Odo" in each.tags)
    assert (memories["lead"].location, memories["lead"].coordinates) == (odo.location, odo.coordinates)
    assert "in Moth Meadow, then the door at (6,7) in Tallow." in memories["lead"].content
    later = lineage.at(steps[rewarded + 6].harness_version).memories
    assert "Go to Odo" not in getattr(later.get("lead"), "content", "")


def test_a_direction_given_indoors_is_for_the_town_until_it_has_served(first_act):
    edits = (edit for version in first_act.ledger.lineage.versions for edit in version.edits)
    bearings = [
        edit.entry and (edit.entry.location, edit.entry.tags[1]) for edit in edits if edit.key.id == "bearing"
    ]
    assert bearings[:3] == [("Tallow", "west"), None, ("Tallow", "north")]


def test_every_edit_cites_steps_that_were_played(first_act):
    for version in first_act.ledger.lineage.versions[1:]:
        for edit in version.edits:
            cited = edit.reason.rpartition("(step ")[2].strip(").").split(", ")
            assert all(1 <= int(step) <= version.step for step in cited)


def test_a_walk_made_twice_becomes_a_macro_that_walks_it_without_the_detours(play):
    out, to_odo = len(solution("left_home")), solution("met_lamplighter")
    game, _ = open_lantern(EnvSettings())
    with closing(game):
        places = [game.act(button) or game.place() for button in to_odo]
    inside = next(at for at, place in enumerate(places) if place.location == "Odo's Workshop")
    across = to_odo[out : inside + 1]
    opposite = {"UP": "DOWN", "DOWN": "UP", "LEFT": "RIGHT", "RIGHT": "LEFT"}
    back = ["DOWN", *(opposite[button] for button in reversed(across[:-1]))]
    detour = [across[0], opposite[across[0]]]
    name = f"walk_tallow_{places[out - 1].x}_{places[out - 1].y}_to_odos_workshop"
    there_and_back = [press(*detour, *across), press(*back, "UP", "DOWN")]
    script = scripted(press(*to_odo[:out]), *there_and_back * 2, call("run_skill", skill_id=name))
    run = play(script, *RULES[:2], "refiner.every=1", "limits.steps=6")
    assert 'result = {"arrived": true}' in run.outcome(6).text
    assert list(run.outcome(6).played.inputs) == across


def test_a_wall_that_is_walked_into_again_and_again_is_a_dead_end(play):
    script = scripted(press(*solution("left_home")), press("LEFT"), *[press("UP")] * 3)
    run = play(script, *RULES[:2], "refiner.every=2", "limits.steps=5")
    [wall] = (each for each in run.harness.memories.values() if "blocked" in each.tags)
    assert wall.coordinates == (run.ledger.place.x, run.ledger.place.y - 1)


def test_a_room_that_gave_nothing_is_a_dead_end_once_all_in_it_was_tried():
    def dead_ends(*inside):
        steps = walked(("UP", Place("Shed", 1, 2)), *inside, ("DOWN", Place("Town", 0, 0)))
        now = Observation(place=Place("Town", 0, 0), text="", brief="", state={})
        edits = remember(Trail(steps, now), steps, 1, {})
        return [edit.entry.content for edit in edits if "dead end" in edit.entry.tags]

    assert dead_ends() == []
    assert dead_ends(("A", Place("Shed", 1, 2), "Meow."), ("A", Place("Shed", 1, 2))) == [
        "Shed, behind the door at (0,0) in Town, is a dead end: nothing came of it."
    ]


def walked(*moves):
    """Each move is a button, where it leads, and any text that it brings. A cat sits in the shed."""
    steps, here, text = [], Place("Town", 0, 0), ""
    for number, (button, there, *words) in enumerate(moves, 1):
        outcome = Outcome(
            text="", played=Played(start=here, inputs=(button,), places=(there,), state_hash="")
        )
        called = Called(at="", role="agent", call=Call(id="", name="", arguments=""), outcome=outcome)
        seen = (Landmark("cat", Place("Shed", 1, 1)),) * (here.location == "Shed")
        sight = f"Location: {here.location}, facing up\nMap, x=0"
        steps.append(Step(number, here, sight, text, seen, 0, number, calls=[called]))
        here, text = there, "".join(words)
    return steps


@pytest.mark.parametrize(("seed", "gets_on"), [(1, True), (0, False)])
def test_in_a_task_it_notes_what_is_refused_and_makes_a_macro_of_what_gets_on(play, seed, gets_on):
    hanoi, moves = Hanoi(seed), ["A A"] * 3
    # The one legal move between each pair of pegs in turn solves some positions, and circles in others.
    for pair in ["A C", "A B", "B C"] * 8:
        for move in (pair, pair[::-1]):
            with suppress(IllegalActionError):
                hanoi.act(move)
                moves.append(move)
                break
    script, last = scripted(*(call("act", action=move) for move in moves)), len(moves) - 1
    instance = ("task=hanoi", f"seed={seed}", f"world={seed}")
    run = play(script, *instance, RULES[0], *CHEAP, f"refiner.warmup={last}", f"limits.steps={last}")
    [rule] = run.harness.memories.values()
    assert "keep being refused: An action is two different pegs" in rule.content
    assert len(run.harness.skills) == gets_on
    for macro in run.harness.skills.values():
        actions = macro.description.removeprefix("Does ").partition(", and stops")[0]
        assert ", ".join(moves).count(actions) >= 2
        assert repr(actions.split(", ")) in macro.code


def test_it_needs_no_model_unless_one_is_named_for_it():
    assert "refiner" not in read_settings(["refiner.model_free=true"]).roles
    assert "refiner" in read_settings(["refiner.model_free=true", "refiner.model=tiny"]).roles
