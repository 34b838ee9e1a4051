"""Which code this is, as a run records it."""

from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path


@cache
def code_version() -> str:
    """The release, and a hash of the code and prompts that decide how a run goes."""
    root, digest = Path(__file__).parents[1], sha256()
    for package in ("agent", "envs", "harness", "journal", "models", "refiner", "runner", "sandbox"):
        for file in sorted((root / package).rglob("*")):
            if file.suffix in (".py", ".j2", ".yaml", ".md", ".txt"):
                digest.update(file.read_bytes())
    return f"{version('ch_ray')}+{digest.hexdigest()[:12]}"
