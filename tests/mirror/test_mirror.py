import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import wandb

from ch_ray.harness.bundle import read_bundle
from ch_ray.journal.events import Stepped
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import Member, Roster
from ch_ray.journal.segments import Seal, line_of, read_events, seal_name, segment_name
from ch_ray.journal.tail import Tail
from ch_ray.mirror import mirroring, sink
from ch_ray.mirror.follower import Follower
from ch_ray.runner.wandb import WandbSettings
from tests.mirror.offline import mirrored
from tests.mirror.server import KEY, serving
from tests.playing import add, press, scripted
from tests.processes import wait_for

NOTE = "<script>alert(1)</script>"
SCRIPT = scripted(press("LEFT", "RIGHT", "LEFT"), add("memory", id="note", title="Note", content=NOTE))


@pytest.fixture(autouse=True)
def no_real_wandb(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("WANDB_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WANDB_DIR", str(tmp_path))
    monkeypatch.setenv("WANDB_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))


@pytest.fixture
def server(monkeypatch):
    with serving() as server:
        monkeypatch.setenv("WANDB_BASE_URL", server.url)
        monkeypatch.setenv("WANDB_API_KEY", KEY)
        yield server


def offline(**settings):
    return WandbSettings(mode="offline", wait_seconds=300, **settings)


def send(folder, settings):
    with mirroring(folder, settings):
        pass


def mirror_process():
    def found():
        return [each for each in psutil.Process().children() if "ch_ray.mirror.process" in each.cmdline()]

    return wait_for(found)[0]


def test_a_finished_run_is_sent_when_the_mirror_is_turned_on_and_a_resume_adds_only_the_rest(
    play, tmp_path, caplog, monkeypatch
):
    # The caller is itself a job of W&B's.
    monkeypatch.setenv("WANDB_LAUNCH", "true")
    run = play(SCRIPT, "limits.steps=3", out="a")
    assert not (tmp_path / "wandb").exists()
    on = ("wandb.mode=offline", "wandb.frame_every=2", "wandb.wait_seconds=300")
    play(SCRIPT, "limits.steps=3", *on, out="a")
    (first,) = mirrored(tmp_path)
    assert (first.run.display_name, first.run.project, first.run.run_group) == ("a", "ch_ray", "")
    assert [(row["step"], row["presses"]) for row in first.rows if "play/location" in row] == [
        (step.number, step.presses) for step in run.steps
    ]
    assert [(each.glob_name, each.step_metric) for each in first.of("metric") if each.glob_name] == [
        ("*", "presses")
    ]
    assert (first.config["game"], first.summary["state"]) == ("lantern", "finished")
    assert not [key for key in first.config if "base_url" in key]

    frames = {event.step: event.frame for event in run.events if event.kind == "observed"}
    sent = {row["step"]: row["play/frame.path"] for row in first.rows if "play/frame.path" in row}
    assert {step: (first.files / path).read_bytes() for step, path in sent.items()} == {
        step: frames[step] for step in (1, 3)
    }
    (page,) = [first.files / row["harness/edit.path"] for row in first.rows if "harness/edit.path" in row]
    assert "&lt;script&gt;alert(1)" in page.read_text()
    assert "<script>" not in page.read_text()
    bundles = [read_bundle(Path(each.manifest.contents[0].local_path)) for each in first.of("artifact")]
    assert [bundle.harness.hash for bundle in bundles] == [each.hash for each in run.ledger.lineage.versions]
    assert "version-1" in first.of("artifact")[1].aliases

    play(SCRIPT, "limits.steps=5", *on, out="a")
    _, second = mirrored(tmp_path)
    assert (second.run.run_id, second.run.resume) == (first.run.run_id, True)
    assert (second.steps, second.config["limits.steps"], second.of("artifact")) == ([4, 5], 5, [])
    numbers = [row["_step"] for row in first.rows + second.rows]
    assert numbers == list(range(len(numbers)))
    assert not caplog.messages


def test_one_process_follows_a_sweep_whose_runs_begin_late_fork_or_are_damaged(play, ch, tmp_path, caplog):
    sweep = Folder(tmp_path / "grid")
    names = ("damaged", "early", "never", "late")
    Roster(members=[Member(name=name, cell={"seed": "0"}, condition="minimal") for name in names]).write(
        sweep
    )
    early = play(SCRIPT, "limits.steps=2", out="grid/runs/early")
    shutil.copytree(early.path, sweep.path / "runs/damaged")
    (segment,) = (sweep.path / "runs/damaged/journal").iterdir()
    segment.write_bytes(segment.read_bytes().replace(b"started", b"sturted"))

    with mirroring(sweep, offline(frame_every=None, artifacts=False)):
        wait_for(
            lambda: b'"journal_bytes": 0' not in (early.folder.get("wandb.json") or b'"journal_bytes": 0')
        )
        assert ch("fork", early.path, "--step", 1, "limits.steps=1", f"out={sweep}/runs/late")[0] == 0

    runs = {each.run.display_name: each for each in mirrored(tmp_path)}
    assert {name: each.steps for name, each in runs.items()} == {"early": [1, 2], "late": [1]}
    assert {(each.run.run_group, each.run.job_type) for each in runs.values()} == {("grid", "minimal")}
    assert runs["early"].run.run_id != runs["late"].run.run_id
    assert (runs["late"].config["sweep.seed"], runs["late"].config["fork.step"]) == ("0", 1)
    assert not runs["early"].of("artifact")
    (warning,) = caplog.messages
    assert "runs/damaged is damaged" in warning


def test_a_killed_mirror_is_started_again_and_each_step_is_in_its_files_once(play, tmp_path, caplog):
    run = play(SCRIPT, "limits.steps=3")
    # Without its ending, the run seems to be under way.
    (segment,) = (run.path / "journal").iterdir()
    segment.write_bytes(b"".join(segment.read_bytes().splitlines(keepends=True)[:-1]))
    with mirroring(run.folder, offline()):
        wait_for(lambda: list(tmp_path.glob("wandb/offline-run-*/files/media/html/*/*")))
        process = mirror_process()
        for each in [process, *process.children()]:
            each.kill()
    assert [each.steps for each in mirrored(tmp_path)] == [[1, 2, 3]]
    assert "was killed by signal 9" in caplog.text


def test_online_a_bad_key_is_a_warning_and_rows_that_the_server_has_are_not_sent_again(play, server, caplog):
    run = play(SCRIPT, "limits.steps=3")
    online = WandbSettings(mode="online", artifacts=False, wait_seconds=300)
    server.refusing = True
    send(run.folder, online)
    (warning,) = caplog.messages
    assert "401" in warning

    server.refusing = False
    server.rows += [{"_step": number, "step": number} for number in range(2)]
    send(run.folder, online)
    assert [row["_step"] for row in server.rows] == list(range(6))
    assert [row["step"] for row in server.rows if "play/location" in row] == [2, 3]
    assert server.ids == {json.loads(run.folder.get("wandb.json"))["id"]}
    assert caplog.messages == [warning]


@pytest.mark.parametrize(
    ("module", "wait", "said"),
    [
        ("raise ImportError('gone')", 300, "`pip install wandb`"),
        ("import os; os.kill(os.getpid(), 9)", 300, "was killed by signal 9"),
        ("import time; time.sleep(3600)", 0.5, "got nowhere for 0.5 s"),
    ],
)
def test_a_wandb_that_is_missing_crashes_or_hangs_is_one_warning(
    tmp_path, monkeypatch, caplog, module, wait, said
):
    (tmp_path / "wandb.py").write_text(module)
    monkeypatch.syspath_prepend(tmp_path)
    with mirroring(Folder(tmp_path), WandbSettings(mode="offline", wait_seconds=wait)):
        process = mirror_process()
    (warning,) = caplog.messages
    assert said in warning
    wait_for(lambda: not process.is_running())


def test_the_last_of_a_disk_is_left_to_the_run(play, tmp_path, monkeypatch):
    run = play(SCRIPT, "limits.steps=1")
    monkeypatch.setattr(sink, "SPARE_BYTES", shutil.disk_usage(tmp_path).total)
    with pytest.raises(OSError, match="MB free"):
        list(Follower(run.folder, sink.Label("a", None), offline(dir=str(tmp_path))).follow())
    assert not (tmp_path / "wandb").exists()


def test_in_a_pod_wandb_does_not_ask_kubernetes_for_its_image(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(wandb.util, "image_id_from_k8s", lambda: pytest.fail("It asked."))
    sink.prepare(offline())
    settings = wandb.Settings()
    settings.update_from_env_vars(os.environ)
    settings.update_from_system_environment()


def test_when_off_it_starts_and_imports_nothing(tmp_path):
    code = (
        "import sys, threading; from ch_ray.mirror import mirroring, keeper\n"
        "with mirroring(None, keeper.WandbSettings()):\n"
        "    print(threading.active_count(), {'wandb', 'pyarrow', 'numpy', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1 set()\n"


def test_the_tail_gives_each_event_once_however_the_bytes_arrive(play, tmp_path):
    run = play(SCRIPT, "limits.steps=1", out="a")
    (first,) = (run.path / "journal").iterdir()
    first.write_bytes(first.read_bytes() + b"0badc0de 99 a torn rec")
    play(SCRIPT, "limits.steps=2", out="a")
    copy, events = Folder(tmp_path), []
    tail = Tail(copy)
    for name in run.folder.list("journal"):
        data = run.folder.get(name)
        for start in range(0, len(data), 997):
            copy.append(name, data[start : start + 997])
            events += tail.read(copy.sizes("journal"))
    assert events == list(read_events(run.folder))


def test_the_tail_passes_over_what_a_seal_has_made_void_and_says_if_it_gave_any(tmp_path):
    folder = Folder(tmp_path)
    events = [Stepped(at=f"step/{number}", step=number, seconds=0) for number in range(4)]
    folder.put(segment_name(1, 0), line_of(0, events[0]))
    careful, hasty = Tail(folder), Tail(folder)
    assert list(careful.read(folder.sizes("journal"))) == events[:1]
    folder.put(segment_name(1, 1), line_of(1, events[1]) + line_of(2, events[3]))
    assert len(list(hasty.read(folder.sizes("journal")))) == 3
    folder.put(seal_name(2), Seal(ends={1: 2}).model_dump_json().encode())
    folder.put(segment_name(2, 0), line_of(2, events[2]))
    sizes = folder.sizes("journal")
    assert (careful.holds(sizes), hasty.holds(sizes)) == (True, False)
    assert list(careful.read(sizes)) == events[1:3] == list(read_events(folder))[1:]
