"""A second copy of a run's Lantern, which follows its inputs. The oracles look inside this one alone."""

import json
from collections.abc import Sequence

from ch_ray.envs.games.game import Game
from ch_ray.envs.games.lantern.oracles.guide import Advice, Guide
from ch_ray.envs.games.lantern.reader import LanternReader
from ch_ray.envs.games.views import RADIUS
from ch_ray.envs.protocol import Place
from ch_ray.errors import RunError
from ch_ray.models.protocol import Assistant, Call
from ch_ray.runner.kept import Opening

ORACLE = "oracle"
"""In place of a model's name."""
_PRESSES_APART = 64
_SNAPSHOTS = 8


def pressing(buttons: Sequence[str]) -> Assistant:
    arguments = json.dumps({"buttons": list(buttons)})
    return Assistant(calls=(Call(id="call_0", name="press_buttons", arguments=arguments),))


def _in_view(thing: Place, player: Place) -> bool:
    apart = (abs((a or 0) - (b or 0)) for a, b in zip(thing[1:], player[1:], strict=True))
    return thing.location == player.location and max(apart) <= RADIUS


class Shadow:
    """For one thread at a time."""

    def __init__(self, opening: Opening) -> None:
        game = opening.open().environment
        assert isinstance(game, Game) and isinstance(game.reader, LanternReader), "only Lantern has oracles"  # noqa: PT018
        self._game, self._guide = game, Guide(game.reader)
        self._presses = 0
        self._trodden = {game.place(): 0}
        """The presses after which the player first stood in each place."""
        self._advice: dict[int, Advice] = {}
        self._snapshots = {0: game.snapshot()}
        """Windows overlap, and may come a little out of order."""

    def advice_at(self, inputs: Sequence[str], presses: int) -> Advice:
        """What it has said lately is remembered, so that windows that overlap cost no more."""
        if presses not in self._advice:
            self.seek(inputs, presses)
            self._advice[presses] = self.advise()
            if len(self._advice) > _PRESSES_APART * _SNAPSHOTS:
                del self._advice[next(iter(self._advice))]
        return self._advice[presses]

    def confirm(self, presses: int, state_hash: str) -> None:
        """If it stands there, it must be in that state."""
        if presses == self._presses and state_hash != self._game.state_hash():
            raise RunError(f"After {presses:,} presses the oracle's copy of the game is not the run's.")

    def seek(self, inputs: Sequence[str], presses: int, state_hash: str | None = None) -> None:
        """Stand where the run stood after that many of its inputs."""
        if presses < self._presses:
            self._presses = max(each for each in self._snapshots if each <= presses)
            self._game.restore(self._snapshots[self._presses])
        while self._presses < presses:
            self._game.act(inputs[self._presses])
            self._presses += 1
            self._trodden.setdefault(self._game.place(), self._presses)
            if not self._presses % _PRESSES_APART:
                self._snapshots[self._presses] = self._game.snapshot()
                for old in sorted(self._snapshots)[1:-_SNAPSHOTS]:
                    del self._snapshots[old]
        if state_hash:
            self.confirm(presses, state_hash)

    def advise(self) -> Advice:
        return self._guide.advise()

    def goal_is_unseen(self) -> bool:
        """Whether the oracle would walk to something that has not yet been in the player's view."""
        if (purpose := self.advise().purpose) is None:
            return False
        trodden = [place for place, first in self._trodden.items() if first <= self._presses]
        return not any(_in_view(goal, place) for goal in self._guide.things(purpose) for place in trodden)

    def buttons(self, most: int) -> list[str]:
        """What the oracle would press from here, up to the first change in the map, the text or the menu."""
        buttons = list(self.advise().buttons[:1])
        if most == 1 or not buttons:
            return buttons
        snapshot, scene = self._game.snapshot(), self._scene()
        while len(buttons) < most:
            self._game.act(buttons[-1])
            if self._scene() != scene or (button := self._guide.button()) is None:
                break
            buttons.append(button)
        self._game.restore(snapshot)
        return buttons

    def close(self) -> None:
        self._game.close()

    def _scene(self) -> object:
        scene = self._game.reader.scene()
        return self._game.place().location, scene.mode, scene.text, scene.menu and scene.menu.options
