"""A scripted model that plays Lantern as its solver does, and refines as the example run's model did."""

import json
import random
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from ch_ray.agent.recap import place_text
from ch_ray.bench.hosted import settings_for
from ch_ray.bench.server import ScriptedServer
from ch_ray.bench.worlds import solving
from ch_ray.envs.games.lantern import open_lantern
from ch_ray.envs.games.lantern.opening import Lantern
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import RunError
from ch_ray.journal.status import Status
from ch_ray.launch import check, launch, make_folder
from ch_ray.models.protocol import Assistant, Call, Request, User
from ch_ray.values import Json

Role = Literal["agent", "subagent", "refiner"]

MOST_STEPS = 1200
"""The solver wins soon after."""
_PRESSES = 2
_RULES = (
    "Walk with skill go, and read what it prints before you choose the next way.",
    "Talk to everyone once, and store what they ask for.",
    "Rest before a warden, and ask the adviser when a fight looks close.",
    "After a loss, train in the nearest grass before you try again.",
    "When a door is shut, look for the person who mentions it.",
    "Set objectives in order, and complete each as it is met.",
)
_GO = """
mark = "{mark}"
print(tools["press_buttons"](buttons=args["buttons"]).get("error", "pressed"), args["buttons"])
game = tools["get_game_state"]()["raw_state"]["game"]
print(game["game_state"], game["dialog_text"], game["menu"], game["party"])
area = tools["get_map_data"]()
if area.get("grid"):
    x, y = area["player"]["x"], area["player"]["y"]
    for row in area["grid"][max(y - 4, 0) : y + 5]:
        print(row[max(x - 5, 0) : x + 6])
    print(area["location"], area["warps"], area["objects"])
result = mark
"""


class Written(NamedTuple):
    """An edit by the Refiner."""

    after: int
    """The last step of its window."""
    key: str
    words: str
    """Those by which the agent would know of it. No other edit has them."""


