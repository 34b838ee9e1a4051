"""Whether a long run with many memories is as quick and as small as a young one, and resumes at once."""

import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ch_ray.bench.hosted import Place
from ch_ray.bench.pace.timed import Instant, Readings, Timed, instant_settings
from ch_ray.bench.pace.turns import Turns
from ch_ray.bench.uptime import noting_when_up
from ch_ray.envs.protocol import Observation
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.launch import open_cluster
from ch_ray.values import JsonObject, Value


class SoakResult(Value):
    ratio: float
    """The greater of the two below."""
    time_ratio: float
    memory_ratio: float
    disk_kb_a_step: float
    resume_seconds: float
    """From Ray being up to the end of the next step."""
    check_seconds: float
    """Before Ray is started, to check every record of the journal."""
    steps: int
    memories: int
    early_ms_a_step: float
    late_ms_a_step: float
    early_memory_mb: int
    late_memory_mb: int


class _Diarist(Instant):
    """Keeps memories at an even rate. They are in the game's own words, so that nearly all match a query."""

    def __init__(self, memories: int, steps: int) -> None:
        self._memories, self._steps = memories, steps
        self._due: list[JsonObject] = []

    def see(self, ledger: Ledger, observation: Observation) -> None:
        wanted = (ledger.steps + 1) * self._memories // self._steps
        self._due = [
            {
                "id": f"note_{number}",
                "title": f"{observation.place.location} at step {ledger.steps}",
                "content": f"{observation.brief} {observation.text.splitlines()[-1]}",
            }
            for number in range(len(ledger.lineage.current.memories), wanted)
        ]

    def calls(self, dice: random.Random) -> list[tuple[str, JsonObject]]:
        entries = [{**entry, "importance": dice.randint(1, 5)} for entry in self._due]
        add: JsonObject = {"action": "add", "entries": [*entries]}
        return [("process_memory", add)] * bool(entries) + super().calls(dice)


def bench_soak(
    steps: int = 100_000, memories: int = 5000, early: int = 1000, cluster: Place = "local"
) -> SoakResult:
    """Each time is the mean of the `early` - 1 steps that follow, refinements included. The early one is of
    a second run, on a Ray of its own, which takes turns with the long one.

    By default the run then ends one step short of a bookmark: the worst place to resume from.
    """
    if not (2 <= early <= steps and 0 <= memories <= min(steps, 5000)):
        raise UsageError("early is from 2 to steps, and memories is at most steps and at most 5,000.")
    last = steps + early - 1
    with tempfile.TemporaryDirectory() as scratch:
        place = Path(scratch)
        folder = Folder(place / "old")

        def sit(folder: Folder, until: int, turns: Turns | None = None) -> tuple[Readings, float]:
            folder.path.mkdir(exist_ok=True)
            settings = instant_settings(folder, until, f"cluster={cluster}")
            weighings = (early, steps) if turns and turns.leads else ()
            return _sit(Timed(folder, settings, _Diarist(memories, steps), weighings, turns), until)

        with ThreadPoolExecutor(1) as thread:
            following = Turns(place, early, early - 1, leads=False)

            def follow() -> Readings | None:
                following.await_other(0)
                return None if following.over else sit(Folder(place / "young"), 2 * early - 1, following)[0]

            beside = thread.submit(follow)
            readings, _ = sit(folder, last, Turns(place, steps, early - 1, leads=True))
            fresh = beside.result()
            assert fresh, "it is left out only if the long run has failed"
        disk = sum(file.stat().st_size for file in folder.path.rglob("*") if file.is_file())
        began = time.perf_counter()
        read_run(folder)
        checking = time.perf_counter() - began
        resumed, up_at = sit(folder, last + 1)
        kept = len(read_run(folder).lineage.current.memories)
    young, old = fresh.mean_ms(early + 1, 2 * early - 1), readings.mean_ms(steps + 1, last)
    growth = readings.memory[steps] / readings.memory[early]
    return SoakResult(
        ratio=round(max(old / young, growth), 2),
        time_ratio=round(old / young, 2),
        memory_ratio=round(growth, 2),
        disk_kb_a_step=round(disk / last / 1024, 1),
        resume_seconds=round(resumed.first_step_at - up_at, 1),
        check_seconds=round(checking, 1),
        steps=steps,
        memories=kept,
        early_ms_a_step=round(young, 2),
        late_ms_a_step=round(old, 2),
        early_memory_mb=readings.memory[early] >> 20,
        late_memory_mb=readings.memory[steps] >> 20,
    )


def _sit(job: Timed, until: int) -> tuple[Readings, float]:
    """On a new Ray. Also gives the time at which that was up."""
    try:
        with open_cluster(job.settings) as cluster:
            readings, up_at = noting_when_up(cluster, lambda: cluster.work(job))
    finally:
        if job.turns:
            job.turns.leave()
    if readings is None or until not in readings.seconds:
        raise RunError(f"The run ended before step {until:,}.")
    return readings, up_at
