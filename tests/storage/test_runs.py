import asyncio
import json
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest

from ch_ray import api
from ch_ray.errors import RunError
from ch_ray.fork import prepare_fork
from ch_ray.journal.bucket import Bucket
from ch_ray.journal.folder import open_folder
from ch_ray.journal.ledger import read_run
from ch_ray.journal.segments import UNFINISHED, read_events
from ch_ray.journal.status import is_running, read_status
from ch_ray.launch import launch, make_folder
from ch_ray.settings import read_settings
from tests.playing import add, press, scripted, served, step_of

SCRIPT = scripted(press("DOWN"), add("memory", id="door", title="Door", content="South."))


@pytest.fixture(autouse=True)
def no_request_holds_an_event_loop_up(monkeypatch):
    request, blocked = Bucket._request, []

    def watched(*arguments, **options):
        with suppress(RuntimeError):
            asyncio.get_running_loop()
            blocked.append("".join(traceback.format_stack(limit=6)))
        return request(*arguments, **options)

    monkeypatch.setattr(Bucket, "_request", watched)
    yield
    assert not blocked


@pytest.fixture
def run(serve):
    """Plays the script into a folder, with no report. `run.server` has what the model was asked."""

    def run(out, steps, *more):
        given = [*served(run.server), "cluster=inline", f"out={out}", f"limits.steps={steps}", *more]
        settings = read_settings(given)
        return launch(settings, make_folder(settings), lambda _: None)

    run.server = serve(lambda request: run.script(request))
    run.script = SCRIPT
    return run


def essence(folder):
    folder = open_folder(str(folder))
    events = [event for event in read_events(folder) if event.kind in ("observed", "replied", "called")]
    return read_status(folder).model_dump(exclude={"dir", "seconds", "origin"}), events


def test_a_run_in_a_store_continues_and_reads_like_one_on_a_disk(run, folder, s3, board, ch, tmp_path):
    for out in (folder, tmp_path / "disk"):
        run(out, 3, "checkpoint_every=2")
        run(out, 6, "checkpoint_every=2")
    assert len(run.server.requests) == 12
    assert essence(folder) == essence(tmp_path / "disk")
    steps = pd.read_parquet(f"{folder.address.path}/steps", filesystem=s3.files())
    on_disk = pd.read_parquet(tmp_path / "disk" / "steps")
    pd.testing.assert_frame_equal(steps.drop(columns="seconds"), on_disk.drop(columns="seconds"))
    markers = {sent.path.split("/")[-2] for sent in board.requests if sent.path.endswith("/")}
    assert markers == {".locks", "checkpoints"}

    assert json.loads(ch("status", folder, "--json")[1])["dir"] == str(folder)
    assert "6 steps and 5 presses match" in ch("replay", folder)[1]
    assert "is not running" in ch("stop", folder)[1]
    assert ch("score", folder)[0] == 0
    assert ch("report", folder)[0] == 0
    assert b"my run" in folder.get("report.html")
    assert (tmp_path / ch("harness", "export", folder)[1].strip() / "memories" / "door.md").is_file()

    heir = tmp_path / "heir"
    run(heir, 0, "harness=bootstrap-updating", f"bootstrap={folder}/", f"refiner.demo={folder}")
    inherited = read_run(open_folder(heir))
    assert "Inherited from run my run, version 1" in inherited.lineage.versions[0].reason
    assert "DOWN" in inherited.starts[0].demonstration

    assert ch("harness", "rollback", folder, "0")[0] == 0
    assert json.loads(ch("harness", "show", folder, "--json")[1])["memories"] == {}


def test_a_fork_that_was_cut_short_is_no_run_until_it_is_made_again(run, folder, board, ch, monkeypatch):
    run(folder, 4)
    fork = folder.child("fork")
    monkeypatch.setenv("CH_RAY_STORE_WAIT_SECONDS", "0")
    board.fault = lambda sent: "cut" if sent.method == "DELETE" and sent.path.endswith(UNFINISHED) else None
    assert ch("fork", folder, "--step", 2, f"out={fork}")[0] == 1
    assert "has not been copied whole" in ch("status", fork)[2]
    board.fault = lambda sent: None
    for _ in range(2):
        launch(*prepare_fork(folder, 2, [f"out={fork}"]), lambda _: None)
    assert essence(fork)[1] == essence(folder)[1]
    assert read_status(fork).origin.dir == str(folder)


def test_a_reply_is_stored_before_the_next_is_asked_for_and_outages_cost_none(run, folder, board):
    stored, failures = [], []

    def script(request):
        stored.append(sum(event.kind == "replied" for event in read_events(folder)))
        failures.extend({2: ["busy"] * 4, 3: ["cut"] * 4}.get(step_of(request), []))
        return SCRIPT(request)

    run.script = script
    board.fault = lambda sent: failures.pop() if failures and ".log" in sent.path else None
    assert run(folder, 5).state == "finished"
    assert (stored, failures) == ([0, 1, 2, 3, 4], [])


def test_an_outage_that_outlasts_the_wait_fails_the_run_and_saves_what_it_can(
    run, folder, board, monkeypatch
):
    failures = []
    run.script = lambda request: failures.extend(["busy"] * 3 * (step_of(request) == 2)) or SCRIPT(request)
    monkeypatch.setenv("CH_RAY_STORE_WAIT_SECONDS", "0")
    board.fault = lambda sent: failures.pop() if failures and ".log" in sent.path else None
    with pytest.raises(RunError, match=r"has been out .* the same command continues"):
        run(folder, 3)
    assert read_status(folder).state == "failed"
    assert run(folder, 3).steps == 3
    assert len(run.server.requests) == 3


def test_a_step_costs_one_request(run, folder, board, monkeypatch):
    # Nothing that goes by the clock comes round again.
    monkeypatch.setenv("CH_RAY_LEASE_SECONDS", "100000")
    seen = []
    run.script = lambda request: seen.append(len(board.requests)) or SCRIPT(request)
    run(folder, 12)
    during = [sent for sent in board.requests[seen[3] : seen[11]] if "/journal/" in sent.path]
    assert [sent.method for sent in during] == ["PUT"] * 8
    assert seen[11] - seen[3] <= 9


def test_the_store_has_a_run_before_its_first_call(run, folder, monkeypatch):
    monkeypatch.setattr("ch_ray.runner.book.Book.due", lambda *_: False)
    seen = []
    run.script = lambda request: seen.append([event.kind for event in read_events(folder)]) or SCRIPT(request)
    run(folder, 1)
    assert seen[0][:1] == ["started"]


def test_outsiders_answer_edit_and_stop_a_live_run(folder, ch, monkeypatch):
    monkeypatch.setenv("CH_RAY_LEASE_SECONDS", "3")
    with ThreadPoolExecutor(1) as threads:
        playing = threads.submit(api.run, "model=relay", "cluster=inline", f"out={folder}")
        try:
            while not (playing.done() or is_running(folder)):
                time.sleep(0.1)
            request = json.loads(ch("relay", folder, "--json")[1])
            assert Path(request["messages"][-1]["frame"]).read_bytes().startswith(b"\x89PNG")
            assert ch("harness", "pin", folder, "prompt", "--wait", 0)[0] == 0
            assert "Step 2" in ch("relay", folder, "--answer", '[{"press_buttons": {"buttons": ["A"]}}]')[1]
        finally:
            assert "has stopped" in ch("stop", folder)[1]
    status = playing.result()
    assert (status.state, status.presses, status.hand_edited) == ("stopped", 1, True)
