"""What the Refiner's memories add. They move a lead up or down the list, and never change its words."""

URGED, PUT_OFF = -80, 20
SIDES = {"north": (0, -1), "south": (0, 1), "west": (-1, 0), "east": (1, 0)}
PULL = 3
"""For each cell that a lead lies further to the side that was named."""


def advice(memories, maps):
    """Steps to add to a lead's distance, by (location, x, y), and by location for all that is in a place."""
    added = {}
    for memory in memories:
        tags, location, at = memory["tags"], memory["location"], memory["coordinates"]
        if location not in maps or not at:
            continue
        beyond = maps[location]["doors"].get(f"{at[0]},{at[1]}")
        about = beyond if beyond in maps else (location, *at)
        if "lead" in tags:
            added[about] = URGED
        elif "spent" in tags or "dead end" in tags:
            added.setdefault(about, PUT_OFF)
    for memory in memories:
        if "bearing" in memory["tags"] and memory["location"] in maps:
            lean(added, memory["location"], maps[memory["location"]]["rows"], memory["tags"])
    return added


def lean(added, location, rows, tags):
    """Favour what lies in the half of a map that is on one side, the more the further."""
    dx, dy = next((SIDES[tag] for tag in tags if tag in SIDES), (0, 0))
    for y, row in enumerate(rows):
        for x in range(len(row)):
            along = dx * (x - len(row) // 2) + dy * (y - len(rows) // 2)
            if along > 0:
                added.setdefault((location, x, y), -PULL * along)
