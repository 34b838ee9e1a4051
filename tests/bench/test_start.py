import subprocess
import sys

import pytest

from ch_ray.bench.start import bench_start
from tests.playing import scripted

HEAVY = {"ray", "torch", "pyboy", "openai", "hydra", "matplotlib", "pyarrow", "numpy"}


@pytest.mark.usefixtures("warm_sandbox")
def test_a_run_is_started_and_its_status_read():
    result = bench_start(repeats=1, cluster="inline")
    parts = (result.help_seconds / 0.5, result.status_seconds / 0.5, result.first_step_seconds / 3)
    assert result.ratio == pytest.approx(max(parts), abs=0.02)


def test_help_and_status_import_no_heavy_library(play):
    run = play(scripted(), "limits.steps=1")
    for words in (["--help"], ["status", str(run.path)]):
        command = [sys.executable, "-X", "importtime", "-m", "ch_ray", *words]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "ch_ray.cli.main" in imported
        assert not imported & HEAVY
