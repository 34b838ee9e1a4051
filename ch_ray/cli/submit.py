"""Send a run, a sweep, a training or a tree to a Ray cluster as a job, with this code and its files.

examples:
  ch submit sweep harness=minimal,continual seed=0,1,2 model=gemini-flash out=s3://bucket/a
  ch submit run model=gemini-pro game=red rom=red.gb out=/shared/b --address http://head:8265 --detach
  ch submit colearn preset=paper rom=red.gb warmup.runs=runs/red out=s3://bucket/c
  ch submit trinity model=gemini-flash trinity.tree=suite out=s3://bucket/d
  ch submit list
  ch submit follow s3://bucket/a
  ch submit stop s3://bucket/a

The same command with the same out= continues the same runs. Ctrl-C leaves the job playing.
The cluster's token is read from RAY_AUTH_TOKEN, the file RAY_AUTH_TOKEN_PATH, or ~/.ray/auth_token.
Keys are never sent: each node needs them in its own environment.
"""

import json
import shlex
import time
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ch_ray.cli.arguments import add_config, add_json, given_settings
from ch_ray.cli.words import printable, say
from ch_ray.errors import RunError, UsageError

if TYPE_CHECKING:
    from ch_ray.cluster.jobs import Jobs

_SENT = ("run", "sweep", "colearn", "warmup", "trinity")
_PENDING_SECONDS = 30


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=(*_SENT, "follow", "stop", "list"))
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="KEY=VALUE",
        help="as for the command of that name; for follow and stop, a job's id or its out=",
    )
    parser.add_argument(
        "--address",
        metavar="URL",
        help="the head's dashboard; by default RAY_API_SERVER_ADDRESS, RAY_ADDRESS, or this machine's",
    )
    add_config(parser)
    parser.add_argument("--detach", action="store_true", help="return once the job is sent")
    parser.add_argument(
        "--with",
        dest="extras",
        metavar="PATH",
        action="append",
        default=[],
        help="also send this file or folder, which a game's own code reads",
    )
    parser.add_argument(
        "--cluster-files",
        action="store_true",
        help="the ROM, bundle and the like are on the cluster: neither check nor send them",
    )
    add_json(parser)


def execute(arguments: Namespace) -> int:
    if arguments.action in _SENT:
        return _send(arguments)
    if arguments.action == "list":
        return _list(arguments)
    if len(arguments.settings) != 1:
        raise UsageError(f"`ch submit {arguments.action}` takes one job's id, or its out=.")
    from ch_ray.submit.sending import find

    jobs = _connect(arguments)
    job = find(jobs, arguments.settings[0].removeprefix("out="))
    return (_follow if arguments.action == "follow" else _stop)(jobs, job.id, arguments)


def _connect(arguments: Namespace) -> "Jobs":
    from ch_ray.cluster.access import find_access
    from ch_ray.cluster.jobs import Jobs

    return Jobs(find_access(arguments.address))


def _send(arguments: Namespace) -> int:
    from ch_ray.submit.order import prepare
    from ch_ray.submit.sending import send

    if arguments.json and not arguments.detach:
        raise UsageError("--json needs --detach, since a job's log is text.")
    order = prepare(
        arguments.action, given_settings(arguments), arguments.extras, there=arguments.cluster_files
    )
    jobs = _connect(arguments)
    job, sent = send(jobs, order)
    if arguments.json:
        print(jobs.get(job).model_dump_json(indent=2))
        return 0
    for path in sent:
        say(f"Sent        {path}")
    say(f"Job         {job}")
    if not arguments.detach:
        return _follow(jobs, job, arguments)
    _say_how_to_return(job, arguments)
    return 0


def _list(arguments: Namespace) -> int:
    found = _connect(arguments).all()
    if arguments.json:
        print(json.dumps([job.model_dump() for job in found], indent=2))
        return 0
    width = max((len(job.id) for job in found), default=0)
    say("\n".join(f"{job.id:<{width}}  {job.state:<9}  {job.out or ''}" for job in found) or "No jobs.")
    return 0


def _follow(jobs: "Jobs", job: str, arguments: Namespace) -> int:
    from ch_ray.submit.sending import raise_failure

    try:
        _await_start(jobs, job)
        ended = jobs.follow(job, lambda text: print(printable(text), end="", flush=True))
    except KeyboardInterrupt:
        say(f"\nJob {job} goes on, and so does its spending.")
        _say_how_to_return(job, arguments)
        raise
    raise_failure(ended)
    if ended.state == "stopped":
        say(f"Job {job} was stopped. The command that sent it continues its runs.")
    return 0


def _await_start(jobs: "Jobs", job: str) -> None:
    deadline = time.monotonic() + _PENDING_SECONDS
    while jobs.get(job).state == "pending":
        if time.monotonic() > deadline:
            say(f"Job {job} has not started yet. It asks for no CPU or GPU, so the head is busy or unwell.")
            return
        time.sleep(0.5)


def _stop(jobs: "Jobs", job: str, _: Namespace) -> int:
    from ch_ray.submit.sending import STOP_SECONDS

    if (found := jobs.get(job)).ended:
        say(f"Job {job} is not running: it has {found.state.replace('stopped', 'been stopped')}.")
        return 0
    deadline = time.monotonic() + STOP_SECONDS + 30
    while not jobs.get(job).ended:
        if time.monotonic() > deadline:
            raise RunError(f"Job {job} was asked to stop, and has not. Ending the cluster loses nothing.")
        # Again each time, since Ray drops a stop that comes before the job has started.
        jobs.stop(job)
        time.sleep(0.5)
    say(f"Job {job} has stopped. The command that sent it continues its runs.")
    return 0


def _say_how_to_return(job: str, arguments: Namespace) -> None:
    address = ["--address", arguments.address] if arguments.address else []
    for action in ("follow", "stop"):
        say(f"{action.title():<12}{shlex.join(['ch', 'submit', action, job, *address])}")
