"""All that it takes to write a game of your own. See docs/games.md."""

from ch_ray.envs.consoles.protocol import Memory, banked
from ch_ray.envs.games.game import Pace
from ch_ray.envs.games.reader import (
    LEGEND,
    Area,
    Battle,
    Connection,
    Creature,
    Door,
    Menu,
    Move,
    Reader,
    Scene,
    Sprite,
    Step,
)
from ch_ray.envs.games.symbols import Symbol, Symbols
from ch_ray.envs.games.title import Goal, Title
from ch_ray.envs.protocol import Place

__all__ = [
    "LEGEND",
    "Area",
    "Battle",
    "Connection",
    "Creature",
    "Door",
    "Goal",
    "Memory",
    "Menu",
    "Move",
    "Pace",
    "Place",
    "Reader",
    "Scene",
    "Sprite",
    "Step",
    "Symbol",
    "Symbols",
    "Title",
    "banked",
]
