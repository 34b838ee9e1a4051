"""Presets, mistakes and prices. Nothing here opens a connection."""

import subprocess
import sys

import pytest
import yaml

from ch_ray.errors import UsageError
from ch_ray.models.catalog import check_model, model_tariff
from ch_ray.models.protocol import Usage
from ch_ray.models.settings import ModelSettings
from tests.models.conversations import PRESETS, preset

LOOPBACK = "http://127.0.0.1:9"
REMOTE = "https://models.example/v1"
THOUSAND_EACH = Usage(input=2_000, cached=1_000, output=1_000)


@pytest.fixture
def keyed(monkeypatch):
    for variable in ("GEMINI_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(variable, "dummy")


def rates(settings):
    """The input, cached and output rates, added up."""
    return model_tariff(settings).usd(THOUSAND_EACH) * 1_000


@pytest.mark.parametrize("path", sorted(PRESETS.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_preset_holds_only_what_differs_and_passes_the_check(path, keyed):
    fields = yaml.safe_load(path.read_text())
    for base in fields.pop("defaults", ()):
        fields = yaml.safe_load(path.with_stem(base).read_text()) | fields
    assert ModelSettings(**fields).model_dump(exclude_defaults=True) == fields
    check_model(ModelSettings(**{"name": "some/model", **fields}))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (preset("gemini-pro"), "set GEMINI_API_KEY"),
        (preset("gemini-pro", provider="vertex"), "GOOGLE_API_KEY or GOOGLE_CLOUD_PROJECT"),
        (preset("openai"), "set OPENAI_API_KEY"),
        (preset("openai", base_url=REMOTE), "self_hosted"),
        (preset("anthropic"), "set ANTHROPIC_API_KEY"),
        (preset("vllm"), "model.name is missing"),
        (preset("local"), "model.name is missing"),
        (preset("local", name="./no such/folder"), "neither a folder nor"),
        (preset("local", name=str(PRESETS)), "no config.json"),
        (preset("tiny", base_url=LOOPBACK), "model=openai"),
        (preset("vllm", name="m", base_url=None), "needs its server's address"),
        *(
            (preset("openai", base_url=url), "not a web address")
            for url in (
                "localhost:8000",
                "ftp://host",
                "http://",
                "http://host:port",
                "http://[",
                "http://a b",
            )
        ),
    ],
)
def test_a_mistake_is_named_in_one_line(settings, words):
    with pytest.raises(UsageError, match=words) as caught:
        check_model(settings)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("url", ["http://me:secret@127.0.0.1", "http://127.0.0.1/?key=secret", "secret"])
def test_a_key_in_the_address_is_refused_and_not_repeated(url):
    with pytest.raises(UsageError) as caught:
        check_model(preset("openai", base_url=url))
    assert "secret" not in str(caught.value)


def test_a_key_that_no_header_can_carry_is_refused_and_not_repeated(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret\nsecret")
    with pytest.raises(UsageError, match="OPENAI_API_KEY holds") as caught:
        check_model(preset("openai"))
    assert "secret" not in str(caught.value)


def test_checking_imports_no_sdk(keyed):
    script = (
        "import sys\n"
        "from ch_ray.models.catalog import ModelSettings, check_model\n"
        "check_model(ModelSettings(name='some/model'))\n"
        "check_model(ModelSettings(provider='gemini', name='gemini-3-flash-preview'))\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=PRESETS.parents[1])
    heavy = {"torch", "transformers", "huggingface_hub", "google.genai", "openai", "anthropic"}
    assert not heavy & set(loaded.split())


def test_the_cost_of_the_papers_published_flash_run_is_reproduced(keyed):
    usage = Usage(input=990_356, cached=12_169, output=46_069)
    assert model_tariff(preset("gemini-flash")).usd(usage) == pytest.approx(0.62790895, abs=1e-9)


def test_a_long_prompt_moves_the_whole_call_to_the_dearer_tier(keyed):
    tariff = model_tariff(preset("gemini-pro"))
    short = tariff.usd(Usage(input=200_000, cached=100_000, output=1_000))
    long = tariff.usd(Usage(input=200_001, cached=100_001, output=1_000))
    assert (short, long) == pytest.approx((0.2 + 0.02 + 0.012, 0.4 + 0.0400004 + 0.018))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (preset("gemini-flash-lite"), 0.25 + 0.025 + 1.5),
        (preset("openai"), 1.25 + 0.125 + 10),
        (preset("gpt-sol"), 2 + 0.1 + 10),
        (preset("gemini-flash", base_url=LOOPBACK), 0.5 + 0.05 + 3),
        (preset("gemini-flash", name="gemini-3.1-pro-preview"), 2 + 0.2 + 12),
        (preset("gemini-flash", name="other", base_url=LOOPBACK), 0),
        (preset("gemini-flash", price={"output": 7}), 0.5 + 0.05 + 7),
        (preset("openai", name="gpt-oss-20b", base_url="http://localhost:9/v1"), 0),
        (preset("openai", base_url="http://[::1]:9/v1", price={"output": 2}), 2),
        (preset("openai", base_url=REMOTE, self_hosted=True), 0),
        (preset("openai", base_url=REMOTE, price={"input": 1, "output": 4}), 1 + 1 + 4),
        (preset("tiny"), 0),
    ],
)
def test_the_price_follows_the_name_the_address_and_the_settings(settings, expected, keyed):
    assert rates(settings) == pytest.approx(expected)


@pytest.mark.parametrize(
    "settings",
    [
        preset("gemini-flash", name="other"),
        preset("gemini-flash", name="other", price={"input": 1}),
        preset("openai", base_url=REMOTE),
    ],
)
def test_a_paid_model_with_no_price_is_refused(settings, keyed):
    with pytest.raises(UsageError, match=r"no known price.*model\.price\.input"):
        check_model(settings)
