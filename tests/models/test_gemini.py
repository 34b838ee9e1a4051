import json

import google.auth
import pytest
from google.auth.exceptions import DefaultCredentialsError
from google.genai import types
from google.oauth2.credentials import Credentials

from ch_ray.bench.server import Fault
from ch_ray.errors import RunError, UsageError
from ch_ray.models import endpoint
from ch_ray.models.catalog import open_model
from ch_ray.models.protocol import Assistant, Call, OutageError, User
from tests.models.conversations import OPENING, answered, calling, extended, preset, served


def candidate(*parts, reason="STOP"):
    content = {"role": "model", "parts": list(parts)}
    return Fault(200, body={"candidates": [{"content": content, "finishReason": reason}]})


async def test_the_history_is_spelt_as_the_sdks_own_types_would_spell_it():
    foreign = Assistant(text="Mine.", calls=(Call(id="a", name="look", arguments="{}"),))
    request = answered(OPENING, foreign, User(text="A frame.", image=b"png"))
    async with served("gemini", calling("{}", "{}", text="Two."), foreign_history=True) as (model, server):
        await model.reply(answered(request, (await model.reply(request)).message))
    contents = json.loads(server.bodies[-1])["contents"]
    typed = (types.Content.model_validate_json(json.dumps(content)) for content in contents)
    assert len(contents) == 6
    assert [
        content.model_dump(mode="json", by_alias=True, exclude_none=True) for content in typed
    ] == contents


async def test_a_call_with_no_id_is_answered_with_none():
    unsigned = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="
    part = {"functionCall": {"name": "get_game_state"}, "thoughtSignature": unsigned}
    async with served("gemini", candidate(part, {"text": ""}), foreign_history=True) as (model, server):
        message = (await model.reply(OPENING)).message
        await model.reply(answered(OPENING, message))
    assert message.calls[0].id
    assert message.calls[0].arguments == "{}"
    _, said, answer = json.loads(server.bodies[-1])["contents"]
    assert said["parts"] == [part]
    assert "id" not in answer["parts"][0]["functionResponse"]


async def test_thoughts_are_sent_back_but_are_not_the_text():
    parts = [{"text": "Hmm.", "thought": True}, {"text": "Left."}, {"text": "", "thoughtSignature": "AAEC"}]
    async with served("gemini", candidate(*parts)) as (model, server):
        message = (await model.reply(OPENING)).message
        await model.reply(extended(OPENING, message, User(text="Go on.")))
    assert message.text == "Left."
    assert json.loads(server.bodies[-1])["contents"][1]["parts"] == parts


async def test_arguments_that_are_not_json_are_a_malformed_reply():
    async with served("gemini", calling("{oops")) as (model, _):
        reply = await model.reply(OPENING)
    assert reply.flaw == "malformed"
    assert reply.usd > 0


@pytest.mark.filterwarnings("ignore:.*not a valid FinishReason")
@pytest.mark.parametrize(("reason", "flaw"), [("NOT_YET_INVENTED", "blocked"), ("CONTINUATION", "truncated")])
async def test_an_unusual_ending_drops_its_calls_and_is_not_followed_up(reason, flaw):
    async with served("gemini", candidate({"functionCall": {"name": "x"}}, reason=reason)) as (model, server):
        reply = await model.reply(OPENING)
    assert (reply.flaw, reply.message.calls, len(server.requests)) == (flaw, (), 1)


@pytest.mark.parametrize(("period", "failure"), [("PerDay", RunError), ("PerMinute", OutageError)])
async def test_only_a_daily_quota_ends_the_run(period, failure):
    details = [{"violations": [{"quotaId": f"GenerateRequests{period}PerProjectPerModel"}]}]
    body = {"error": {"code": 429, "message": "Quota exceeded, limit: 250", "details": details}}
    async with served("gemini", Fault(429, body=body)) as (model, _):
        with pytest.raises(failure):
            await model.reply(OPENING)


@pytest.mark.parametrize(
    ("provider", "name", "chosen", "version"),
    [
        ("gemini", "gemini-flash-latest", "", "v1beta"),
        ("gemini", "gemini-3-flash-preview", "", "v1beta"),
        ("gemini", "gemini-3-flash-preview", "v1alpha", "v1alpha"),
        ("gemini", "gemini-3.1-flash-lite", "", "v1"),
        ("vertex", "gemini-3-flash-preview", "", "v1beta1"),
    ],
)
async def test_a_model_is_asked_for_in_a_version_of_the_api_that_has_it(
    provider, name, chosen, version, monkeypatch
):
    monkeypatch.setenv("GOOGLE_GENAI_API_VERSION", chosen)
    versions = []

    async def note(request):
        versions.append(request.url.path.split("/")[1])

    async with served(provider, calling(), name=name) as (model, _):
        model.http.event_hooks["request"].append(note)
        await model.reply(OPENING)
    assert versions == [version]


def test_a_name_that_would_change_the_address_is_refused():
    with pytest.raises(UsageError, match="not the id"):
        open_model(preset("gemini-flash", name="../files?x", base_url="http://127.0.0.1:9"))


@pytest.fixture
def default_credentials(monkeypatch):
    """Stands in for the look-up, which would probe metadata addresses."""
    found = []

    def look_up(**_):
        if not found:
            raise DefaultCredentialsError("Your default credentials were not found.")
        return found[0], "a-project"

    monkeypatch.setattr(google.auth, "default", look_up)
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "a-project")
    return found


async def test_vertex_on_loopback_never_looks_for_default_credentials(default_credentials):
    async with served("vertex", calling()) as (model, _):
        assert (await model.reply(OPENING)).message.calls


async def test_vertex_signs_in_with_default_credentials_or_says_how_to_get_them(
    default_credentials, monkeypatch
):
    monkeypatch.setattr(endpoint, "_is_loopback", lambda url: False)
    monkeypatch.setenv("no_proxy", "*")
    async with served("vertex", calling(), key="a-token") as (model, _):
        with pytest.raises(RunError, match="gcloud auth"):
            await model.reply(OPENING)
        default_credentials.append(Credentials(token="a-token"))
        assert (await model.reply(OPENING)).message.calls
