import os

import pytest

from tests.models.local.small import small_model

# vLLM has no wheel for a CPU, and CI lets no test skip.
collect_ignore = [] if os.environ.get("CH_VLLM") else ["test_real.py"]


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    return small_model(tmp_path_factory.mktemp("small"))
