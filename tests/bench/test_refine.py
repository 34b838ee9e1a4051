import pytest

from ch_ray.bench.refine import Turn, bench_refine, waits


def turns(held_up):
    """Of 100 steps: a reply takes 0.9 s and the product 0.1 s, and more after the given steps."""
    clock = 0.0
    for step in range(1, 101):
        yield Turn(clock, clock + 0.9, ("press_buttons",))
        clock += 1 + held_up.get(step, 0)


@pytest.mark.parametrize(
    ("held_up", "ms"),
    [
        ({}, (0, 0, 0)),
        ({25: 2}, (1000, 0, 0)),
        ({30: 1, 80: 3}, (0, 2000, 0)),
        ({35: 4, 85: 4}, (0, 0, 4000)),
    ],
)
def test_a_wait_is_charged_to_the_part_of_the_refinement_in_which_it_falls(held_up, ms):
    found, lost = waits(list(turns(held_up)), lag=10), sum(held_up.values())
    assert found.ms_a_refinement == dict(zip(("beginning", "meanwhile", "landing"), ms, strict=True))
    assert found.share == round(lost / (99.9 + lost), 4)


@pytest.mark.usefixtures("warm_sandbox")
def test_the_same_run_is_played_with_a_lag_and_without():
    result = bench_refine(steps=28, lag=2, reply_ms=0, refiner_ms=0, cluster="inline")
    assert result.with_lag.refinements == result.with_no_lag.refinements == 1
    assert 0 <= result.share < 1
    assert 0 <= result.share_with_no_lag < 1
