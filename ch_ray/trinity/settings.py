"""The settings of The Trinity, beside those of a run, which are the Explorer's."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ch_ray.models.settings import ModelSettings
from ch_ray.trinity.worlds.design import AuditSettings
from ch_ray.values import Value


class LoopSettings(Value):
    rounds: int = Field(4, ge=0, le=100)
    """Raise it, and the tree grows on."""
    train: tuple[str, ...] = ("train",)
    """The training tasks, by id or as your own; `train` stands for that split of the suite."""
    unseen: tuple[str, ...] = ("unseen",)
    """The tasks that are only scored; `unseen` stands for that split of the suite."""
    tree: str | None = Field(None, min_length=1)
    """A YAML file of capabilities, or `suite` for the one that ships. By default the Evolver induces one."""
    shape: Literal["tree", "flat", "global"] = "tree"
    """`flat` keeps the tree's groups of tasks, with no parents. `global` has one harness for all."""
    practice: Literal["worlds", "tasks"] = "worlds"
    """With `tasks` there is no Creator, and the Evolver learns from the real tasks alone."""
    modules: bool = True
    """Whether the Evolver changes modules."""
    skills: bool = True
    """Whether tasks are also scored after preparation, with a task skill."""
    usd: float | None = Field(20.0, ge=0)
    """No call starts once all roles together have spent this."""
    at_once: int = Field(16, ge=1, le=1000)
    """The most episodes that are played together."""

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if not self.train:
            raise ValueError("trinity.train needs at least one task")
        return self


class ExplorerSettings(Value):
    """Each count is of instances of one task or world, and no two kinds share an instance."""

    training: int = Field(5, ge=1, le=1000)
    """Of a training task: what the Evolver reads, and what changes and inheritance are tested on."""
    screening: int = Field(3, ge=2, le=1000)
    """Of a world, which is admitted if some are won and some are lost."""
    learning: int = Field(5, ge=1, le=1000)
    """Of an admitted world, before a change and after it."""
    preparation: int = Field(5, ge=1, le=1000)
    """From which a task skill is distilled."""
    evaluation: int = Field(5, ge=1, le=1000)
    """On which every round is scored."""
    rivals: bool = True
    """Score every node on every task, for random routing and the oracle, and not only the chosen one."""
    retries: int = Field(2, ge=0, le=10)
    """How often an episode that fails is continued before it counts as a technical failure."""


class EvolverSettings(Value):
    model: ModelSettings | None = None
    """By default, the Explorer's. It also induces the tree."""
    changes: int = Field(1, ge=1, le=20)
    """How many a node is offered in a round, one after another."""
    attempts: int = Field(3, ge=1, le=20)
    """How often it may answer before a diagnosis or a change is given up."""
    shown: int = Field(6, ge=1, le=100)
    """The most episodes of real tasks, and of the world, in one request."""
    steps: int = Field(12, ge=2, le=1000)
    """The most steps of each that are shown: the first and the last."""


class CreatorSettings(Value):
    model: ModelSettings | None = None
    """By default, the Evolver's."""
    attempts: int = Field(5, ge=1, le=20)
    """How often it may write or repair one world."""
    audit: AuditSettings = AuditSettings()


class RouterSettings(Value):
    method: Literal["model", "nearest"] = "model"
    """`nearest` asks no model: it takes the node that did best on the most similar task."""
    model: ModelSettings | None = None
    """By default, the Explorer's."""
    records: int = Field(10, ge=0, le=100)
    """The most records of past experience that the model is shown."""
    similarity: float = Field(0.5, ge=0, le=1)
    """The least cosine between a task's words and those of a record that is shown."""


class TrinitySettings(Value):
    trinity: LoopSettings = LoopSettings()
    explorer: ExplorerSettings = ExplorerSettings()
    evolver: EvolverSettings = EvolverSettings()
    creator: CreatorSettings = CreatorSettings()
    router: RouterSettings = RouterSettings()

    def cast(self, explorer: ModelSettings | None) -> dict[str, ModelSettings]:
        """The model of each role that needs one. `explorer` is None where it plays at random."""
        loop, evolver = self.trinity, self.evolver.model or explorer
        creates = loop.modules and loop.practice == "worlds"
        roles = {
            "explorer": explorer,
            "evolver": evolver if loop.modules or (loop.tree is None and loop.shape != "global") else None,
            "creator": (self.creator.model or evolver) if creates else None,
            "router": (self.router.model or explorer) if self.router.method == "model" else None,
        }
        return {role: model for role, model in roles.items() if model}
