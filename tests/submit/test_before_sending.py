"""What `ch submit` does with no cluster: its refusals, and the parcel."""

import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from zipfile import ZipFile

import pytest

from ch_ray.cluster.access import find_access
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import Member, Roster
from ch_ray.journal.status import read_status
from ch_ray.submit import parcel
from ch_ray.submit.libraries import misfits
from ch_ray.submit.order import prepare
from tests import processes
from tests.playing import press, scripted
from tests.s3 import free_ports

PAID = ("model=gemini-flash", "out=s3://bucket/a")
GATHER = """
import sys, threading
from ch_ray.colearn.warmup.gathering import gather
from ch_ray.training.words import read_training, warmup_words
training = read_training(warmup_words(sys.argv[1:]))
print(*gather(training.student, training.settings.warmup, threading.Event())[1])
"""


@pytest.fixture(autouse=True)
def nowhere(monkeypatch, tmp_path):
    """The address is one at which nothing listens."""
    for name in [name for name in os.environ if name.startswith("RAY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_AUTH_TOKEN", "secret")
    monkeypatch.setenv("RAY_ADDRESS", f"http://127.0.0.1:{free_ports(1)[0]}")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bundle(tmp_path):
    (tmp_path / "my bundle/.git").mkdir(parents=True)
    (tmp_path / "my bundle/.env").write_text("KEY=secret")
    (tmp_path / "my bundle/manifest.yaml").write_text("format: 1")
    (tmp_path / "my bundle/prompt.md").write_text("Walk about.")
    return tmp_path / "my bundle"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["run", "model=gemini-flash"], "A job needs out="),
        (["run", *PAID, "out=runs/a"], "would be deleted with the job"),
        (["run", *PAID, "out=~/a"], "another folder on each node"),
        (["run", *PAID, "out=ftp://host/a"], "ftp:// is no place"),
        (["run", *PAID, "out=s3://key:secret@bucket/a"], "has keys in it"),
        (["run", *PAID, "limits.step=3"], "Did you mean limits.steps?"),
        (["run", *PAID, "cluster=inline"], "would not use the cluster"),
        (["run", *PAID, "rom=red.gb"], "red.gb cannot be read"),
        (["run", *PAID, "--with", "maps"], "--with maps cannot be sent"),
        (["run", *PAID, "--json"], "--json needs --detach"),
        (["sweep", *PAID, "harness=minimal,continuel"], "Did you mean continual?"),
        (["sweep", *PAID, "experiment=mine.yaml"], "mine.yaml cannot be read"),
        (["sweep", "model=gemini-flash", "seed=0,1"], "A job needs out="),
        (["colearn", "preset=one-gpu"], "A job needs out="),
        (["colearn", *PAID], "has no weights to train"),
        (["colearn", "preset=one-gpu", "warmup.runs=s3://bucket/red", PAID[1]], "does not answer"),
        (["warmup", "nowhere", "preset=one-gpu", PAID[1]], "nowhere is not a run"),
        (["follow"], "takes one job's id"),
        (["list", "--address", "ray://127.0.0.1:10001"], "--address is not the address of a Ray dashboard"),
        (["list", "--address", "http://me:secret@127.0.0.1"], "--address is not the address"),
        (["run", *PAID], "does not answer. Give --address"),
    ],
)
def test_a_mistake_is_one_line_and_needs_no_key_or_cluster(ch, words, said):
    status, output, errors = ch("submit", *words)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert said in errors
    assert "secret" not in errors


@pytest.mark.parametrize("page", [None, "<html>Hello</html>", '{"version": 3}', "[]"])
def test_a_server_that_is_not_ray_is_said_to_be_something_else(ch, tmp_path, page):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    if page:
        (tmp_path / "api").mkdir()
        (tmp_path / "api/version").write_text(page)
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        status, _, errors = ch("submit", "list", "--address", f"127.0.0.1:{server.server_port}")
        server.shutdown()
    assert status == 2
    assert f"What answers at http://127.0.0.1:{server.server_port} is not Ray's Jobs API" in errors


