"""Room for one troupe on a node of a cluster that was there before us."""

import time
from collections.abc import Mapping

import ray
from ray.autoscaler.v2.sdk import get_cluster_status
from ray.exceptions import RayError
from ray.util.placement_group import placement_group, placement_group_table, remove_placement_group
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from ch_ray.cluster.protocol import ClusterError
from ch_ray.runner.settings import PoolSettings


class Berth:
    """An autoscaler sees one that is not granted as demand."""

    def __init__(self, pool: PoolSettings) -> None:
        self._pool = pool
        self._need = {name: count for name, count in (("CPU", pool.cpus), ("GPU", pool.gpus)) if count}
        self._group = placement_group([self._need])
        self._last_hope = time.monotonic()
        self.strategy = PlacementGroupSchedulingStrategy(self._group, 0)

    def delay(self) -> str | None:
        """What it waits for, or None once it is granted. Raises `ClusterError` if it never can be."""
        if placement_group_table(self._group)["state"] == "CREATED":
            return None
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        wanted = f"a node with {self._words(self._need)} to spare"
        if any(map(self._fits, nodes)):
            self._last_hope = time.monotonic()
            return f"waiting for {wanted}"
        sizes = " or ".join(sorted(set(map(self._words, nodes))))
        if time.monotonic() - self._last_hope >= self._pool.wait_seconds:
            if not _is_growing():
                raise ClusterError(
                    f"The actors need {wanted}, and this cluster's nodes have {sizes}. "
                    "Lower pool.cpus or pool.gpus, add a larger node, or raise pool.wait_seconds."
                )
            self._last_hope = time.monotonic()
        return f"waiting for {wanted}: the cluster's have {sizes}"

    def release(self) -> None:
        remove_placement_group(self._group)

    def _fits(self, node: Mapping[str, float]) -> bool:
        return all(node.get(name, 0) >= count for name, count in self._need.items())

    def _words(self, node: Mapping[str, float]) -> str:
        return " and ".join(f"{node.get(name, 0):g} {name}" for name in self._need)


def _is_growing() -> bool:
    """Whether an autoscaler is starting a node, which can take many minutes. Only version 2 says so."""
    try:
        status = get_cluster_status(ray.get_runtime_context().gcs_address)
    except RayError:
        return False
    return bool(status.pending_launches or status.pending_nodes)
