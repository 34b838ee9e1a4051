"""A kill or a stop at each stage, and then the same command."""

import re
import threading
from collections import Counter
from contextlib import suppress

import pytest

from ch_ray.errors import RunError
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import ask_to_stop
from ch_ray.journal.roster import read_any_status
from tests.colearn.pupils import TASK, marked, marks, relabelled
from tests.playing import call

STAGES = {
    "playing": rb'runs/.*"at":"step/3/call',
    "scoring": rb'"at":"score/[^/]*/4/',
    "relabelling": rb'"at":"label/[^/]*/4/',
    "storing the shard": rb"shards/0001",
    "recording the update": rb"iterations/0001",
    "going live": rb'"at":"adapter/',
    "playing on": rb'"at":"step/6/done',
    "the last record": rb"iterations/0002",
}


@pytest.fixture
def staffed(room):
    judge, words = room.hire("judge", lambda request: marks(0.1 if marked(request)[0] % 4 == 3 else 0.9))
    teacher, more = room.hire("teacher", lambda request: call("act", action="A C"))
    return judge, teacher, (*TASK, *words, *more, "judge.form=rubric", "judge.at_once=1", "teacher.at_once=1")


def test_a_kill_at_each_stage_in_turn_leads_to_the_same_result_and_pays_for_nothing_twice(
    room, staffed, monkeypatch
):
    """From the kill on nothing reaches the disk, which is all that the next process can tell of one."""
    _, teacher, words = staffed
    whole = room.colearn(*words, out="whole").essence
    dead, written, fatal = threading.Event(), [], [None]

    def mortal(write):
        def guarded(folder, name, data):
            what = f"{folder}/{name} ".encode() + data
            if dead.is_set():
                raise RunError("killed")
            if fatal[0] and re.search(fatal[0], what) and b"status" not in name.encode():
                dead.set()
                raise RunError("killed")
            written.extend(re.findall(rb'"at":"((?:score|label)/[^"]*|step/\d+/reply)"', data))
            write(folder, name, data)

        return guarded

    for method in ("put", "append"):
        monkeypatch.setattr(Folder, method, mortal(getattr(Folder, method)))
    for stage, fatal[0] in STAGES.items():
        with suppress(RunError):
            room.colearn(*words)
        assert dead.is_set(), stage
        dead.clear()
        status = read_any_status(Folder(room.home / "out"))
        assert (status.state, "killed" in status.reason) == ("stopped", True), stage
    fatal[0] = None
    assert room.colearn(*words).essence == whole
    assert len(room.courses) == 2 + 2
    assert (len(written), len(set(written))) == (8 + 4 + 4,) * 2
    # Only a reply that was on its way at one of the first three kills is asked for again.
    asked = Counter(map(relabelled, teacher.requests))
    assert (asked[7], sum(asked.values()) <= 2 * 4 + 3) == (2, True)


def test_a_stop_ends_every_run_cleanly_and_the_same_command_continues(room, staffed):
    words, folder = (*staffed[2], "seed=0,1"), Folder(room.home / "out")

    def teacher(request):
        if not stopped.is_set():
            ask_to_stop(folder, "ch stop asked it to")
            stopped.set()
            threading.Event().wait(0.6)
        return call("act", action="A C")

    stopped = threading.Event()
    server, more = room.hire("teacher", teacher)
    status = room.colearn(*words, *more).status
    assert (status.state, status.reason) == ("stopped", "ch stop asked it to")
    assert [run.state for run in status.runs] == ["stopped"] * 2
    assert room.colearn(*words, *more).status.state == "finished"
    assert (len(server.requests), len(room.requests)) == (8, 16)
