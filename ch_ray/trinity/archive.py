"""A tree's folder: its plan, and the records of its rounds and offers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ch_ray.errors import UsageError
from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Entry
from ch_ray.harness.value import Harness
from ch_ray.journal.folder import Folder
from ch_ray.journal.records import read_record, write_record
from ch_ray.journal.status import TREE
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.settings import RunSettings
from ch_ray.trinity.records import Holding, Offer, Round, Turn
from ch_ray.trinity.settings import TrinitySettings
from ch_ray.trinity.tree import Tree
from ch_ray.values import Value

FORMAT = 1
_AGAIN = "the same command writes them again from the episodes and replies that are kept."

V = TypeVar("V", bound=Value)


class Plan(Value):
    format: int = FORMAT
    words: tuple[str, ...]
    """The settings as they were typed."""
    settings: TrinitySettings
    explorer: RunSettings
    """Of every episode, but for the task, the instance and the harness."""
    base: tuple[Entry, ...]
    """The harness that every node starts from."""
    train: dict[str, str]
    """By its name, each task as `task=` takes it."""
    unseen: dict[str, str]
    tree: Tree | None
    """None until it has been induced."""

    @property
    def harness(self) -> Harness:
        return Harness().apply(map(Edit.put, self.base))

    def run_of(self, task: str, seed: int) -> RunSettings:
        """An episode is handed its harness, so it names none to read."""
        blank = self.explorer.harness.model_copy(update={"start": "blank"})
        own = {"task": task, "seed": seed, "out": None, "bootstrap": None, "harness": blank}
        return self.explorer.model_copy(update=own)

    @property
    def cast(self) -> dict[str, ModelSettings]:
        return self.settings.cast(self.explorer.roles.get("agent"))


@dataclass
class Archive:
    """A record is written once, whole, when its round or offer is over."""

    folder: Folder
    plan: Plan
    rounds: list[Round] = field(default_factory=list)
    offers: list[Offer] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Folder) -> "Archive":
        """Raises `UsageError` for a folder that is no tree, or is damaged."""
        plan = _read(folder, TREE, Plan)
        rounds = [_read(folder, name, Round) for name in _records(folder, "rounds")]
        if gap := next((f"{at:03}" for at, each in enumerate(rounds) if each.number != at), None):
            raise UsageError(f"{folder}/rounds/{gap}.json is missing. Delete the later ones; {_AGAIN}")
        offers = [_read(folder, name, Offer) for name in _records(folder, "offers")]
        return cls(folder, plan, rounds, offers)

    @property
    def tree(self) -> Tree:
        assert self.plan.tree, "it is frozen before round 0"
        return self.plan.tree

    @property
    def turns(self) -> Sequence[Turn]:
        return [turn for each in self.rounds for turn in each.turns]

    @property
    def holdings(self) -> dict[str, Holding]:
        """By node, as they stand now."""
        held = {node.id: Holding() for node in self.tree.nodes}
        for each in self.rounds:
            held |= {turn.node: turn.holding for turn in each.turns}
            held |= {offer.node: offer.holding for offer in self.offers if offer.after == each.number}
        return held

    def keep_plan(self, plan: Plan) -> None:
        write_record(self.folder, TREE, plan)
        self.plan = plan

    def keep_round(self, record: Round) -> None:
        write_record(self.folder, f"rounds/{record.number:03}.json", record)
        self.rounds.append(record)

    def keep_offer(self, record: Offer) -> None:
        write_record(self.folder, f"offers/{len(self.offers):03}.json", record)
        self.offers.append(record)


def world_file(world: str) -> str:
    return f"worlds/{world}.py"


def _records(folder: Folder, directory: str) -> list[str]:
    return [name for name in folder.list(directory) if name[-8:-5].isdigit() and name.endswith(".json")]


def _read(folder: Folder, name: str, shape: type[V]) -> V:
    if record := read_record(folder, name, shape, f"Delete it and any later records; {_AGAIN}"):
        return record
    cause = f"it has no {name}" if folder.exists() else "there is no such folder"
    raise UsageError(f"{folder} is not a tree: {cause}. Give the out= of `ch trinity run`.")
