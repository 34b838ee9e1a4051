"""How a role is asked for something: as one tool call, which goes back until the host has no objection."""

import re
from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar
from zlib import crc32

from pydantic import BaseModel, ValidationError

from ch_ray.agent.schema import plain_schema
from ch_ray.models.protocol import Assistant, Message, Reply, Request, Result, ToolSpec, User
from ch_ray.values import explain

T = TypeVar("T", bound=BaseModel)


class Asker(Protocol):
    async def ask(self, at: str, request: Request) -> Reply | None:
        """The same position always gets the same reply. None if the provider refuses the request."""


async def consult(
    asker: Asker,
    at: str,
    system: str,
    text: str,
    form: type[T],
    check: Callable[[T], Awaitable[str | None]] | None,
    attempts: int,
    image: bytes | None = None,
) -> T | None:
    """The first answer that `check` has nothing against, or None. The form names and describes the tool."""
    tool = _tool(form)
    messages: list[Message] = [User(text=text, image=image)]
    for attempt in range(attempts):
        place = f"{at}/{attempt}"
        seed = crc32(place.encode()) % 2**31
        request = Request(system=system, tools=(tool,), messages=tuple(messages), seed=seed, must_call=True)
        if (reply := await asker.ask(place, request)) is None:
            return None
        said = reply.message
        try:
            answer = form.model_validate_json(_arguments(said))
        except ValidationError as error:
            cause = f"Your reply was {reply.flaw}" if reply.flaw else f"That cannot be read: {explain(error)}"
            objection: str | None = f"{cause}. Call {tool.name} once."
        else:
            if check is None or (objection := await check(answer)) is None:
                return answer
        assert objection
        messages += [said] if said.calls or said.text else []
        results = [Result(call_id=call.id, name=call.name, text=objection) for call in said.calls]
        messages += results or [User(text=objection)]
    return None


def _arguments(said: Assistant) -> str:
    """A model that cannot call tools writes the object in its text."""
    if said.calls:
        return said.calls[0].arguments
    return said.text[said.text.find("{") : said.text.rfind("}") + 1]


def _tool(form: type[BaseModel]) -> ToolSpec:
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", form.__name__.strip("_")).lower()
    parameters = plain_schema(form)
    return ToolSpec(name=name, description=str(parameters.pop("description", "")), parameters=parameters)
