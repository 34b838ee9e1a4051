"""What a run on real Ray does to the machine, and what it survives."""

import ipaddress
import os
import re
import shutil
import signal
import subprocess
import threading
import time

import psutil
import pytest

from ch_ray.journal.folder import Folder
from ch_ray.journal.status import stored_status
from tests.playing import DONE, Run, add, pass_of, press, role_of, scripted, served, skill
from tests.processes import CH, ch, launched, wait_for

ACTORS = ("Agent", "Emulator", "Refiner", "HarnessStore")


def past_step(out, step):
    return lambda: (status := stored_status(Folder(out))) and status.steps >= step


def sockets_of(process):
    try:
        return process.net_connections("inet")
    except psutil.AccessDenied:
        # Only root can look into the sandbox, which can open none.
        return []


def is_loopback(address):
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


# Each way ends as the same file in the inbox. Ray meets the others in test_pools.py and test_hazards.py.
@pytest.mark.parametrize(
    ("how", "cluster"),
    [("SIGTERM to the group", "local"), ("Ctrl-C", "inline"), ("SIGTERM", "inline"), ("ch stop", "inline")],
)
def test_a_stop_mid_skill_is_clean_and_leaves_no_process(serve, tmp_path, monkeypatch, how, cluster):
    # As in a job on some other Ray, whose parcel this one does not have.
    monkeypatch.setenv("RAY_JOB_CONFIG_JSON_ENV_VAR", '{"runtime_env": {"working_dir": "gcs://theirs.zip"}}')
    monkeypatch.delenv("RAY_worker_niceness", raising=False)
    server = serve(scripted(press("LEFT"), skill("import time; time.sleep(100)")))
    with launched("run", *served(server), f"cluster={cluster}", f"out={tmp_path}") as process:
        wait_for(lambda: len(server.requests) == 2)
        sockets = [each for member in process.family() for each in sockets_of(member)]
        if cluster == "local":
            assert {process.actor(name).nice() for name in ACTORS} == {os.nice(0)}
            assert any(each.status == psutil.CONN_LISTEN for each in sockets)
        assert all(is_loopback(each.laddr.ip) for each in sockets)
        wait_for(past_step(tmp_path, 1))
        assert Run(tmp_path).status.state == "running"

        began = time.monotonic()
        if how == "ch stop":
            assert ch("stop", tmp_path).returncode == 0
        elif how == "SIGTERM":
            process.terminate()
        else:
            process.signal_group(signal.SIGINT if how == "Ctrl-C" else signal.SIGTERM)
        output = process.finish()
        assert time.monotonic() - began < 60, "it waited for the skill"
        assert process.returncode == 0, output
        assert not re.search("Traceback|raylet|SIGTERM received", output)
        assert "Continue    ch run" in output
        wait_for(lambda: not process.family(), 60)
    assert (Run(tmp_path).status.state, Run(tmp_path).status.steps) == ("stopped", 1)


def test_each_lost_actor_is_replaced_and_the_run_ends_as_an_unbroken_one(serve, play, tmp_path):
    def refiner(request):
        last, name, turn = pass_of(request)
        return add("memory", content=f"After {last}.") if (name, turn) == ("memory", 1) else DONE

    script = scripted(then=skill("tools.press_buttons(random.choice(['UP', 'LEFT']))"), refiner=refiner)
    settings = ["limits.steps=9", "refiner.warmup=2", "refiner.every=2"]
    victims, killing = list(ACTORS), threading.Lock()

    def killer(request):
        # Once in each of four refinements, while its third pass waits for this reply.
        with killing:
            if (
                role_of(request) == "refiner"
                and victims
                and pass_of(request)[:2] == (10 - 2 * len(victims), "skills")
            ):
                process.actor(victims.pop()).kill()
        return script(request)

    server, out = serve(killer), tmp_path / "out"
    with launched("run", *served(server), *settings, f"out={out}") as process:
        output = process.finish()
    assert process.returncode == 0, output
    unbroken, run = play(script, *settings), Run(out)
    assert not victims
    assert len(run.ledger.starts) == 5
    assert run.essence == unbroken.essence
    assert len(server.requests) <= len(unbroken.requests) + len(ACTORS)


def test_a_second_writer_is_refused(serve, tmp_path):
    server = serve(scripted(press("LEFT"), skill("import time; time.sleep(100)")))
    command = ["run", *served(server), "cluster=inline", f"out={tmp_path}"]
    with launched(*command):
        wait_for(past_step(tmp_path, 1))
        second = ch(*command)
    assert second.returncode == 2
    assert "is being played by another process" in second.stderr


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace: apt install strace")
def test_a_local_start_contacts_nothing_but_loopback(serve, tmp_path):
    server, log = serve(scripted(skill("result = 1"))), tmp_path / "trace"
    # Where it is allowed, a network of its own keeps a regression from reaching anything. The model is then
    # out of reach, so the run is given no step to play.
    alone = (
        subprocess.run(["unshare", "--net", "ip", "link", "set", "lo", "up"], capture_output=True).returncode
        == 0
    )
    fence = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"] if alone else []
    trace = ["strace", "-f", "--seccomp-bpf", "-qq", "-o", log, "-e", "trace=connect,bind,sendto"]
    run = [*CH, "run", *served(server), f"out={tmp_path / 'out'}", f"limits.steps={0 if alone else 1}"]
    done = subprocess.run([*fence, *trace, *run], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', log.read_text()))
    assert addresses
    assert [address for address in addresses if not is_loopback(address)] == []
