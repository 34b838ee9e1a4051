"""The scripted server, spoken to directly so that it meets requests that our clients never make."""

import copy
import json
import socket
import threading
from urllib.parse import urlsplit

import httpx2
import pytest

from ch_ray.bench.server import Fault, ScriptedServer
from ch_ray.models.protocol import Assistant, Call

GEMINI = "/v1beta/models/m:generateContent"
OPENAI = "/v1/chat/completions"
ANTHROPIC = "/v1/messages"
HELLO = {"role": "user", "parts": [{"text": "Hello."}]}
CHAT = {"model": "m", "messages": [{"role": "user", "content": "Hello."}]}


def press(request):
    return Assistant(calls=(Call(id="", name="press", arguments='{"button": "A"}'),) * 2)


def post(server, path, body):
    return httpx2.post(server.url("gemini") + path, json=body, trust_env=False, verify=False, timeout=60)


@pytest.fixture(scope="module")
def signed():
    """A Gemini conversation with one answered turn, from a server that has since closed."""
    with ScriptedServer(press) as server:
        said = post(server, GEMINI, {"contents": [HELLO]}).json()["candidates"][0]["content"]
    answers = [
        {
            "functionResponse": {
                "id": part["functionCall"]["id"],
                "name": "press",
                "response": {"output": "ok"},
            }
        }
        for part in said["parts"]
    ]
    return [HELLO, said, {"role": "user", "parts": answers}]


def test_a_new_server_continues_a_conversation_as_another_would(signed):
    replies = []
    for _ in range(2):
        with ScriptedServer(press) as server:
            replies.append(post(server, GEMINI, {"contents": signed}).raise_for_status().json())
    assert replies[0] == replies[1]
    assert [message.role for message in server.requests[0].messages] == [
        "user",
        "assistant",
        "result",
        "result",
    ]


PLACEHOLDER = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda c: c[1]["parts"][0].pop("thoughtSignature"), "missing a thought_signature"),
        (lambda c: c[1]["parts"][0].update(thoughtSignature="AAAA"), "Corrupted"),
        (lambda c: c[1]["parts"][0].update(thoughtSignature=PLACEHOLDER), "placeholder"),
        (lambda c: c[1]["parts"][1]["functionCall"].update(args={}), "Corrupted"),
        (lambda c: c[2]["parts"].pop(), "as many function responses"),
        (lambda c: c[2]["parts"][0]["functionResponse"].pop("id"), "not answered"),
        (lambda c: c[2].update(HELLO), "not answered"),
        (lambda c: c.pop(), "end with a model turn"),
        (lambda c: c.pop(0), "begin with a user turn"),
        (lambda c: c[0].update(parts=[]), "must not be empty"),
        (lambda c: c[0].update(parts=[{"text": ""}]), "must not be empty"),
    ],
)
def test_gemini_refuses_what_the_real_one_would(signed, spoil, complaint):
    contents = copy.deepcopy(signed)
    spoil(contents)
    with ScriptedServer(press) as server:
        response = post(server, GEMINI, {"contents": contents})
    assert (response.status_code, server.requests) == (400, [])
    assert complaint in response.text


def openai_call(arguments):
    call = {"id": "a", "function": {"name": "press", "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call]}


@pytest.mark.parametrize(
    ("turn", "complaint"),
    [
        (openai_call("{}"), "not answered"),
        (openai_call("{"), "must be a JSON object"),
        ({"role": "assistant", "content": ""}, "must not be empty"),
    ],
)
def test_openai_refuses_what_a_real_one_would(turn, complaint):
    with ScriptedServer(press) as server:
        response = post(server, OPENAI, CHAT | {"messages": [*CHAT["messages"], turn, *CHAT["messages"]]})
    assert response.status_code == 400
    assert complaint in response.text


@pytest.mark.parametrize("thinking", [[], [{"type": "thinking", "thinking": "", "signature": "AAAA"}]])
def test_anthropic_refuses_a_lost_or_altered_signature(thinking):
    messages = [
        {"role": "user", "content": [{"type": "text", "text": "Hello."}]},
        {
            "role": "assistant",
            "content": [*thinking, {"type": "tool_use", "id": "a", "name": "x", "input": {}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "ok"}]},
    ]
    with ScriptedServer(press) as server:
        response = post(server, ANTHROPIC, {"model": "m", "max_tokens": 9, "messages": messages})
    assert response.status_code == 400
    assert "signature" in response.text


@pytest.mark.parametrize("reasoning", [[], [{"type": "reasoning", "id": "rs_1", "summary": []}]])
def test_responses_refuses_lost_reasoning(reasoning):
    call = {"type": "function_call", "call_id": "a", "name": "x", "arguments": "{}"}
    items = [
        *CHAT["messages"],
        *reasoning,
        call,
        {"type": "function_call_output", "call_id": "a", "output": "ok"},
    ]
    with ScriptedServer(press) as server:
        response = post(server, "/v1/responses", {"model": "m", "input": items})
    assert response.status_code == 400
    assert ("encrypted content" if reasoning else "lost its reasoning") in response.text


def test_geminis_aliases_are_not_in_its_stable_version():
    with ScriptedServer(press) as server:
        response = post(server, "/v1/models/gemini-flash-latest:generateContent", {"contents": [HELLO]})
    assert response.status_code == 404


def test_a_scripts_exception_refuses_the_client_and_is_raised_at_the_end():
    statuses = []
    with pytest.raises(ZeroDivisionError), ScriptedServer(lambda request: 1 / 0) as server:
        statuses.append(post(server, OPENAI, CHAT).status_code)
    assert statuses == [400]


def test_a_misspelt_fault_is_not_taken_for_a_reply():
    with pytest.raises(ValueError, match="hung"), ScriptedServer(lambda request: Fault("hung")) as server:
        post(server, OPENAI, CHAT)


def send_raw(server):
    body = json.dumps(CHAT).encode()
    client = socket.create_connection(("127.0.0.1", urlsplit(server.url("openai")).port), timeout=60)
    client.sendall(b"POST %b HTTP/1.1\r\nContent-Length: %d\r\n\r\n%b" % (OPENAI.encode(), len(body), body))
    return client


def test_a_client_that_vanishes_prints_nothing(capfd):
    asked, gone, handlers = threading.Event(), threading.Event(), []

    def script(request):
        handlers.append(threading.current_thread())
        asked.set()
        gone.wait(60)
        return Assistant(text="x" * 5_000_000)

    with ScriptedServer(script) as server:
        with send_raw(server):
            assert asked.wait(60)
        gone.set()
        handlers[0].join(60)
    assert capfd.readouterr() == ("", "")


def test_a_hang_ends_with_the_server():
    asked = threading.Event()
    with ScriptedServer(lambda request: asked.set() or Fault("hang")) as server:
        client = send_raw(server)
        assert asked.wait(60)
    with client:
        assert client.recv(1) == b""


def test_recording_can_be_turned_off():
    with ScriptedServer(press, record=False) as server:
        post(server, OPENAI, CHAT).raise_for_status()
    assert server.requests == server.bodies == []
