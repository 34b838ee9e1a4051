"""`ch submit` and the manifests' entry points, on a real head and two worker nodes with a real S3 server."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

from ch_ray import api
from ch_ray.bench.server import ScriptedServer
from ch_ray.cluster import jobs
from ch_ray.cluster.access import Access, find_access
from ch_ray.journal.folder import open_folder
from ch_ray.journal.ledger import read_run
from ch_ray.journal.roster import member_folder, read_roster
from ch_ray.journal.segments import read_events
from ch_ray.journal.status import read_status
from tests import processes
from tests.cluster.nodes import Cluster
from tests.playing import DONE, add, pass_of, role_of, scripted, served, skill, step_of
from tests.processes import launched
from tests.s3 import s3_server
from tests.submit.manifests import manifest

KEY = "only-the-nodes-have-this"
GRID = (
    "harness=continual",
    "seed=0,1,2,3",
    "pool.runs=2",
    "limits.steps=6",
    "refiner.warmup=2",
    "refiner.lag=0",
)
RUNS = 4


def refine(request):
    step, name, turn = pass_of(request)
    return add("memory", id=f"at{step}", content="Walls stop you.") if (name, turn) == ("memory", 1) else DONE


class Held:
    """A model that keeps its replies to step 4 back, until it is released."""

    def __init__(self):
        self.waiting = 0
        self.released = threading.Event()
        self._script = scripted(skill("tools.press_buttons('DOWN', 'LEFT')"), refiner=refine)
        self._lock = threading.Lock()

    def __call__(self, request):
        if role_of(request) == "agent" and step_of(request) == 4:
            with self._lock:
                self.waiting += 1
            self.released.wait()
        return self._script(request)


@pytest.fixture
def model():
    held = Held()
    with ScriptedServer(held, key=KEY) as held.server:
        held.words = served(held.server)
        yield held
        held.released.set()


@pytest.fixture(scope="module")
def s3():
    with s3_server() as server:
        yield server


@pytest.fixture(scope="module")
def start_cluster(s3):
    """Gives the cluster that is up, or else a new one."""
    clusters = []
    with ExitStack() as stack:

        def start():
            if not (clusters and clusters[-1].head.processes()):
                clusters.append(stack.enter_context(Cluster(2, s3.environment | {"OPENAI_API_KEY": KEY})))
            return clusters[-1]

        yield start


@pytest.fixture
def connect(start_cluster, s3, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)

    def connect():
        cluster = start_cluster()
        monkeypatch.setenv("RAY_API_SERVER_ADDRESS", cluster.address)
        monkeypatch.setenv("RAY_AUTH_TOKEN", cluster.token)
        return cluster

    return connect


@pytest.fixture
def cluster(connect):
    cluster = connect()
    cluster.fill()
    yield cluster
    # A job that a failed test left playing would keep a worker from the next.
    if cluster.head.processes():
        left = jobs.Jobs(Access(cluster.address, cluster.token, "the test"))
        for job in left.all():
            if not job.ended:
                left.stop(job.id)


@pytest.fixture
def ctrl_c():
    """A suite that was started in the background ignores it, and so would its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield signal.SIGINT
    signal.signal(signal.SIGINT, before)


def essence(folder):
    """All that must be the same however often a run was broken off."""
    kept = ("observed", "prompted", "replied", "called", "refining", "passed", "refined")
    events = sorted(
        (event for event in read_events(folder) if event.kind in kept), key=lambda event: event.at
    )
    status = read_status(folder).model_dump(exclude={"dir", "seconds"})
    return status, read_run(folder).lineage.current.hash, events


def results(out):
    folder = open_folder(out)
    return {each.name: essence(member_folder(folder, each.name)) for each in read_roster(folder).members}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """The results of the grid, played in this process, and the requests that it took."""
    out, held = tmp_path_factory.mktemp("undisturbed"), Held()
    held.released.set()
    with ScriptedServer(held) as server:
        api.sweep(*served(server), *GRID, "cluster=inline", f"out={out}")
    found = results(out)
    assert [(s["state"], s["steps"], s["harness_version"]) for s, *_ in found.values()] == [
        ("finished", 6, 2)
    ] * RUNS
    return found, Counter(server.bodies)


def asked_again(model, undisturbed):
    """The steps of the requests that the undisturbed sweep did not need."""
    sent = Counter(model.server.bodies)
    assert not undisturbed[1] - sent
    requests = dict(zip(model.server.bodies, model.server.requests, strict=True))
    return [step_of(requests[body]) for body in (sent - undisturbed[1]).elements()]


def until_held(cluster, model, count):
    """Fails at once, with its log, if the latest job ends first."""
    while model.waiting < count:
        sent = [job for job in cluster.get("/api/jobs/").json() if job["submission_id"]]
        job = max(sent, key=lambda job: job["start_time"])
        assert job["status"] in ("PENDING", "RUNNING"), cluster.get(
            f"/api/jobs/{job['submission_id']}/logs"
        ).text
        time.sleep(0.5)


