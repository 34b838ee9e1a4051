# ---
# module_class: reasoning
# description: Keeps the `candidates` that agree with all the `probes` so far.
# prompt: Says which secrets are still possible.
# needs: [candidates, scoring]
# takes: {state: object}
# gives: {text: string, survivors: array, count: integer, sure: 'array?'}
# examples:
# - args:
#     state: {candidates: ['1', '2', '3', '4'], scoring: order, probes: [{guess: '2', result: higher}]}
#   result: {survivors: ['3', '4'], sure: null}
# - args:
#     state: {candidates: [1 2, 2 1, 1 3], scoring: pegs, probes: [{guess: 1 2, result: [0, 2]}]}
#   result: {text: The secret must be 2 1., sure: [2 1]}
# - {args: {state: {board: []}}, result: null}
# ---
from parts.scoring import outcome

ROOM = 6000

state = args["state"]
if state.get("candidates") and state.get("scoring") in ("pegs", "order"):
    left = state["candidates"]
    for probe in state.get("probes", []):
        left = [each for each in left if outcome(state["scoring"], probe["guess"], each) == probe["result"]]
    if not left:
        text = "No candidate agrees with all the feedback."
    elif len(left) == 1:
        text = f"The secret must be {left[0]}."
    else:
        text = f"{len(left)} secrets are still possible" + (
            f": {', '.join(left)}." if len(left) <= 6 else "."
        )
    # Where they are too many to pass on, an even sample stands for them.
    stride = 1 + sum(len(each) + 3 for each in left) // ROOM
    result = {"text": text, "survivors": left[::stride], "count": len(left)}
    if stride == 1 and left and (len(left) == 1 or state.get("actions_left") == 1):
        result["sure"] = left
