"""Read and change a run's harness, while it plays or afterwards. Each action has its own --help.

examples:
  ch harness show runs/a --json
  ch harness diff runs/a 2 5
  ch harness export runs/a my-bundle
  ch harness edit runs/a
  ch harness pin runs/a skill walk
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_actions, add_folder

ACTIONS = ("show", "log", "diff", "export", "edit", "rollback", "pin", "review")


def declare(parser: ArgumentParser) -> None:
    add_actions(parser, __name__, ACTIONS, add_folder)


def execute(arguments: Namespace) -> None:
    from ch_ray.journal.ledger import read_run

    arguments.action.execute(arguments, read_run(arguments.dir))
