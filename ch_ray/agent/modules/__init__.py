"""Runs the harness's modules: around each step, on the model's call, and on their examples."""
