"""Puts the judges and the teachers at their posts."""

from contextlib import AsyncExitStack

from ch_ray.colearn.lane import Ground
from ch_ray.colearn.oracles import OracleJudge, OracleTeacher
from ch_ray.colearn.settings import StaffSettings
from ch_ray.colearn.staff import ModelJudge, ModelTeacher
from ch_ray.colearn.windows import Judge, Teacher
from ch_ray.models.protocol import Reply, Request
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.casting import cast_model
from ch_ray.runner.crew import Crew
from ch_ray.runner.settings import OutageSettings
from ch_ray.runner.till import Till


class Faculty:
    """All that needs closing goes on the stack."""

    def __init__(
        self, ground: Ground, tills: dict[str, Till], outage: OutageSettings, stack: AsyncExitStack
    ) -> None:
        """Those that it opens are added to `tills`."""
        self._tills = tills
        self._ground = ground
        self._outage = outage
        self._stack = stack

    async def judges(self, count: int) -> list[Judge]:
        settings, crew = self._ground.settings.judge, self._ground.crew
        till = await self._till("judge", settings, borrowed=False)
        return [
            await self._stack.enter_async_context(crew.place("PRM", ModelJudge, settings, till))
            if till
            else await self._stack.enter_async_context(crew.place("PRM", OracleJudge, settings))
            for _ in range(count)
        ]

    async def teachers(self, count: int) -> list[Teacher]:
        training, crew = self._ground.settings, self._ground.crew
        settings = training.teacher
        till = await self._till(
            "teacher", settings, borrowed=settings.student and training.colearn.take_turns
        )
        samples = settings.alternatives if training.train.loss == "distill" else 0
        return [
            await self._stack.enter_async_context(
                crew.place("Teacher", ModelTeacher, settings, till, samples)
            )
            if till
            else await self._stack.enter_async_context(crew.place("Teacher", OracleTeacher, settings))
            for _ in range(count)
        ]

    async def _till(self, who: str, settings: StaffSettings, *, borrowed: bool) -> Till | None:
        if settings.model is None:
            return None
        folder, crew, stack, till = self._ground.folder, self._ground.crew, self._stack, Till(who)
        model = _Borrowed(settings.model, crew) if borrowed else None
        await till.open(folder, settings.model, self._outage, crew, stack, usd=settings.usd, model=model)
        self._tills[who] = till
        return stack.enter_context(crew.lend(till))


class _Borrowed:
    """The student's weights, held only for each call, so that they can leave the GPU for the Learner."""

    def __init__(self, settings: ModelSettings, crew: Crew) -> None:
        self._settings = settings
        self._crew = crew

    async def reply(self, request: Request) -> Reply:
        async with AsyncExitStack() as stack:
            return await (await cast_model(self._settings, self._crew, stack)).reply(request)

    async def close(self) -> None:
        """It holds nothing."""
