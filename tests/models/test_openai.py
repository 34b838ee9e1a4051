"""What servers that imitate OpenAI really send."""

import pytest

from ch_ray.bench.server import Fault
from ch_ray.errors import RunError
from ch_ray.models.protocol import OutageError, Usage
from tests.models.conversations import OPENING, answered, calling, served


def completion(message, reason="stop", **rest):
    return Fault(200, body={"choices": [{"message": message, "finish_reason": reason}], **rest})


async def first_reply(answer, **overrides):
    async with served("openai", answer, **overrides) as (model, _):
        return await model.reply(OPENING)


async def test_calls_may_lack_ids_and_hold_objects_or_nothing():
    functions = [{"name": "a", "arguments": {"n": 1}}, {"name": "b", "arguments": ""}, {"name": "c"}]
    async with served("openai", completion({"tool_calls": [{"function": f} for f in functions]})) as (
        model,
        _,
    ):
        message = (await model.reply(OPENING)).message
        await model.reply(answered(OPENING, message))
    assert [call.arguments for call in message.calls] == ['{"n": 1}', "{}", "{}"]


@pytest.mark.parametrize("arguments", ['{"buttons": [', '{"n": NaN}', '{"n": 1e999}', '{"s": "\\ud83d"}'])
async def test_broken_arguments_reach_the_caller_but_not_the_server(arguments):
    async with served("openai", calling(arguments)) as (model, server):
        reply = await model.reply(OPENING)
        await model.reply(answered(OPENING, reply.message))
    assert (reply.flaw, reply.message.calls[0].arguments) == (None, arguments)
    assert "invalid_json" in server.requests[-1].messages[1].calls[0].arguments


async def test_missing_usage_is_estimated_so_that_spending_still_counts():
    reply = await first_reply(completion({"content": "word " * 80}), price={"input": 1, "output": 1})
    assert reply.usage.output == pytest.approx(100, abs=5)
    assert reply.usage.input > 20
    assert reply.usd > 0


async def test_thinking_that_only_the_total_shows_is_counted():
    usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 150, "prompt_tokens_details": None}
    assert (await first_reply(completion({"content": "Hi"}, usage=usage))).usage == Usage(
        input=100, output=50
    )


async def test_content_may_be_a_list_of_parts():
    parts = [{"type": "thinking"}, {"type": "text", "text": "Go "}, {"type": "text", "text": "up."}]
    assert (await first_reply(completion({"content": parts}))).message.text == "Go up."


async def test_a_refusal_is_blocked():
    assert (await first_reply(completion({"refusal": "I can't."}))).flaw == "blocked"


async def test_a_call_cut_short_is_dropped():
    call = {"id": "a", "function": {"name": "run_code", "arguments": '{"code": "pri'}}
    reply = await first_reply(completion({"tool_calls": [call]}, "length"))
    assert (reply.flaw, reply.message.calls) == ("truncated", ())


async def test_an_error_inside_a_200_counts_as_its_status():
    with pytest.raises(OutageError, match="HTTP 502: Upstream died"):
        await first_reply(Fault(200, body={"error": {"code": 502, "message": "Upstream died"}}))


@pytest.mark.parametrize(
    "fault",
    [
        Fault(
            400, body={"object": "error", "message": "This model's maximum context length is 4096 tokens."}
        ),
        Fault(400, body={"error": {"message": "the request exceeds the available context size"}}),
        Fault(413),
        Fault(429, body={"error": {"message": "Request too large for m: Limit 30000, Requested 37313."}}),
    ],
)
async def test_overflow_is_recognised_in_other_servers_words(fault):
    assert (await first_reply(fault)).flaw == "overflow"


@pytest.mark.parametrize("reason", ["abort", "error"])
async def test_a_reply_that_the_server_gave_up_is_an_outage(reason):
    with pytest.raises(OutageError, match="gave the request up"):
        await first_reply(Fault(200, body={"choices": [{"finish_reason": reason}]}))


async def test_an_error_that_was_billed_is_a_flawed_reply_whose_tokens_count():
    usage = {"prompt_tokens": 70, "completion_tokens": 5}
    reply = await first_reply(Fault(200, body={"choices": [{"finish_reason": "error"}], "usage": usage}))
    assert (reply.flaw, reply.usage.input, reply.usage.output) == ("malformed", 70, 5)


@pytest.mark.parametrize(
    "code", ["credit_balance_exhausted", "project_spend_limit_exceeded", "organization_usage_limit_exceeded"]
)
async def test_a_spending_limit_is_not_waited_out_as_a_rate_limit(code):
    with pytest.raises(RunError, match="is spent"):
        await first_reply(Fault(429, body={"error": {"message": "No more.", "code": code}}))
