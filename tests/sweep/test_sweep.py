"""Sweeps in one process. tests/cluster has those on Ray."""

import json
import shutil
import threading
import time
from pathlib import Path

import pytest

from ch_ray.bench.server import Fault
from ch_ray.envs.games.lantern.opening import cartridge
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import ask_to_stop
from ch_ray.journal.roster import phase, read_any_status
from ch_ray.report.measures.gathering import Choices, gather
from ch_ray.report.tables.progress import summary
from ch_ray.runner import session
from tests.envs.games.wick import wick
from tests.playing import DONE, add, press, role_of, scripted, served, step_of, together

MINIMAL = ("harness=minimal", "limits.steps=3")
PAID = ("model.price.input=0", "model.price.cached=0", "model.price.output=10000")


def name(seed, harness="minimal"):
    return f"lantern-{harness}-scripted-s{seed}"


def test_a_member_is_the_run_that_its_settings_give_alone(sweep, play):
    swept = sweep(scripted(), *MINIMAL, "seed=0,1")
    assert (swept.status.state, swept.status.reason) == ("finished", "2 finished")
    assert swept.run(name(1)).essence == play(scripted(), *MINIMAL, "seed=1").essence


def test_the_same_command_does_nothing_and_a_new_seed_or_limit_only_what_is_missing(sweep):
    first = sweep(scripted(), *MINIMAL, "seed=0")
    again = sweep(scripted(), *MINIMAL, "seed=0")
    assert (len(first.requests), again.requests, again.status.runs) == (3, [], first.status.runs)
    assert len(sweep(scripted(), *MINIMAL, "seed=0,1").requests) == 3
    alone = sweep(scripted(), *MINIMAL, "seed=2")
    assert (len(alone.requests), list(alone.rows)) == (3, [name(0), name(1), name(2)])
    longer = sweep(scripted(), *MINIMAL, "seed=0,1,2", "limits.steps=4")
    assert [step_of(request) for request in longer.requests] == [4, 4, 4]


def test_another_setting_is_refused_unless_it_is_listed_as_a_condition(sweep):
    sweep(scripted(), *MINIMAL, "view=full")
    for words in (["view=explored"], []):
        with pytest.raises(UsageError, match=r"view was full and is now (\w+).*view=full,\1 to add"):
            sweep(scripted(), *MINIMAL, *words)
    both = sweep(scripted(), *MINIMAL, "view=full,local")
    assert len(both.requests) == 3
    assert [each.condition for each in both.members.values()] == ["minimal, view=full", "minimal, view=local"]


def test_a_failed_run_is_a_row_with_its_reason_and_is_tried_again(sweep, serve, ch, tmp_path):
    def script(request):
        return Fault(403) if len(request.tools) > 1 and step_of(request) == 2 else scripted()(request)

    words = ["harness=minimal,continual,bootstrap-frozen", "limits.steps=3"]
    code, out, _ = ch("sweep", *served(serve(script)), *words, "cluster=inline", f"out={tmp_path / 'sweep'}")
    assert code == 1
    assert "1 finished, 1 stopped, 1 failed" in out
    assert f"it inherits from {name(0, 'continual')}, which has failed" in out
    assert "Continue    ch sweep" in out
    rows = json.loads(ch("status", tmp_path / "sweep", "--json")[1])["runs"]
    assert [(row["state"], row["steps"]) for row in rows] == [("finished", 3), ("failed", 1), ("stopped", 0)]
    assert "denied access" in rows[1]["reason"]
    assert rows[1]["dir"] == str(tmp_path / "sweep" / "runs" / name(0, "continual"))
    mended = sweep(scripted(), *words)
    assert (mended.status.state, len(mended.requests)) == ("finished", 2 + 3)


def test_a_damaged_run_fails_alone_and_is_left_as_it_is(sweep):
    segment = next((sweep(scripted(), *MINIMAL, "seed=0,1").path / "runs" / name(0) / "journal").iterdir())
    segment.write_bytes(damaged := segment.read_bytes().replace(b"step/2", b"step/7"))
    rows = sweep(scripted(), *MINIMAL, "seed=0,1", "limits.steps=4").rows
    assert (rows[name(0)].state, rows[name(1)].state) == ("failed", "finished")
    assert "is damaged" in rows[name(0)].reason
    assert segment.read_bytes() == damaged


