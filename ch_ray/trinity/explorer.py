"""The Explorer: the frozen model, which plays worlds and tasks, and distils task skills."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel, Field

from ch_ray.agent.templates import render
from ch_ray.envs.protocol import Observation, Spec
from ch_ray.envs.tasks.generated import World
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Prompt
from ch_ray.harness.value import Harness
from ch_ray.runner.crew import Crew
from ch_ray.runner.stage import Stage
from ch_ray.runner.together import all_of
from ch_ray.trinity.archive import Plan
from ch_ray.trinity.asking import Asker, consult
from ch_ray.trinity.episodes import Episodes
from ch_ray.trinity.records import Result
from ch_ray.trinity.transcripts import Transcript, read_transcript

Purpose = Literal["training", "screening", "learning", "preparation", "evaluation"]

_SEEDS = 1000
"""Of each purpose."""
_CHARACTERS_A_TOKEN = 2


class Glimpse(NamedTuple):
    """What anyone may see of an instance."""

    spec: Spec
    observation: Observation

    @property
    def words(self) -> str:
        return f"{self.spec.goal}\n{self.spec.guide}\n{self.observation.text}"


class TaskSkill(BaseModel):
    """Write down how to do well at this task."""

    advice: str = Field(max_length=4000, description="It must hold for every instance.")


class Explorer:
    def __init__(
        self, plan: Plan, episodes: Episodes, crew: Crew, model: Asker | None, scratch: Path
    ) -> None:
        self._plan, self._episodes, self._crew = plan, episodes, crew
        self._model = model
        self._scratch = scratch
        self._tasks = plan.train | plan.unseen

    @property
    def description(self) -> str:
        """For those who build worlds and modules for it."""
        run = self._plan.explorer
        return render(__package__, "explorer", terse=False, run=run, model=run.model)

    def seeds(self, purpose: Purpose) -> range:
        """They begin at 1,000, which leaves the small ones fresh for `ch trinity eval`."""
        kinds = get_args(Purpose)
        first = (self._plan.explorer.seed * len(kinds) + kinds.index(purpose) + 1) * _SEEDS
        return range(first, first + getattr(self._plan.settings.explorer, purpose))

    async def play(self, harness: Harness, tasks: Iterable[str], purpose: Purpose) -> list[Result]:
        result, seeds = self._episodes.result, self.seeds(purpose)
        return await all_of(
            result(harness, name, self._tasks[name], seed) for name in tasks for seed in seeds
        )

    async def practise(self, harness: Harness, world: World, purpose: Purpose) -> list[Result]:
        return await self.play(harness, [self.enter(world)], purpose)

    def enter(self, world: World) -> str:
        """The name by which it can be played like a task."""
        name = f"world-{world.id}"
        if name not in self._tasks:
            (file := self._scratch / f"{world.id}.py").write_text(world.text, "utf-8")
            self._tasks[name] = f"world:{file}"
        return name

    async def glimpse(self, task: str, purpose: Purpose, after: Sequence[str] = ()) -> Glimpse:
        """Of its first instance, at the start or after these actions."""
        settings = self._plan.run_of(self._tasks[task], self.seeds(purpose)[0])
        async with self._crew.place("Emulator", Stage, settings, None) as stage:
            spec = (await stage.setup()).spec
            # What cannot be repeated may be a real robot.
            if after and spec.repeatable:
                await stage.act(after)
            return Glimpse(spec, await stage.look(True))

    async def transcripts(self, results: Iterable[Result]) -> list[Transcript]:
        """Of those that the checker scored."""
        folders = [(self._episodes.folder_of(each), each) for each in results if not each.failure]
        return [await folder.slow_io(read_transcript, folder, each) for folder, each in folders]

    async def distil(self, harness: Harness, task: str) -> tuple[str, list[Result]]:
        """A task skill, and the preparation episodes that it comes from. It is empty if none was written."""
        results = await self.play(harness, [task], "preparation")
        played = sorted(await self.transcripts(results), key=lambda each: -each.result.score)
        if not (self._model and played):
            return "", results
        room = self._plan.explorer.model.context_tokens * _CHARACTERS_A_TOKEN
        shown = "\n\n".join(each.shown(self._plan.settings.evolver.steps) for each in played)[:room]
        goal = (await self.glimpse(task, "preparation")).spec.goal
        system = render(__package__, "distil", terse=False, goal=goal)
        skill = await consult(self._model, f"skill/{task}/{harness.hash}", system, shown, TaskSkill, None, 1)
        return skill.advice.strip() if skill else "", results


def with_skill(harness: Harness, skill: str) -> Harness:
    """It comes first, since a terse model is sent only the start of the prompt."""
    return harness.apply([Edit.put(Prompt(text=f"{skill}\n\n{harness.prompt}"))]) if skill else harness
