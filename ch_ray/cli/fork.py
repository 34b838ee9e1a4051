"""Start a new run from a step of another, and play it. The same command with the same out= continues it.

It has its parent's settings, but for those given. What the parent began from cannot change, such as the
game, task, world, cartridge and state.
limits.steps and limits.presses count from the parent's start; the other limits count from the fork.

examples:
  ch fork runs/a --step 200 out=runs/b model=gemini-pro limits.usd=2
  ch fork runs/a --step 200 refiner.enabled=false seed=1
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_folder, add_settings


def declare(parser: ArgumentParser) -> None:
    add_folder(parser)
    parser.add_argument("--step", metavar="N", type=int, required=True, help="the last step to inherit")
    add_settings(parser)


def execute(arguments: Namespace) -> None:
    from ch_ray.api import fork
    from ch_ray.cli.attend import attend

    parent, step, settings = str(arguments.dir), arguments.step, arguments.settings
    attend(
        lambda watch: fork(parent, step, *settings, watch=watch),
        ["fork", parent, f"--step={step}", *settings],
    )
