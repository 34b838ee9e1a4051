from contextlib import closing
from dataclasses import replace

from ch_ray.envs.games.lantern import open_lantern
from ch_ray.envs.games.lantern.oracles.solver import Solver
from ch_ray.envs.settings import EnvSettings
from ch_ray.journal.events import Called, Outcome, Played, Refining
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Call
from ch_ray.refiner.signatures import defeat_in
from tests.playing import press, scripted
from tests.refiner.test_model_free import CHEAP, solution

TIMELY = (*CHEAP, "refiner.timing.enabled=true", "refiner.warmup=1")


def rounds(run):
    return [(each.first, each.last, each.cause) for each in run.events if isinstance(each, Refining)]


def test_it_refines_in_a_new_area_waits_while_all_goes_well_and_comes_back_for_a_stall(play):
    script = scripted(*map(press, solution("met_lamplighter")[:17]), then=press("WAIT"))
    timing = ("refiner.every=4", "refiner.timing.slowest=3", "refiner.timing.stall=2", "refiner.timing.gap=1")
    assert rounds(play(script, *TIMELY, *timing, "limits.steps=24")) == [
        (1, 1, "The warm-up is over."),
        (2, 5, "The player has come to a new area: Tallow."),
        (6, 17, "All has gone well for 12 steps."),
        (18, 19, "Nothing new has been found since step 17."),
        (20, 23, "Still nothing new has been found since step 17."),
    ]


def test_a_defeat_is_noticed_on_screen_and_behind_a_skill():
    game, _ = open_lantern(EnvSettings(world=4))
    with closing(game):
        solver, steps = Solver(game.reader), []
        while not game.reader.scene().battle:
            game.act(solver.button())
        # Only ever the first move, which is the weakest.
        while "All is dark" not in "".join(step.screen_text for step in steps[-4:-3]):
            seen, scene = game.observe(frame=False), game.reader.scene()
            button = "A" if scene.battle else solver.button()
            game.act(button)
            played = Played(start=seen.place, inputs=(button,), places=(game.place(),), state_hash="")
            call = Called(
                at="",
                role="agent",
                call=Call(id="", name="", arguments=""),
                outcome=Outcome(text="", played=played),
            )
            steps.append(
                Step(len(steps) + 1, seen.place, seen.text, seen.screen_text, (), 0, 0, calls=[call])
            )
            assert len(steps) < 400
    lost = defeat_in(steps)
    assert len(steps) - 8 < lost < len(steps)
    assert defeat_in(steps[: lost - 1]) is None
    whole_fight = replace(steps[0], calls=[call for step in steps[:-1] for call in step.calls])
    assert defeat_in([whole_fight, steps[-1]]) == 1
