"""One question to the Refiner's model, answered in words."""

import json

from ch_ray.agent.protocols import Clerk, Site, once
from ch_ray.journal.events import Opening, Prompted
from ch_ray.models.protocol import RefusedError, Request, ToolSpec, User
from ch_ray.models.settings import ModelSettings

_SYSTEM = "You coach a player."
_SENTENCE = ToolSpec(
    name="say",
    description="Answer.",
    parameters={
        "type": "object",
        "properties": {"text": {"type": "string", "minLength": 20, "maxLength": 100}},
        "required": ["text"],
    },
)


class NoAnswerError(Exception):
    """Says why."""


async def ask(clerk: Clerk, model: ModelSettings, site: Site, question: str) -> str:
    """A terse model would ramble until it was cut off, so it is held to one sentence."""
    opening = Opening(system=_SYSTEM, tools=(_SENTENCE,) if model.terse else ())

    async def prompt(at: str) -> Prompted:
        return Prompted(at=at, role="refiner", opening=opening, message=User(text=question))

    message = (await once(clerk, (site / "prompt").at, prompt)).message
    request = Request(**dict(opening), messages=(message,), seed=site.seed, must_call=model.terse)
    try:
        reply = (await clerk.ask((site / "reply").at, "refiner", request)).reply
    except RefusedError as error:
        raise NoAnswerError(str(error)) from None
    try:
        calls = reply.message.calls
        text = str(json.loads(calls[0].arguments)["text"]) if calls else reply.message.text
    except (ValueError, LookupError, TypeError):
        text = ""
    if reply.flaw or not text.strip():
        raise NoAnswerError(f"the model's reply was {reply.flaw or 'empty'}")
    return text.strip()
