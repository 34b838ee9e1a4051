"""Stop a live run, sweep or tree cleanly, and wait until it has. The command that started it continues it.

example:
  ch stop runs/a
"""

import time
from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_folder
from ch_ray.errors import RunError

_SECONDS = 300
_REASON = "ch stop asked it to"


def declare(parser: ArgumentParser) -> None:
    add_folder(parser, "a run, a sweep or a tree", example="")


def execute(arguments: Namespace) -> None:
    from ch_ray.cli.words import say
    from ch_ray.journal.inbox import ask_to_stop
    from ch_ray.journal.roster import is_waiting, read_any_status
    from ch_ray.journal.status import is_running

    folder = arguments.dir
    if not is_running(folder):
        if is_waiting(folder):
            ask_to_stop(folder, _REASON)
            say(f"{folder} was waiting, and will stop when its turn comes. Its sweep's command continues it.")
        else:
            say(f"{folder} is not running: it has {read_any_status(folder).state}.")
        return
    deadline = time.monotonic() + _SECONDS
    while is_running(folder):
        if time.monotonic() > deadline:
            raise RunError(
                f"{folder} was asked to stop, and has not in {_SECONDS} s. Killing it loses nothing."
            )
        # Again each time, since a run clears its inbox as it starts.
        ask_to_stop(folder, _REASON)
        time.sleep(max(0.1, folder.pace / 2))
    say(f"{folder} has stopped. The command that started it continues it.")
