"""What every provider behind HTTP promises."""

import asyncio
import json
import pickle
import threading
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from ch_ray.bench.server import Fault, ScriptedServer
from ch_ray.bench.server.dialect import THINKING_TOKENS, count
from ch_ray.errors import RunError
from ch_ray.models.catalog import open_model
from ch_ray.models.protocol import Assistant, Call, OutageError, Request, Usage, User
from ch_ray.models.served import retry_after
from ch_ray.models.settings import ModelSettings
from tests.models.conversations import APIS, NAMES, OPENING, answered, calling, extended, served

KEY = "dummy-key-0123456789"
KEY_VARIABLES = ("GOOGLE_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY")
IMAGE = bytes(range(256))


@pytest.fixture(params=APIS)
def provider(request):
    return request.param


@pytest.fixture
def keyed(monkeypatch):
    for variable in KEY_VARIABLES:
        monkeypatch.setenv(variable, f"{KEY}\n")


def without_opaque(request):
    return [message.model_dump(exclude={"opaque"}) for message in request.messages]


async def test_a_conversation_arrives_whole_after_a_round_trip_through_json(provider, keyed):
    said = calling('{"buttons": ["UP"], "snake_case": null}', '{"note": "é ↑"}', text="Two calls.")
    request = extended(OPENING, User(text="A frame.", image=IMAGE))
    async with served(provider, said, key=KEY) as (model, server):
        reply = await model.reply(request)
        stored = answered(request, reply.message, User(text="Next.", image=IMAGE)).model_dump_json()
        request = Request.model_validate_json(stored)
        await model.reply(request)
    assert (reply.flaw, reply.model, reply.message.text) == (None, APIS[provider], "Two calls.")
    assert [call.arguments for call in reply.message.calls] == [call.arguments for call in said.calls]
    received = server.requests[-1]
    assert (received.system, received.tools) == (request.system, request.tools)
    assert without_opaque(received) == without_opaque(request)


async def test_each_request_extends_the_last_whatever_its_turns(provider):
    request = OPENING
    async with served(provider, calling("{}", "{}"), Fault("empty"), Assistant(text="Hm.")) as (
        model,
        server,
    ):
        for more in ([User(text="After results.")], [User(text=""), User(text="Twice.")], [User(text="Go.")]):
            request = answered(request, (await model.reply(request)).message, *more)
        await model.reply(request)
    assert Assistant() in request.messages
    assert without_opaque(server.requests[-1]) == without_opaque(request)
    bodies = [json.loads(body) for body in server.bodies]
    turns = [
        json.dumps(body.pop("contents", None) or body.pop("input", None) or body.pop("messages"))
        for body in bodies
    ]
    assert all(turns[-1].startswith(earlier.removesuffix("]")) for earlier in turns)
    assert len({json.dumps(body) for body in bodies}) == 1


async def test_usage_counts_cached_and_thinking_tokens_and_is_billed(provider):
    price = {"input": 2, "cached": 0.5, "cache_write": 2, "output": 10}
    async with served(provider, calling(), price=price) as (model, server):
        reply = await model.reply(answered(OPENING, (await model.reply(OPENING)).message))
    counts = count(server.requests[-1], calling())
    output = counts.written + THINKING_TOKENS
    assert 0 < counts.cached < counts.prompt
    assert reply.usage == Usage(input=counts.prompt, cached=counts.cached, output=output)
    assert reply.usd == pytest.approx((2 * counts.prompt - 1.5 * counts.cached + 10 * output) / 1e6)


@pytest.mark.parametrize("flaw", ["empty", "blocked", "truncated", "malformed", "overflow"])
async def test_a_flawed_reply_is_named_and_can_stay_in_the_history(provider, flaw):
    async with served(provider, Fault(flaw), calling()) as (model, _):
        reply = await model.reply(OPENING)
        after = await model.reply(extended(OPENING, reply.message, User(text="Again.")))
    assert (reply.flaw, reply.message.calls, after.flaw) == (flaw, (), None)
    assert (reply.usage.input > 0) == (flaw != "overflow")


async def test_a_passing_fault_is_an_outage_after_one_attempt(provider):
    faults = [Fault(kind) for kind in (408, 409, 429, 500, 503, 529, "cut", "garbage")]
    faults += [
        Fault(200, body=body) for body in ({}, [1], "ok", {"candidates": 5, "choices": 5, "content": 5})
    ]
    async with served(provider, *faults, calling()) as (model, server):
        for attempts in range(1, len(faults) + 1):
            with pytest.raises(OutageError, match=APIS[provider]):
                await model.reply(OPENING)
            assert len(server.requests) == attempts
        assert (await model.reply(OPENING)).message.calls


async def test_an_outage_carries_the_wait_that_was_asked_for_through_pickling(provider):
    async with served(provider, Fault(429, retry_after=7)) as (model, _):
        with pytest.raises(OutageError) as caught:
            await model.reply(OPENING)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert copy.retry_after == (8 if provider in ("gemini", "vertex") else 7)
    assert str(copy) == str(caught.value)


def test_retry_after_may_be_a_date_or_nonsense():
    later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert retry_after({"retry-after": later}) == pytest.approx(3600, abs=60)
    assert [retry_after({"retry-after": text}) for text in ("-3", "soon", "inf")] == [0, None, None]


def test_a_wait_in_milliseconds_comes_first_if_it_is_a_wait():
    waits = [
        retry_after({"retry-after-ms": text, "retry-after": "2"}) for text in ("1500", "soon", "-1", "nan")
    ]
    assert waits == [1.5, 2, 2, 2]


