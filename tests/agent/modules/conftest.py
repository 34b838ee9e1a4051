import pytest

from ch_ray.sandbox.sandbox import SANDBOXES
from ch_ray.sandbox.settings import SandboxSettings


@pytest.fixture(scope="module", autouse=True)
def warm_sandbox():
    SANDBOXES.enter(SandboxSettings())
    yield
    if last := SANDBOXES.leave(SandboxSettings()):
        last.close()
