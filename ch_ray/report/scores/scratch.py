"""`Scratch` is in `agent`, where trials can reach it too."""

from ch_ray.agent.scratch import Scratch

__all__ = ["Scratch"]
