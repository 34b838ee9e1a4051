"""The suite. Listing it imports no benchmark's package."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Literal, NamedTuple

from ch_ray.envs.tasks.task import Task
from ch_ray.errors import UsageError

Split = Literal["train", "unseen"]

_PACKAGES = {
    "textarena": ("textarena",),
    "reasoning-gym": ("reasoning_gym",),
    "minigrid": ("minigrid",),
    "babyai": ("minigrid",),
    "crafter": ("crafter",),
    "gymnasium-robotics": ("gymnasium_robotics", "mujoco"),
}
"""What a source needs beyond a plain install."""


class Benchmark(NamedTuple):
    id: str
    split: Split
    source: str
    """The package that has its rules."""
    capability: str
    """Model-labelled. A router must not be shown it."""
    maker: str
    """Its class under `ch_ray.envs.tasks.suite`."""

    @property
    def installed(self) -> bool:
        return all(map(find_spec, _PACKAGES.get(self.source, ())))

    def require(self) -> None:
        """Raises `UsageError` if its package is missing. It imports nothing."""
        if not self.installed:
            raise UsageError(f"task={self.id} needs {self.source}: pip install 'ch_ray[tasks]'")

    def make(self, seed: int) -> Task:
        self.require()
        module, _, name = self.maker.rpartition(".")
        task: Task = getattr(import_module(f"ch_ray.envs.tasks.suite.{module}"), name)(seed)
        return task


_TABLE = (Benchmark("eleusis", "train", "ch_ray", "rule induction", "eleusis.Eleusis"),)

SUITE: Mapping[str, Benchmark] = {each.id: each for each in _TABLE}
