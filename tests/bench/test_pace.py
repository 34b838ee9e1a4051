from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import pytest

from ch_ray.bench.pace.bare import bare_ms
from ch_ray.bench.pace.presses import bench_skill, bench_step
from ch_ray.bench.pace.soak import bench_soak
from ch_ray.bench.pace.turns import Turns
from ch_ray.envs.consoles.gameboy import GameBoy
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import RunError, UsageError


def test_a_step_and_a_skill_are_each_set_against_their_own_presses(warm_sandbox):
    step, skill = bench_step(10, "inline"), bench_skill(2, 5, "inline")
    for result in (step, skill):
        assert result.presses == 10
        assert result.frames_a_press > 1
        assert result.ratio == pytest.approx(result.ms / result.bare_ms, rel=0.1)


def test_a_baseline_that_ran_too_few_frames_is_refused(monkeypatch):
    frames = GameBoy.frames.fget
    monkeypatch.setattr(GameBoy, "frames", property(lambda console: frames(console) // 2))
    with pytest.raises(RunError, match="no baseline"):
        bare_ms(EnvSettings(), ["UP", "LEFT", "A"], 0, png=False)


def test_a_soak_keeps_memories_at_one_rate_to_the_end_and_resumes(warm_sandbox):
    result = bench_soak(steps=20, memories=10, early=4, cluster="inline")
    assert result.memories == 12
    assert result.ratio == max(result.time_ratio, result.memory_ratio)
    assert result.disk_kb_a_step > 1


def test_two_runs_take_turns_of_a_hundred_steps(tmp_path):
    played = []

    def play(first, leads):
        turns = Turns(tmp_path, first, 250, leads)
        turns(first)
        for step in range(first + 1, first + 251):
            played.append(leads)
            turns(step)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(play, (10, 7000), (False, True)))
    turns = [(leads, len(list(steps))) for leads, steps in groupby(played)]
    assert turns == [(leads, steps) for steps in (100, 100, 50) for leads in (True, False)]


def test_sizes_that_cannot_be_measured_are_refused():
    for attempt in (lambda: bench_step(0), lambda: bench_skill(1, 1001), lambda: bench_soak(10, 0, 11)):
        with pytest.raises(UsageError):
            attempt()
