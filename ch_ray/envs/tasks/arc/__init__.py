"""ARC-AGI-3 games that the user has downloaded. Nothing here reaches ARC's service."""
