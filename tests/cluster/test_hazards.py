"""Losing Ray itself, stopping before play has begun, and where a key must never be."""

import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from ch_ray.bench.server import Fault
from ch_ray.cli.main import main
from tests.playing import Run, press, scripted, served, skill
from tests.processes import launched, wait_for

KEY = "sk-test-5f1c0e7ab94d"
METADATA = """
import ray
from ray._private import state
from ray.experimental import internal_kv as kv
ray.init(address=ADDRESS)
print(ray.nodes(), state.jobs(), state.actors(), state.workers())
for space in (None, "fun", "session", "cluster", "job", "dashboard", "tracing"):
    for key in kv._internal_kv_list("", namespace=space):
        print(key, kv._internal_kv_get(key, namespace=space))
"""


def member(process, word):
    for each in process.family():
        with suppress(psutil.Error):
            if any(part.endswith(word) for part in each.cmdline()[:4]):
                return each
    return None


def test_a_dead_raylet_and_a_dead_driver_are_replaced(serve, play, tmp_path):
    victims, out = {2: "/raylet", 5: "ch_ray.cluster.driver"}, tmp_path / "out"

    def killer(request):
        if victim := victims.pop(len(server.requests), None):
            member(process, victim).kill()
            return Fault("hang")
        return scripted()(request)

    server, settings = serve(killer), ["harness=minimal", "limits.steps=5"]
    with launched("run", *served(server), *settings, f"out={out}") as process:
        output = process.finish()
        assert process.returncode == 0, output
        wait_for(lambda: not process.family(), 60)
    assert (victims, len(Run(out).ledger.starts), len(server.requests)) == ({}, 3, 7)
    assert Run(out).essence == play(scripted(), *settings).essence


def test_the_key_is_in_no_file_output_log_or_metadata(serve, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    echo = {"error": {"message": f"Something went wrong with {KEY}"}}
    replies = [
        skill("import os; print(os.environ)"),
        Fault(500, body=echo),
        press("LEFT"),
        Fault(403, body=echo),
    ]
    places = {}

    def script(request):
        if len(replies) == 1:
            driver = member(process, "ch_ray.cluster.driver")
            scratch = Path(driver.cmdline()[-2])
            places.update({file: file.read_bytes() for file in scratch.rglob("*") if file.is_file()})
            for each in process.family():
                with suppress(psutil.Error):
                    places[each.pid] = " ".join(each.cmdline()).encode()
            words = member(process, "/raylet").cmdline()
            address = next(word for word in words if word.startswith("--gcs-address="))
            code = METADATA.replace("ADDRESS", repr(address.partition("=")[2]))
            places["metadata"] = subprocess.check_output([sys.executable, "-c", code], env=driver.environ())
        return replies.pop(0)

    server = serve(script, key=KEY)
    settings = [*served(server), "outage.backoff_seconds=0.5", "refiner.enabled=false", f"out={tmp_path}"]
    with launched("run", *settings) as process:
        places["output"] = process.finish().encode()
    main(["run", "--dry-run", *settings])
    places["dry run"] = capsys.readouterr().out.encode()
    places.update({file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()})
    assert b"Something went wrong with [key]" in places["output"]
    assert b"Emulator" in places["metadata"]
    assert any(str(name).endswith("raylet.out") for name in places)
    assert [name for name, content in places.items() if KEY.encode() in content] == []


@pytest.mark.parametrize("how", ["Ctrl-C", "ch stop"])
def test_a_stop_does_not_wait_for_a_download(tmp_path, monkeypatch, how):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HOME": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_ETAG_TIMEOUT": "300",
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
            "no_proxy": "*",
        }
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        hub.settimeout(120)
        with launched("run", "model.name=never/arrives", f"out={tmp_path / 'a'}") as process, hub.accept()[0]:
            process.signal_group(signal.SIGINT) if how == "Ctrl-C" else main(["stop", str(tmp_path / "a")])
            output, _ = process.communicate(timeout=30)
            assert (process.returncode, process.family()) == (0, [])
    assert "Continue    ch run" in output


def test_a_stop_does_not_wait_for_ray_to_start(serve, tmp_path):
    server = serve(scripted())
    with launched("run", *served(server), f"out={tmp_path}") as process:
        # Held, so that Ray would never be ready.
        wait_for(lambda: member(process, "/gcs_server")).suspend()
        process.signal_group(signal.SIGINT)
        output, _ = process.communicate(timeout=30)
        wait_for(lambda: not process.family(), 60)
    assert (process.returncode, server.requests) == (0, [])
    assert "stopped: Ctrl-C was pressed" in output


def test_a_second_ctrl_c_waits_for_nothing_and_loses_nothing(serve, play, tmp_path):
    server, out = serve(scripted(press("LEFT"), Fault("hang"))), tmp_path / "out"
    with launched("run", *served(server), "cluster=inline", f"out={out}") as process:
        wait_for(lambda: len(server.requests) == 2)
        process.signal_group(signal.SIGINT)
        wait_for((out / "inbox" / "stop").exists)
        time.sleep(0.15)
        process.send_signal(signal.SIGINT)
        output = process.finish()
    assert process.returncode == 130
    assert "ended at once" in output
    assert play(scripted(), "limits.steps=3", out="out").essence == play(scripted(), "limits.steps=3").essence
