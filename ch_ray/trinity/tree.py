"""The tree of capabilities on which harnesses hang. It is frozen before the first round."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ch_ray.values import Strings, Value, nearest

ROOT = "root"
SUITE_TREE = Path(__file__).with_name("suite.yaml")

Capability = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,30}$")]


class Outline(Value):
    """A tree as it is written down."""

    about: str = ""
    """Who made it, and from what."""
    capabilities: dict[Capability, str]
    """What each means. The router reads this."""
    tasks: dict[str, Strings]
    """The capabilities that each training task needs, the most general first: its path from the root."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if ROOT in self.capabilities:
            raise ValueError(f"no capability may be called {ROOT}")
        for task, path in self.tasks.items():
            if unknown := next((key for key in path if key not in self.capabilities), None):
                hint = nearest(unknown, self.capabilities).removesuffix("?")
                raise ValueError(f"{task} needs {unknown}, which is not among the capabilities.{hint}")
            if not 0 < len(path) == len(set(path)) <= 6:
                raise ValueError(f"{task} needs from 1 to 6 capabilities, each named once")
        return self


class Node(Value):
    id: str
    """Its path from the root, such as `planning.memory`."""
    parent: str | None
    description: str
    tasks: tuple[str, ...]
    """The training tasks that end here."""


class Tree(Value):
    about: str = ""
    nodes: tuple[Node, ...]
    """Each after its parent. The first is the root."""

    @classmethod
    def of(cls, outline: Outline, tasks: Iterable[str], shape: Literal["tree", "flat", "global"]) -> "Tree":
        """A trie of these tasks' paths."""
        paths = {task: () if shape == "global" else outline.tasks[task] for task in tasks}
        ends = set(paths.values())
        stems = {path[:length] for path in ends for length in range(len(path))} if shape == "tree" else {()}
        nodes = (
            Node(
                id=_id(path),
                parent=_id(path[:-1] if shape == "tree" else ()) if path else None,
                description=" ".join(outline.capabilities[key] for key in path) or "Any task.",
                tasks=tuple(task for task, own in paths.items() if own == path),
            )
            for path in sorted(ends | stems)
        )
        return cls(about=outline.about, nodes=tuple(nodes))

    @property
    def candidates(self) -> list[Node]:
        """Those that the router may choose."""
        return [node for node in self.nodes if node.tasks]

    def node(self, name: str) -> Node:
        return next(node for node in self.nodes if node.id == name)

    def children(self, parent: Node) -> list[Node]:
        return [node for node in self.nodes if node.parent == parent.id]

    def under(self, node: Node) -> list[str]:
        """Its training tasks, and those of all below it."""
        return [*node.tasks, *(task for child in self.children(node) for task in self.under(child))]


def _id(path: tuple[str, ...]) -> str:
    return ".".join(path) or ROOT
