"""OpenAI's Responses API, beyond what every provider promises."""

import json

import pytest

from ch_ray.bench.server import Fault
from ch_ray.models.catalog import open_model
from ch_ray.models.protocol import OutageError, RefusedError, User
from tests.models.conversations import OPENING, answered, calling, extended, preset, served

CALL = {
    "type": "function_call",
    "id": "fc_1",
    "call_id": "call_1",
    "name": "press_buttons",
    "arguments": "{}",
}


def response(*output, **rest):
    return Fault(200, body={"output": [*output], **rest})


@pytest.mark.parametrize(("base_url", "uses"), [(None, True), ("http://127.0.0.1:9/v1", False)])
async def test_only_openai_itself_is_sent_responses_from_the_start(base_url, uses, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    model = open_model(preset("openai", base_url=base_url))
    await model.close()
    assert model.uses_responses == uses


@pytest.mark.parametrize(
    "words",
    [
        "Function tools with reasoning_effort are not supported. To use function tools, use /v1/responses.",
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    ],
)
async def test_a_proxy_is_sent_responses_once_it_has_asked_for_them(words):
    async with served("openai", Fault(400, body={"error": {"message": words}}), calling()) as (model, server):
        await model.reply(answered(OPENING, (await model.reply(OPENING)).message))
    assert ["input" in json.loads(body) for body in server.bodies] == [False, True, True]


async def test_nothing_is_stored_and_no_schema_is_made_strict():
    async with served("responses", calling()) as (model, server):
        await model.reply(OPENING)
    body = json.loads(server.bodies[0])
    assert (body["store"], body["tools"][0]["strict"]) == (False, False)


async def test_a_message_goes_back_with_its_phase_and_without_its_nulls():
    parts = [{"type": "output_text", "text": "Left.", "annotations": []}]
    said = {"type": "message", "id": "msg_1", "role": "assistant", "phase": "commentary", "content": parts}
    async with served("responses", response(said | {"status": None})) as (model, server):
        await model.reply(extended(OPENING, (await model.reply(OPENING)).message, User(text="Go on.")))
    assert json.loads(server.bodies[-1])["input"][1] == said


async def test_reasoning_that_came_without_its_content_is_not_referred_to():
    answer = response({"type": "reasoning", "id": "rs_1", "summary": []}, CALL)
    async with served("responses", answer, foreign_history=True) as (model, server):
        await model.reply(answered(OPENING, (await model.reply(OPENING)).message))
    assert not any("id" in item for item in json.loads(server.bodies[-1])["input"])


async def test_broken_arguments_reach_the_caller_but_not_the_server():
    async with served("responses", calling("{oops")) as (model, server):
        message = (await model.reply(OPENING)).message
        await model.reply(answered(OPENING, message))
    assert message.calls[0].arguments == "{oops"
    assert "invalid_json" in server.requests[-1].messages[1].calls[0].arguments


async def test_a_refusal_is_blocked():
    said = {"type": "message", "role": "assistant", "content": [{"type": "refusal", "refusal": "I can't."}]}
    async with served("responses", response(said)) as (model, _):
        reply = await model.reply(OPENING)
    assert (reply.flaw, reply.message.text) == ("blocked", "I can't.")


@pytest.mark.parametrize(
    ("code", "failure"), [("server_error", OutageError), ("invalid_prompt", RefusedError)]
)
async def test_a_failure_inside_a_200_counts_as_its_kind(code, failure):
    async with served("responses", response(error={"code": code, "message": "It failed"})) as (model, _):
        with pytest.raises(failure, match="It failed"):
            await model.reply(OPENING)


async def test_tokens_written_to_the_cache_have_their_own_price():
    cache = {"cached_tokens": 600, "cache_write_tokens": 300}
    answer = response(CALL, usage={"input_tokens": 1000, "input_tokens_details": cache, "output_tokens": 10})
    price = {"input": 2, "cached": 0.1, "cache_write": 2.5, "output": 10}
    async with served("responses", answer, price=price) as (model, _):
        assert (await model.reply(OPENING)).usd == pytest.approx((200 + 60 + 750 + 100) / 1e6)


@pytest.mark.parametrize("usage", [None, {"input_tokens": 9, "input_tokens_details": None}])
async def test_a_proxys_nulls_and_empty_objects_spoil_no_reply_and_make_none_free(usage):
    async with served("responses", response(CALL, usage=usage, error={}, incomplete_details={})) as (
        model,
        _,
    ):
        reply = await model.reply(OPENING)
    assert (reply.flaw, len(reply.message.calls), reply.usage.input > 0) == (None, 1, True)
