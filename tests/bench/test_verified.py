from ch_ray.bench.verified import FROZEN, compare
from ch_ray.journal.events import Milestone
from ch_ray.journal.ledger import Ledger


def ledger(trial_presses=0, **presses):
    run = Ledger()
    run.milestones = [Milestone(name=name, step=at, presses=at) for name, at in presses.items()]
    run.docket.trial_presses = trial_presses
    return run


def test_runs_are_compared_within_the_budget_on_the_milestones_that_both_reached():
    runs = {
        FROZEN: {7: ledger(out=5, odo=90, meadow=40, oil=120)},
        "verified": {7: ledger(11, out=6, odo=20, meadow=50, oil=70)},
    }
    table = compare(runs, presses=100).table().splitlines()
    assert table[-2:] == [
        "| frozen | 3 | 3 | 90 | 90 | 90 against 90 | 90 | 0 | 0 |",
        "| verified | 4 | 4 | 50 | 90 | 50 against 90 | 61 | 0 | 0 |",
    ]