async def test_connecting_has_a_time_out_of_its_own(provider):
    limits = []

    async def note(response):
        limits.append(response.request.extensions["timeout"])

    async with served(provider, calling()) as (model, _):
        model.http.event_hooks["response"].append(note)
        await model.reply(OPENING)
    assert [(each["connect"], each["read"]) for each in limits] == [(20, None)]


async def test_a_hang_times_out(provider):
    async with served(provider, Fault("hang"), timeout_seconds=0.1) as (model, _):
        with pytest.raises(OutageError, match=r"within 0\.1 s"):
            await model.reply(OPENING)


@pytest.mark.parametrize("provider", NAMES)
async def test_a_server_that_has_gone_is_an_outage(provider):
    with ScriptedServer(lambda request: calling()) as server:
        model = open_model(ModelSettings(provider=provider, name="m", base_url=server.url(provider)))
        await model.reply(OPENING)
    with pytest.raises(OutageError, match="connection"):
        await model.reply(OPENING)
    await model.close()


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Fault(404), "Check model.name"),
        (Fault("quota"), "quota .* is spent"),
        (Fault(402), "quota .* is spent"),
        (Fault(403, body={"error": {"message": f"{KEY} is\nsuspended"}}), r"\[key\] is suspended"),
        (Fault(422, body={"detail": "x" * 5000}), "refused the request"),
    ],
)
async def test_a_lasting_failure_is_one_line_without_the_key(provider, keyed, fault, words):
    async with served(provider, fault) as (model, _):
        with pytest.raises(RunError, match=words) as caught:
            await model.reply(OPENING)
    line = str(pickle.loads(pickle.dumps(caught.value)))
    assert "\n" not in line
    assert len(line) < 500
    assert KEY not in "".join(traceback.format_exception(caught.value))


async def test_a_wrong_key_names_its_variable(provider, keyed):
    async with served(provider, calling(), key="another") as (model, _):
        with pytest.raises(RunError, match=r"did not accept the key: check \w+_API_KEY") as caught:
            await model.reply(OPENING)
    assert KEY not in "".join(traceback.format_exception(caught.value))


async def test_another_models_history_is_accepted_even_with_broken_arguments(provider):
    calls = (
        Call(id="tool.1:a", name="run", arguments='{"code": "x'),
        Call(id="b", name="run", arguments="[1]"),
    )
    foreign = Assistant(calls=calls, opaque={"model": "another", "parts": [{"type": "thinking"}]})
    async with served(provider, calling(), foreign_history=True) as (model, server):
        await model.reply(answered(OPENING, foreign))
    sent = [json.loads(call.arguments) for call in server.requests[0].messages[1].calls]
    assert sent == [{"invalid_json": '{"code": "x'}, {"invalid_json": "[1]"}]


async def test_repeated_call_ids_are_made_distinct(provider):
    twice = Assistant(calls=(Call(id="same", name="press_buttons", arguments="{}"),) * 2)
    request = OPENING
    async with served(provider, twice) as (model, _):
        for _ in range(3):
            request = answered(request, (await model.reply(request)).message)
    assert len({call.id for m in request.messages if isinstance(m, Assistant) for call in m.calls}) == 6


async def test_loopback_ignores_proxy_variables(provider, monkeypatch):
    with ScriptedServer(lambda request: Fault(502)) as proxy:
        for variable in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(variable, proxy.url("gemini"))
        for variable in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(variable, raising=False)
        async with served(provider, calling()) as (model, _):
            assert (await model.reply(OPENING)).message.calls


@pytest.mark.parametrize(
    ("provider", "variable"),
    [
        ("gemini", "GOOGLE_GEMINI_BASE_URL"),
        ("vertex", "GOOGLE_VERTEX_BASE_URL"),
        ("openai", "OPENAI_BASE_URL"),
        ("anthropic", "ANTHROPIC_BASE_URL"),
    ],
)
async def test_the_address_may_come_from_the_environment(provider, variable, monkeypatch):
    with ScriptedServer(lambda request: Assistant(text="Here.")) as server:
        monkeypatch.setenv(variable, server.url(provider))
        model = await asyncio.to_thread(open_model, ModelSettings(provider=provider, name=NAMES[provider]))
        assert (await model.reply(OPENING)).message.text == "Here."
        await model.close()


@pytest.mark.parametrize("provider", NAMES)
async def test_requests_are_in_flight_together(provider):
    together = threading.Barrier(8, timeout=60)
    with ScriptedServer(lambda request: Assistant(text=str(together.wait()))) as server:
        model = open_model(ModelSettings(provider=provider, name="m", base_url=server.url(provider)))
        replies = await asyncio.gather(*(model.reply(OPENING) for _ in range(8)))
        await model.close()
    assert len({reply.message.text for reply in replies}) == 8


async def test_sampling_settings_are_sent_only_when_set(provider):
    async with served(provider, calling()) as (model, plain):
        await model.reply(OPENING)
    async with served(provider, calling(), temperature=0.25, thinking="medium") as (model, tuned):
        await model.reply(OPENING)
    for words in (b"temperature", b"medium"):
        assert words not in plain.bodies[0].lower()
        assert words in tuned.bodies[0].lower()


async def test_the_hardest_thinking_is_the_highest_level_that_the_api_has(provider):
    async with served(provider, calling(), thinking="max") as (model, server):
        await model.reply(OPENING)
    assert (b'"XHIGH"' if provider in ("gemini", "vertex") else b'"max"') in server.bodies[0]
