import pytest

from ch_ray.refiner.settings import RefinerSettings
from ch_ray.runner.crew import posts_of
from ch_ray.runner.estimate import estimate
from ch_ray.settings import read_settings


@pytest.fixture(scope="module")
def paid():
    return read_settings(["model=gemini-flash"])


@pytest.mark.parametrize(
    ("refiner", "calls", "has_an_actor"),
    [
        ({}, 8, True),
        ({"passes": ("memory",)}, 2, True),
        ({"method": "reflexion"}, 1, False),
        ({"model_free": True}, 0, False),
    ],
)
def test_a_run_is_counted_only_the_calls_and_the_actor_that_its_refiner_needs(
    paid, refiner, calls, has_an_actor
):
    settings = paid.model_copy(update={"refiner": RefinerSettings(**refiner)})
    assert f"a refinement of {calls} call" in " ".join(estimate(settings))
    assert ("Refiner" in posts_of(settings)) == has_an_actor
