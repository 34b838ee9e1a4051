"""Scripted models, and finished runs as tests read them."""

import json
import re
from functools import cached_property
from pathlib import Path

from ch_ray.bench.scripted import step_of
from ch_ray.bench.scripted import told as told
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import read_run
from ch_ray.journal.segments import read_events
from ch_ray.journal.status import read_status
from ch_ray.journal.steps import steps_in
from ch_ray.models.protocol import Assistant, Call, Result

WALK = (Path(__file__).parent / "walk_skill.txt").read_text()
DONE = Assistant(text="Done.")


def served(server, provider="openai"):
    preset = {"openai": ["model=openai", "model.name=scripted"], "gemini": ["model=gemini-flash"]}
    return [*preset.get(provider, [f"model={provider}"]), f"model.base_url={server.url(provider)}"]


def call(tool, /, **arguments):
    return raw(tool, json.dumps(arguments))


def raw(tool, arguments):
    return Assistant(calls=(Call(id="", name=tool, arguments=arguments),))


def together(*replies):
    return Assistant(calls=tuple(each for reply in replies for each in reply.calls))


def press(*buttons):
    return call("press_buttons", buttons=buttons)


def add(kind, /, **entry):
    return call(f"process_{kind}", action="add", entries=[entry])


def skill(code, name="it", **args):
    """Adds a skill and runs it, in one reply."""
    return together(add("skill", id=name, code=code), call("run_skill", skill_id=name, args=args))


def results(request):
    return [message.text for message in request.messages if isinstance(message, Result)]


def role_of(request):
    opening = {"You are the Refiner": "refiner", "You coach": "refiner", "You are a sub-agent": "subagent"}
    return next((role for start, role in opening.items() if request.system.startswith(start)), "agent")


def turn_of(request):
    return int(re.findall(r"(?m)^Turn (\d+) of", told(request))[-1])


def pass_of(request):
    """The last step of a refinement's window, the pass's name, and the number of the turn."""
    text = request.messages[0].text
    turn = 1 + sum(isinstance(message, Assistant) for message in request.messages)
    return (
        int(re.match(r"# Steps \d+ to (\d+)", text)[1]),
        re.findall(r"# Pass \d of 4: (\w+)", text)[-1],
        turn,
    )


def scripted(*steps, then=None, refiner=lambda request: DONE, subagent=lambda request: DONE):
    """A model whose reply at step N is the Nth given. It keeps no state, so it suits a resumed run."""

    def script(request):
        if (role := role_of(request)) != "agent":
            return {"refiner": refiner, "subagent": subagent}[role](request)
        step = step_of(request)
        reply = steps[step - 1] if step <= len(steps) else then or press("LEFT" if step % 2 else "RIGHT")
        return reply(request) if callable(reply) else reply

    return script


class Run:
    def __init__(self, path, requests=()):
        self.path, self.folder, self.requests = path, Folder(path), requests
        self.status = read_status(self.folder)
        self.ledger = read_run(self.folder)
        self.events = list(read_events(self.folder))
        self.harness = self.ledger.lineage.current

    @cached_property
    def steps(self):
        return list(steps_in(self.events))

    def outcome(self, step):
        """Of the agent's last call in that step."""
        return self.steps[step - 1].own_calls[-1].outcome

    def asked(self, role):
        return [request for request in self.requests if role_of(request) == role]

    @property
    def essence(self):
        """All that must be the same however often the run was broken off."""
        status = self.status.model_dump(exclude={"dir", "seconds"})
        kept = ("observed", "prompted", "replied", "called", "refining", "passed", "refined")
        events = sorted((event for event in self.events if event.kind in kept), key=lambda event: event.at)
        return status, self.harness.hash, events
