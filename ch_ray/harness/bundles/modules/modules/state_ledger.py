# ---
# module_class: memory
# description: Remembers each situation, and what every action tried there did.
# prompt: Speaks when you are back in a situation that you have seen. Try something new there.
# takes: {state: object, last: 'object?', spent: integer, carry: 'object?'}
# gives: {carry: object, text: 'string?', avoid: 'object?'}
# examples:
# - args: {state: {room: 1}, spent: 0}
#   result: {text: null, carry: {at: '19c0fb08', seen: {'19c0fb08': {visits: 1}}}}
# - args:
#     state: {room: 1, refused: true}
#     spent: 1
#     last: {actions: [north]}
#     carry: {at: '19c0fb08', spent: 0, seen: {'19c0fb08': {visits: 1, tried: {}}}}
#   result:
#     text: 'This is visit 2 to this very situation. Tried here: north (refused).'
#     avoid: {north: was refused in this very situation}
# ---
import hashlib
import json
import re

KEPT = 500
# These differ between two visits to one situation.
PASSING = {"state_text", "feedback", "refused", "history", "actions_left", "actions", "done"}
IDLE, IDLE_AGAIN = "changed nothing", "changed nothing, twice"
REASONS = {"refused": "was refused", IDLE_AGAIN: "has twice changed nothing"}


def situation(state):
    facts = {name: value for name, value in state.items() if name not in PASSING}
    text = re.sub(r"(?m)^(Episode \d+ of|Actions left:).*", "", state.get("state_text", "")).strip()
    text = text.removeprefix(state.get("feedback", "")).strip()
    return hashlib.sha256(json.dumps([facts, text], sort_keys=True).encode()).hexdigest()[:8]


state, carry = args["state"], args["carry"] or {"at": None, "spent": None, "seen": {}}
here = situation(state)
seen, actions = carry["seen"], args["last"]["actions"] if args["last"] else []

if actions and carry["at"] in seen and carry["spent"] + len(actions) == args["spent"]:
    tried, action = seen[carry["at"]]["tried"], ", ".join(actions)[:60]
    if state.get("refused") and len(actions) == 1:
        tried[action] = "refused"
    elif here != carry["at"]:
        tried[action] = "led elsewhere"
    elif not state.get("feedback"):
        tried[action] = IDLE_AGAIN if tried.get(action) in (IDLE, IDLE_AGAIN) else IDLE
    else:
        tried[action] = state["feedback"][:40]
    if len(tried) > 8:
        del tried[next(iter(tried))]

entry = seen.setdefault(here, {"visits": 0, "tried": {}})
entry["visits"] += carry["spent"] != args["spent"]
while len(seen) > KEPT or (len(seen) > 50 and len(json.dumps(seen)) > 100_000):
    del seen[next(iter(seen))]

result = {"carry": {"at": here, "spent": args["spent"], "seen": seen}}
if entry["tried"]:
    told = "; ".join(f"{action} ({effect})" for action, effect in entry["tried"].items())
    result["text"] = f"This is visit {entry['visits']} to this very situation. Tried here: {told}."
    result["avoid"] = {
        action: f"{REASONS[effect]} in this very situation"
        for action, effect in entry["tried"].items()
        if effect in REASONS
    }
