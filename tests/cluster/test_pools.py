"""Sweeps on a Ray of their own."""

import re
import signal
import threading
from contextlib import suppress

import psutil

from ch_ray.bench.server import Fault
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import read_any_status
from tests.playing import Run, add, press, scripted, served, skill, step_of, together
from tests.processes import launched, wait_for

PAID = ("model.price.input=1", "model.price.output=1")


def runs(out):
    return {path.name[-2:]: Run(path) for path in sorted((out / "runs").iterdir())}


def test_runs_share_actors_and_end_as_unbroken_ones_when_those_are_lost(serve, play, tmp_path):
    script = scripted(then=skill("tools.press_buttons(random.choice(['UP', 'LEFT']))"))
    settings = ["limits.steps=5", *PAID]
    victims, lock, counts = {2: "Emulator", 3: "Quota", 4: "Agent"}, threading.Lock(), []
    together_at_first = threading.Barrier(3)

    def killer(request):
        if step_of(request) == 1 and not together_at_first.wait(200):
            titles = [" ".join(each.cmdline()) for each in process.family()]
            counts.extend(sum(word in title for title in titles) for word in ("ray::Agent", "inside/boot.py"))
        with lock:
            if victim := victims.pop(step_of(request), None):
                process.actor(victim).kill()
        return script(request)

    server, out = serve(killer), tmp_path / "out"
    with launched("sweep", *served(server), *settings, "seed=0,1,2", "sweep.usd=9", f"out={out}") as process:
        output = process.finish()
        assert process.returncode == 0, output
        wait_for(lambda: not process.family(), 60)
    assert (victims, counts) == ({}, [1, 2]), "one Agent, and a sandbox each for the Emulator and the Refiner"
    assert "3 finished" in output
    for seed, run in enumerate(runs(out).values()):
        assert run.essence == play(script, *settings, f"seed={seed}").essence


def test_only_the_run_that_keeps_killing_its_actor_is_set_aside(serve, tmp_path):
    """The neighbour is answered only once it has actors of its own, so until then it gains nothing either."""

    def script(request):
        if len(request.tools) == 1:
            return press("LEFT") if len(kills) >= 2 else Fault("hang")
        lock = str(next((out / "runs").glob("*continual*")) / ".writer.lock")
        for each in process.family():
            with suppress(psutil.Error):
                if lock in [file.path for file in each.open_files()]:
                    kills.append(each)
                    each.kill()
        return Fault("hang")

    kills = []
    server, out = serve(script), tmp_path / "out"
    words = ["harness=minimal,continual", "refiner.enabled=false", "limits.steps=2", "pool.runs=2"]
    with launched("sweep", *served(server), *words, f"out={out}") as process:
        output = process.finish()
    assert [run.state for run in read_any_status(Folder(out)).runs] == ["finished", "failed"], output
    assert len(kills) == 5
    assert "was set aside" in output


def test_ctrl_c_stops_a_sweep_that_shares_a_harness_and_leaves_no_process(serve, tmp_path):
    first = together(add("memory", content="Noted."), press("LEFT"))
    server, out = serve(scripted(first, Fault("hang"))), tmp_path / "out"
    words = ["seed=0,1,2", "sweep.at_once=2", "harness.share=ours", "refiner.enabled=false"]
    with launched("sweep", *served(server), *words, f"out={out}") as process:
        wait_for(lambda: len(server.requests) == 4, 200)
        process.signal_group(signal.SIGINT)
        output = process.finish()
        wait_for(lambda: not process.family(), 60)
    assert process.returncode == 0, output
    assert "3 stopped (Ctrl-C was pressed)" in output
    assert not re.search("Traceback|raylet", output)
    assert sorted(run.status.harness_version for run in runs(out).values())[-1] == 2
