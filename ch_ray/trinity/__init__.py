"""The Trinity: harnesses for many tasks."""
