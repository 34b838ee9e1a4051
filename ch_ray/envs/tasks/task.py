"""What a task is. Write one as a subclass that is made from a seed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image


class Seen(NamedTuple):
    """What the player can see now. It holds nothing that the task hides."""

    text: str
    brief: str | None = None
    """The same in a few dozen tokens, for a model that runs on a CPU."""
    state: Mapping[str, Any] = {}
    """The same as JSON, for skills and modules. docs/tasks.md lists the keys that tasks have in common."""


class Task(ABC):
    """One instance of a benchmark. It draws only on dice of its own, such as `random.Random(seed)`.

    The goal, guide, action schema and budget are the same for every seed: the instance is in `observe`.
    """

    goal: str
    guide: str = ""
    """How to act and how to read an observation. A small model is given its first 200 characters."""
    actions: Sequence[str] = ()
    """Every action, if they can be listed. Any other is refused before `act` sees it."""
    pattern: str | None = None
    """Or else a regular expression for a whole action. With neither, an action is any text."""
    budget: int = 50
    """How many actions the player has. One that is refused counts."""
    repeatable: bool = True
    """The same seed and actions always give the same episode."""

    @abstractmethod
    def observe(self) -> str | Seen:
        """Changes nothing."""

    @abstractmethod
    def act(self, action: str) -> str | None:
        """Returns the feedback. Raises `IllegalActionError`, whose message the player reads."""

    @abstractmethod
    def completed(self) -> bool:
        """The checker. Once it holds, the task is over."""

    def lost(self) -> bool:
        """Whether the task is over, and not completed."""
        return False

    def score(self) -> float:
        """From 0 to 100."""
        return 100.0 * self.completed()

    def image(self) -> "Image | None":
        """What the player sees, as a picture."""
        return None

    def close(self) -> None:  # noqa: B027
        """Release what it holds."""
