"""One trial of one edit to a skill."""

from collections.abc import Awaitable, Callable, Sequence

from ch_ray.harness.interface import mismatch
from ch_ray.harness.value import Harness
from ch_ray.journal.ground import Ground
from ch_ray.refiner.checks.calls import TrialCall
from ch_ray.refiner.checks.conduct import Pair, Showing, misconduct
from ch_ray.refiner.checks.disclosure import Slip, disclose

Perform = Callable[[TrialCall, Harness], Awaitable[Showing]]

_NEVER_THE_ARGS = ("limit", "NameError", "SyntaxError", "IndentationError", "ModuleNotFoundError")


class Trial:
    def __init__(self, before: Harness, after: Harness, perform: Perform, ground: Ground) -> None:
        self.presses = 0
        self.calls = 0
        self._before = before
        self._after = after
        self._perform = perform
        self._ground = ground

    async def fault(self, calls: Sequence[TrialCall]) -> str | None:
        """Why the skill fails these calls, in words that tell nothing of the game."""
        ran: list[Pair] = []
        declined: list[str] = []
        unmended: list[str] = []
        for call in calls:
            new = await self._run(call, self._after)
            self.calls += 1
            if new.off_record:
                continue
            if new.error is None:
                ran.append(Pair(call, new, None if _as_before(call, new) else await self._control(call)))
                continue
            slip = disclose(new.error, call.skill, self._after.skills)
            words = f"it {slip.words} on {call.label}"
            if call.case and not call.case.ok:
                unmended += [] if slip.deliberate else [words]
            elif slip.deliberate and not call.case:
                declined += [] if call.guessed else [words]
            elif not await self._is_excused(call, slip):
                return words
        if unmended and not any(call.case and not call.case.ok for call, _, _ in ran):
            return unmended[0]
        if declined and not ran:
            return declined[0]
        return self._unmet_example(ran) or misconduct(ran, self._ground)

    async def _is_excused(self, call: TrialCall, slip: Slip) -> bool:
        if call.guessed and slip.kind not in _NEVER_THE_ARGS:
            return True
        # An old example may be of another place, where the present version fails too.
        old = self._before.skills.get(call.skill)
        if not (old and old.code.strip()) or (call.example and call.example not in old.examples):
            return False
        return (await self._run(call, self._before)).error is not None

    def _unmet_example(self, ran: Sequence[Pair]) -> str | None:
        """A result depends on the moment, so it is enough to give it from one."""
        for call, _, _ in ran:
            if (example := call.example) is None or example.result is None:
                continue
            tries = [pair for pair in ran if pair.call.example is example]
            if any(not mismatch(example.result, new.result) for _, new, _ in tries):
                continue
            known = (old := self._before.skills.get(call.skill)) is not None and example in old.examples
            if not known or any(old and not mismatch(example.result, old.result) for _, _, old in tries):
                return f"it did not give the result of {call.label.partition(',')[0]}"
        return None

    async def _control(self, call: TrialCall) -> Showing | None:
        old = self._before.skills.get(call.skill)
        if not (old and old.code.strip()) or (call.case and not call.case.ok):
            return None
        showing = await self._run(call, self._before)
        return None if showing.error or showing.off_record else showing

    async def _run(self, call: TrialCall, harness: Harness) -> Showing:
        showing = await self._perform(call, harness)
        # Moves that are read from a record are pressed nowhere.
        self.presses += len(showing.played.inputs) if showing.played.state_hash else 0
        return showing


def _as_before(call: TrialCall, showing: Showing) -> bool:
    return call.case is not None and call.case.ok and showing.played.inputs == call.case.inputs
