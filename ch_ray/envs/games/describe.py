"""Puts a scene and the visible part of its map into words, and into the answers of the two read tools.

The answers keep the shapes of the paper's own harness, so that skills written there run here. Some of those
decide that a fight is on by finding "battle", "wild", "enemy", "fainted" or "exp" anywhere in the text.
"""

from collections.abc import Mapping

from ch_ray.envs.games import creatures
from ch_ray.envs.games.reader import HIDDEN, LEGEND, PLAYER, Area, Connection, Door, Menu, Scene
from ch_ray.envs.games.steps import STEPS, cell, edge
from ch_ray.envs.protocol import Landmark, Observation, Place
from ch_ray.values import Json, JsonObject


def in_words(legend: Mapping[str, str]) -> str:
    return ", ".join(f"{symbol} {meaning}" for symbol, meaning in legend.items())


MAP_LEGEND = in_words(LEGEND)

_COMPASS = {"UP": "north", "DOWN": "south", "LEFT": "west", "RIGHT": "east"}
_BRIEF_TEXT = 80


class Description:
    def __init__(self, place: Place, scene: Scene, area: Area) -> None:
        self._place, self._scene, self._area = place, scene, area
        self._x, self._y = place.x or 0, place.y or 0
        self._grid = grid = [*area.rows]
        for x, y, symbol in (*(sprite[:3] for sprite in area.sprites), (self._x, self._y, PLAYER)):
            if 0 <= y < len(grid) and 0 <= x < len(grid[y]):
                grid[y] = grid[y][:x] + symbol + grid[y][x + 1 :]
        self._map_is_shown = (
            scene.mode in ("overworld", "dialog") and cell(self._grid, self._x, self._y) == PLAYER
        )
        self._legend = in_words(scene.legend)

    def observation(self, frame: bytes | None) -> Observation:
        return Observation(
            place=self._place,
            text=self._text(),
            brief=self._brief(),
            screen_text=self._scene.text,
            frame=frame,
            landmarks=self._landmarks(),
            state=self._state(),
            map=self.map(),
        )

    def _heading(self) -> str:
        if self._scene.mode == "title":
            return self._area.name
        return f"{self._area.name}, x={self._x} y={self._y}, facing {self._scene.facing}"

    def _status(self) -> list[str]:
        scene = self._scene
        bag = ", ".join(name if count == 1 else f"{name} x{count}" for name, count in scene.bag.items())
        lines = [f"Location: {self._heading()}", f"Bag: {bag or 'empty'}"]
        if scene.party:
            lines.append(f"Money: {scene.money}. Badges: {', '.join(scene.badges) or 'none'}")
            lines.append(f"Party: {'; '.join(map(creatures.summary, scene.party))}")
        if scene.battle:
            lines += creatures.battle_lines(scene.battle, scene.party)
        if scene.text:
            lines.append(f'On screen: "{scene.text}"')
        if scene.menu:
            lines += _menu_lines(scene.menu)
        elif scene.text:
            lines.append("Press A to go on.")
        return lines

    def _text(self) -> str:
        lines = self._status()
        if self._map_is_shown:
            lines += self._window()
            sights = [
                *map(_door_in_words, self._area.doors),
                *map(self._edge_in_words, self._area.connections),
            ]
            sights += [f"{sprite.name} ({sprite.x},{sprite.y})" for sprite in self._area.sprites]
            lines.append(f"In view (x,y): {'; '.join(sights) or 'nothing of note'}")
            if refused := self._refused():
                lines.append(f"Open as it looks, you cannot go {' or '.join(refused)} from here.")
        return "\n".join(lines)

    def _edge_in_words(self, connection: Connection) -> str:
        cells = [f"({x},{y})" for x, y in edge(self._grid, connection).values()]
        stretch = " to ".join(dict.fromkeys(cells[:1] + cells[-1:]))
        return f"edge to {connection.leads_to} {stretch}, then {connection.button}"

    def _refused(self) -> list[str]:
        here = (self._x, self._y)
        return [step.button for step in self._area.steps if step[:2] == step[3:] == here]

    def _window(self) -> list[str]:
        """The smallest rectangle that holds every visible cell. Spaces keep each cell a token of its own."""
        rows = {y: row for y, row in enumerate(self._grid) if row.strip(HIDDEN)}
        left = min(len(row) - len(row.lstrip(HIDDEN)) for row in rows.values())
        right = max(len(row.rstrip(HIDDEN)) for row in rows.values())
        return [
            f"Map, x={left} to {right - 1} from left to right (the top line is the last digit of x):",
            "     " + " ".join(str(x % 10) for x in range(left, right)),
            *(f"y={y:<2} {' '.join(row[left:right])}" for y, row in rows.items()),
        ]

    def _brief(self) -> str:
        scene = self._scene
        if scene.menu and scene.menu.cursor < len(scene.menu.options):
            return f"Menu, at {scene.menu.options[scene.menu.cursor]}. A chooses, B goes back."
        if scene.text:
            return f'"{scene.text[:_BRIEF_TEXT]}" Press A.'
        around = (f"{button} {self._beside(button)}" for button in STEPS)
        return f"{self._heading()}. {', '.join(around)}."

    def _beside(self, button: str) -> str:
        x, y = self._x, self._y
        ways = [door.leads_to for door in self._area.doors if (door.x, door.y, door.push) == (x, y, button)]
        edges = (each for each in self._area.connections if each.button == button)
        ways += [each.leads_to for each in edges if (x, y) in edge(self._grid, each).values()]
        if ways:
            return f"to {ways[0]}"
        dx, dy = STEPS[button]
        symbol = "#" if button in self._refused() else cell(self._grid, x + dx, y + dy)
        return self._scene.legend.get(symbol, "wall")

    def _landmarks(self) -> tuple[Landmark, ...]:
        area = self._area
        found = [("door", door.x, door.y) for door in area.doors]
        found += [(sprite.name, sprite.x, sprite.y) for sprite in area.sprites]
        return tuple(Landmark(kind, Place(area.name, x, y)) for kind, x, y in found)

    def _state(self) -> JsonObject:
        scene = self._scene
        lines = [*self._status(), f"Game State: {scene.mode}"]
        if self._map_is_shown:
            lines += ["ASCII Map:", *self._grid, f"(Legend: {self._legend})"]
        position: Json = {"x": self._x, "y": self._y}
        return {
            "state_text": "\n".join(lines),
            "player_position": position,
            "location": self._area.name,
            "raw_state": {
                "visual": {},
                "player": {
                    "position": position,
                    "location": self._area.name,
                    "facing": scene.facing,
                    "party": [creatures.details(member) for member in scene.party],
                },
                "game": {
                    "game_state": scene.mode,
                    "is_in_battle": scene.battle is not None,
                    "battle_info": creatures.battle_info(scene.battle, scene.party) if scene.battle else None,
                    "party": [creatures.details(member) for member in scene.party],
                    "money": scene.money,
                    "badges": [*scene.badges],
                    "dialog_text": scene.text or None,
                    "dialogue_detected": {"has_dialogue": bool(scene.text)},
                    "menu": _menu(scene.menu) if scene.menu else None,
                    "items": [{"name": name, "quantity": count} for name, count in scene.bag.items()],
                    "item_count": len(scene.bag),
                    **({"manual": scene.manual} if scene.manual else {}),
                },
                "map": {"object_events": self._objects()},
            },
        }

    def map(self) -> JsonObject:
        grid: JsonObject = {} if self._scene.battle or not self._grid else {"grid": [*self._grid]}
        steps: JsonObject = {"steps": [[*step] for step in self._area.steps]} if self._area.steps else {}
        return {
            "location": self._area.name,
            "player": {"x": self._x, "y": self._y},
            "grid_legend": self._legend,
            **grid,
            "dimensions": {"width": max(map(len, self._grid), default=0), "height": len(self._grid)},
            "warps": [*map(_warp, self._area.doors)],
            "objects": self._objects(),
            "connections": [*map(_connection, self._area.connections)],
            **steps,
            "party": [creatures.outline(member) for member in self._scene.party],
        }

    def _objects(self) -> Json:
        return [
            {
                "x": sprite.x,
                "y": sprite.y,
                "elevation": 0,
                "sprite_name": sprite.name,
                "graphics_id": sprite.name,
                "movement_type": "STAY",
                "facing": sprite.facing,
            }
            for sprite in self._area.sprites
        ]


