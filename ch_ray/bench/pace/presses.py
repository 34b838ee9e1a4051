"""What a press costs beside the bare emulator: as a step of its own, and from inside a skill."""

import random
import tempfile
from pathlib import Path
from typing import Literal

from ch_ray.bench.pace.bare import bare_ms
from ch_ray.bench.pace.timed import BUTTONS, NO_REFINEMENT, Instant, Timed, settings_for
from ch_ray.envs.protocol import Observation
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.launch import open_cluster
from ch_ray.values import JsonObject, Value

_WANDER = f"""\
import random

for _ in range(args["presses"]):
    tools["press_buttons"](buttons=[random.choice({BUTTONS})])
    result = tools["get_map_data"]()["player"]
"""


class PressResult(Value):
    ratio: float
    ms: float
    """Of a press through ch_ray."""
    bare_ms: float
    frames_a_press: float
    presses: int


class _Wanderer(Instant):
    """Writes a skill, and then runs it at every step."""

    def __init__(self, presses: int) -> None:
        self._presses = presses
        self._written = False

    def see(self, ledger: Ledger, observation: Observation) -> None:
        self._written = bool(ledger.lineage.current.skills)

    def calls(self, dice: random.Random) -> list[tuple[str, JsonObject]]:
        skill: JsonObject = {"id": "wander", "name": "Wander", "description": "At random.", "code": _WANDER}
        write: JsonObject = {"action": "add", "entries": [skill]}
        run: JsonObject = {"skill_id": "wander", "args": {"presses": self._presses}}
        return [("process_skill", write)] * (not self._written) + [("run_skill", run)]


def bench_step(steps: int = 2000, cluster: Literal["local", "inline"] = "local") -> PressResult:
    """A step of one press, against the same frames and a PNG from Pillow."""
    return _measure(Instant(), steps, 1, cluster, png=True)


def bench_skill(
    calls: int = 40, presses: int = 100, cluster: Literal["local", "inline"] = "local"
) -> PressResult:
    """A press and a map read, with their share of the step that runs the skill, against the same frames."""
    if not 1 <= presses <= 1000:
        raise UsageError("presses is from 1 to 1,000, the most that one call of a skill may make.")
    return _measure(_Wanderer(presses), calls, presses, cluster, png=False)


def _measure(model: Instant, steps: int, each: int, cluster: str, *, png: bool) -> PressResult:
    """The first steps, which import and compile, are left out on both sides."""
    if steps < 1:
        raise UsageError("There must be at least one step to measure.")
    warm = steps // 20 + 1
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch))
        settings = settings_for(folder, NO_REFINEMENT, f"limits.steps={warm + steps}", f"cluster={cluster}")
        with open_cluster(settings) as actors:
            readings = actors.work(Timed(folder, settings, model))
        inputs = read_run(folder).inputs
    if readings is None or len(inputs) != (warm + steps) * each:
        raise RunError(f"The run made {len(inputs):,} presses, and not {(warm + steps) * each:,}.")
    ms = readings.mean_ms(warm + 1, warm + steps) / each
    floor, frames = bare_ms(settings, inputs, warm * each, png=png)
    return PressResult(
        ratio=round(ms / floor, 2),
        ms=round(ms, 2),
        bare_ms=round(floor, 2),
        frames_a_press=round(frames, 1),
        presses=steps * each,
    )
