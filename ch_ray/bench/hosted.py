"""The settings of a run whose hosted model is one of our own scripts."""

import os
from pathlib import Path
from typing import Literal

from ch_ray.runner.settings import RunSettings
from ch_ray.settings import read_settings

Place = Literal["local", "inline"]


def hosted_at(url: str) -> list[str]:
    return ["model=openai", "model.name=scripted", f"model.base_url={url}"]


def settings_for(url: str, out: Path, steps: int, *words: str) -> RunSettings:
    """All else is a hosted model's default, its prompts and tools included."""
    return read_settings(
        [*hosted_at(url), "harness=continual", f"limits.steps={steps}", f"out={out}", *words]
    )


def keyless_environment() -> dict[str, str]:
    """For a command of ours: the scripted server takes any key, and has no business with a real one."""
    return {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
