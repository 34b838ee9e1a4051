"""Lantern's oracle as judge and as teacher. It is privileged: it knows the whole map and the whole story."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from typing import TypeVar

from ch_ray.colearn.lessons import Alternative
from ch_ray.colearn.settings import JudgeSettings, TeacherSettings
from ch_ray.colearn.shadow import Shadow, pressing
from ch_ray.colearn.windows import Judgement, Label, Source, Window
from ch_ray.envs.games.lantern.oracles.guide import Advice
from ch_ray.journal.ledger import Ledger
from ch_ray.refiner.rubric import Marks
from ch_ray.runner.continuity import ROM
from ch_ray.runner.kept import opening

T = TypeVar("T")


class _Oracle:
    """Follows the present run of each lane, on one thread."""

    def __init__(self) -> None:
        self._shadows: dict[str, tuple[str, Shadow]] = {}
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="oracle")

    async def close(self) -> None:
        def close() -> None:
            for _, shadow in self._shadows.values():
                shadow.close()

        await self._do(close)
        self._thread.shutdown()

    async def _do(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(work))

    def _shadow(self, source: Source) -> Shadow:
        lane, folder = source.lane, source.folder
        if lane in self._shadows and self._shadows[lane][0] != folder.name:
            self._shadows.pop(lane)[1].close()
        if lane not in self._shadows:
            start = opening(folder, Ledger(), source.settings)._replace(rom=folder.get(ROM))
            self._shadows[lane] = folder.name, Shadow(start)
        return self._shadows[lane][1]


class OracleJudge(_Oracle):
    def __init__(self, settings: JudgeSettings) -> None:
        super().__init__()
        self._settings = settings

    async def score(self, window: Window) -> Judgement:
        return await self._do(lambda: self._score(window))

    def _score(self, window: Window) -> Judgement:
        shadow, before, after = (
            self._shadow(window.source),
            window.moments[0].before,
            window.moments[-1].after,
        )
        advice = [shadow.advice_at(window.inputs, at) for at in range(before.presses, after.presses + 1)]
        shadow.confirm(after.presses, after.state_hash)
        pressed = window.inputs[before.presses :]
        agreed = fmean([button in best.buttons for button, best in zip(pressed, advice, strict=False)] or [0])
        progress = _later_is_better(advice[0], advice[-1], agreed)
        if self._settings.form == "pairwise":
            return Judgement(progress, {"progress": progress})
        formed = fmean(any(call.outcome.ok for call in step.own_calls) for step in window.steps)
        # It cannot read, so it takes the reasoning to be as good as the action that came of it.
        marks = Marks(progress=progress, action=agreed, reasoning=agreed, format=formed)
        return Judgement(marks.score(self._settings.weights), marks.parts)


def _later_is_better(before: Advice, after: Advice, agreed: float) -> float:
    """1, 0.5 for a tie, or 0. Where no distance tells, as in a talk or a fight, the buttons do."""
    if after.errands != before.errands:
        return float(after.errands > before.errands)
    if before.purpose and before.purpose == after.purpose:
        return 0.5 if after.distance == before.distance else float(after.distance < before.distance)
    return 1.0 if agreed == 1 else 0.5


class OracleTeacher(_Oracle):
    def __init__(self, settings: TeacherSettings) -> None:
        super().__init__()
        self._settings = settings

    async def relabel(self, window: Window, steps: list[int]) -> list[Label | None]:
        return await self._do(lambda: [self._label(window, step) for step in steps])

    def _label(self, window: Window, step: int) -> Label | None:
        shadow, sight = self._shadow(window.source), window.moment(step).before
        shadow.seek(window.inputs, sight.presses, sight.state_hash)
        if self._settings.within_sight and shadow.goal_is_unseen():
            return None
        if not (buttons := shadow.buttons(window.source.settings.oracle_buttons)):
            return None
        best = shadow.advise().buttons if len(buttons) == 1 else ()
        return Label(pressing(buttons), tuple(Alternative(pressing([each]), 1 / len(best)) for each in best))
