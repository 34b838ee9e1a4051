"""Chooses what the Evolver is shown of tasks, and what the host holds a world against."""

from collections.abc import Mapping, Sequence

from ch_ray.harness.value import Harness
from ch_ray.runner.together import all_of
from ch_ray.trinity.evolver import Sample
from ch_ray.trinity.explorer import Explorer, Purpose
from ch_ray.trinity.records import Tally
from ch_ray.trinity.worlds.design import Specimen

_ACTIONS_IN = 2


async def samples_of(
    explorer: Explorer, harness: Harness, tasks: Sequence[str], purpose: Purpose, most: int
) -> dict[str, Sample]:
    """About `most` episodes in all, and at least one of each task: its worst, and then its best."""

    async def sample(task: str) -> Sample:
        results = await explorer.play(harness, [task], purpose)
        played = await explorer.transcripts(results)
        opening = played[0].actions[:-1][:_ACTIONS_IN] if played and not results[0].failure else ()
        ranked = sorted(played, key=lambda each: each.result.score)
        chosen = [*ranked[:1], *reversed(ranked[1:])][: max(most // len(tasks), 1)]
        return Sample(await explorer.glimpse(task, purpose, opening), Tally.of(results), chosen)

    return dict(zip(tasks, await all_of(map(sample, tasks)), strict=True))


async def specimens_of(explorer: Explorer, harness: Harness, tasks: Mapping[str, Sample]) -> list[Specimen]:
    """Of every episode that the Evolver may have read."""

    async def specimen(task: str) -> Specimen:
        played = await explorer.transcripts(await explorer.play(harness, [task], "training"))
        return Specimen(
            task=task,
            observations=tuple(each.opening for each in played),
            solutions=tuple(each.actions for each in played if each.result.completed),
            state=tasks[task].glimpse.observation.state,
        )

    return await all_of(map(specimen, tasks))
