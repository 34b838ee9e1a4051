"""Play one run. The same command with the same out= continues it.

examples:
  ch run                                      as model=tiny-trained harness=starter, for 300 steps
  ch run model=tiny                           the same model untrained, from scratch, for 40 steps
  ch run model=gemini-flash limits.usd=1      needs GEMINI_API_KEY
  ch run harness=minimal world=3 seed=1 out=runs/a limits.steps=200
  ch run --config study.yaml seed=2 --dry-run
  ch run task=hanoi model=openai model.base_url=http://127.0.0.1:8000/v1 model.name=NAME

main settings:
  model     tiny, tiny-trained, local, gemini-pro, gemini-flash, gemini-flash-lite, gpt-sol, openai,
            vllm, anthropic, relay
  harness   continual, verified, minimal, expert, starter, modules, reflexion, voyager, gepa;
            bootstrap-frozen or bootstrap-updating, with bootstrap=PATH
  game      lantern, red, blue, yellow, crystal, emerald, gameboy; all but lantern need rom=FILE
  task      in place of a game; `ch trinity tasks` lists them
  world, seed, view (local, explored, full), out, cluster (local, attach, inline)
  refiner.warmup, refiner.every, refiner.lag
  limits.steps, limits.presses, limits.hours, limits.usd
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_job, given_settings


def declare(parser: ArgumentParser) -> None:
    add_job(parser, "print the settings and what they may cost")


def execute(arguments: Namespace) -> None:
    from ch_ray.api import run
    from ch_ray.cli.attend import attend
    from ch_ray.cli.display import announcing
    from ch_ray.cli.words import say
    from ch_ray.preview import preview
    from ch_ray.settings import read_settings
    from ch_ray.student import notices, or_the_student

    settings = given_settings(arguments)
    if arguments.dry_run:
        say(preview(settings))
    else:
        lines = notices(read_settings(or_the_student(settings)))
        attend(lambda watch: run(*settings, watch=announcing(lines, watch)), ["run", *settings])
