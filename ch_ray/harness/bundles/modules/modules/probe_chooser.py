# ---
# module_class: planning
# description: Picks the guess that is expected to leave the fewest of an earlier module's `survivors`.
# prompt: Names the guess that will tell you most.
# needs: [scoring]
# takes: {state: object, outputs: object}
# gives: {text: string, action: string}
# examples:
# - args: {state: {scoring: order}, outputs: {filter: {survivors: ['1', '2', '3', '4', '5']}}}
#   result: {action: '3'}
# - args: {state: {scoring: pegs}, outputs: {filter: {survivors: [1 2]}}}
#   result: {text: 'Best action: 1 2'}
# - {args: {state: {}, outputs: {}}, result: null}
# ---
from collections import Counter

from parts.scoring import outcome

COMPARISONS = 8000

scoring = args["state"].get("scoring")
lists = [each["survivors"] for each in args["outputs"].values() if each.get("survivors")]
if lists and scoring in ("pegs", "order"):
    left = lists[-1]

    def crowding(guess):
        """The expected number of survivors, times their present number."""
        return sum(size**2 for size in Counter(str(outcome(scoring, guess, each)) for each in left).values())

    best = min(left[:: 1 + len(left) ** 2 // COMPARISONS], key=crowding)
    result = {"text": f"Best action: {best}", "action": best}
