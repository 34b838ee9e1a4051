"""A player with no model, which reads the starter bundle's summary as the student does."""

from collections.abc import Iterator
from contextlib import contextmanager

from ch_ray.bench.server import ScriptedServer
from ch_ray.colearn.shadow import pressing
from ch_ray.models.protocol import Assistant, Request

_BUTTONS = {"north": "UP", "south": "DOWN", "west": "LEFT", "east": "RIGHT"}


def follow(summary: str) -> str:
    """Go the way of the first lead. Press A at one that is ahead, and at any page or menu."""
    first_lead = summary.partition(",")[0]
    return _BUTTONS.get(first_lead.rpartition(" ")[2], "A")


@contextmanager
def rule_as_model() -> Iterator[list[str]]:
    """The settings with which the rule plays real runs, while the block lasts."""
    with ScriptedServer(_reply, record=False) as server:
        yield [
            "model=vllm",
            "model.name=rule",
            f"model.base_url={server.url('openai')}",
            "model.vision=false",
            "model.terse=true",
        ]


def _reply(request: Request) -> Assistant:
    return pressing([follow(request.messages[-1].text)])
