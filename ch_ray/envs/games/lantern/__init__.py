"""Lantern, an original role-playing game for the Game Boy Color. docs/games.md describes it."""

from ch_ray.envs.games.lantern.opening import Lantern, open_lantern

__all__ = ["Lantern", "open_lantern"]