def test_a_bootstrap_run_waits_for_the_last_harness_of_its_source_even_in_a_moved_sweep(sweep, ch, tmp_path):
    script = scripted(press("LEFT"), press("UP"), add("memory", id="late", content="Learnt last."))
    words = ["harness=bootstrap-frozen,continual", "limits.steps=3"]
    heir = sweep(script, *words).run(name(0, "bootstrap-frozen"))
    assert "late" in heir.ledger.lineage.at(0).memories
    shutil.move(tmp_path / "sweep", tmp_path / "moved")
    longer = ["model=openai", "model.name=scripted", "model.base_url=http://127.0.0.1:9", "limits.steps=4"]
    preview = ch("sweep", *words, *longer, f"out={tmp_path / 'moved'}", "--dry-run")[1]
    assert f"after step 3, and inherits nothing that {name(0, 'continual')} learns from now on" in preview
    moved = sweep(script, *words, "limits.steps=4", out="moved")
    assert [(row.state, row.steps) for row in moved.status.runs] == [("finished", 4)] * 2


def test_runs_beyond_the_cap_wait_and_that_is_not_their_time(sweep, tmp_path):
    seen, began = [], time.monotonic()

    def script(request):
        time.sleep(0.4)
        seen.append([phase(run) for run in read_any_status(Folder(tmp_path / "sweep")).runs])
        return press("LEFT")

    swept = sweep(script, "harness=minimal", "limits.steps=2", "seed=0,1,2", "sweep.at_once=1")
    assert ["playing", "waiting", "waiting"] in seen
    assert max(row.count("playing") for row in seen) == 1
    # Had the clocks run in the queue, they would overlap.
    assert sum(row.seconds for row in swept.status.runs) < time.monotonic() - began


def test_the_budget_stops_every_run_and_a_higher_one_continues(sweep):
    words = ["harness=minimal", "limits.steps=6", "limits.usd=null", "seed=0,1,2", "sweep.at_once=2", *PAID]
    whole = sweep(scripted(), *words, out="whole")
    call = whole.status.usd / 18
    short = sweep(scripted(), *words, f"sweep.usd={4.5 * call}")
    # Five calls cross the line, and the other run may have one in flight.
    assert len(short.requests) in (5, 6)
    assert {(row.state, row.reason[:10]) for row in short.status.runs} == {("stopped", "sweep.usd=")}
    assert sweep(scripted(), *words, f"sweep.usd={4.5 * call}").requests == []
    rest = sweep(scripted(), *words)
    assert len(short.requests) + len(rest.requests) == 18
    assert [rest.run(each).essence for each in rest.rows] == [whole.run(each).essence for each in whole.rows]


def test_a_reply_in_flight_when_the_budget_is_reached_is_kept(sweep, monkeypatch):
    monkeypatch.setattr(session, "_GRACE", 0)
    refining = threading.Event()

    def script(request):
        if role_of(request) == "refiner":
            refining.set()
            time.sleep(1)
            return DONE
        if step_of(request) == 2:
            refining.wait(60)
        return press("LEFT")

    words = ["refiner.warmup=1", "refiner.lag=5", "limits.steps=9", "limits.usd=null", *PAID]
    call = sweep(scripted(press("LEFT")), *words, "limits.steps=1", out="one").status.usd
    swept = sweep(script, *words, f"sweep.usd={1.5 * call}")
    assert [(row.state, row.steps, row.model_calls) for row in swept.status.runs] == [("stopped", 2, 3)]
    assert len(swept.requests) == 3


def test_one_runs_429_holds_back_the_others(sweep):
    times, both, lock = [], threading.Barrier(2), threading.Lock()

    def script(request):
        with lock:
            times.append(time.monotonic())
            number = len(times)
        if number <= 2:
            both.wait(60)
        if number == 1:
            times.append(time.monotonic())
            return Fault(429, retry_after=3)
        time.sleep(1.5 if number == 2 else 0)
        return press("LEFT")

    swept = sweep(script, "harness=minimal", "limits.steps=2", "seed=0,1")
    assert swept.status.state == "finished"
    assert min(times[3:]) - times[2] >= 3


def test_a_first_call_that_queued_for_long_is_not_given_up_on_at_its_first_429(sweep):
    replies = [press("LEFT"), Fault(429), press("LEFT")]
    words = ["harness=minimal", "limits.steps=1", "seed=0,1", "model.rpm=15", "outage.first_seconds=3.5"]
    assert sweep(lambda _: replies.pop(), *words).status.reason == "2 finished"


