import pickle

from ch_ray.envs.protocol import Place
from ch_ray.harness.edits import Key
from ch_ray.journal.docket import KEPT_CASES
from ch_ray.journal.events import Called, Outcome, Played, Refining
from ch_ray.journal.ledger import Ledger
from ch_ray.models.protocol import Call

CALL = Call(id="", name="run_skill", arguments="{}")
PLAYED = Played(start=Place("Home"), inputs=("A",), places=(Place("Home"),), state_hash="")


def call_at(ledger, steps, *, ok=True):
    outcome = Outcome(text="", ok=ok, used=Key("skill", "go"), played=PLAYED)
    for ledger.steps in steps:
        ledger.docket.add(Called(at="", role="agent", call=CALL, outcome=outcome), ledger)


def test_a_skills_old_calls_are_forgotten_but_not_its_last_failure():
    ledger = Ledger()
    call_at(ledger, [1], ok=False)
    call_at(ledger, range(2, 200))
    early = len(pickle.dumps(ledger.docket))
    call_at(ledger, range(200, 2001))
    assert len(pickle.dumps(ledger.docket)) < 1.5 * early
    assert [case.step for case in ledger.docket.cases("go", 2000)] == [1, *range(2001 - KEPT_CASES, 2001)]


def test_a_refinement_under_way_sees_the_same_calls_however_far_the_agent_plays_on():
    ledger = Ledger()
    call_at(ledger, range(1, 151))
    ledger.pending[1], seen = Refining.model_construct(last=150), ledger.docket.cases("go", 150)
    call_at(ledger, range(151, 1000))
    assert ledger.docket.cases("go", 150) == seen != []