class Actor:
    """Replies for every role. It follows the run in a copy of the game, so it must be asked each step once.

    For each 50 steps, the example's Refiner wrote about one playbook, one or two skills, two or three
    memories and half a sub-agent. This one edits in every pass, but for a share of its playbooks.
    """

    def __init__(self, game: Lantern, rewrites: float) -> None:
        self.written: list[Written] = []
        self._game = game
        self._route = solving(game)
        self._rewrites = rewrites
        self._rounds: list[int] = []

    def reply(self, request: Request) -> Assistant:
        match role_of(request):
            case "agent":
                return Assistant(calls=tuple(self._step(step_of(request))))
            case "subagent":
                return Assistant(text="Fight now. A loss costs about as many presses as resting would.")
            case "refiner":
                text = request.messages[0].text
                after, name = int(text.split()[4].rstrip(",")), re.findall(r"# Pass \d of \d: (\w+)", text)
                # An edit that was refused is not tried again, and so shows as one that never arrived.
                calls = () if len(request.messages) > 1 else tuple(self._pass(name[-1], after))
                return Assistant(text=f"Brought the {name[-1]} up to date. [done]", calls=calls)

    def _step(self, number: int) -> Iterator[Call]:
        """The tools are in about the example's proportions."""
        dice = random.Random(number)
        if number == 1:
            yield _edit("skill", "add", id="go", description="Presses args.buttons.", code=_code(0))
            yield _edit(
                "subagent", "add", id="adviser", handler_type="one_step", system_instructions="Advise."
            )
        if number % 100 == 1:
            yield _call("replan_objectives", objectives=[f"Do errand {number + each}." for each in range(3)])
        elif number % 40 == 0:
            yield _call("complete_direct_objective")
        roll, where = dice.random(), place_text(self._game.place())
        if roll < 0.03:
            yield _call("get_game_state")
        elif roll < 0.06:
            yield _call("run_code", code="result = tools['get_game_state']()['player_position']")
        elif roll < 0.08:
            yield _edit("memory", "add", content=f"Step {number} passed {where}.")
        elif roll < 0.09:
            yield _call("execute_custom_subagent", subagent_id="adviser", directive="Fight now, or rest?")
        buttons: list[Json] = [*islice(self._route, _PRESSES)]
        why = f"From {where}, this is the shortest way to the next errand."
        if dice.random() < 0.8:
            yield _call("run_skill", reasoning=why, skill_id="go", args={"buttons": buttons})
        else:
            yield _call("press_buttons", reasoning=why, buttons=buttons)

    def _pass(self, name: str, after: int) -> Iterator[Call]:
        def write(key: str, words: str) -> str:
            self.written.append(Written(after, key, f"{words} {mark(after)}"))
            return self.written[-1].words

        if after not in self._rounds:
            self._rounds.append(after)
        count, dice = self._rounds.index(after), random.Random(after)
        if name == "prompt" and int((count + 1) * self._rewrites) > int(count * self._rewrites):
            playbook = " ".join(["Make progress in few presses.", *dice.sample(_RULES, k=4)])
            yield _call("process_prompt", reasoning="Record what works.", text=write("prompt", playbook))
        elif name == "subagents":
            words = write("subagent adviser", "Says whether to take a hard fight now, or to rest or train.")
            advice = " ".join(dice.sample(_RULES, k=3))
            yield _edit("subagent", "update", id="adviser", description=words, system_instructions=advice)
        elif name == "skills":
            words = write("skill go", "Presses args.buttons, and prints the party, the text and the map.")
            yield _edit("skill", "update", id="go", description=words, code=_code(after))
            if count % 2:
                words = write(f"skill way_{after}", f"Advice for the way back. {dice.choice(_RULES)}")
                yield _edit("skill", "add", id=f"way_{after}", description=words)
        elif name == "memory":
            for kind in ("doors", "people"):
                spots = "; ".join(f"({dice.randrange(30)},{dice.randrange(30)})" for _ in range(8))
                words = write(f"memory {kind}_{after}", f"The {kind} that were seen, in order: {spots}.")
                yield _edit("memory", "add", id=f"{kind}_{after}", title=kind.title(), content=words)
            words = write("memory goal", f"The present goal. {' '.join(dice.sample(_RULES, k=2))}")
            yield _edit("memory", "update" if count else "add", id="goal", importance=5, content=words)


@contextmanager
def open_actor(rewrites: float = 1) -> Iterator[Actor]:
    with closing(open_lantern(EnvSettings(world=0, seed=0))[0]) as game:
        yield Actor(game, rewrites)


def play(server: ScriptedServer, out: Path, steps: int, *words: str) -> Status:
    """As `ch run` does, but with no report."""
    check(settings := settings_for(server.url("openai"), out, steps, *words))
    status = launch(settings, make_folder(settings), lambda _: None)
    if status.steps < steps:
        raise RunError(f"The run ended after {status.steps} of its {steps} steps: {status.reason}")
    return status


def role_of(request: Request) -> Role:
    if request.system.startswith("You are the Refiner"):
        return "refiner"
    return "subagent" if request.system.startswith("You are a sub-agent") else "agent"


def told(request: Request) -> str:
    """The latest message from the product that is not a tool's result."""
    return next(message.text for message in reversed(request.messages) if isinstance(message, User))


def step_of(request: Request) -> int:
    return int(re.findall(r"(?m)^Step (\d+)$", told(request))[-1])


def mark(after: int) -> str:
    """It ends each edit's words, and is the result of the skill that was written then."""
    return f"(as of step {after})"


def _code(after: int) -> str:
    return _GO.format(mark=mark(after))


def _edit(kind: str, action: str, **entry: Json) -> Call:
    return _call(f"process_{kind}", reasoning="It will be needed again.", action=action, entries=[entry])


def _call(name: str, **arguments: Json) -> Call:
    return Call(id="", name=name, arguments=json.dumps(arguments))
