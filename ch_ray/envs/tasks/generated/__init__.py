"""Practice worlds that a model wrote. Their code runs only in the sandbox. See docs/trinity.md."""

from ch_ray.envs.tasks.generated.world import Axis, World, WorldError

__all__ = ["Axis", "World", "WorldError"]
