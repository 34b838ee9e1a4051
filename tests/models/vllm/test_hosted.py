"""`model.serve=true`, with real processes: the stand-in takes the place of `vllm`."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from uuid import uuid4

import psutil
import pytest

from ch_ray import api
from ch_ray.colearn.learner import Learner
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.events import Replied
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import read_events
from ch_ray.models.catalog import open_model
from ch_ray.models.protocol import OutageError
from ch_ray.models.vllm.command import launch_for
from tests.models.conversations import OPENING, preset
from tests.models.vllm.test_client import adapter, pressed, wearing

STAND_IN = (sys.executable, "-m", "ch_ray.bench.server.vllm")


@pytest.fixture
def family(monkeypatch, tmp_path):
    """Gives the live processes that this test has started, whoever their parent is now."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("CH_TEST_FAMILY", mark := uuid4().hex)
    return lambda: [
        each
        for each in psutil.process_iter(["environ"])
        if (each.info["environ"] or {}).get("CH_TEST_FAMILY") == mark
    ]


@asynccontextmanager
async def hosted(name, command=STAND_IN, temperature=None, **server):
    settings = preset(
        "vllm", name=name, serve=True, temperature=temperature, server={"command": command} | server
    )
    model = open_model(settings)
    try:
        yield model
    finally:
        await model.close()


def servers(family):
    return [each for each in family() if each.cmdline()[:3] == [*STAND_IN]]


async def test_roles_share_a_server_that_survives_a_crash_and_goes_with_the_last(small, family, tmp_path):
    request = wearing(adapter(tmp_path / "a", rank=20))
    async with hosted(small, restarts=1) as model:
        assert not family()
        async with hosted(small, temperature=0, restarts=1) as other:
            first, _ = await asyncio.gather(model.reply(request), other.reply(request))
        [server] = servers(family)
        assert {"--max-lora-rank=32", "--host=127.0.0.1"} <= {*server.cmdline()}
        assert server.environ()["VLLM_API_KEY"] not in " ".join(server.cmdline())
        server.kill()
        try:
            again = await model.reply(request)
        except OutageError:
            again = await model.reply(request)
        assert (again, pressed(first.message), first.adapter) == (first, "A", "a")
        assert servers(family) != [server]
    assert not family()


async def test_a_server_that_keeps_crashing_is_given_up_with_its_own_words(small, family, tmp_path):
    (script := tmp_path / "vllm.py").write_text(
        "import os, runpy, ch_ray.bench.server.connections as connections\n"
        "answer = connections._Handler.do_POST\n"
        "connections._Handler.do_GET = answer\n"
        "def crash(_):\n"
        "    print('torch.OutOfMemoryError: CUDA out of memory.\\nEngineDeadError: see above', flush=True)\n"
        "    os._exit(1)\n"
        "connections._Handler.do_POST = crash\n"
        "runpy.run_module('ch_ray.bench.server.vllm', run_name='__main__')\n"
    )
    async with hosted(small, (sys.executable, str(script)), restarts=1) as model:
        for _ in range(2):
            with pytest.raises(OutageError, match="CUDA out of memory"):
                await model.reply(OPENING)
        with pytest.raises(RunError, match=r"restarts is used up.*ch-vllm-\w+\.log.*CUDA out of memory"):
            await model.reply(OPENING)
        assert not family()


@pytest.mark.parametrize(
    ("script", "seconds", "said"),
    [
        (
            "sleep 99 & echo 'ValueError: No room for the cache'; exit 3",
            99,
            "status 3 .*No room for the cache",
        ),
        ("echo Loading weights; sleep 99", 1, "start_seconds=1.*Loading weights"),
    ],
)
async def test_a_failed_start_quotes_the_log_and_leaves_nothing(small, family, script, seconds, said):
    async with hosted(small, ("sh", "-c", script), start_seconds=seconds) as model:
        with pytest.raises(RunError, match=said):
            await model.reply(OPENING)
        assert not family()


async def test_closing_ends_a_start_that_its_caller_gave_up(small, family):
    async with hosted(small, ("sh", "-c", "sleep 99")) as model:
        asking = asyncio.create_task(model.reply(OPENING))
        while not family():
            await asyncio.sleep(0.05)
        asking.cancel()
    assert not family()


def test_a_killed_owner_takes_the_server_and_its_workers_with_it(family, tmp_path):
    code = (
        "from ch_ray.models.vllm.process import Tethered; import time\n"
        "server = Tethered(['sh', '-c', 'trap \"\" TERM; sleep 99 & echo up; sleep 99'], {})\n"
        "while not server.last_lines(): time.sleep(0.02)\n"
        "server.log.unlink(); print(flush=True); time.sleep(99)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        started = family()
        owner.kill()
    assert len(started) >= 4
    deadline = time.monotonic() + 30
    while family() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not family()


async def test_an_error_from_before_the_last_reply_is_not_given_as_a_crashs_cause(small, family):
    command = ("sh", "-c", 'echo "ValueError: long ago"; exec "$@"', "sh", *STAND_IN)
    async with hosted(small, command, restarts=0) as model:
        await model.reply(OPENING)
        servers(family)[0].kill()
        with pytest.raises((OutageError, RunError), match="says: nothing"):
            await model.reply(OPENING)


def test_a_student_and_its_learner_take_turns_and_each_adapter_goes_live(
    small, family, tmp_path, monkeypatch
):
    beside, train = [], Learner.train

    async def watched(self, course):
        beside.append(family())
        return await train(self, course)

    monkeypatch.setattr(Learner, "train", watched)
    monkeypatch.setattr(api, "write_report", lambda folder: None)
    api.colearn(
        *(
            "model=vllm",
            f"model.name={small}",
            "model.serve=true",
            f"model.server.command={json.dumps(STAND_IN)}",
        ),
        *(
            "model.max_output_tokens=32",
            "model.terse=true",
            "lora.rank=20",
            "train.epochs=1",
            "harness=minimal",
        ),
        *("colearn.iterations=2", "colearn.steps=2", "colearn.held_out=0", "colearn.take_turns=true"),
        *("cluster=inline", f"out={tmp_path}/out"),
    )
    replies = [
        e.reply for e in read_events(Folder(next(tmp_path.glob("out/runs/*")))) if isinstance(e, Replied)
    ]
    assert [(pressed(each.message), bool(each.adapter)) for each in replies] == [("A", False)] * 2 + [
        ("A", True)
    ] * 2
    assert (beside, family()) == ([[], []], [])


def test_the_flags_follow_the_settings_and_the_users_come_after_them(small):
    server = {"command": STAND_IN, "rank": 100, "gpus": 2, "arguments": "--max-loras=9"}
    words = launch_for(preset("vllm", name=small, window_tokens=8192, server=server)).words(port=1, rank=4)
    assert {"--max-lora-rank=128", "--tensor-parallel-size=2", "--max-model-len=8192"} <= {*words}
    assert words.index("--max-loras=9") > words.index("--max-loras=2")


def test_a_machine_with_no_vllm_is_told_before_any_download(monkeypatch):
    monkeypatch.setenv("CH_VLLM", "/nowhere/vllm")
    with pytest.raises(UsageError, match="no program /nowhere/vllm"):
        open_model(preset("vllm", name="nobody/nothing", serve=True))
