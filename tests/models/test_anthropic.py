import json
import socket
from typing import get_args

import pytest
from anthropic.types import StopReason

from ch_ray.bench.server import Fault
from ch_ray.models.protocol import Usage
from tests.models.conversations import OPENING, answered, calling, served


async def test_the_prompt_and_the_end_of_the_conversation_are_marked_for_caching():
    async with served("anthropic", calling()) as (model, server):
        await model.reply(OPENING)
    body = json.loads(server.bodies[0])
    assert body["cache_control"] == body["system"][-1]["cache_control"] == {"type": "ephemeral"}


async def test_tokens_written_to_the_cache_have_their_own_price():
    usage = {
        "input_tokens": 100,
        "cache_read_input_tokens": 10_000,
        "cache_creation_input_tokens": 1_000,
        "output_tokens": 10,
    }
    answer = Fault(200, body={"content": [{"type": "text", "text": "Hi"}], "usage": usage})
    async with served("anthropic", answer) as (model, _):
        reply = await model.reply(OPENING)
    assert reply.usage == Usage(input=11_100, cached=10_000, output=10)
    assert reply.usd == pytest.approx((100 * 3 + 10_000 * 0.3 + 1_000 * 3.75 + 10 * 15) / 1e6)


async def test_a_blank_text_block_is_not_sent_back():
    thinking = {"type": "redacted_thinking", "data": "abc"}
    use = {"type": "tool_use", "id": "toolu_1", "name": "press_buttons", "input": {}}
    answer = Fault(200, body={"content": [thinking, {"type": "text", "text": "\n"}, use]})
    async with served("anthropic", answer, foreign_history=True) as (model, server):
        await model.reply(answered(OPENING, (await model.reply(OPENING)).message))
    assert json.loads(server.bodies[-1])["messages"][1]["content"] == [thinking, use]


@pytest.mark.parametrize("reason", get_args(StopReason))
async def test_each_of_the_sdks_endings_either_keeps_its_call_or_is_a_flaw(reason):
    use = {"type": "tool_use", "id": "toolu_1", "name": "press_buttons", "input": {}}
    async with served("anthropic", Fault(200, body={"content": [use], "stop_reason": reason})) as (model, _):
        reply = await model.reply(OPENING)
    assert (reply.flaw is None) == (reason in ("end_turn", "stop_sequence", "tool_use", "pause_turn"))


async def test_the_connection_is_kept_alive_while_a_reply_is_awaited():
    kept = []

    async def note(response):
        connection = response.extensions["network_stream"].get_extra_info("socket")
        kept.append(connection.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))

    async with served("anthropic", calling()) as (model, _):
        model.http.event_hooks["response"].append(note)
        await model.reply(OPENING)
    assert [*map(bool, kept)] == [True]
