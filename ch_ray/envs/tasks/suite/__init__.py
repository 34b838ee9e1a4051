"""The benchmarks. A module imports its package, so only the registry imports these, when one is played."""
