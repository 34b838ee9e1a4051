"""Induces the tree: first what each training task demands, and then one catalogue for them all."""

from collections import Counter
from collections.abc import Mapping

from pydantic import BaseModel, Field

from ch_ray.agent.templates import render
from ch_ray.errors import RunError
from ch_ray.runner.together import all_of
from ch_ray.trinity.asking import Asker, consult
from ch_ray.trinity.evolver import Sample
from ch_ray.trinity.records import Citation
from ch_ray.trinity.settings import EvolverSettings
from ch_ray.trinity.transcripts import miscited, state_text
from ch_ray.trinity.tree import ROOT, Capability, Outline

_DEEPEST = 3


class Analysis(BaseModel):
    """Say what this task demands."""

    demands: list[str] = Field(min_length=1, max_length=6, description="Each in a sentence, the chief first.")
    evidence: list[Citation]


class Ability(BaseModel):
    key: Capability = Field(description="One word, in lower case.")
    description: str = Field(min_length=1, description="By which a new task can be matched to it.")
    tasks: list[str] = Field(min_length=1, description="Those that need it.")


class Catalogue(BaseModel):
    """List the capabilities that these tasks need."""

    capabilities: list[Ability]


async def induce(
    model: Asker, name: str, samples: Mapping[str, Sample], settings: EvolverSettings
) -> Outline:
    """Raises `RunError` if the model gives no catalogue that holds."""
    system = render(__package__, "analyst", terse=False, deepest=_DEEPEST)

    async def analyse(task: str) -> Analysis | None:
        async def objection(answer: Analysis) -> str | None:
            return miscited(answer.evidence, sample.transcripts)

        sample = samples[task]
        values = {"name": task, "sample": sample, "steps": settings.steps, "state_text": state_text}
        text = render(__package__, "sample", terse=False, **values)
        return await consult(model, f"tree/task/{task}", system, text, Analysis, objection, settings.attempts)

    async def objection(answer: Catalogue) -> str | None:
        keys = [ROOT, *(each.key for each in answer.capabilities)]
        named = Counter(task for each in answer.capabilities for task in set(each.tasks))
        if twice := [key for key, count in Counter(keys).items() if count > 1]:
            return f"The key {twice[0]} is taken."
        if strays := sorted(set(named) - set(samples)):
            return f"There is no task {strays[0]!r}."
        odd = [task for task in samples if not 0 < named[task] <= _DEEPEST]
        return f"Give {', '.join(odd)} from 1 to {_DEEPEST} capabilities." if odd else None

    analyses = dict(zip(samples, await all_of(map(analyse, samples)), strict=True))
    text = render(__package__, "catalogue", terse=False, samples=samples, analyses=analyses)
    found = await consult(model, "tree/catalogue", system, text, Catalogue, objection, settings.attempts)
    if found is None:
        raise RunError(
            f"{name} gave no catalogue of capabilities that holds. Raise evolver.attempts, or give "
            "trinity.tree a YAML file or `suite`."
        )
    # The widest come first, so that most tasks share a parent.
    ranked = sorted(found.capabilities, key=lambda each: (-len(set(each.tasks)), each.key))
    return Outline(
        about=f"Model-made: induced by {name} from {len(samples)} training tasks.",
        capabilities={each.key: each.description for each in ranked},
        tasks={task: tuple(each.key for each in ranked if task in each.tasks) for task in samples},
    )
