"""What a run asks of the outside: a reply, under `model=relay`; and a move, of a person or an MCP client."""

from ch_ray.journal.events import Opening, Outcome
from ch_ray.journal.folder import Folder
from ch_ray.journal.mailbox import Mailbox
from ch_ray.models.protocol import Assistant, Call, Request
from ch_ray.values import Value


class Relayed(Value):
    role: str
    """Of a run, or of The Trinity."""
    request: Request


class Turn(Value):
    """What an outside player is shown as a step begins."""

    step: int
    opening: Opening
    last: Outcome | None
    """Of its move before."""
    text: str
    frame: bytes | None


def relay_box(folder: Folder) -> Mailbox[Relayed, Assistant]:
    return Mailbox(folder, "relay", Relayed, Assistant)


def turn_box(folder: Folder) -> Mailbox[Turn, Call]:
    return Mailbox(folder, "turn", Turn, Call)
