"""Plays a run's inputs again, with no model and no snapshot, and holds each state against the journal."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress

from ch_ray.envs.own_code import own_code_version
from ch_ray.envs.protocol import Environment, IllegalActionError
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.events import Called, Event, Observed, Played, Started, Stepped
from ch_ray.journal.folder import Folder
from ch_ray.journal.segments import first_start, read_events
from ch_ray.journal.status import read_status
from ch_ray.runner.kept import reopen
from ch_ray.values import Value

Camera = Callable[[bytes], None]
"""Is given PNGs: the screen as the first step begins, and after each press."""


class Replayed(Value):
    steps: int
    presses: int
    state_hash: str


def replay(
    folder: Folder,
    first: int = 1,
    last: int | None = None,
    camera: Camera | None = None,
    moved: Mapping[str, str] | None = None,
) -> Replayed:
    """Checks every step up to `last`, and films from `first`. Raises `RunError` at the first that differs.

    `moved` says where `rom`, `core` or the file of `game` is now.
    """
    played = read_status(folder).steps
    if max(first, last or 1) > max(played, 1):
        raise UsageError(f"{folder} has no step {max(first, last or 1)}: it has played {played}.")
    require_repeatable(folder, "replayed")
    opening = reopen(folder, moved)
    with closing(opening.open().environment) as game:
        if camera and game.observe().frame is None:
            raise UsageError(f"{folder} is a run of {game.spec.name}, which has no screen to film.")
        return _Replay(folder, game, first, camera, own_code_version(opening.settings)).through(
            read_events(folder), last
        )


def require_repeatable(folder: Folder, verb: str) -> None:
    """Before anything is opened: the task may be a real machine."""
    if (first := first_start(folder)) and not first.spec.repeatable:
        raise UsageError(
            f"{folder} cannot be {verb}: {first.spec.name} is not repeatable. `ch view` shows what happened, "
            "and bootstrap= takes its harness."
        )


class _Replay:
    def __init__(
        self, folder: Folder, game: Environment, first: int, camera: Camera | None, own_code: str
    ) -> None:
        self._folder = folder
        self._game = game
        self._first = first
        self._camera = camera
        self._steps = self._presses = 0
        self._own_code = own_code
        self._code = ""

    def through(self, events: Iterator[Event], last: int | None) -> Replayed:
        for event in events:
            match event:
                case Started():
                    edited = event.own_code not in ("", self._own_code)
                    self._code = f"{event.own_code}, which is now {self._own_code}" if edited else event.code
                    self._check(event.state_hash, event.at)
                    if self._first == 1 and event.version and not event.version.number:
                        self._film()
                case Observed() if event.step == self._first > 1:
                    self._film()
                case Called() if event.outcome.played:
                    self._press(event.outcome.played, event.at)
                case Stepped():
                    self._steps = event.step
                    if event.step == last:
                        break
        return Replayed(steps=self._steps, presses=self._presses, state_hash=self._game.state_hash())

    def _press(self, played: Played, at: str) -> None:
        # An input that the game now refuses shows as a state that differs.
        with suppress(IllegalActionError):
            for action in played.inputs:
                self._game.act(action)
                self._film()
        self._presses += len(played.inputs)
        self._check(played.state_hash, at)

    def _film(self) -> None:
        if self._camera and self._steps + 1 >= self._first and (frame := self._game.observe().frame):
            self._camera(frame)

    def _check(self, recorded: str, at: str) -> None:
        if (found := self._game.state_hash()) != recorded:
            where = f"step {self._steps + 1}" if self._presses else "its start"
            raise RunError(
                f"{self._folder} first differs at {where} ({at}, after {self._presses} presses): the state "
                f"is {found[:12]}, and the journal has {recorded[:12]}. It was played by {self._code}."
            )
