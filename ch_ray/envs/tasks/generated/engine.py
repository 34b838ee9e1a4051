"""A world as the host sees it: it is sent seeds and actions, and says what came of them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from ch_ray.envs.tasks.generated.rules import Rules
from ch_ray.envs.tasks.generated.world import World, WorldError
from ch_ray.sandbox.protocol import Script
from ch_ray.sandbox.sandbox import Sandbox
from ch_ray.values import Json, JsonObject, Value, explain

T = TypeVar("T")

_FILE = "world.py"
_LAUNCH = 'exec(compile(args["inside"], "inside", "exec")); result = serve(args)'
_LAUNCH_FRAME = re.compile(rf'  File "{_FILE}", line 1, in <module>\n(    .*\n)*')


class CrashError(WorldError):
    """The world's code raised, or passed a limit of the sandbox."""


class Trip(Value):
    """One episode, from its start. It stops where it is won or lost, or its budget is spent."""

    seed: int
    budget: int
    actions: tuple[str, ...] = ()
    then: Literal["wander", "solve", "try"] | None = None
    """After the actions: play on at random; ask for a route; or ask, and forgive an exception."""
    watched: Literal["last", "throughout"] | None = None


class View(Value):
    text: str = Field(max_length=20_000)
    brief: str | None = Field(max_length=20_000)
    state: JsonObject
    feedback: str = Field(max_length=20_000)
    refused: bool
    won: bool
    lost: bool


class Outcome(Value):
    actions: tuple[str, ...]
    objections: tuple[str, ...]
    """The first action that was refused or not listed as legal, if any."""
    won: bool
    lost: bool
    view: View | None
    """The last, if it was watched."""
    digest: str
    """Of every view, if it was watched throughout."""
    route: tuple[str, ...]
    """What the world claims will win from there."""


class _Declared(Value):
    missing: tuple[str, ...]
    rules: JsonObject


_DECLARED, _RULES, _OUTCOMES = TypeAdapter(_Declared), TypeAdapter(Rules), TypeAdapter(list[Outcome])


class Engine:
    """Every call is a new confined process, which keeps nothing. Each raises `WorldError`."""

    def __init__(self, world: World, sandbox: Sandbox) -> None:
        self.world, self._sandbox = world, sandbox
        declared = _read(_DECLARED, self._call(None, (), 0))
        if declared.missing:
            raise WorldError(f"it lacks {', '.join(f'{name}()' for name in declared.missing)}")
        self.rules = _read(_RULES, declared.rules)

    def play(self, trips: Iterable[Trip], pool: Sequence[str] = (), entropy: int = 0) -> list[Outcome]:
        """A wanderer draws on `pool` where no actions are listed as legal. `entropy` should not matter."""
        sent: list[Json] = [trip.model_dump(mode="json") for trip in trips]
        outcomes = _read(_OUTCOMES, self._call(sent, pool, entropy))
        if len(outcomes) != len(sent):
            raise CrashError("it did not play the episodes that it was given")
        return outcomes

    def _call(self, trips: Json, pool: Sequence[str], entropy: int) -> Json:
        args: JsonObject = {"inside": _inside(), "file": _FILE, "text": self.world.text}
        args |= {"level": {**self.world.level}, "trips": trips, "pool": [*pool]}
        verdict = self._sandbox.run(Script(name=_FILE, code=_LAUNCH, args=args, seed=entropy), {})
        if verdict.error or verdict.result is None:
            raise CrashError(_LAUNCH_FRAME.sub("", verdict.error or "it called exit()", count=1))
        return verdict.result


def _read(shape: TypeAdapter[T], value: Json) -> T:
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        raise WorldError(explain(error)) from None


@cache
def _inside() -> str:
    return Path(__file__).with_name("inside.py").read_text(encoding="utf-8")
