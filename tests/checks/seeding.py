"""Runs in Lantern's first room, where the player starts at (7,3) with free cells to the left and below."""

from ch_ray.models.protocol import Assistant
from tests.playing import DONE, call, pass_of

ROOM = ("world=1", "sandbox.cpu_seconds=2", "sandbox.presses=60", "refiner.every=99")
STEP = 'tools["press_buttons"](buttons=[args["way"]])\nresult = {"moved": True}'


def edit(kind, action, reasoning="As step 1 shows.", /, **entry):
    return call(f"process_{kind}", action=action, entries=[entry], reasoning=reasoning)


def run_skill(name, **args):
    return call("run_skill", skill_id=name, args=args)


def writes(name, *replies):
    """A Refiner that sends these replies in that pass."""

    def refiner(request):
        _, this, turn = pass_of(request)
        return replies[turn - 1] if this == name and turn <= len(replies) else DONE

    return refiner


def verdicts(run):
    return [(str(each.key), each.check, each.verdict) for each in run.ledger.docket.rulings]


def says(text):
    return Assistant(text=text)
