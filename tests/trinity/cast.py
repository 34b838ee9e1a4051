"""One scripted model for every role of The Trinity. It keeps no state, so it suits a resumed tree."""

import re
from pathlib import Path

from ch_ray.models.protocol import Assistant
from tests.playing import call, served, told
from tests.trinity.worlds.samples import DESIGN, GOOD, best_action, reply_for

RIDDLES = Path(__file__).with_name("riddles.py")
OUTLINE = """\
capabilities: {count: Count things., pairs: Match things up., luck: Bear with chance.}
tasks:
  parity: [count]
  socks: [count, pairs]
  coin: [count, luck]
"""


def tasks(*names):
    return f"[{','.join(f'{RIDDLES}:{name}' for name in names)}]"


def words(server, home, *more):
    home.mkdir(exist_ok=True)
    (home / "outline.yaml").write_text(OUTLINE)
    return [
        *served(server),
        f"trinity.train={tasks('Parity', 'Socks', 'Coin')}",
        f"trinity.unseen={tasks('Secret')}",
        f"trinity.tree={home / 'outline.yaml'}",
        *("trinity.rounds=1", "cluster=inline", f"out={home / 'tree'}"),
        *(f"explorer.{each}=2" for each in ("training", "screening", "learning", "evaluation")),
        *("explorer.preparation=1", "creator.audit.instances=8", "creator.audit.random_episodes=40"),
        *more,
    ]


def module(says, first, second, importance=3):
    """It reads `number`, and `first` and `second` are what it says of 0 and of 1."""
    return f"""\
# ---
# module_class: reasoning
# importance: {importance}
# needs: [number]
# takes: {{state: object}}
# gives: {{text: string}}
# examples:
# - {{args: {{state: {{number: 0}}}}, result: {{text: {first}}}}}
# - {{args: {{state: {{number: 1}}}}, result: {{text: {second}}}}}
# ---
result = {{"text": {says}[args["state"]["number"] % 2]}}
"""


RIGHT = module(["Say even", "Say odd"], "Say even", "Say odd")
WRONG = module(["Say odd", "Say even"], "Say odd", "Say even", importance=1)
IDLE = module(["Hm", "Ah"], "Hm", "Ah")
CHANGES = {"count.pairs": ("misleader", WRONG), "count.luck": ("murmur", IDLE)}


def tool_of(request):
    return request.tools[0].name if request.tools else None


def attempt_of(request):
    return sum(isinstance(message, Assistant) for message in request.messages)


def node_of(request):
    return re.match(r"# Node (\S+)", request.messages[0].text)[1]


def evidence(request):
    episode, quote = re.search(r"## (\S+): .*\nStep 1. (.*)", request.messages[0].text).groups()
    return [{"episode": episode, "step": 1, "quote": quote}]


def explore(request):
    """In the practice world it wins where the mark is low."""
    seen = told(request)
    if "dial is at" in seen:
        mark = int(re.findall(r"mark is at (\d+)", seen)[-1])
        return call("act", action=best_action(seen) if mark < 23 else "press")
    return call("act", action=["even", *re.findall(r"Say (\w+)$", seen, re.MULTILINE)][-1])


def diagnose(request):
    known = re.findall(r"(?m)^- (\w{12}): ", request.messages[0].text)
    world = {"reuse": known[0]} if known else {"design": DESIGN.model_dump()}
    return call("diagnosis", missing="It does not count.", evidence=evidence(request), **world)


def change(request):
    name, file = CHANGES.get(node_of(request), ("counter", RIGHT))
    return call("module_change", id=name, file=file, reason="It cannot count.", evidence=evidence(request))


def cast(**others):
    """Each keyword is a tool's name, and replaces how it is answered."""
    roles = {
        None: lambda request: Assistant(text="OK."),
        "act": explore,
        "task_skill": lambda request: call("task_skill", advice="Look before you speak."),
        "diagnosis": diagnose,
        "write_world": lambda request: call("write_world", **reply_for(GOOD)),
        "module_change": change,
        "route": lambda request: call("route", node="count.pairs", rationale="There are socks."),
    }
    return lambda request: (roles | others)[tool_of(request)](request)
