"""What a press costs beside the bare emulator: as a step of its own, and from inside a skill."""

import random
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from ch_ray.bench.hosted import Place
from ch_ray.bench.pace.bare import bare_ms
from ch_ray.bench.pace.timed import Instant, Timed, instant_settings
from ch_ray.bench.worlds import solving
from ch_ray.envs.games.lantern import open_lantern
from ch_ray.envs.protocol import Observation
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.launch import open_cluster
from ch_ray.values import JsonObject, Value

_WALK = """\
for button in args["buttons"]:
    tools["press_buttons"](buttons=[button])
    result = tools["get_map_data"]()["player"]
"""


class PressResult(Value):
    ratio: float
    ms: float
    """Of a press through ch_ray."""
    bare_ms: float
    frames_a_press: float
    presses: int


class _Presser(Instant):
    """Takes a route, so many buttons at a step."""

    def __init__(self, route: Sequence[str], each: int) -> None:
        self._route, self._each, self._done = route, each, 0

    def see(self, ledger: Ledger, observation: Observation) -> None:
        self._done = ledger.presses

    @property
    def _next(self) -> JsonObject:
        return {"buttons": [*self._route[self._done : self._done + self._each]]}

    def calls(self, dice: random.Random) -> list[tuple[str, JsonObject]]:
        return [("press_buttons", self._next)]


class _Walker(_Presser):
    """The same, through a skill that it writes first."""

    def calls(self, dice: random.Random) -> list[tuple[str, JsonObject]]:
        skill: JsonObject = {"id": "walk", "name": "Walk", "description": "Takes a route.", "code": _WALK}
        write: JsonObject = {"action": "add", "entries": [skill]}
        run: JsonObject = {"skill_id": "walk", "args": self._next}
        return [("process_skill", write)] * (not self._done) + [("run_skill", run)]


def bench_step(steps: int = 2000, cluster: Place = "local") -> PressResult:
    """A step of one press, against the same frames and a PNG from Pillow."""
    return _measure(_Presser, steps, 1, cluster, png=True)


def bench_skill(calls: int = 8, presses: int = 250, cluster: Place = "local") -> PressResult:
    """A press and a map read, with their share of the step that runs the skill, against the same frames."""
    if not 1 <= presses <= 1000:
        raise UsageError("presses is from 1 to 1,000, the most that one call of a skill may make.")
    return _measure(_Walker, calls, presses, cluster, png=False)


def _measure(
    player: Callable[[Sequence[str], int], Instant], steps: int, each: int, cluster: str, *, png: bool
) -> PressResult:
    """On the solver's route through the game. The first steps, which import and compile, are left out."""
    if steps < 1:
        raise UsageError("There must be at least one step to measure.")
    warm = steps // 20 + 1
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch))
        settings = instant_settings(folder, warm + steps, "refiner.warmup=1000000", f"cluster={cluster}")
        wanted = (warm + steps) * each
        with closing(open_lantern(settings)[0]) as game:
            route = list(islice(solving(game), wanted))
        if len(route) < wanted:
            raise UsageError(f"That takes {wanted:,} presses, and the game is won after {len(route):,}.")
        with open_cluster(settings) as actors:
            readings = actors.work(Timed(folder, settings, player(route, each)))
        if readings is None or read_run(folder).inputs != route:
            raise RunError("The run did not take the whole of its route.")
    ms = readings.mean_ms(warm + 1, warm + steps) / each
    floor, frames = bare_ms(settings, route, warm * each, png=png)
    return PressResult(
        ratio=round(ms / floor, 2),
        ms=round(ms, 2),
        bare_ms=round(floor, 2),
        frames_a_press=round(frames, 1),
        presses=steps * each,
    )
