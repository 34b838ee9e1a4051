"""What a player may know of a game or task, and how it acts on one."""

from typing import Literal, NamedTuple, Protocol, runtime_checkable

from ch_ray.values import JsonObject, Value

RESET = "<RESET>"
"""The input that sends a game with `resettable` back to its start. It is no button, so no player has it."""


class Spec(Value):
    """What stays the same for a whole run."""

    name: str
    kind: Literal["game", "task"]
    goal: str
    guide: str
    """How the controls work and how to read an observation. Never a walkthrough."""
    actions: tuple[str, ...] = ()
    """Every action, and a game's in upper case. Empty where they cannot be listed."""
    pattern: str | None = None
    """Or else a regular expression for a whole action. With neither, an action is any text."""
    budget: int | None = None
    """The number of actions after which the environment is over."""
    episodes: int = 1
    """The instances of a task that are played one after another."""
    repeatable: bool = True
    """The same settings and actions give the same state."""

    @property
    def action_schema(self) -> JsonObject:
        """What JSON Schema can say of one action, beyond its being a string."""
        if self.actions:
            return {"enum": [*self.actions]}
        return {} if self.pattern is None else {"pattern": f"^({self.pattern})$"}


class Episode(Value):
    """One instance of a task, played to its end."""

    seed: int
    score: float
    completed: bool
    actions: int


class Place(NamedTuple):
    """A cell of a map. A task with no geography has a location alone."""

    location: str
    x: int | None = None
    y: int | None = None


class Landmark(NamedTuple):
    """Something in view that is worth a visit."""

    kind: str
    """`door`, or else what it looks like."""
    place: Place


class Observation(Value):
    """All that a player can see at one tick. Nothing that the view hides is in any field."""

    place: Place
    text: str
    """What a model reads at each step."""
    brief: str
    """The same in a few dozen tokens, for models that run on a CPU."""
    screen_text: str = ""
    """Dialogue on the screen, or a task's feedback. It is part of `text`."""
    frame: bytes | None = None
    """The screen as a PNG at twice its size, if it was asked for and there is one."""
    landmarks: tuple[Landmark, ...] = ()
    state: JsonObject
    """The answer of `get_game_state`, less `success` and the screenshot."""
    map: JsonObject | None = None
    """The answer of `get_map_data`, less `success`. None where there is no map."""


class IllegalActionError(Exception):
    """The action was refused and changed nothing. The message tells the player what is allowed."""


class Environment(Protocol):
    """Deterministic: the same settings and actions give the same state. Time passes only in `act`."""

    @property
    def spec(self) -> Spec: ...

    def observe(self, *, frame: bool = True) -> Observation:
        """Read the present tick. Changes nothing."""

    def place(self) -> Place:
        """Where the player is. Cheap enough to ask after every action."""

    def act(self, action: str) -> None:
        """Take one action, and return once its effect has settled."""

    def state_hash(self) -> str:
        """Equal for equal states. For a game, of its RAM and screen."""

    def close(self) -> None: ...


@runtime_checkable
class Restorable(Protocol):
    """An environment that can be saved between actions. Any other is restored by acting again."""

    def snapshot(self) -> bytes: ...

    def restore(self, snapshot: bytes) -> None:
        """Raises `StaleSnapshotError`, with the state unchanged, if this version cannot load it."""


class StaleSnapshotError(Exception):
    """The snapshot is damaged, or comes from another emulator version or cartridge."""
