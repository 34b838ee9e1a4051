import pytest

from ch_ray import api
from ch_ray.bench.server import ScriptedServer
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import read_roster
from tests.playing import Run, served


class Swept:
    def __init__(self, path, status, requests):
        self.path, self.status, self.requests = path, status, requests
        self.members = {member.name: member for member in read_roster(Folder(path)).members}
        self.rows = dict(zip(self.members, status.runs, strict=True))

    def run(self, name):
        return Run(self.path / "runs" / name)


@pytest.fixture
def sweep(tmp_path, warm_sandbox):
    """Plays a sweep of a script in this process, over real HTTP. It continues the one before."""

    def sweep(script, *overrides, out="sweep", **options):
        with ScriptedServer(script) as server:
            status = api.sweep(
                *served(server), "cluster=inline", f"out={tmp_path / out}", *overrides, **options
            )
        return Swept(tmp_path / out, status, server.requests)

    return sweep


@pytest.fixture(autouse=True)
def no_report(monkeypatch, request):
    """Figures take seconds, and have tests of their own."""
    if "report" not in request.node.name:
        monkeypatch.setattr(api, "write_report", lambda folder: None)
