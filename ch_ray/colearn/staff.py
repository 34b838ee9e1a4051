"""Any model as judge and as teacher. It reads a window as plain text, so no provider's history is needed."""

import asyncio
import json
from collections.abc import Callable
from statistics import fmean
from typing import Generic, Literal, TypeVar

from jsonschema import Draft202012Validator
from pydantic import BaseModel

from ch_ray.agent.templates import render
from ch_ray.colearn.lessons import Alternative
from ch_ray.colearn.settings import JudgeSettings, StaffSettings, TeacherSettings
from ch_ray.colearn.windows import Judgement, Label, Window
from ch_ray.models.history import parse_object
from ch_ray.models.protocol import Assistant, Reply, Request, User
from ch_ray.refiner import rubric
from ch_ray.runner.till import Till
from ch_ray.values import JsonObject

S = TypeVar("S", bound=StaffSettings)
T = TypeVar("T")


class _Staff(Generic[S]):
    def __init__(self, settings: S, till: Till) -> None:
        assert settings.model
        self._settings = settings
        self._vision = settings.model.vision
        self._till = till
        self._room = asyncio.Semaphore(settings.at_once)

    async def close(self) -> None:
        """The till is its owner's to close."""

    async def _ask(self, at: str, request: Request, read: Callable[[Reply], T | None]) -> T | None:
        async with self._room:
            for attempt in range(self._settings.tries):
                reply = await self._till.ask(f"{at}/{attempt}", request.model_copy(update={"seed": attempt}))
                if reply is None:
                    break
                if (answer := read(reply)) is not None:
                    return answer
        return None


class _Preference(BaseModel):
    better: Literal["A", "B", "tie"]


class ModelJudge(_Staff[JudgeSettings]):
    async def score(self, window: Window) -> Judgement | None:
        at = f"score/{window.source.folder.name}/{window.last}"
        if self._settings.form == "rubric":
            return await self._mark(at, window)
        second, first = await asyncio.gather(self._compare(at, window, "B"), self._compare(at, window, "A"))
        # One order alone has the bias that the pair cancels.
        if first is None or second is None:
            return None
        return Judgement(fmean([first, second]), {"later_first": first, "later_second": second})

    async def _mark(self, at: str, window: Window) -> Judgement | None:
        after = window.moments[-1].after
        frame = after.frame if self._vision else None
        request = rubric.ask(window.steps, window.before(window.first), window.spec, after.text, frame)
        marks = await self._ask(at, request, rubric.read)
        return Judgement(marks.score(self._settings.weights), marks.parts) if marks else None

    async def _compare(self, at: str, window: Window, later: str) -> float | None:
        """1 if the later state is preferred when it is shown under that letter."""
        sights = [window.moments[0].before, window.moments[-1].after]
        messages = tuple(
            User(text=f"# State {letter}\n{sight.text}", image=sight.frame if self._vision else None)
            for letter, sight in zip("AB", sights if later == "B" else sights[::-1], strict=True)
        )
        system = render(
            __package__, "pairwise", terse=False, spec=window.spec, earlier=window.before(window.first)
        )
        request = Request(system=system, messages=messages)
        said = await self._ask(f"{at}/{later}", request, lambda reply: rubric.answer_in(reply, _Preference))
        return None if said is None else 0.5 if said.better == "tie" else float(said.better == later)


class ModelTeacher(_Staff[TeacherSettings]):
    def __init__(self, settings: TeacherSettings, till: Till, alternatives: int) -> None:
        super().__init__(settings, till)
        self._alternatives = alternatives

    async def relabel(self, window: Window, steps: list[int]) -> list[Label | None]:
        return await asyncio.gather(*(self._label(window, step) for step in steps))

    async def _label(self, window: Window, step: int) -> Label | None:
        moment, theirs = window.moment(step), window.moment(step).request
        told = next(each.text for each in reversed(theirs.messages) if isinstance(each, User))
        text = render(
            __package__, "teacher", terse=False, moment=moment, earlier=window.before(step), told=told
        )
        request = Request(
            system=render(__package__, "teacher.system", terse=False, spec=window.spec, system=theirs.system),
            tools=theirs.tools,
            messages=(User(text=text, image=moment.before.frame if self._vision else None),),
            must_call=True,
            adapter=window.source.adapter if self._settings.student else None,
            alternatives=self._alternatives,
        )
        at = f"label/{window.source.folder.name}/{step}"
        return await self._ask(at, request, lambda reply: label_in(reply, request))


def label_in(reply: Reply, request: Request) -> Label | None:
    if reply.flaw or not (message := as_lesson(reply.message, request)):
        return None
    usable = [(each, share) for said, share in reply.alternatives if (each := as_lesson(said, request))]
    whole = sum(share for _, share in usable)
    return Label(message, tuple(Alternative(each, share / whole) for each, share in usable))


def as_lesson(reply: Assistant, request: Request) -> Assistant | None:
    """The reply as the student would spell it. None unless it has calls, and each fits its tool."""
    schemas, calls = {tool.name: tool.parameters for tool in request.tools}, []
    for index, call in enumerate(reply.calls):
        arguments = parse_object(call.arguments or "{}")
        if call.name not in schemas or arguments is None or not _fits(arguments, schemas[call.name]):
            return None
        calls.append(call.model_copy(update={"id": f"call_{index}", "arguments": json.dumps(arguments)}))
    return Assistant(text=reply.text, calls=tuple(calls)) if calls else None


def _fits(arguments: JsonObject, schema: JsonObject) -> bool:
    return bool(Draft202012Validator(schema).is_valid(arguments))
