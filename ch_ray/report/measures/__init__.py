"""From journals to numbers. docs/results.md gives the method."""
