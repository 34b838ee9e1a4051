"""Sends a command to a Ray cluster, with this code and the files that its settings name."""
