"""Finds the subcommand, and turns failures into one line and an exit status."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ch_ray.errors import RunError, UsageError

COMMANDS = {
    "run": "play one run, or continue it",
    "sweep": "play a grid of runs at once, or do what is missing of it",
    "warmup": "train a first adapter on recorded runs: SFT, then offline GRPO",
    "colearn": "train a model's weights on its own relabelled play, inside the refining harness",
    "submit": "send a run or a sweep to a Ray cluster, as a job",
    "trinity": "grow a tree of harnesses for many tasks, route by it, or score a harness",
    "status": "say where a run, a sweep or a tree stands",
    "stop": "stop one cleanly; the same command continues it",
    "replay": "check a run's inputs against its states with no model, or film it",
    "fork": "start a new run from a step of another",
    "doctor": "check the sandbox, the emulator, the key and the model",
    "harness": "read, export, edit, roll back, pin or review a run's harness",
    "play": "play yourself, recorded like any run",
    "mcp": "serve a run's tools to an outside agent",
    "relay": "be a run's model, from any program or by hand",
    "view": "watch or go through a run, a sweep or a tree in a browser",
    "report": "write the report.html, figures and tables of a run, a sweep or a tree",
    "inspect": "decode a save state or a RAM dump, with no ROM",
    "score": "score a run's skills, battles and presses against the oracles",
    "bench": "measure something that needs no key",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)
    try:
        # A script that was saved on Windows ends each line's last word with a carriage return.
        words = sys.argv[1:] if arguments is None else arguments
        return _dispatch([word.removesuffix("\r") for word in words if word != "\r"])
    except RunError as error:
        print(f"ch: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python would try the pipe once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _dispatch(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        from ch_ray.journal.code import code_version

        print(f"ch_ray {code_version()}")
        return 0
    listing = "\n".join(f"  {name:<9}{purpose}" for name, purpose in COMMANDS.items())
    top = Parser(
        prog="ch",
        description=f"A language model plays long games while its harness improves.\n\ncommands:\n{listing}",
        epilog="examples:\n  ch run model=gemini-flash limits.usd=1\n  ch --version",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="each has its own --help")
    name = top.parse_args(arguments[:1]).command
    command = import_module(f"ch_ray.cli.{name}")
    parser = Parser(prog=f"ch {name}", description=command.__doc__, formatter_class=top.formatter_class)
    command.declare(parser)
    # Settings may stand on both sides of a flag, but argparse cannot allow that where there are actions.
    parse = parser.parse_args if hasattr(command, "ACTIONS") else parser.parse_intermixed_args
    return int(command.execute(parse(arguments[1:])) or 0)
