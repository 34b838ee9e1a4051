"""The Trinity: a tree of harnesses for many tasks. Each action has its own --help.

examples:
  ch trinity run model=gemini-flash trinity.tree=suite out=runs/tree
  ch trinity route runs/tree task=connect-four
  ch trinity tasks --json
  ch trinity eval split=unseen model=gemini-flash bootstrap=my-bundle out=runs/unseen
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_actions

ACTIONS = ("run", "route", "offer", "tasks", "eval")


def declare(parser: ArgumentParser) -> None:
    add_actions(parser, __name__, ACTIONS)


def execute(arguments: Namespace) -> int:
    return int(arguments.action.execute(arguments) or 0)
