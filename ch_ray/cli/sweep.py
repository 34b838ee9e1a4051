"""Play every combination of comma-separated values, at once. The same command does what is missing.

examples:
  ch sweep experiment=quick                   four short runs of the tiny model; needs no key
  ch sweep harness=minimal,continual model=gemini-pro,gemini-flash seed=0,1,2 out=runs/grid
  ch sweep experiment=red rom=red.gb sweep.usd=1000 --dry-run

settings, beside those of `ch run`:
  experiment               lantern, red, emerald, pareto, lantern-pareto, verified, quick; or a YAML file
  world=seed               each seed plays a Lantern world of its own
  sweep.at_once            the most runs that play at one time
  sweep.usd                the budget of all the runs together
  sweep.bootstrap_world    same, new or both: the world of the run that a bootstrap run inherits from
  harness.share=NAME       the runs commit to one harness
  model.rpm                the most requests a minute to a provider

The exit status is 1 if a run failed.
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_job, given_settings


def declare(parser: ArgumentParser) -> None:
    add_job(parser, "list the runs and what they may cost")


def execute(arguments: Namespace) -> int:
    from ch_ray.api import sweep
    from ch_ray.cli.attend import attend_sweep
    from ch_ray.cli.display import announcing
    from ch_ray.cli.words import say
    from ch_ray.student import or_the_student
    from ch_ray.sweep.grid import read_grid
    from ch_ray.sweep.preview import preview_sweep

    settings = given_settings(arguments)
    if arguments.dry_run:
        say(preview_sweep(settings))
        return 0
    lines = read_grid(or_the_student(settings)).notices
    status = attend_sweep(
        lambda watch: sweep(*settings, watch=announcing(lines, watch)), ["sweep", *settings]
    )
    return int(any(run.state == "failed" for run in status.runs))
