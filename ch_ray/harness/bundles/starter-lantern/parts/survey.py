"""The maps as they were last seen, and the ways across them."""

from collections import deque, namedtuple

BEARINGS = {"south": (0, 1), "west": (-1, 0), "east": (1, 0), "north": (0, -1)}

Find = namedtuple("Find", "location x y look symbol distance bearing")


def note_view(maps, view, gains):
    """Lay what is in view over what was known. A thing keeps the count of gains at which it was seen."""
    grid = [row.replace("I", ".") for row in view["grid"]]
    known = maps.setdefault(view["location"], {"order": len(maps), "rows": grid, "doors": {}, "things": {}})
    known["rows"] = [
        "".join(old if new == "X" else new for old, new in zip(*rows, strict=True))
        for rows in zip(known["rows"], grid, strict=True)
    ]
    known["doors"] |= {f"{door['x']},{door['y']}": door["dest_map"] for door in view["warps"]}
    known["things"] = {
        at: thing for at, thing in known["things"].items() if symbol_at(grid, *cell(at)) == "X"
    }
    known["things"] |= {f"{it['x']},{it['y']}": [it["sprite_name"], gains] for it in view["objects"]}


def cell(at):
    return tuple(map(int, at.split(",")))


def symbol_at(rows, x, y):
    return rows[y][x] if 0 <= y < len(rows) and 0 <= x < len(rows[y]) else "#"


def neighbours(rows, x, y):
    """One reaches over a counter, and down a ledge."""
    for bearing, (dx, dy) in BEARINGS.items():
        beside = symbol_at(rows, x + dx, y + dy)
        if beside == "C" or (beside == "↓" and dy > 0):
            further = symbol_at(rows, x + 2 * dx, y + 2 * dy)
            if beside == "↓" or further == "N":
                yield bearing, x + 2 * dx, y + 2 * dy, further
        elif beside not in "#W↓":
            yield bearing, x + dx, y + dy, beside


def survey(maps, start, gains):
    """Each thing, unseen cell and door to a new place that known ground leads to, the nearest first."""
    reached, queue = {start}, deque([(start, 0, None)])
    while queue:
        (location, from_x, from_y), distance, first = queue.popleft()
        known = maps[location]
        for bearing, x, y, symbol in neighbours(known["rows"], from_x, from_y):
            if (location, x, y) in reached:
                continue
            reached.add((location, x, y))
            way = (distance + 1, first or bearing)
            if symbol in ".~":
                queue.append(((location, x, y), *way))
                continue
            thing, beyond = known["things"].get(f"{x},{y}"), known["doors"].get(f"{x},{y}")
            if thing or symbol == "X" or (beyond and beyond not in maps):
                yield Find(location, x, y, thing[0] if thing else None, symbol, *way)
            elif beyond:
                backs = [at for at, to in maps[beyond]["doors"].items() if to == location]
                queue.extend(((beyond, *cell(at)), *way) for at in backs[:1])
            # Whoever barred the way before the last gain may since have stood aside.
            if thing and thing[1] < gains and symbol in "NGt":
                queue.append(((location, x, y), *way))
