"""Be the model of a run that has model=relay or refiner.model=relay, or a role of `ch trinity run`.

It prints the next request, less what was printed for earlier ones. With --answer it first sends that as
the reply. It waits until there is a request, or the run has ended.

examples:
  ch run model=relay out=runs/a &
  ch relay runs/a
  ch relay runs/a --answer '[{"press_buttons": {"buttons": ["DOWN"]}}]'
  ch relay runs/a --answer - < reply.yaml
"""

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ch_ray.cli.arguments import add_folder, add_json
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder

if TYPE_CHECKING:
    from ch_ray.journal.outside import Relayed
    from ch_ray.outside.transcript import Transcript
    from ch_ray.values import JsonObject

_START_SECONDS = 10
"""How long a run that was started just before may take to make its folder."""


def declare(parser: ArgumentParser) -> None:
    add_folder(parser, "a run or a tree", example="")
    parser.add_argument("--answer", metavar="TEXT", help="the reply, in JSON or YAML; - reads standard input")
    parser.add_argument("--id", help="the request that it answers; by default, the oldest")
    parser.add_argument("--full", action="store_true", help="print all of the request, for a new reader")
    parser.add_argument("--wait", type=float, default=300, metavar="SECONDS", help="by default 300")
    add_json(parser)


def execute(arguments: Namespace) -> None:
    from ch_ray.cli.words import say, summary
    from ch_ray.journal.status import Status, read_status
    from ch_ray.journal.tree import is_tree, read_tree_status
    from ch_ray.outside.transcript import Transcript

    folder = arguments.dir
    if arguments.answer is not None:
        _answer(folder, sys.stdin.read() if arguments.answer == "-" else arguments.answer, arguments.id)
    if found := _next(folder, arguments.wait):
        transcript = Transcript(folder, full=arguments.full)
        say(json.dumps(_as_json(*found, transcript)) if arguments.json else transcript.text(*found))
        return
    status = read_tree_status(folder) if is_tree(folder) else read_status(folder)
    nothing = {"id": None, "state": status.state, "reason": status.reason}
    more = f"\n{summary(status)}" if isinstance(status, Status) else ""
    say(
        json.dumps(nothing)
        if arguments.json
        else f"No request waits. The run is {status.state}: {status.reason}.{more}"
    )


def _answer(folder: Folder, text: str, key: str | None) -> None:
    from ch_ray.journal.outside import relay_box
    from ch_ray.outside.answers import read_answer
    from ch_ray.outside.transcript import Transcript

    answer, box = read_answer(text), relay_box(folder)
    waiting = box.waiting()
    if (key := key or next(iter(waiting), None)) is None or key not in waiting:
        raise UsageError(
            f"No request {f'{key} ' if key else ''}waits in {folder}, so the answer was not sent."
        )
    Transcript(folder).answered(waiting[key].request)
    box.reply(key, answer)


def _next(folder: Folder, seconds: float) -> "tuple[str, Relayed] | None":
    from ch_ray.journal.outside import relay_box
    from ch_ray.journal.status import is_running

    began = time.monotonic()
    while not (waiting := relay_box(folder).waiting()):
        waited = time.monotonic() - began
        if waited >= seconds or not (
            is_running(folder) or (waited < _START_SECONDS and not folder.list("journal"))
        ):
            return None
        time.sleep(max(0.02, folder.pace / 2))
    return next(iter(waiting.items()))


def _as_json(key: str, relayed: "Relayed", transcript: "Transcript") -> "JsonObject":
    request = relayed.request
    new = transcript.new_messages(request)
    return {
        "id": key,
        "role": relayed.role,
        "new_conversation": len(new) == len(request.messages),
        **request.model_dump(mode="json", include={"system", "tools"}),
        "messages": [
            message.model_dump(mode="json", exclude={"image", "opaque"})
            | ({"frame": transcript.frame(message.image)} if message.role == "user" and message.image else {})
            for message in new
        ],
    }
