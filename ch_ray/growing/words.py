"""From a command's words to a tree's plan."""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from ch_ray.envs.files import read_file
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import UsageError
from ch_ray.harness.lineage import Lineage
from ch_ray.runner.beginning import begin
from ch_ray.settings import read_settings, split, take_settings
from ch_ray.trinity.archive import Archive, Plan
from ch_ray.trinity.settings import LoopSettings, TrinitySettings
from ch_ray.trinity.splits import held_still, tasks_of
from ch_ray.trinity.tree import SUITE_TREE, Outline, Tree
from ch_ray.values import explain

ROLES = ("evolver.model", "creator.model", "router.model")
_MOST_SEEDS = 100_000
_MOST_BYTES = 1 << 20
_NOT_HERE = {
    **dict.fromkeys(("task", "game", "split"), "give trinity.train and trinity.unseen"),
    "episodes": "each episode is a run, and explorer.training and its like count them",
    "model.adapter": "the Explorer is a base model; merge the adapter into it",
    "harness.share": "each node has its own harness",
    "wandb.mode": "its episodes are not mirrored",
}


def read_plan(words: Sequence[str], before: Archive | None = None) -> Plan:
    """A tree that has begun keeps its nodes and its base harness. Raises `UsageError` for any mistake."""
    given = dict(map(split, words))
    settings = take_settings(TrinitySettings, given, ROLES)
    train, unseen = _tasks(settings.trinity.train), _tasks(settings.trinity.unseen)
    if both := sorted(set(train) & set(unseen)):
        raise UsageError(f"{both[0]} is in both trinity.train and trinity.unseen. Take it out of one.")
    fixed = {"task": next(iter(train.values())), "harness.frozen": "true", "refiner.enabled": "false"}
    run = read_settings([f"{key}={value}" for key, value in (held_still(given) | fixed).items()])
    if key := next(
        (key for key in (*given, *["model.adapter"] * bool(run.model.adapter)) if key in _NOT_HERE), None
    ):
        raise UsageError(f"{key} is not a setting of a tree: {_NOT_HERE[key]}.")
    if run.player not in ("model", "random") or (run.player == "model" and run.model.provider == "relay"):
        raise UsageError("The Explorer is a model that is not relayed, or player=random.")
    if run.seed >= _MOST_SEEDS:
        raise UsageError(f"seed={run.seed} is too large: a tree's is under {_MOST_SEEDS:,}.")
    begun = before.plan if before and before.rounds else None
    return Plan(
        words=tuple(word for word in words if split(word)[0] != "out"),
        settings=settings,
        explorer=run,
        base=begun.base if begun else tuple(Lineage([begin(run).version]).current),
        train=train,
        unseen=unseen,
        tree=begun.tree if begun else _tree(settings.trinity, list(train)),
    )


def _tasks(names: Sequence[str]) -> dict[str, str]:
    tasks: dict[str, str] = {}
    for each in (
        task for name in names for task in (tasks_of(name) if name in ("train", "unseen") else [name])
    ):
        named = EnvSettings(task=each)
        if tasks.setdefault(named.played, task := named.task or "") != task:
            raise UsageError(f"{tasks[named.played]} and {task} are both called {named.played}. Rename one.")
    return tasks


def _tree(loop: LoopSettings, tasks: list[str]) -> Tree | None:
    if loop.shape == "global":
        return Tree.of(Outline(capabilities={}, tasks={}), tasks, "global")
    if loop.tree is None:
        return None
    outline = read_outline(SUITE_TREE if loop.tree == "suite" else Path(loop.tree))
    if lacking := [task for task in tasks if task not in outline.tasks]:
        raise UsageError(
            f"trinity.tree={loop.tree} has no place for {', '.join(lacking)}. List it under `tasks:`."
        )
    return Tree.of(outline, tasks, loop.shape)


def read_outline(file: Path) -> Outline:
    """Raises `UsageError`."""
    data = read_file("trinity.tree", str(file))
    try:
        if len(data) > _MOST_BYTES:
            raise ValueError(f"it is over the limit of {_MOST_BYTES >> 20} MB")
        # Every value stays text, so a capability may be called `no`.
        found = yaml.load(data.decode(json.detect_encoding(data)), _Loader)
        if not isinstance(found, dict):
            raise ValueError("it must have `capabilities:` and `tasks:`, as in docs/trinity.md")
        return Outline.model_validate(found)
    except ValidationError as error:
        cause = explain(error)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
    raise UsageError(f"trinity.tree={file} cannot be read: {cause}.")


class _Loader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [str(key.value) for key, _ in node.value]
        if twice := next((key for key, count in Counter(keys).items() if count > 1), None):
            raise ValueError(f"it has {twice} twice")
        return super().construct_mapping(node, deep)
