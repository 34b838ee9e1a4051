"""A run measured against the oracles. docs/results.md gives the method."""
