"""How soon the commands answer, and a run makes its first step."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from ch_ray.bench.hosted import Place, settings_for
from ch_ray.bench.scripted import open_actor
from ch_ray.bench.server import ScriptedServer
from ch_ray.bench.uptime import noting_when_up
from ch_ray.errors import RunError, UsageError
from ch_ray.launch import check, make_folder, open_cluster
from ch_ray.models.protocol import Assistant, Request
from ch_ray.values import Value

_COMMAND_SECONDS = 0.5
_FIRST_STEP_SECONDS = 3


class StartResult(Value):
    ratio: float
    """The greatest of the next three, each against the time that it is allowed."""
    help_seconds: float
    status_seconds: float
    first_step_seconds: float
    """From Ray being up to the model's being asked for the second step."""
    ray_seconds: float
    """Before that, for Ray to come up."""
    python_seconds: float
    """For an interpreter that does nothing."""


class _Start(NamedTuple):
    ray: float
    first_step: float


def bench_start(repeats: int = 5, cluster: Place = "local") -> StartResult:
    """Each figure is a median. The first step writes a skill and runs it, so the sandbox has to be up."""
    if repeats < 1:
        raise UsageError("repeats is at least 1.")
    with tempfile.TemporaryDirectory() as scratch:
        outs = [Path(scratch, str(number)) for number in range(repeats)]
        ray, first_step = map(median, zip(*(_start(out, cluster) for out in outs), strict=True))
        helping, status, bare = (
            median(_python_seconds(*words) for _ in outs)
            for words in (("-m", "ch_ray", "--help"), ("-m", "ch_ray", "status", str(outs[0])), ("-c", ""))
        )
    return StartResult(
        ratio=round(max(max(helping, status) / _COMMAND_SECONDS, first_step / _FIRST_STEP_SECONDS), 2),
        help_seconds=round(helping, 2),
        status_seconds=round(status, 2),
        first_step_seconds=round(first_step, 2),
        ray_seconds=round(ray, 2),
        python_seconds=round(bare, 2),
    )


def _start(out: Path, place: Place) -> _Start:
    asked: list[float] = []
    with open_actor() as actor:

        def reply(request: Request) -> Assistant:
            asked.append(time.time())
            return actor.reply(request)

        with ScriptedServer(reply, record=False) as server:
            check(settings := settings_for(server.url("openai"), out, 2, f"cluster={place}"))
            began = time.time()
            with open_cluster(settings) as cluster:
                status, up = noting_when_up(cluster, lambda: cluster.play(settings, make_folder(settings)))
    if status.steps < 2:
        raise RunError(f"The run did not make two steps: {status.reason}")
    return _Start(up - began, asked[1] - up)


def _python_seconds(*words: str) -> float:
    began = time.monotonic()
    ended = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=False)
    if ended.returncode:
        raise RunError(f"`python {' '.join(words)}` failed: {ended.stderr.strip()}")
    return time.monotonic() - began
