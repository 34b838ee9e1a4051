"""The whole product, as a user starts it: real Ray, real PyBoy, the real sandbox and real HTTP."""

import json
import signal

import duckdb
import pandas as pd
import pytest

from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import read_events
from tests.envs.games.first_act import GOAL, errands
from tests.playing import DONE, WALK, Run, add, call, pass_of, press, results, scripted, served, skill
from tests.processes import ch, launched, wait_for


def pathfinder(world):
    """Writes the skill with a fault, mends it only if the traceback comes back, and then uses it."""
    walks = [call("run_skill", skill_id="walk", args=errand._asdict()) for errand in errands(world)]

    def mend(request):
        error = results(request)[-1]
        assert "KeyError: 'cells'" in error
        assert 'enumerate(view["cells"])' in error
        return call("process_skill", action="update", entries=[{"id": "walk", "code": WALK}])

    def refiner(request):
        last, name, turn = pass_of(request)
        return add("memory", content=f"Noted after step {last}.") if (name, turn) == ("memory", 1) else DONE

    broken = add("skill", id="walk", description="Walks to x, y.", code=WALK.replace('"grid"', '"cells"'))
    return scripted(broken, walks[0], mend, *walks, refiner=refiner)


@pytest.mark.parametrize(("provider", "world"), [("gemini", 0), ("openai", 5)])
def test_a_model_writes_a_skill_repairs_it_and_reaches_every_milestone(serve, tmp_path, provider, world):
    server, out = serve(pathfinder(world)), tmp_path / "première run"
    settings = [f"world={world}", f"goal={GOAL}", "refiner.warmup=4", "refiner.every=5", "limits.steps=30"]
    done = ch("run", *served(server, provider), *settings, f"out={out}")
    assert (done.returncode, done.stderr) == (0, "")

    status, run = json.loads(ch("status", out, "--json").stdout), Run(out)
    names = [milestone["name"] for milestone in status["milestones"]]
    assert (status["state"], status["steps"]) == ("finished", 3 + len(errands(world)))
    assert names == list(run.ledger.starts[0].milestones)
    assert len(names) >= 6
    assert status["model_calls"] == len(server.requests)
    assert (status["usd"] > 0) == (provider == "gemini")
    assert all(f"milestone: {name}," in done.stdout for name in names)
    assert all(
        request.messages[0].image.startswith(b"\x89PNG")
        for request in Run(out, server.requests).asked("agent")
    )

    harness = json.loads(ch("harness", "show", out, "--json").stdout)
    assert harness["skills"]["walk"]["code"] == WALK
    assert len(harness["memories"]) == 3
    assert harness["version"] == status["harness_version"] == 5

    steps = pd.read_parquet(out / "steps")
    assert list(steps.step) == list(range(1, status["steps"] + 1))
    assert steps.presses.iloc[-1] == status["presses"]
    assert json.loads(steps.tool_calls[1])[0]["name"] == "run_skill"
    assert "KeyError" in json.loads(steps.tool_results[1])[0]["result"]
    assert duckdb.execute("select max(presses) from read_parquet(?)", [f"{out}/steps/*"]).fetchone() == (
        status["presses"],
    )
    assert "data:image/png" in (out / "report.html").read_text()


SLOW = """
import time
tools["press_buttons"](buttons=random.choices(["UP", "LEFT", "RIGHT"], k=9))
tools["process_memory"](action="add", entries=[{"content": f"Half way, having rolled {random.random()}."}])
time.sleep(3)
tools["press_buttons"](buttons=random.choices(["UP", "LEFT", "RIGHT"], k=9))
result = list({"sets", "keep", "their", "order"})
"""


def test_a_run_killed_mid_skill_continues_to_the_state_of_an_unbroken_one(serve, play, tmp_path):
    script, settings = (
        scripted(press("LEFT", "UP"), skill(SLOW)),
        ["limits.steps=5", "refiner.warmup=3", "checkpoint_every=2"],
    )
    server, out = serve(script), tmp_path / "killed"
    command = ["run", *served(server), *settings, f"out={out}"]

    with launched(*command) as process:
        wait_for(lambda: any(getattr(event, "role", "") == "skill" for event in read_events(Folder(out))))
        process.signal_group(signal.SIGKILL)
        process.finish()
        killed = Run(out)
        assert (killed.status.state, killed.status.steps, killed.status.presses) == ("stopped", 1, 2)
        wait_for(lambda: not process.family(), 30)
    assert ch(*command).returncode == 0

    unbroken = play(script, *settings)
    assert Run(out).essence == unbroken.essence
    assert unbroken.status.presses == 23
    assert len(server.requests) == len(unbroken.requests)


def test_a_text_task_goes_through_the_same_loop_and_resumes_with_no_snapshot(serve, tmp_path):
    solver = """
def move(disk, target):
    pegs = tools["get_game_state"]()["pegs"]
    source = next(peg for peg in pegs if disk in pegs[peg])
    if source != target:
        spare = ({"A", "B", "C"} - {source, target}).pop()
        for smaller in range(disk - 1, 0, -1):
            move(smaller, spare)
        tools["act"](action=f"{source} {target}")
move(args["disk"], "C")
"""
    moves = [call("run_skill", skill_id="it", args={"disk": disk}) for disk in (3, 2, 1)]
    server = serve(scripted(call("act", action="A to Z"), skill(solver, disk=4), *moves))
    command = ["run", *served(server), "task=hanoi", "seed=3", "cluster=inline", f"out={tmp_path}"]
    assert ch(*command, "limits.steps=2").returncode == 0
    assert Run(tmp_path).status.milestones[0].name == "disk_4_home"
    assert ch(*command).returncode == 0

    run = Run(tmp_path)
    assert run.status.reason == "the goal, disk_1_home, was reached"
    assert "two different pegs" in run.outcome(1).text
    offered = {tool.name for tool in server.requests[0].tools}
    assert "act" in offered
    assert not offered & {"press_buttons", "get_map_data"}


def test_the_tiny_model_plays_and_refines_with_no_key(tmp_path):
    done = ch("run", "model=tiny", "limits.steps=3", "refiner.warmup=2", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [folder] = (tmp_path / "runs").iterdir()
    run = Run(folder)
    assert (run.status.steps, run.status.refinements, run.status.model_calls) == (3, 1, 7)
    assert all(len(step.own_calls) == 1 for step in run.steps)
    assert run.status.tokens.cached > 0
    assert run.ledger.last_refined.version.author == "refiner"
