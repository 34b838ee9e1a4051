import shutil
from typing import NamedTuple

import pytest

from ch_ray import api
from ch_ray.bench.server import ScriptedServer
from ch_ray.growing.launch import grow_tree
from ch_ray.journal.folder import Folder
from ch_ray.trinity.archive import Archive
from tests.trinity.cast import cast, tool_of, words


class Grown(NamedTuple):
    archive: Archive
    status: api.TreeStatus
    requests: list

    @property
    def path(self):
        return self.archive.folder.path

    def asked(self, *tools):
        return [request for request in self.requests if tool_of(request) in tools]

    def turn(self, node, round=1):
        return next(turn for turn in self.archive.rounds[round].turns if turn.node == node)


def grow_in(home, script, *more):
    with ScriptedServer(script) as server:
        status = grow_tree(words(server, home, *more), lambda _: None)
    return Grown(Archive.read(Folder(home / "tree")), status, server.requests)


@pytest.fixture(scope="session")
def grown(tmp_path_factory):
    """One round, in which the parent's module helps one child and ties for the other. Only read it."""
    return grow_in(tmp_path_factory.mktemp("grown"), cast())


@pytest.fixture
def copied(grown, tmp_path):
    """A tree that `grow` goes on with."""
    return shutil.copytree(grown.path, tmp_path / "tree")


@pytest.fixture
def grow(tmp_path):
    return lambda *more, **roles: grow_in(tmp_path, cast(**roles), *more)
