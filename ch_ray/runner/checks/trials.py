"""Tries each edit to a skill, once: the same edit at the same moment finds its verdict in the journal."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from ch_ray.agent.protocols import Clerk, Site, once
from ch_ray.envs.protocol import Observation, Place
from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import Skill
from ch_ray.harness.interface import misfit
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Refining, Refusal, Ruling, Tried
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.checks.calls import Moment, TrialCall, fresh_calls, past_calls
from ch_ray.refiner.checks.conduct import Showing
from ch_ray.refiner.checks.reach import callees, callers
from ch_ray.refiner.checks.trial import Trial
from ch_ray.refiner.revision import Proposal, Revision
from ch_ray.runner.checks.understudy import Understudy
from ch_ray.runner.settings import RunSettings
from ch_ray.sandbox.protocol import Script

_RECENT = 20
_CALLERS = 3


class _Horizon(NamedTuple):
    """All of the run that a trial may know. The agent may be playing on beyond it."""

    scope: str
    step: int
    moments: list[Moment]
    trodden: list[Place]
    observation: Observation


class Trials:
    """A `Reviser`, and the Refiner's `Examiner`."""

    name = "trial"

    def __init__(
        self,
        ledger: Ledger,
        clerk: Clerk,
        understudy: Understudy,
        look: Callable[[bool], Awaitable[Observation]],
        settings: RunSettings,
        *,
        can_copy: bool,
    ) -> None:
        self._ledger = ledger
        self._clerk = clerk
        self._understudy = understudy
        self._look = look
        self._settings = settings
        self._can_copy = can_copy
        self._followed = 0

    async def revise(self, proposal: Proposal) -> Revision:
        """What is left is tried again, since a skill may have needed one that was refused."""
        edits, refused = proposal.edits, list[Refusal]()
        while failed := await self.examine(proposal.harness, edits, proposal.brief):
            refused += failed
            edits = tuple(edit for edit in edits if edit.key not in dict(failed))
        return Revision(refused=tuple(refused))

    async def examine(self, before: Harness, edits: Sequence[Edit], brief: Refining | None) -> list[Refusal]:
        keys = [edit.key for edit in edits if _substance(before.get(edit.key)) != _substance(edit.entry)]
        if not keys:
            return []
        after, horizon, refused = before.apply(edits), await self._horizon(brief), []
        for key in keys:
            if calls := list(self._calls(key.id, after, horizon)):
                at = f"{horizon.scope}/trial/{_fingerprint(key, calls, before, after)}"
                tried = await once(self._clerk, at, partial(self._try, key, calls, before, after, horizon))
                refused += [Refusal(key, each.reason) for each in tried.rulings if each.verdict == "refused"]
        return refused

    async def _horizon(self, brief: Refining | None) -> _Horizon:
        ledger, last = self._ledger, brief.last if brief else self._ledger.steps
        steps = await self._clerk.history(max(last - _RECENT + 1, 1), last)
        observation = brief.observation if brief else await self._look(False)
        now = Moment(last + 1, steps[-1].presses if brief else ledger.presses, observation.place)
        earlier = (Moment(step.number, step.presses - len(step.inputs), step.place) for step in steps)
        # An example's args are of the map where it was written.
        moments = {
            each.presses: each for each in (*earlier, now) if each.place.location == now.place.location
        }
        count = self._settings.checks.snapshots if self._can_copy else 1
        return _Horizon(
            scope=f"refine/{brief.round}" if brief else f"step/{ledger.present_step}",
            step=brief.last if brief else ledger.present_step,
            moments=list(moments.values())[-count:],
            trodden=[place for step in steps for place in (step.place, *step.path)],
            observation=observation,
        )

    def _calls(self, name: str, after: Harness, horizon: _Horizon) -> Iterator[TrialCall]:
        """Its own, and those of the skills that run it."""

        def past(skill: Skill, *, failed: bool) -> list[TrialCall]:
            cases = self._ledger.docket.cases(skill.id, horizon.step)
            known = [case for case in cases if self._can_copy or case.seen]
            return past_calls(skill, known, self._settings.checks.cases, failed=failed)

        if (skill := after.skills.get(name)) and skill.code.strip():
            yield from (calls := [*past(skill, failed=False), *past(skill, failed=True)])
            # Where there are real args to go by, guessed ones add nothing.
            yield from (
                call
                for call in fresh_calls(skill, horizon.moments, horizon.trodden)
                if not (calls and call.guessed)
            )
        outer = (past(after.skills[each], failed=False) for each in callers(name, after.skills))
        for theirs in list(filter(None, outer))[:_CALLERS]:
            yield from (
                each._replace(label=f"the call of skill {each.skill} at step {each.step}") for each in theirs
            )

    async def _try(
        self, key: Key, calls: list[TrialCall], before: Harness, after: Harness, horizon: _Horizon, at: str
    ) -> Tried:
        trial = Trial(before, after, partial(self._perform, horizon), self._ledger.ground)
        fault = _misdeclared(after.skills.get(key.id)) or await trial.fault(calls)
        where = "in a copy of the game" if self._can_copy else "against the record"
        ruling = Ruling(
            step=horizon.step,
            key=key,
            check=self.name,
            verdict="refused" if fault else "passed",
            reason=f"{where}, {fault}" if fault else f"{trial.calls} call{'s' * (trial.calls != 1)} {where}",
        )
        return Tried(at=at, step=horizon.step, presses=trial.presses, rulings=(ruling,))

    async def _perform(self, horizon: _Horizon, call: TrialCall, harness: Harness) -> Showing:
        site = Site(call.case.at if call.case else f"trial/{call.presses}", "skill", 0, self._settings.seed)
        script = Script(name=call.skill, code=harness.skills[call.skill].code, args=call.args, seed=site.seed)
        if not self._can_copy:
            record = (call.case.seen, call.case.inputs) if call.case else ((horizon.observation,), ())
            return await self._understudy.recite(script, harness, *record)
        if (first := self._followed) < call.presses:
            await self._understudy.follow(first, self._ledger.inputs[first : call.presses])
            self._followed = max(self._followed, call.presses)
        return await self._understudy.perform(script, harness, call.presses)


def _substance(entry: object) -> object:
    """What a trial's verdict depends on. A new description needs none."""
    return (entry.code, entry.takes, entry.examples) if isinstance(entry, Skill) else None


def _misdeclared(skill: Skill | None) -> str | None:
    for number, example in enumerate(skill.examples if skill else (), 1):
        if skill and (fault := misfit(skill.takes, example.args)):
            return f"example {number} does not fit what it takes: {fault}"
    return None


def _fingerprint(key: Key, calls: Sequence[TrialCall], *harnesses: Harness) -> str:
    names = list(dict.fromkeys((key.id, *(call.skill for call in calls))))
    code = [
        [(name, _substance(each.skills[name])) for name in callees(names, each.skills)] for each in harnesses
    ]
    return sha256(repr((key, code, [(call.label, call.presses) for call in calls])).encode()).hexdigest()[:12]
