import pytest

from tests.models.local.small import small_model


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return small_model(tmp_path_factory.mktemp("small"))