def send(ch, *words):
    status, output, errors = ch("submit", *words, "--detach", "--json")
    assert status == 0, errors
    return json.loads(output)["id"]


def follow(ch, job):
    status, output, errors = ch("submit", "follow", job)
    assert status == 0, output + errors
    return output


def test_a_wrong_token_or_job_is_one_line(ch, cluster, monkeypatch):
    assert ch("submit", "stop", "nothing")[::2] == (
        2,
        "ch: The cluster has no job nothing. `ch submit list` shows those that it has.\n",
    )
    monkeypatch.setenv("RAY_AUTH_TOKEN", "wrong")
    status, _, errors = ch("submit", "list")
    assert (status, errors.count("\n")) == (2, 1)
    assert f"{cluster.address} refused the token in RAY_AUTH_TOKEN" in errors


def test_a_key_is_not_sent_and_the_job_says_that_the_cluster_lacks_it(ch, cluster, s3, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "the-submitters-key")
    # The log is opened again and again, as after a dropped connection.
    monkeypatch.setattr(jobs, "_SILENCE_SECONDS", 1.5)
    # With no steps, no call could be made even if the key got there.
    status, output, errors = ch(
        "submit", "run", "model=gemini-flash", "limits.steps=0", f"out={s3.address('keyless')}"
    )
    assert (status, "set GEMINI_API_KEY" in output, "was refused on the cluster" in errors) == (2, True, True)
    job = output.split()[1]
    assert output.partition("\n")[2] == cluster.get(f"/api/jobs/{job}/logs").json()["logs"]
    told = cluster.get("/api/jobs/").text
    assert "keyless" in told
    assert not [secret for secret in ("the-submitters-key", KEY, cluster.token) if secret in told]


def test_a_job_takes_its_files_along_outlives_ctrl_c_stops_cleanly_and_continues(
    ch, cluster, model, s3, play, ctrl_c, tmp_path
):
    earlier, mine, out = (
        play(scripted(), "world=5", "limits.steps=2", "checkpoint_every=1"),
        tmp_path / "my files",
        s3.address("a"),
    )

    def lay_out():
        shutil.copytree(earlier.path, mine / "earlier")
        shutil.copy(earlier.path / "game.gb", mine / "it's.gb")
        shutil.copy(max((earlier.path / "checkpoints").iterdir()), mine / "start")
        (mine / "study.yaml").write_text("rom: my files/it's.gb\nharness: bootstrap-updating")

    files = ("--config", "my files/study.yaml", "state=my files/start", "bootstrap=my files/earlier")
    words = ("run", *model.words, *files, "limits.steps=5", f"out={out}")
    lay_out()
    with launched("submit", *words) as submitter:
        job = next(line for line in submitter.stdout if line.startswith("Job")).split()[1]
        # The nodes are on this machine, so what is left here they could read.
        mine.rename(tmp_path / "elsewhere")
        until_held(cluster, model, 1)
        submitter.signal_group(ctrl_c)
        assert f"ch submit stop {job}" in submitter.finish()
        assert submitter.returncode == 130
    (tmp_path / "elsewhere").rename(mine)
    assert [job, "running", out] in [line.split() for line in ch("submit", "list")[1].splitlines()]
    assert f"Job {job} is playing {out} already" in ch("submit", *words)[2]

    assert ch("submit", "stop", out)[0] == 0
    stopped = read_status(open_folder(out))
    assert (stopped.state, stopped.reason, stopped.steps) == ("stopped", "it got SIGTERM", 3)
    assert follow(ch, job).count("State       stopped") == 1

    model.released.set()
    # One more file makes it another parcel, which Ray unpacks at another path.
    job = send(ch, *words, "--with", "my files/study.yaml")
    shutil.rmtree(mine)
    follow(ch, job)
    ledger = read_run(open_folder(out))
    assert (ledger.ended.state, ledger.steps, len(ledger.starts)) == ("finished", 5, 2)
    assert ledger.starts[0].rom_hash == earlier.ledger.starts[0].rom_hash
    assert ledger.starts[-1].settings["bootstrap"] == str(mine / "earlier")


def test_a_games_own_code_and_an_experiment_file_reach_the_nodes(ch, cluster, serve, s3, play, tmp_path):
    mine, out = tmp_path / "mine", s3.address("own")
    shutil.copytree(Path(__file__).with_name("own_game"), mine)
    shutil.copy(play(scripted(), "limits.steps=1").path / "game.gb", mine / "lamp.gb")
    (mine / "hack.sym").write_text("00:c123 wLamp")
    (mine / "grid.yaml").write_text(
        "game: [lamps.title:LAMP, lamps/title.py]\nrom: lamp.gb\nsymbols: hack.sym\ncheck_rom: false"
    )
    server = serve(scripted())
    words = (*served(server), "experiment=grid.yaml", "harness=minimal", "limits.steps=1", f"out={out}")
    sent = processes.ch("submit", "sweep", *words, "--with", "lamps/guide.md", "--detach", cwd=mine)
    assert sent.returncode == 0, sent.stderr
    shutil.rmtree(mine)
    follow(ch, out)
    assert [(run["steps"], run["location"]) for run, *_ in results(out).values()] == [
        (1, "Porch at 0xc123")
    ] * 2
    assert all("Light the lamp." in request.system for request in server.requests)


