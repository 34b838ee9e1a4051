"""OpenAI's Responses API, from the server's side."""

import base64
from collections.abc import Iterator
from itertools import groupby

from ch_ray.bench.server.dialect import THINKING_TOKENS, Counts, Response, Wire, heard, require, signature
from ch_ray.bench.server.openai import OpenAI
from ch_ray.models.history import parse_object
from ch_ray.models.protocol import Assistant, Call, Flaw, Message, Request, Result, ToolSpec, User

_REASONS = {"truncated": "max_output_tokens", "blocked": "content_filter"}
_CHATS_OWN = {"messages", "seed", "n", "max_tokens", "max_completion_tokens", "reasoning_effort"}


class Responses(OpenAI):
    """Its errors are those of chat completions."""

    def decode(self, body: Wire, model: str, foreign_history: bool) -> Request:
        require(not body.keys() & _CHATS_OWN, f"Unknown parameter: {body.keys() & _CHATS_OWN}")
        tools = tuple(
            ToolSpec(name=tool["name"], description=tool["description"], parameters=tool["parameters"])
            for tool in body.get("tools", ())
        )
        messages = tuple(_messages(body["input"], model, foreign_history))
        return Request(system=body.get("instructions", ""), tools=tools, messages=messages)

    def reply(self, message: Assistant, flaw: Flaw | None, counts: Counts, model: str) -> Response:
        if flaw == "overflow":
            return super().reply(message, flaw, counts, model)
        if flaw == "malformed":
            message = Assistant(calls=(Call(id="call_nameless", name="", arguments="{"),))
        sealed = _sealed(model, message)
        items: list[Wire] = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": sealed}]
        if message.text:
            said = [{"type": "output_text", "text": message.text, "annotations": []}]
            items.append(
                {
                    "type": "message",
                    "id": "msg_1",
                    "role": "assistant",
                    "status": "completed",
                    "content": said,
                }
            )
        items += [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in message.calls
        ]
        reason, output = _REASONS.get(flaw or ""), counts.written + THINKING_TOKENS
        body: Wire = {
            "id": "resp_scripted",
            "object": "response",
            "model": model,
            "status": "incomplete" if reason else "completed",
            "incomplete_details": {"reason": reason} if reason else None,
            "error": None,
            "output": items,
            "usage": {
                "input_tokens": counts.prompt,
                "input_tokens_details": {"cached_tokens": counts.cached, "cache_write_tokens": 0},
                "output_tokens": output,
                "output_tokens_details": {"reasoning_tokens": THINKING_TOKENS},
                "total_tokens": counts.prompt + output,
            },
        }
        return Response(200, body)


def _sealed(model: str, message: Assistant) -> str:
    # The arguments are left out, since a client sends broken ones back mended.
    bare = tuple(call.model_copy(update={"arguments": ""}) for call in message.calls)
    return signature(model, Assistant(calls=bare)).hex()


def _messages(items: list[Wire], model: str, foreign_history: bool) -> Iterator[Message]:
    names: dict[str, str] = {}
    for written, run in groupby(items, _is_the_models):
        if written:
            assistant = _assistant([*run], model, foreign_history)
            for call in assistant.calls:
                require(call.id and call.id not in names, "each function call needs an id of its own")
                names[call.id] = call.name
            yield assistant
        else:
            yield from (_user(item["content"]) if "role" in item else _result(item, names) for item in run)


def _is_the_models(item: Wire) -> bool:
    return item.get("role") == "assistant" or item.get("type") in ("reasoning", "function_call")


def _result(item: Wire, names: dict[str, str]) -> Result:
    return Result(call_id=item["call_id"], name=names[item["call_id"]], text=heard(item["output"]))


def _user(content: str | list[Wire]) -> User:
    if isinstance(content, str):
        return User(text=heard(content))
    image, text = content
    require((image["type"], text["type"]) == ("input_image", "input_text"), "Invalid type of content")
    data = image["image_url"].removeprefix("data:image/png;base64,")
    return User(text=heard(text["text"]), image=base64.b64decode(data, validate=True))


def _assistant(items: list[Wire], model: str, foreign_history: bool) -> Assistant:
    calls = tuple(
        Call(id=item["call_id"], name=item["name"], arguments=item["arguments"])
        for item in items
        if item.get("type") == "function_call"
    )
    for call in calls:
        require(parse_object(call.arguments) is not None, "a call's arguments must be a JSON object")
    contents = (item["content"] for item in items if "role" in item)
    text = "".join(heard(each if isinstance(each, str) else each[0]["text"]) for each in contents)
    message = Assistant(text=text, calls=calls)
    if items[0].get("type") == "reasoning":
        require(len(items) > 1, "A reasoning item was provided without its required following item")
        require(
            items[0].get("encrypted_content") == _sealed(model, message),
            "The encrypted content could not be verified",
        )
    else:
        require(foreign_history or not calls, "A turn with a function call has lost its reasoning")
    return message