def test_stopping_a_sweep_stops_its_runs_and_stopping_a_run_only_that(sweep, tmp_path):
    def stopping(path):
        def script(request):
            if step_of(request) == 2 and not asked.is_set():
                asked.set()
                ask_to_stop(Folder(path), "enough")
                return Fault("hang")
            return press("LEFT")

        asked = threading.Event()
        return script

    words = [*MINIMAL, "seed=0,1", "sweep.at_once=1"]
    stopped = sweep(stopping(tmp_path / "sweep"), *words)
    assert [(row.state, row.reason, row.steps) for row in stopped.status.runs] == [
        ("stopped", "enough", 1),
        ("stopped", "enough", 0),
    ]
    one = sweep(stopping(tmp_path / "sweep" / "runs" / name(0)), *words)
    assert [row.state for row in one.status.runs] == ["stopped", "finished"]


def test_a_run_that_is_stopped_while_it_waits_is_not_played_until_the_next_command(sweep, ch, tmp_path):
    waiting, said, seen = tmp_path / "sweep" / "runs" / name(1), [], threading.Event()

    def watch(status):
        if not seen.is_set():
            said.append(ch("stop", waiting))
            seen.set()

    words = [*MINIMAL, "seed=0,1", "sweep.at_once=1"]
    held = sweep(lambda _: seen.wait(60) and press("LEFT"), *words, watch=watch)
    assert (said[0][0], "was waiting" in said[0][1]) == (0, True)
    assert [(row.state, row.steps) for row in held.status.runs] == [("finished", 3), ("stopped", 0)]
    assert held.rows[name(1)].reason == "ch stop asked it to"
    assert sweep(scripted(), *words).status.reason == "2 finished"


def test_an_added_seed_must_have_the_rom_of_the_others_wherever_it_now_is(sweep, tmp_path):
    words = [*wick(tmp_path), "harness=minimal", "limits.steps=1", "check_rom=false"]
    sweep(scripted(), *words)
    moved = (tmp_path / "wick.gb").rename(tmp_path / "moved.gb")
    (tmp_path / "wick.gb").write_bytes(cartridge(1))
    with pytest.raises(UsageError, match=r"wick\.gb is not the ROM that .*-s0 began with"):
        sweep(scripted(), *words, "seed=0,1")
    assert sweep(scripted(), *words, "seed=0,1", f"rom={moved}").status.reason == "2 finished"


def test_a_run_that_has_waited_must_have_the_rom_of_the_others_too(sweep, tmp_path):
    words = [*wick(tmp_path), "harness=minimal", "limits.steps=1", "check_rom=false", "seed=0,1"]
    shutil.rmtree(sweep(scripted(), *words).status.runs[1].dir)
    (tmp_path / "wick.gb").write_bytes(cartridge(1))
    with pytest.raises(UsageError, match=r"wick\.gb is not the ROM that .*-s0 began with"):
        sweep(scripted(), *words)


def test_two_tasks_with_one_class_name_are_not_taken_for_an_edit(sweep, tmp_path):
    code = (Path(__file__).parents[1] / "envs/tasks/own/guess.py").read_text()
    for name, budget in (("easy", 9), ("hard", 2)):
        (tmp_path / f"{name}.py").write_text(code.replace("budget = 4", f"budget = {budget}"))
    words = [f"task={tmp_path}/easy.py:Guess,{tmp_path}/hard.py:Guess", "player=random", "harness=minimal"]
    sweep(scripted(), *words)
    assert sweep(scripted(), *words, "seed=0,1").status.reason == "4 finished"


def test_an_added_seed_must_have_the_bundle_of_the_others(sweep, ch, tmp_path):
    bundle = tmp_path / "mended"
    ch("harness", "export", sweep(scripted(), "limits.steps=1", out="first").status.runs[0].dir, bundle)
    words = ["harness=bootstrap-frozen", f"bootstrap={bundle}", "limits.steps=1"]
    [run] = sweep(scripted(), *words).status.runs
    (bundle / "prompt.md").write_text("Keep off the grass.")
    assert sweep(scripted(), *words, "limits.steps=2").status.reason == "1 finished"
    with pytest.raises(UsageError, match=r"mended has changed since .*-s0 began from it"):
        sweep(scripted(), *words, "seed=0,1")
    shutil.rmtree(bundle)
    assert ch("harness", "export", run.dir, bundle, "--version", "0")[0] == 0
    both = sweep(scripted(), *words, "seed=0,1")
    assert "began from one harness" in summary(gather([Folder(both.path)], Choices())).note


