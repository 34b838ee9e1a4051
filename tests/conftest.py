import gc
import os
from contextlib import ExitStack
from itertools import count

import pytest
from hypothesis import settings

from ch_ray import api
from ch_ray.bench.server import ScriptedServer
from ch_ray.cli.main import main
from ch_ray.sandbox.sandbox import SANDBOXES
from ch_ray.sandbox.settings import SandboxSettings
from tests.playing import Run, served

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")
# Ray's actors give way to every other process, so the tests that run beside them would starve them.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112 - Ray's own spelling


@pytest.fixture(autouse=True)
def no_real_provider(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GOOGLE_", "GEMINI_", "OPENAI_", "ANTHROPIC_")) or name == "RAY_ADDRESS":
            monkeypatch.delenv(name)


def pytest_collection_finish():
    # Every library is imported by now, and each full collection would go through all their objects again.
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    # The shared data is other people's, so CI cannot install it.
    if report.skipped and os.environ.get("CH_RAY_NO_SKIPS") and "no shared data" not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"CI lets no test skip. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def warm_sandbox():
    """To start one costs more than most runs do, so those with the default limits share this."""
    SANDBOXES.enter(SandboxSettings())
    yield
    if last := SANDBOXES.leave(SandboxSettings()):
        last.close()


@pytest.fixture
def play(tmp_path, warm_sandbox):
    """Plays a script in this process, over real HTTP. Runs that are given the same `out` continue."""
    names = count()

    def play(script, *overrides, out=None, provider="openai"):
        folder = tmp_path / (out or f"run{next(names)}")
        with ScriptedServer(script) as server:
            api.run(*served(server, provider), "cluster=inline", f"out={folder}", *overrides)
        return Run(folder, server.requests)

    return play


@pytest.fixture
def serve():
    """Starts a scripted server that lasts for the test."""
    with ExitStack() as stack:
        yield lambda script, **options: stack.enter_context(ScriptedServer(script, **options))


@pytest.fixture
def ch(capsys):
    """The command line, in this process: gives the exit status, the output and the errors."""

    def ch(*arguments):
        status = main([*map(str, arguments)])
        return status, *capsys.readouterr()

    return ch
