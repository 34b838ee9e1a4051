"""The weights that every student of a folder starts from."""

import asyncio
from collections.abc import Callable

from ch_ray.colearn.board import DEMONSTRATIONS, WARM_UP
from ch_ray.colearn.demonstrator import coaching_for
from ch_ray.colearn.job import Colearning
from ch_ray.colearn.lane import Ground, sit
from ch_ray.colearn.learner import Learner
from ch_ray.colearn.shelf import Shelf
from ch_ray.colearn.warmup.stages import BACKUPS, warm_up
from ch_ray.journal.roster import member_folder
from ch_ray.models.adapters import find_adapter
from ch_ray.runner.together import together
from ch_ray.runner.weights import Weights


async def first_weights(
    job: Colearning, ground: Ground, shelf: Shelf, learner: Learner, say: Callable[[str], None]
) -> Weights | None:
    """The warm-up's, or else `model.adapter`. None is the base model. Raises `HaltedError`."""
    settings, student = ground.settings, job.settings
    if not settings.warms_up:
        if not (path := student.model.adapter):
            return None
        adapter = await asyncio.to_thread(find_adapter, path, student.model.name)
        return Weights(0, adapter, adapter.folder)
    if not await shelf.fetch(WARM_UP):
        runs = (*settings.warmup.runs, *await _demonstrate(job, ground, say))
        home = WARM_UP.rpartition("/")[0]
        await warm_up(
            student,
            settings.warmup.model_copy(update={"runs": runs}),
            str(shelf.local(home)),
            learner,
            lambda news: say(f"warming up: {news}"),
            shelf.backup(home),
        )
        await shelf.store(WARM_UP, *(f"{home}/{name}" for name in BACKUPS))
    return shelf.weights(WARM_UP, 0)


async def _demonstrate(job: Colearning, ground: Ground, say: Callable[[str], None]) -> list[str]:
    home = job.folder.child(DEMONSTRATIONS)
    async with together() as group:
        for name, run in job.demonstrations.items():
            say("the oracle is playing")
            group.create_task(sit(ground, run, member_folder(home, name), coaching_for(run)))
    return [str(member_folder(home, name)) for name in job.demonstrations]
