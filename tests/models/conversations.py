"""A served model in front of a scripted server, and things to say to it."""

from contextlib import asynccontextmanager
from pathlib import Path

import yaml

from ch_ray.bench.server import ScriptedServer
from ch_ray.models.catalog import open_model
from ch_ray.models.protocol import Assistant, Call, Request, Result, ToolSpec, User
from ch_ray.models.settings import ModelSettings

PRESETS = Path(__file__).parents[2] / "conf" / "model"
NAMES = {
    "gemini": "gemini-3-flash-preview",
    "vertex": "gemini-3-flash-preview",
    "openai": "some-model",
    "anthropic": "claude-sonnet-4-6",
}
APIS = NAMES | {"responses": NAMES["openai"]}

BUTTONS = {"type": "array", "minItems": 1, "maxItems": 3, "items": {"enum": ["UP", "DOWN", "A"]}}
PRESS = ToolSpec(
    name="press_buttons",
    description="Press buttons.",
    parameters={
        "type": "object",
        "properties": {"buttons": BUTTONS},
        "required": ["buttons"],
        "examples": [{"buttons": ["UP"]}],
    },
)
OPENING = Request(system="Play the game.", tools=(PRESS,), messages=(User(text="You are at home."),))


def preset(group, **overrides):
    return ModelSettings(**yaml.safe_load((PRESETS / f"{group}.yaml").read_text()) | overrides)


def calling(*arguments, text=""):
    calls = (Call(id="", name="press_buttons", arguments=a) for a in arguments or ['{"buttons": ["A"]}'])
    return Assistant(text=text, calls=tuple(calls))


def extended(request, *messages):
    return request.model_copy(update={"messages": (*request.messages, *messages)})


def answered(request, message, *more):
    results = (Result(call_id=call.id, name=call.name, text="Done.") for call in message.calls)
    return extended(request, message, *results, *more)


@asynccontextmanager
async def served(provider, *answers, key=None, foreign_history=False, **overrides):
    """The server gives the answers in turn, and then repeats the last. `provider` is one of `APIS`."""
    by_responses, provider = provider == "responses", provider.replace("responses", "openai")

    def script(request):
        return answers[min(len(server.requests), len(answers)) - 1]

    with ScriptedServer(script, key=key, foreign_history=foreign_history) as server:
        settings = {"provider": provider, "name": NAMES[provider], "base_url": server.url(provider)}
        model = open_model(ModelSettings(**settings | overrides))
        if by_responses:
            model.uses_responses = True
        try:
            yield model, server
        finally:
            await model.close()
