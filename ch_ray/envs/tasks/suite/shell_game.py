"""The shell game, as a film: where the ball is can be read from its frames alone."""

from math import pi, sin
from random import Random

from PIL import Image, ImageDraw

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.task import Seen, Task

_CUPS, _SWAPS, _SPACING = 5, 5, 60
_FRAMES = 2 + 2 * _SWAPS


class ShellGame(Task):
    goal = "Watch a film of cups being swapped, and say which one has the ball at the end."
    guide = (
        "The film is in the pictures alone. `next` and `back` show another frame. The first shows the ball. "
        f"At the last, name a cup, from `1` on the left to `{_CUPS}`. You have one answer."
    )
    actions = ("next", "back", *map(str, range(1, _CUPS + 1)))
    budget = 3 * _FRAMES

    def __init__(self, seed: int) -> None:
        dice = Random(f"shell game {seed}")
        self._start = self._ball = dice.randrange(_CUPS)
        self._swaps = []
        for _ in range(_SWAPS):
            one = self._ball if dice.random() < 0.5 else dice.randrange(_CUPS)
            other = dice.choice([cup for cup in range(_CUPS) if cup != one])
            self._ball = {one: other, other: one}.get(self._ball, self._ball)
            # In order, or the cup that passes above would be likelier to have the ball.
            self._swaps.append(sorted((one, other)))
        self._frame = 1
        self._answer: int | None = None

    def observe(self) -> Seen:
        legal = ["next"] if self._frame < _FRAMES else [*self.actions[2:]]
        legal += ["back"] * (self._frame > 1)
        state = {"frame": self._frame, "frames": _FRAMES, "legal_actions": legal}
        return Seen(f"Frame {self._frame} of {_FRAMES}.", state=state)

    def act(self, action: str) -> None:
        if action.isdigit():
            if self._frame < _FRAMES:
                raise IllegalActionError("Name a cup at the last frame.")
            self._answer = int(action) - 1
        elif 1 <= (frame := self._frame + (1 if action == "next" else -1)) <= _FRAMES:
            self._frame = frame
        else:
            raise IllegalActionError("There is no frame that way.")

    def completed(self) -> bool:
        return self._answer == self._ball

    def lost(self) -> bool:
        return self._answer not in (None, self._ball)

    def image(self) -> Image.Image:
        picture = Image.new("RGB", (_CUPS * _SPACING, 200), "white")
        draw = ImageDraw.Draw(picture)
        places = [((cup + 0.5) * _SPACING, 100.0) for cup in range(_CUPS)]
        for cup, (x, _) in enumerate(places, 1):
            draw.text((x, 186), str(cup), "black", anchor="mm", font_size=18)
        if self._frame == 1:
            x, y = places[self._start]
            draw.ellipse((x - 10, y, x + 10, y + 20), "red")
            places[self._start] = x, y - 40
        elif self._frame < _FRAMES:
            swap, half = divmod(self._frame - 2, 2)
            (left, right), part = self._swaps[swap], (0.25, 0.75)[half]
            across, up = (right - left) * _SPACING * part, 66 * sin(pi * part)
            places[left], places[right] = (
                (places[left][0] + across, 100 - up),
                (places[right][0] - across, 100 + up),
            )
        for x, y in places:
            draw.polygon([(x - 12, y - 20), (x + 12, y - 20), (x + 20, y + 20), (x - 20, y + 20)], "navy")
        return picture