def test_a_task_whose_file_was_edited_takes_no_added_seed_and_its_report_and_replay_say_so(
    sweep, ch, tmp_path
):
    mine = Path(shutil.copy(Path(__file__).parents[1] / "envs/tasks/own/guess.py", tmp_path))
    words, code = [f"task={mine}", "player=random", "harness=minimal"], mine.read_text()
    sweep(scripted(), *words)
    mine.write_bytes(code.replace("\n", "\r\n").encode("utf-8-sig"))
    old = sweep(scripted(), *words, "seed=0,1")
    mine.write_text(code.replace('"Guess."', '"Guess again."'))
    with pytest.raises(UsageError, match=r"Your code has changed since .*-s0 played it: it was guess\.py"):
        sweep(scripted(), *words, "seed=0,1,2")
    assert "which is now guess.py" in ch("replay", old.status.runs[0].dir)[2]
    new = sweep(scripted(), *words, "seed=2", out="new")
    ch("report", old.path, new.path, "--to", tmp_path / "both")
    for file in ("report.html", "tables/summary.tex"):
        assert "had 2 different versions of guess.py" in (tmp_path / "both" / file).read_text()


def test_a_watcher_that_fails_leaves_no_run_playing(sweep, tmp_path):
    def watch(status):
        if status.runs[0].steps:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        sweep(scripted(press("LEFT"), Fault("hang")), *MINIMAL, watch=watch)
    assert [(run.state, run.steps) for run in read_any_status(Folder(tmp_path / "sweep")).runs] == [
        ("stopped", 1)
    ]


def test_a_run_and_a_sweep_do_not_share_a_folder(sweep, play):
    play(scripted(), *MINIMAL, out="run")
    with pytest.raises(UsageError, match="holds a run, and not a sweep"):
        sweep(scripted(), *MINIMAL, out="run")
    sweep(scripted(), *MINIMAL)
    with pytest.raises(UsageError, match="holds a sweep"):
        play(scripted(), *MINIMAL, out="sweep")


def test_a_command_for_one_run_says_so_when_it_is_given_a_sweep(sweep, ch):
    path = sweep(scripted(), "harness=minimal", "limits.steps=1").path
    way = f"is a sweep, and this needs one of its runs, such as {path / 'runs' / name(0)}."
    assert way in ch("replay", path)[2]
    assert way in ch("harness", "show", path)[2]
    assert way in ch("run", "harness=bootstrap-frozen", f"bootstrap={path}", "--dry-run")[2]
    assert "Continue it with `ch sweep`" in ch("run", f"out={path}", "--dry-run")[2]
    assert "Give it to `ch sweep`" in ch("run", "experiment=quick")[2]


def test_a_dry_run_lists_runs_and_costs_with_no_key_and_writes_nothing(ch, tmp_path):
    words = ["experiment=lantern", "seed=0,1", "limits.usd=7", "sweep.usd=50", f"out={tmp_path / 'a'}"]
    code, out, _ = ch("sweep", *words, "--dry-run")
    assert code == 0
    assert "14 of 14 runs are to be played. Estimate: $98.00." in out
    assert "after lantern-continual-gemini-pro-w1-s1" in out
    assert "sweep.usd=50 stops them all" in out
    assert "needs a key" in out
    assert not (tmp_path / "a").exists()
    assert (
        ch("sweep", "model=gemini-pro", "model.thinking=low,high", "--dry-run")[1].count("needs a key") == 1
    )


def test_a_dry_run_leaves_out_what_is_finished(sweep, serve, ch):
    path = sweep(scripted(), *MINIMAL).path
    out = ch("sweep", *served(serve(scripted())), *MINIMAL, "seed=0,1", f"out={path}", "--dry-run")[1]
    assert "finished: limits.steps=3 was reached" in out
    assert "1 of 2 runs are to be played" in out


def test_a_sweep_ends_with_its_report(sweep):
    script = scripted(together(press("LEFT"), press("UP")))
    assert name(1) in (sweep(script, *MINIMAL, "seed=0,1").path / "report.html").read_text()
