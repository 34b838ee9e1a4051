"""List the suite's benchmarks. `ch run task=ID` plays one.

example:
  ch trinity tasks --json
"""

import json
from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_json
from ch_ray.cli.words import columns, say
from ch_ray.envs.tasks.registry import SUITE

_KEYS = ("id", "split", "source", "capability")


def declare(parser: ArgumentParser) -> None:
    add_json(parser)


def execute(arguments: Namespace) -> None:
    if arguments.json:
        listed = [{key: getattr(each, key) for key in (*_KEYS, "installed")} for each in SUITE.values()]
        print(json.dumps(listed, indent=2))
        return
    say(columns([_KEYS, *([getattr(each, key) for key in _KEYS] for each in SUITE.values())]))
    if lacking := sum(not each.installed for each in SUITE.values()):
        say(f"{lacking} of them need the extra: pip install '.[tasks]' in a clone.")
