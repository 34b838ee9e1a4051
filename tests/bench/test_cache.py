import pytest

from ch_ray.bench import cache, scripted
from ch_ray.bench.cache import Meter, bench_cache
from ch_ray.models.protocol import Assistant, Request, User

pytestmark = pytest.mark.usefixtures("warm_sandbox")


def test_most_of_a_run_repeats_though_its_steps_are_no_smaller_than_a_real_models():
    result = bench_cache(steps=30, cluster="inline")
    assert (result.requests_by_role["refiner"], result.edits, result.failures) == (4, 6, ())
    assert 0.75 < result.share < 0.95
    assert result.mean_tokens < 12_000
    assert result.growth > 0.9 * result.example.growth > 500


@pytest.mark.parametrize(
    ("setting", "failure"),
    [
        ("refiner.lag=3", "step 4 did not run the latest skill go"),
        ("agent.shown=0", "step 3 was not told of subagent adviser"),
    ],
)
def test_an_edit_that_comes_late_or_is_not_shown_is_a_failure(monkeypatch, setting, failure):
    monkeypatch.setattr(cache, "play", lambda *given: scripted.play(*given, "refiner.warmup=2", setting))
    assert failure in bench_cache(steps=6, cluster="inline").failures


def test_only_the_start_that_a_request_shares_with_the_one_before_it_counts():
    def count(system, *texts):
        request = Request(system=system, messages=tuple(User(text=text) for text in texts))
        counts = meter.count(request, Assistant(text=""))
        return counts.cached, counts.prompt

    meter = Meter()
    assert count("Play well", "go left") == (0, 8)
    assert count("Play well", "go left", "go up") == (8, 14)
    assert count("Play well", "go right", "go up") == (7, 14)
    assert count("Play badly", "go right", "go up") == (1, 14)
    assert count("Play well", "go right", "go up") == (1, 14)
