"""A scripted agent that can do little without its harness. It knows the harness only from what it is told.

It walks with the skill whose description begins "Walks" and talks with the one that begins "Reads"; of
several, the one with the last id. Without one it presses a single button a step. It tries each thing that it
sees once, and then goes where its playbook and memories say, which it reads in these forms:

    In PLACE, go to TARGET[ with ITEM| empty-handed][, once][, first].    In PLACE, stand still.
    Skip the TARGET.    Keep out of PLACE.    Use the buttons to walk|talk.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ch_ray.models.protocol import Assistant, Call, Request, User
from ch_ray.values import Json

_WAYS = {"UP": (0, -1), "DOWN": (0, 1), "LEFT": (-1, 0), "RIGHT": (1, 0)}
_PATIENCE = 3
"""The steps that bring it no nearer, after which it gives a target up."""
_ORDER = re.compile(r"In ([^,.]+), go to ([^,.]+?)(?: with ([^,.]+)| (empty)-handed)?(, once)?(, first)?\.")
_LINE = re.compile(r"(?m)^(Skills|Memories|You remember|Your harness|What happened).*:\n|^- (.*)")


class Target(NamedTuple):
    location: str
    name: str
    x: int
    y: int


class Scene(NamedTuple):
    location: str
    x: int
    y: int
    facing: str
    bag: str
    has_text: bool
    targets: list[Target]


@dataclass
class Player:
    entries: dict[str, str] = field(default_factory=dict)
    """The summaries that it has been shown, by `skill ID` and `memory ID`."""
    visits: Counter[Target] = field(default_factory=Counter)
    done: set[tuple[Target, str]] = field(default_factory=set)
    """Each with the bag that it was visited with."""
    aim: Target | None = None
    bag: str = ""
    nearest: int = 0
    stuck: int = 0

    def reply(self, request: Request) -> Assistant:
        told = next(message.text for message in reversed(request.messages) if isinstance(message, User))
        self._listen(told, fresh=len(request.messages) == 1)
        memories = (text for key, text in sorted(self.entries.items()) if key.startswith("memory"))
        advice = " ".join((request.system, *memories))
        if (scene := _read_scene(told)) is None or scene.has_text:
            return self._use("Reads", advice) or _press("A")
        if self.aim and self.aim.location != scene.location:
            self._finish()
        if f"In {scene.location}, stand still." in advice or not (target := self._choose(scene, advice)):
            return _press("WAIT")
        dx, dy = target.x - scene.x, target.y - scene.y
        self._note_progress(target, abs(dx) + abs(dy), scene.bag)
        if (dx, dy) == _WAYS[scene.facing] and not target.name.startswith("door"):
            self._finish()
            return self._use("Reads", advice) or _press("A")
        way = max(_WAYS, key=lambda each: _WAYS[each][0] * dx + _WAYS[each][1] * dy)
        return self._use("Walks", advice, x=target.x, y=target.y) or _press(way)

    def _listen(self, told: str, *, fresh: bool) -> None:
        if fresh:
            self.entries.clear()
        prefixes, prefix = {"Skills": "skill ", "Memories": "memory ", "You remember": "memory "}, ""
        for heading, line in _LINE.findall(told):
            if heading:
                prefix = prefixes.get(heading, "")
            elif line.endswith(" is deleted"):
                self.entries.pop(line.removesuffix(" is deleted"), None)
            else:
                name, _, summary = line.partition(": ")
                self.entries[prefix + name.split(" (")[0]] = re.sub(r"^\(.*?\) ", "", summary)

    def _choose(self, scene: Scene, advice: str) -> Target | None:
        def is_barred(target: Target) -> bool:
            barred = (f"Skip the {target.name}.", f"Keep out of {target.name.removeprefix('door to ')}.")
            return any(each in advice for each in barred)

        allowed = [target for target in scene.targets if not is_barred(target)]
        ordered = [
            (bool(first), target)
            for place, name, item, empty, once, first in _ORDER.findall(advice)
            for target in allowed
            if place == scene.location and target.name in (name, f"door to {name}")
            if (item or empty) in scene.bag and not (once and (target, scene.bag) in self.done)
        ]
        doors = sorted(
            (each for each in allowed if each.name.startswith("door")), key=self.visits.__getitem__
        )
        untried = sorted(
            (each for each in allowed if each not in doors and not self.visits[each]),
            key=lambda each: (each != self.aim, abs(each.x - scene.x) + abs(each.y - scene.y)),
        )
        urgent = [target for first, target in ordered if first]
        return next(iter((*urgent, *untried, *(target for _, target in ordered), *doors)), None)

    def _note_progress(self, target: Target, distance: int, bag: str) -> None:
        if target != self.aim or distance < self.nearest:
            self.aim, self.bag, self.nearest, self.stuck = target, bag, distance, 0
        elif (stuck := self.stuck + 1) == _PATIENCE:
            self._finish()
        else:
            self.stuck = stuck

    def _finish(self) -> None:
        if self.aim:
            self.visits[self.aim] += 1
            self.done.add((self.aim, self.bag))
        self.aim = None

    def _use(self, verb: str, advice: str, **args: Json) -> Assistant | None:
        skills = [
            key for key, text in self.entries.items() if key.startswith("skill") and text.startswith(verb)
        ]
        if not skills or f"Use the buttons to {'walk' if verb == 'Walks' else 'talk'}." in advice:
            return None
        return calling("run_skill", skill_id=max(skills).removeprefix("skill "), args=args)


def _read_scene(told: str) -> Scene | None:
    """None in a fight."""
    found = re.search(r"(?m)^Location: (.*), x=(\d+) y=(\d+), facing (\w+)\n", told)
    if not found:
        return None
    seen = told[found.end() :]
    bag, in_view = re.search(r"(?m)^Bag: (.*)", seen), re.search(r"(?m)^In view \(x,y\): (.*)", seen)
    things = re.findall(r"(?:^|; )(.+?) \((\d+),(\d+)\)", in_view[1] if in_view else "")
    targets = [Target(found[1], name, int(x), int(y)) for name, x, y in things]
    has_text = re.search(r"(?m)^(On screen|Menu)", seen) is not None
    return Scene(
        found[1], int(found[2]), int(found[3]), found[4].upper(), bag[1] if bag else "", has_text, targets
    )


def _press(button: str) -> Assistant:
    return calling("press_buttons", buttons=[button])


def calling(tool: str, **arguments: Json) -> Assistant:
    return Assistant(calls=(Call(id="", name=tool, arguments=json.dumps(arguments)),))
