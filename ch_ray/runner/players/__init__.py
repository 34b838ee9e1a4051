"""Who takes the steps where it is not simply the agent's model. Each is a `Player`."""
