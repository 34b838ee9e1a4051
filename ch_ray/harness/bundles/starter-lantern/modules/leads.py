# ---
# module_class: memory
# description: >-
#   Remembers the maps and what has been tried, and tells of the two best leads with the bearing of the way to
#   each, or of the best alone if it is ahead. A thing is new, earlier (tried before the bag or party last
#   grew) or done. Unseen ground is in the newest place, an unseen corner in an older one.
# replaces_observation: true
# takes: {state: object, map: object, memories: array, carry: any}
# gives: {text: 'string?', carry: object}
# examples:
# - args:
#     state:
#       raw_state:
#         player: {facing: up}
#         game: {game_state: overworld, items: [], party: []}
#     map:
#       location: Hut
#       player: {x: 1, y: 1}
#       grid: ['#N#', '.I#', 'D##']
#       warps: [{x: 0, y: 2, dest_map: Yard}]
#       objects: [{x: 1, y: 0, sprite_name: cat}]
#     memories: []
#     carry: null
#   result: {text: new cat ahead}
# ---
from parts.advice import advice
from parts.survey import BEARINGS, note_view, survey, symbol_at

FACINGS = {"down": "south", "left": "west", "right": "east", "up": "north"}
# A lead ranks by its distance in steps, plus these.
STATES = {"new": 0, "earlier": 4, "unseen": 4, "done": 100}
READING, OLDER_PLACE, PASSED_OVER = 10, 10, 2
TOLD = 2
PATCH = 6
"""Unseen cells make one lead for each square of this side."""


def count_gains(mind, game):
    """With something new in the bag or the party, all is worth another look."""
    held = [item["name"] for item in game["items"]] + [f"glim {n}" for n in range(len(game["party"]))]
    if set(held) - set(mind["held"]):
        mind.update(gains=mind["gains"] + 1, passed={})
    mind["held"] = held


def describe(mind, find):
    """A lead's key, its words, and what to add to its distance."""
    older = mind["maps"][find.location]["order"] < len(mind["maps"]) - 1
    added = OLDER_PLACE * older + READING * (find.symbol in "!B")
    key = f"{find.location} {find.x},{find.y}"
    if find.look:
        tried = mind["tried"].get(key)
        state = "new" if tried is None else "earlier" if tried < mind["gains"] else "done"
        return (
            key,
            f"{state} {find.look}",
            STATES[state] + added,
        )
    if find.symbol == "X":
        key = f"{find.location} patch {find.x // PATCH},{find.y // PATCH}"
        return key, "unseen corner" if older else "unseen ground", STATES["unseen"] + added
    return key, "new door", STATES["new"]


def best_leads(mind, here, facing, memories):
    """The key and bearing of each, by its words."""
    advised, leads = advice(memories, mind["maps"]), {}
    for find in survey(mind["maps"], here, mind["gains"]):
        key, words, rank = describe(mind, find)
        rank += find.distance + PASSED_OVER * mind["passed"].get(key, 0)
        rank += advised.get(find[:3], advised.get(find.location, 0))
        ahead = find.look and (find.distance, find.bearing) == (1, facing)
        leads.setdefault(key, (rank, words, "ahead" if ahead else find.bearing))
    best = {}
    for key, (_, words, bearing) in sorted(leads.items(), key=lambda lead: lead[1][0]):
        best.setdefault(words, (key, bearing))
    told = list(best.items())[:TOLD]
    # Beside a second lead, a small model overlooks "ahead" and follows the point of the compass.
    return dict(told[:1] if told and told[0][1][1] == "ahead" else told)


def pass_over(mind, key, times=1):
    mind["passed"][key] = mind["passed"].get(key, 0) + times


mind = args["carry"] or {"maps": {}, "held": [], "gains": 0, "tried": {}, "passed": {}, "told": {}, "at": []}
view, game = args["map"], args["state"]["raw_state"]["game"]
location, x, y = view["location"], view["player"]["x"], view["player"]["y"]
facing = FACINGS[args["state"]["raw_state"]["player"]["facing"]]
count_gains(mind, game)
told, mind["told"] = mind["told"], {}
stood_still, mind["at"] = mind["at"] == [location, x, y, facing], [location, x, y, facing]
result = {"carry": mind}
if game["game_state"] == "overworld":
    # A lead that the player keeps not following sinks, so that others are told of in their turn.
    for key, bearing in told.items():
        if stood_still or bearing != facing:
            pass_over(mind, key)
    note_view(mind["maps"], view, mind["gains"])
    leads = best_leads(mind, (location, x, y), facing, args["memories"])
    mind["told"] = dict(leads.values())
    result["text"] = ", ".join(f"{words} {bearing}" for words, (_, bearing) in leads.items()) or "no lead"
elif game["dialog_text"] and game["game_state"] != "battle":
    dx, dy = BEARINGS[facing]
    for reach in (1, 2) if symbol_at(view["grid"], x + dx, y + dy) == "C" else (1,):
        key = f"{location} {x + reach * dx},{y + reach * dy}"
        mind["tried"][key] = mind["gains"]
        pass_over(mind, key, 10)
