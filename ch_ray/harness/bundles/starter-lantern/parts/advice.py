"""What the Refiner's memories add. They move a lead up or down the list, and never change its words."""

URGED, PUT_OFF = -40, 20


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
    return added
