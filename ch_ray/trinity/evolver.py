"""The Evolver: it names what is missing, designs a world that drills it, and changes one module at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from ch_ray.agent.modules.examination import fault
from ch_ray.agent.modules.workshop import Workshop
from ch_ray.agent.templates import render
from ch_ray.envs.tasks.generated import World
from ch_ray.harness.checks import check
from ch_ray.harness.edits import Edit, EditError
from ch_ray.harness.entries import Module
from ch_ray.harness.text import from_text, to_text
from ch_ray.harness.value import Harness
from ch_ray.refiner.tidy.likeness import code_shape
from ch_ray.runner.settings import RunSettings
from ch_ray.trinity.asking import Asker, consult
from ch_ray.trinity.explorer import Glimpse
from ch_ray.trinity.records import Change, Citation, Tally
from ch_ray.trinity.settings import EvolverSettings
from ch_ray.trinity.transcripts import Transcript, miscited, state_text
from ch_ray.trinity.tree import Node
from ch_ray.trinity.worlds.design import Design
from ch_ray.values import explain, nearest

_EXAMPLES = range(2, 7)


class Sample(NamedTuple):
    """A training task or a world, as the Evolver is shown it."""

    glimpse: Glimpse
    """A few actions in, so that its state shows what a module will get."""
    tally: Tally
    transcripts: Sequence[Transcript]


class Drill(NamedTuple):
    """A world that was admitted."""

    world: World
    missing: str
    """The diagnosis that it was built for."""


class Case(NamedTuple):
    """All that the Evolver knows of a node."""

    node: Node
    harness: Harness
    tasks: Mapping[str, Sample]
    past: Sequence[Change]

    @property
    def transcripts(self) -> list[Transcript]:
        return [each for sample in self.tasks.values() for each in sample.transcripts]


class Diagnosis(BaseModel):
    """Name the capability whose lack costs most."""

    missing: str = Field(description="What the Explorer cannot do, in a sentence or two. Empty if nothing.")
    evidence: list[Citation] = []
    design: Design | None = Field(None, description="A new world that drills it.")
    reuse: str | None = Field(None, description="Or else the id of a world that is listed.")


class ModuleChange(BaseModel):
    """Install one module, or replace the one that has this id."""

    id: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$", description="In lower case, with underscores.")
    file: str = Field(
        description="The whole file: front matter, and then code. Empty if no change would help."
    )
    reason: str = Field(min_length=1, description="Why this will help.")
    evidence: list[Citation] = []

    @property
    def module(self) -> Module:
        """Raises `ValueError`."""
        entry = from_text("module", self.id, self.file)
        assert isinstance(entry, Module)
        return entry.model_copy(update={"id": self.id, "source": "evolver", "pinned": False, "origin": ""})


class Evolver:
    def __init__(self, model: Asker, settings: EvolverSettings, run: RunSettings, explorer: str) -> None:
        self._model, self._settings, self._run = model, settings, run
        self._system = render(__package__, "evolver", terse=False, explorer=explorer, agent=run.agent)

    async def diagnose(
        self,
        at: str,
        case: Case,
        worlds: Mapping[str, Drill] | None,
        unfit: Callable[[World], Awaitable[str | None]],
    ) -> Diagnosis | None:
        """`worlds` are those that it may reuse, and None where no world is wanted."""

        async def objection(answer: Diagnosis) -> str | None:
            if not answer.missing.strip():
                return None
            if cause := miscited(answer.evidence, case.transcripts):
                return cause
            if worlds is None or (answer.design and not answer.reuse):
                return None
            if answer.design or not answer.reuse:
                return "Give either a design or a world to reuse."
            if answer.reuse not in worlds:
                return f"There is no world {answer.reuse!r}.{nearest(answer.reuse, worlds)}"
            return await unfit(worlds[answer.reuse].world)

        text = self._render("diagnose", case, worlds=worlds)
        return await consult(
            self._model, at, self._system, text, Diagnosis, objection, self._settings.attempts
        )

    async def propose(self, at: str, case: Case, missing: str) -> ModuleChange | None:
        """Unless its file is empty, its examples have run and its evidence is real."""

        async def objection(answer: ModuleChange) -> str | None:
            if not answer.file.strip():
                return None
            if cause := miscited(answer.evidence, case.transcripts):
                return cause
            cause = await asyncio.to_thread(self._fault, answer, case.harness)
            return cause and f"The module is refused: {cause}."

        text, attempts = self._render("change", case, missing=missing), self._settings.attempts
        return await consult(self._model, at, self._system, text, ModuleChange, objection, attempts)

    def _render(self, name: str, case: Case, **values: object) -> str:
        values |= {"steps": self._settings.steps, "state_text": state_text, "to_text": to_text}
        return render(__package__, name, terse=False, case=case, **values)

    def _fault(self, answer: ModuleChange, harness: Harness) -> str | None:
        # It is frozen only for the Explorer.
        limits = self._run.harness.model_copy(update={"frozen": False})
        try:
            edit = Edit.put(module := answer.module)
            check(edit, "refiner", harness, harness.apply([edit]), limits)
        except ValidationError as error:
            return explain(error)
        except (ValueError, EditError) as error:
            return str(error)
        distinct = {each.model_dump_json() for each in module.examples}
        if len(distinct) not in _EXAMPLES:
            return f"it needs from {_EXAMPLES[0]} to {_EXAMPLES[-1]} different worked examples"
        with closing(Workshop(self._run.sandbox, self._run.agent)) as workshop:
            if cause := fault(module, workshop):
                return cause
        if twin := next((each for each in harness.modules.values() if _work(each) == _work(module)), None):
            return "it changes nothing" if twin.id == module.id else f"it is {twin.id} under another name"
        return None


def _work(module: Module) -> object:
    """All that bears on play. Comments, layout and the names of variables do not."""
    about = module.model_dump(
        include={"module_class", "needs", "takes", "replaces_observation", "importance"}
    )
    return about, module.prompt.split(), code_shape(module.code)
