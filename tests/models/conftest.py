import os

import pytest


@pytest.fixture(autouse=True)
def no_real_credentials(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("GOOGLE_", "GEMINI_", "OPENAI_", "ANTHROPIC_", "VLLM_API_KEY")):
            monkeypatch.delenv(name)
