"""Train a model's weights while it plays. The same command with the same out= continues it.

In each iteration the student plays K steps with the Refiner on, a judge scores windows of them, a teacher
relabels the low ones, and the Learner trains an adapter, which then goes live. The game is never reset.

examples:
  ch colearn preset=laptop out=runs/laptop                 SmolLM2-135M and Lantern's oracles; needs no key
  ch colearn preset=one-gpu seed=0,1,2 --dry-run           what it may cost, and the memory that it needs
  ch colearn preset=paper rom=red.gb warmup.runs=runs/red
  ch colearn judge.model=gemini-flash teacher.model=gemini-pro colearn.iterations=2 colearn.steps=32

settings, beside those of `ch run` (the student is model=):
  preset                    laptop, one-gpu, paper; or a YAML file
  seed, world, state        each may list values, as in a sweep; colearn.students is each or one
  colearn.iterations, colearn.steps, lora.rank, train.rate, train.loss (hard, weighted, distill)
  judge.model, teacher.model    as model=; unset, Lantern's oracle
  judge.form (pairwise, rubric), judge.threshold, judge.usd, teacher.usd

controls:
  state=FILE   teacher.model=student   colearn.warm_up=false   harness.frozen=true refiner.enabled=false
  colearn.reset=true   colearn.offline=true
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_job, given_settings


def declare(parser: ArgumentParser) -> None:
    add_job(parser, "say what it may cost and the memory it needs")


def execute(arguments: Namespace) -> None:
    from ch_ray.api import colearn
    from ch_ray.cli.attend import attend_sweep
    from ch_ray.cli.words import say
    from ch_ray.training.preview import preview_training

    settings = given_settings(arguments)
    if arguments.dry_run:
        say(preview_training(settings))
    else:
        attend_sweep(lambda watch: colearn(*settings, watch=watch), ["colearn", *settings])
