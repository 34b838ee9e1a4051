"""How near a sweep comes to the pace that its model allows, and what each run takes of the machine."""

import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ch_ray.bench.hosted import hosted_at, keyless_environment
from ch_ray.bench.server import ScriptedServer
from ch_ray.bench.usage import usage
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import Roster, member_statuses, read_roster
from ch_ray.models.protocol import Assistant, Call, Request
from ch_ray.values import Value

_WARM_STEPS = 2


class SweepResult(Value):
    runs: int
    share: float
    """Of the ideal steps a second."""
    steps_a_second: float
    ideal_steps_a_second: float
    start_seconds: int
    """Until every run had taken its first steps."""
    memory_mb: int
    """Of all its processes, with shared pages counted once."""
    cpu_ms_a_step: float
    journal_kb_a_step: float
    memory_mb_by_process: dict[str, int]
    cpu_ms_a_step_by_process: dict[str, float]


def bench_sweep(runs: int = 360, reply_seconds: float = 5, seconds: float = 300) -> SweepResult:
    """Plays `ch sweep` on Ray, with every tool on offer, against a server that presses three buttons."""
    if runs < 1 or not 0 < reply_seconds <= seconds:
        raise UsageError("runs is at least 1, and reply_seconds is above 0 and no more than seconds.")

    def reply(request: Request) -> Assistant:
        time.sleep(reply_seconds)
        buttons = '", "'.join(random.Random(request.seed).choices(["UP", "DOWN", "LEFT", "RIGHT", "A"], k=3))
        return Assistant(
            calls=(Call(id="", name="press_buttons", arguments=f'{{"buttons": ["{buttons}"]}}'),)
        )

    with ScriptedServer(reply, record=False) as server, tempfile.TemporaryDirectory() as scratch:
        words = hosted_at(server.url("openai"))
        # A refinement's calls are not steps, so they would lower the ideal by an amount that is not ours.
        words += ["refiner.warmup=1000000", f"seed=range({runs})", "world=seed", f"out={scratch}/out"]
        command = [sys.executable, "-m", "ch_ray", "sweep", *words]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=keyless_environment()) as sweep:
            try:
                return _measure(sweep, Path(scratch, "out"), runs / reply_seconds, seconds)
            finally:
                sweep.send_signal(signal.SIGTERM)


def _measure(sweep: "subprocess.Popen[bytes]", out: Path, ideal: float, seconds: float) -> SweepResult:
    def steps() -> list[int]:
        statuses = member_statuses(Folder(out), (read_roster(Folder(out)) or Roster(members=())).members)
        if sweep.poll() is not None or any(each.state == "failed" for each in statuses):
            reason = next((each.reason for each in statuses if each.state == "failed"), "it ended")
            raise RunError(f"The sweep did not last: {reason}")
        return [each.steps for each in statuses]

    launched = time.monotonic()
    while min(before := steps(), default=0) < _WARM_STEPS:
        time.sleep(2)
    began, used = time.monotonic(), usage(sweep.pid)[1]
    time.sleep(seconds)
    after, ended, (memory, cpu) = steps(), time.monotonic(), usage(sweep.pid)
    taken = max(sum(after) - sum(before), 1)
    cpu.subtract(used)
    written = sum(file.stat().st_size for file in out.glob("runs/*/journal/*"))
    return SweepResult(
        runs=len(after),
        share=round(taken / (ended - began) / ideal, 3),
        steps_a_second=round(taken / (ended - began), 1),
        ideal_steps_a_second=round(ideal, 1),
        start_seconds=round(began - launched),
        memory_mb=memory.total() >> 20,
        cpu_ms_a_step=round(cpu.total() / taken, 1),
        journal_kb_a_step=round(written / sum(after) / 1024, 1),
        memory_mb_by_process={name: size >> 20 for name, size in memory.most_common()},
        cpu_ms_a_step_by_process={name: round(ms / taken, 1) for name, ms in cpu.most_common()},
    )