def test_a_users_own_task_reaches_the_nodes(ch, cluster, s3, tmp_path):
    mine, out = (
        shutil.copy(Path(__file__).parents[1] / "envs/tasks/own/guess.py", tmp_path),
        s3.address("task"),
    )
    words = ("task=guess.py", "player=random", "harness=minimal", "episodes=2", "seed=0,1")
    here = api.sweep(*words, "cluster=inline", "out=here")
    job = send(ch, "sweep", *words, f"out={out}")
    Path(mine).unlink()
    follow(ch, job)
    assert [len(run.episodes) for run in here.runs] == [2, 2]
    assert results(out) == results("here")


def as_kuberay_does(ch, name, *changes):
    """Its submitter's shell reads the entry point, and Ray's reads what is left of it."""
    line = shlex.join([*manifest(name)["spec"]["entrypoint"].split(), *changes])
    scripts = str(Path(sys.executable).parent)
    image = json.dumps({"env_vars": {"PATH": f"{scripts}:{os.defpath}"}})
    submit = [
        f"{scripts}/ray",
        "job",
        "submit",
        "--no-wait",
        "--runtime-env-json",
        image,
        "--submission-id",
        name,
    ]
    subprocess.run(f"{shlex.join(submit)} -- {line}", shell=True, check=True, capture_output=True)
    return ch("submit", "follow", name)


@pytest.mark.parametrize(("name", "provider"), [("sweep", "gemini"), ("gpu-vllm", "openai")])
def test_a_manifests_entry_point_plays(ch, cluster, serve, s3, name, provider):
    changes = (f"model.base_url={serve(scripted()).url(provider)}", "seed=0", "limits.steps=1", "pool.cpus=1")
    status, output, errors = as_kuberay_does(ch, name, *changes, f"out={s3.address(name)}")
    assert status == 0, output + errors
    assert [(run["state"], run["steps"]) for run, *_ in results(s3.address(name)).values()] == [
        ("finished", 1)
    ] * 2


def test_the_entry_point_that_needs_a_gpu_says_that_this_cluster_has_none(ch, cluster, s3, tmp_path):
    for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        (tmp_path / file).touch()
    changes = (f"model.name={tmp_path}", "pool.wait_seconds=0", f"out={s3.address('gpu')}")
    status, output, _ = as_kuberay_does(ch, "gpu-local", *changes)
    assert status == 2
    assert "need a node with 4 CPU and 1 GPU to spare, and this cluster's nodes have" in output


def test_a_folder_that_the_workers_do_not_share_is_noticed_before_any_call(ch, cluster, model):
    # Each process has a working directory of its own, as each machine has a disk.
    out = "/proc/self/cwd/../unshared"
    status, output, _ = ch("submit", "sweep", *model.words, *GRID, f"out={out}")
    assert (status, model.server.requests) == (2, [])
    assert "is not shared: node" in output


def test_a_sweep_that_loses_a_worker_node_ends_as_if_it_had_not(ch, cluster, model, s3, undisturbed):
    out = s3.address("worker")
    job = send(ch, "sweep", *model.words, *GRID, f"out={out}")
    until_held(cluster, model, RUNS)
    assert [node.hosts("Agent") for node in (cluster.head, *cluster.workers)] == [False, True, True]
    cluster.workers[0].kill()
    model.released.set()
    follow(ch, job)
    assert results(out) == undisturbed[0]
    assert asked_again(model, undisturbed) == [4, 4]


@pytest.mark.timeout(900)
def test_a_sweep_that_loses_its_head_is_continued_by_the_same_command(
    ch, cluster, connect, model, s3, undisturbed, monkeypatch
):
    words = ("sweep", *model.words, *GRID, f"out={s3.address('head')}")

    job = send(ch, *words)
    until_held(cluster, model, RUNS)

    monkeypatch.setattr(jobs, "PATIENCE_SECONDS", 1)
    with pytest.raises(jobs.UnreachableError, match="the command that sent the job continues its runs"):
        jobs.Jobs(find_access(None)).follow(job, lambda _: cluster.head.kill())

    # The old workers are left as they are, with their runs' leases.
    connect()
    model.released.set()
    status, output, errors = ch("submit", *words)
    assert status == 0, output + errors
    assert results(s3.address("head")) == undisturbed[0]
    assert asked_again(model, undisturbed) in [[4] * count for count in range(RUNS + 1)]
