"""Say where a run, a sweep or a tree stands, whether it is live or not.

example:
  ch status runs/a --json
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_folder, add_json


def declare(parser: ArgumentParser) -> None:
    add_folder(parser, "a run, a sweep or a tree")
    add_json(parser)


def execute(arguments: Namespace) -> None:
    from ch_ray.cli.words import say, summary
    from ch_ray.journal.roster import SweepStatus, read_any_status
    from ch_ray.journal.tree import TreeStatus

    status = read_any_status(arguments.dir)
    if arguments.json:
        print(status.model_dump_json(indent=2, ensure_ascii=True))
    elif isinstance(status, SweepStatus):
        from ch_ray.cli.table import table

        say(table(status))
    elif isinstance(status, TreeStatus):
        from ch_ray.cli.tree import tree_summary

        say(tree_summary(status))
    else:
        say(summary(status))