def _menu_lines(menu: Menu) -> list[str]:
    marked = [f"{'>' if at == menu.cursor else ' '} {option}" for at, option in enumerate(menu.options)]
    movers = "UP and DOWN" if menu.columns == 1 else "UP, DOWN, LEFT and RIGHT"
    rows = (" ".join(marked[at : at + menu.columns]) for at in range(0, len(marked), menu.columns))
    return [f"Menu ({movers} move the >, A chooses, B goes back{'; it scrolls' * menu.scrolls}):", *rows]


def _menu(menu: Menu) -> Json:
    columns: JsonObject = {"columns": menu.columns} if menu.columns > 1 else {}
    scrolls: JsonObject = {"scrolls": True} if menu.scrolls else {}
    return {"options": [*menu.options], "cursor": menu.cursor, **columns, **scrolls}


def _door_in_words(door: Door) -> str:
    return f"door to {door.leads_to} ({door.x},{door.y}){door.push and f', then {door.push}'}"


def _warp(door: Door) -> Json:
    push: JsonObject = {"push": door.push} if door.push else {}
    # The authors' id is an index into the far map's doors, which the player has not seen.
    return {"x": door.x, "y": door.y, "elevation": 0, "dest_map": door.leads_to, "dest_warp_id": None, **push}


def _connection(connection: Connection) -> Json:
    button, leads_to, offset, first, last = connection
    return {
        "direction": _COMPASS[button],
        "map": leads_to,
        "offset": offset,
        "button": button,
        "first": first,
        "last": last,
    }
