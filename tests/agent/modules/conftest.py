import pytest


@pytest.fixture(autouse=True)
def shared_sandbox(warm_sandbox):
    """Modules run in one, with or without a run around them."""
