"""When Ray is up. What comes before that is Ray's time, not ours."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ch_ray.cluster.protocol import Cluster
from ch_ray.cluster.supervisor import RayCluster

T = TypeVar("T")


def noting_when_up(cluster: Cluster, work: Callable[[], T]) -> tuple[T, float]:
    """Do the cluster's first work. Also gives the `time.time` at which Ray had started for it."""
    with ThreadPoolExecutor(1) as thread:
        working = thread.submit(work)
        while isinstance(cluster, RayCluster) and not (cluster.is_up or working.done()):
            time.sleep(0.01)
        up_at = time.time()
        return working.result(), up_at