@pytest.mark.parametrize("saved", [b"abc", b"abc\r\n", b"\xef\xbb\xbfabc\n", "abc\r\n".encode("utf-16")])
def test_a_token_file_is_read_as_people_save_it(monkeypatch, tmp_path, saved):
    monkeypatch.delenv("RAY_AUTH_TOKEN")
    with pytest.raises(UsageError, match=r"~/\.ray/auth_token cannot be read"):
        find_access(None)
    (tmp_path / ".ray").mkdir()
    (tmp_path / ".ray/auth_token").write_bytes(saved)
    assert find_access(None).headers == {"Authorization": "Bearer abc"}
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    assert find_access(None).headers == {}


def test_the_address_that_cluster_attach_uses_is_not_taken_for_the_dashboard(monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:6379")
    with pytest.raises(UsageError, match="RAY_ADDRESS is not the address of a Ray dashboard"):
        find_access(None)


def packed(order, target):
    sent = parcel.pack(target, order.files, order.modules)
    return sent, [name for name in ZipFile(target).namelist() if name.startswith("files/")]


def test_a_parcel_holds_what_is_named_and_nothing_hidden_and_is_the_same_each_time(bundle, tmp_path):
    (tmp_path / "notes.txt").write_text("Not named.")
    (tmp_path / "link").symlink_to(bundle)
    order = prepare("run", [*PAID, "harness=bootstrap-frozen", "bootstrap=link"])
    sent, members = packed(order, tmp_path / "a.zip")
    assert sent == [str(bundle)]
    assert members == [f"files{bundle}/manifest.yaml", f"files{bundle}/prompt.md"]
    assert json.loads(ZipFile(tmp_path / "a.zip").read("parcel.json"))["names"]["link"] == str(bundle)
    (bundle / "prompt.md").touch()
    packed(order, tmp_path / "b.zip")
    assert (tmp_path / "a.zip").read_bytes() == (tmp_path / "b.zip").read_bytes()


def test_the_folder_that_wandb_is_to_write_in_is_not_sent(tmp_path):
    (tmp_path / "notes.txt").write_text("Not named.")
    order = prepare("run", [*PAID, "wandb.mode=offline", f"wandb.dir={tmp_path}"])
    assert packed(order, tmp_path / "a.zip") == ([], [])


def test_of_a_run_only_the_journal_is_sent(play, tmp_path):
    run = play(scripted(), "task=hanoi", "limits.steps=0")
    order = prepare("run", [*PAID, "harness=bootstrap-frozen", f"bootstrap={run.path}"])
    assert packed(order, tmp_path / "a.zip")[0] == [f"{run.path}/journal"]


def test_a_warm_up_takes_along_all_that_it_needs_to_play_its_runs_again(play, tmp_path):
    first = play(scripted(), "limits.steps=1", "checkpoint_every=1")
    state = next((first.path / "checkpoints").iterdir())
    play(scripted(press("DOWN")), f"state={state}", "limits.steps=1", out="sweep/runs/a")
    Roster(members=(Member(name="a", cell={}, condition="continual"),)).write(Folder(tmp_path / "sweep"))
    (tmp_path / "mine.yaml").write_text("model: tiny\nharness: minimal\nwarmup.filters.milestones: 0")
    order = prepare("warmup", ["sweep", "preset=mine.yaml", PAID[1]])
    sent = [Path(each).relative_to(tmp_path).as_posix() for each in packed(order, tmp_path / "a.zip")[0]]
    kept = [f"sweep/runs/a/{name}" for name in ("game.gb", "journal", "start.state")]
    assert sent == ["mine.yaml", *kept, "sweep/sweep.json"]

    ZipFile(tmp_path / "a.zip").extractall(node := tmp_path / "node")
    for name in ("mine.yaml", "sweep", first.path.name):
        (tmp_path / name).rename(tmp_path / f"{name}.gone")
    there = subprocess.run([sys.executable, "-c", GATHER, *order.words[1:]], cwd=node, capture_output=True)
    assert there.stdout.strip() == b"a: 1 lessons from 1 steps", there.stderr.decode()


def test_a_users_own_task_is_played_from_the_parcel(tmp_path):
    mine = Path(shutil.copy(Path(__file__).parents[1] / "envs/tasks/own/guess.py", tmp_path))
    words = ["task=guess.py", "player=random", "harness=minimal", "episodes=2", f"out={tmp_path / 'out'}"]
    order = prepare("run", words)
    assert packed(order, tmp_path / "a.zip")[0] == [str(mine)]
    ZipFile(tmp_path / "a.zip").extractall(node := tmp_path / "node")
    mine.unlink()
    there = processes.ch(*order.words, "cluster=inline", cwd=node)
    assert there.returncode == 0, there.stderr
    assert len(read_status(Folder(tmp_path / "out")).episodes) == 2


def test_files_that_are_on_the_cluster_are_neither_checked_nor_sent(bundle, tmp_path):
    (tmp_path / "mine.yaml").write_text("rom: /on/the/cluster.gb\nseed: [0, 1]")
    words = [*PAID, "experiment=mine.yaml", "harness=bootstrap-frozen", f"bootstrap={bundle.name}"]
    order = prepare("sweep", words, there=True)
    assert packed(order, tmp_path / "a.zip")[0] == [str(tmp_path / "mine.yaml")]


def test_a_parcel_over_rays_limit_is_refused_with_its_largest_file(monkeypatch, tmp_path):
    monkeypatch.setattr(parcel, "MOST_BYTES", 4 << 20)
    (tmp_path / "big.bin").write_bytes(os.urandom(4 << 20))
    with pytest.raises(UsageError, match=r"limit of 4 MB, zipped; the largest is .*big\.bin"):
        packed(prepare("run", PAID, ["big.bin"]), tmp_path / "a.zip")


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS allows no such name")
def test_a_file_whose_name_no_zip_can_hold_is_named(tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps" / os.fsdecode(b"caf\xe9")).touch()
    with pytest.raises(UsageError, match=r"maps/caf.* cannot be sent: its name is not UTF-8"):
        packed(prepare("run", PAID, ["maps"]), tmp_path / "a.zip")


def test_libraries_that_do_not_fit_are_named():
    needs = ["pyboy==1.0", "numpy>=2", "no-such-library", "absent; extra == 'dev'"]
    assert list(misfits(needs)) == ["pyboy 2.8.1 where ==1.0 is needed", "no no-such-library"]


def test_a_job_says_so_when_the_cluster_has_other_libraries_or_none(tmp_path):
    parcel.pack(tmp_path / "a.zip", (), ())
    ZipFile(tmp_path / "a.zip").extractall(tmp_path)
    [needs] = tmp_path.glob("*.dist-info/METADATA")
    needs.write_text(needs.read_text().replace("pyboy==2.8.1", "pyboy==99"))
    start = partial(
        subprocess.run, ["/bin/sh", "ch_ray/submit/start.sh", "run"], capture_output=True, text=True
    )
    other = start(env={"PATH": str(Path(sys.executable).parent)})
    assert (other.returncode, "has pyboy 2.8.1 where ==99 is needed" in other.stderr) == (2, True)
    none = start(env={"PATH": str(tmp_path)})
    assert (none.returncode, "No python on the head's PATH" in none.stdout) == (2, True)


@pytest.mark.parametrize("chosen", [{}, {"WANDB_DIR": "/shared"}])
def test_a_jobs_wandb_files_outlast_its_parcel(tmp_path, chosen):
    (python := tmp_path / "python").write_text('#!/bin/sh\necho "$WANDB_DIR"')
    python.chmod(0o755)
    start = ["/bin/sh", Path(parcel.__file__).with_name("start.sh"), "run"]
    said = subprocess.check_output(
        start, env={"PATH": str(tmp_path), "HOME": str(tmp_path)} | chosen, text=True
    )
    assert said.splitlines()[-1] == chosen.get("WANDB_DIR", str(tmp_path))
