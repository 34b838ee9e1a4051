"""Many tasks behind one interface. Each action has its own --help.

examples:
  ch trinity tasks --json
  ch trinity eval split=unseen model=gemini-flash bootstrap=my-bundle out=runs/unseen
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_actions

ACTIONS = ("tasks", "eval")


def declare(parser: ArgumentParser) -> None:
    add_actions(parser, __name__, ACTIONS)


def execute(arguments: Namespace) -> int:
    return int(arguments.action.execute(arguments) or 0)
