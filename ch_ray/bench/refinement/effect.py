"""What an edit does when nothing checks it, by the milestones, which no check can see."""

from typing import Literal

from ch_ray.journal.ledger import Ledger

_CLEARLY = 1.25

Effect = Literal["harmful", "good", "neither"]


def effect_of(edited: Ledger, unedited: Ledger, step: int, presses: int) -> Effect:
    """Harmful if the last milestone that it reached, or the first that it did not, takes a quarter more
    presses or steps from the edit on. Good if it takes fewer of one, and no more of the other."""
    got = {milestone.name: milestone for milestone in edited.milestones}
    ahead = [milestone for milestone in unedited.milestones if milestone.step > step]
    reached = [
        (
            (got[each.name].presses - presses) / (each.presses - presses),
            (got[each.name].step - step) / (each.step - step),
        )
        for each in ahead
        if each.name in got
    ][-1:]
    # Of one that it has not reached, what it has spent so far is a lower bound.
    missed = [
        (
            (edited.presses - presses) / (each.presses - presses),
            (edited.steps + 1 - step) / (each.step - step),
        )
        for each in ahead
        if each.name not in got
    ][:1]
    worst = max(ratio for ratios in (*reached, *missed) for ratio in ratios)
    if worst >= _CLEARLY:
        return "harmful"
    return "good" if reached and min(reached[0]) < 1 and worst <= 1 else "neither"
