"""All that it takes to write a task of your own. See docs/tasks.md."""

from ch_ray.envs.protocol import IllegalActionError
from ch_ray.envs.tasks.gym import GymTask
from ch_ray.envs.tasks.process import ProcessTask
from ch_ray.envs.tasks.task import Seen, Task

__all__ = ["GymTask", "IllegalActionError", "ProcessTask", "Seen", "Task"]
