"""Feeds a working harness one seeded edit at a time, and sees which of them the checks let stand."""

from ch_ray.bench.refinement.study import bench_refinement

__all__ = ["bench_refinement"]
