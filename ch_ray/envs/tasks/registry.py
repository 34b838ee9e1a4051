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
            raise UsageError(f"task={self.id} needs {self.source}: pip install '.[tasks]' in a clone.")

    def make(self, seed: int) -> Task:
        self.require()
        module, _, name = self.maker.rpartition(".")
        task: Task = getattr(import_module(f"ch_ray.envs.tasks.suite.{module}"), name)(seed)
        return task


_TABLE = (
    Benchmark("mastermind", "train", "textarena", "hypothesis testing", "arena.guessing.Mastermind"),
    Benchmark(
        "guess-the-number", "train", "textarena", "hypothesis testing", "arena.guessing.GuessTheNumber"
    ),
    Benchmark("eleusis", "train", "ch_ray", "rule induction", "eleusis.Eleusis"),
    Benchmark("arc-1d", "train", "reasoning-gym", "rule induction", "questions.Arc1d"),
    Benchmark("number-sequence", "train", "reasoning-gym", "rule induction", "questions.NumberSequence"),
    Benchmark("sudoku", "train", "textarena", "constraint deduction", "arena.puzzles.Sudoku"),
    Benchmark("knights-knaves", "train", "reasoning-gym", "constraint deduction", "questions.KnightsKnaves"),
    Benchmark(
        "graph-colouring", "train", "reasoning-gym", "constraint deduction", "questions.GraphColouring"
    ),
    Benchmark("sokoban", "train", "textarena", "planning", "arena.puzzles.Sokoban"),
    Benchmark("lights-out", "train", "textarena", "planning", "arena.puzzles.LightsOut"),
    Benchmark("jugs", "train", "reasoning-gym", "planning", "questions.Jugs"),
    Benchmark("tic-tac-toe", "train", "textarena", "opponents", "arena.duels.TicTacToe"),
    Benchmark("nim", "train", "textarena", "opponents", "arena.duels.Nim"),
    Benchmark("memory-corridor", "train", "minigrid", "state tracking", "rooms.MemoryCorridor"),
    Benchmark("cube-rotation", "train", "reasoning-gym", "state tracking", "questions.CubeRotation"),
    Benchmark("shell-game", "train", "ch_ray", "perception", "shell_game.ShellGame"),
    Benchmark("set", "train", "textarena", "perception", "arena.puzzles.Set"),
    Benchmark("micromouse", "train", "ch_ray", "navigation", "micromouse.task.Micromouse"),
    Benchmark("frozen-lake", "train", "gymnasium", "navigation", "classics.FrozenLake"),
    Benchmark("four-rooms", "train", "minigrid", "navigation", "rooms.FourRooms"),
    Benchmark("lava-crossing", "train", "minigrid", "navigation", "rooms.LavaCrossing"),
    Benchmark("find-object", "train", "babyai", "navigation", "rooms.FindObject"),
    Benchmark("go-to", "train", "babyai", "subgoals", "rooms.GoTo"),
    Benchmark("door-key", "train", "minigrid", "subgoals", "rooms.DoorKey"),
    Benchmark("taxi", "train", "gymnasium", "subgoals", "classics.Taxi"),
    Benchmark("merge-tiles", "train", "textarena", "chance", "arena.puzzles.MergeTiles"),
    Benchmark("fetch-reach", "train", "gymnasium-robotics", "control", "robots.Reach"),
    Benchmark("fetch-push", "train", "gymnasium-robotics", "control", "robots.Push"),
    Benchmark("minesweeper", "unseen", "textarena", "hypothesis testing", "arena.guessing.Minesweeper"),
    Benchmark("list-functions", "unseen", "reasoning-gym", "rule induction", "questions.ListFunctions"),
    Benchmark("cryptarithm", "unseen", "textarena", "constraint deduction", "arena.puzzles.Cryptarithm"),
    Benchmark("futoshiki", "unseen", "reasoning-gym", "constraint deduction", "questions.Futoshiki"),
    Benchmark("zebra", "unseen", "reasoning-gym", "constraint deduction", "questions.Zebra"),
    Benchmark("rush-hour", "unseen", "textarena", "planning", "arena.puzzles.RushHour"),
    Benchmark("quantum-lock", "unseen", "reasoning-gym", "planning", "questions.QuantumLock"),
    Benchmark("connect-four", "unseen", "textarena", "opponents", "arena.duels.ConnectFour"),
    Benchmark("red-blue-doors", "unseen", "minigrid", "state tracking", "rooms.RedBlueDoors"),
    Benchmark("largest-island", "unseen", "reasoning-gym", "perception", "questions.LargestIsland"),
    Benchmark("point-maze", "unseen", "gymnasium-robotics", "navigation", "robots.PointMaze"),
    Benchmark("put-next", "unseen", "babyai", "subgoals", "rooms.PutNext"),
    Benchmark("crafter", "unseen", "crafter", "subgoals", "survival.Crafter"),
    Benchmark("bandit", "unseen", "textarena", "chance", "arena.guessing.Bandit"),
    Benchmark("dynamic-obstacles", "unseen", "minigrid", "chance", "rooms.DynamicObstacles"),
    Benchmark("mountain-car", "unseen", "gymnasium", "control", "classics.MountainCar"),
    Benchmark("cart-pole", "unseen", "gymnasium", "control", "classics.CartPole"),
    Benchmark("fetch-pick-and-place", "unseen", "gymnasium-robotics", "control", "robots.PickAndPlace"),
)

SUITE: Mapping[str, Benchmark] = {each.id: each for each in _TABLE}
