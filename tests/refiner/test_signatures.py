from ch_ray.envs.protocol import Landmark, Place
from ch_ray.journal.events import Called, Objective, Outcome, Played
from ch_ray.journal.ground import Ground
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Call
from ch_ray.refiner.signatures import find_failures


def failures(moves, landmarks=(), objectives=(), strict=False):
    """Of a window with one press a step, each given as the button and the place that it leads to."""
    ground, here, window = Ground(), Place("Town", 0, 0), []
    for number, (button, there) in enumerate(moves, 1):
        played = Played(start=here, inputs=(button,), places=(there,), state_hash="")
        called = Called(
            at="",
            role="agent",
            call=Call(id="", name="press_buttons", arguments=""),
            outcome=Outcome(text="", played=played),
        )
        window.append(Step(number, here, str(here), "", tuple(landmarks), 0, number, calls=[called]))
        ground.see(here, "", number)
        ground.cover(played, number)
        here = there
    return {
        (failure.kind, failure.subject): failure.detail
        for failure in find_failures(window, objectives, ground, strict=strict)
    }


def east(*xs):
    return [("RIGHT", Place("Town", x, 0)) for x in xs]


def test_steady_progress_shows_no_failure():
    assert failures(east(*range(1, 20)), objectives=[Objective(text="Go east", since=5)]) == {}


def test_going_there_and_back_once_is_no_loop_but_pacing_is():
    assert failures(east(1, 2, 3, 4, 5, 6, 5, 4)) == {}
    assert (
        failures(east(1, 2, 1, 2, 1, 2, 1))["navigation loop", "circling in Town"]
        == "Town (1,0) was entered 4 times."
    )


def test_walking_into_a_wall_is_a_loop_and_a_stall():
    assert failures(east(1, 1, 1, 1, 1, 1)) == {
        ("navigation loop", "stuck at Town (1,0)"): "Nothing changed at Town (1,0) from step 2 to 6.",
        ("stalled objective", "nothing new"): "No new place or text has been found since step 1.",
    }


def test_an_objective_as_old_as_the_window_has_stalled():
    assert [*failures(east(1, 2, 3), objectives=[Objective(text="Find Odo", since=1)])] == [
        ("stalled objective", "Find Odo")
    ]


def test_only_what_was_never_tried_is_missed():
    seen = [
        Landmark(kind, Place("Town", x, 1))
        for kind, x in (("person", 1), ("door", 2), ("sign", 4), ("door", 6))
    ]
    moves = [*east(1), ("A", Place("Town", 1, 0)), *east(2, 3, 4, 5, 6), ("DOWN", Place("Shop", 3, 3))]
    assert failures(moves, seen) == {
        ("missed exploration", "Town"): "Seen in Town but never tried: door (2,1), sign (4,1)."
    }


def test_strictly_nothing_is_a_failure_once_the_player_is_getting_on():
    paced, door = east(1, 2, 1, 2, 1, 2, 1, 2, 1), [Landmark("door", Place("Town", 9, 9))]
    goals, onward = [Objective(text="Find Odo", since=1)], east(2, 3, 4)
    assert len(failures(paced + onward, door, goals)) == 3
    assert failures(paced + onward, door, goals, strict=True) == {}
    assert failures(paced, door, goals, strict=True).keys() == failures(paced, door, goals).keys()
