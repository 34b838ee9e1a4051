"""Micromouse: its mazes, their files, and the task."""
