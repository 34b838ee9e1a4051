"""Grow a tree of harnesses with The Trinity. The same command with the same out= continues it.

In each round, parents first, a node tests its parent's new modules, the Evolver names what it lacks, the
Creator builds a world that drills that, and the Evolver changes one module. Both splits are then scored.

examples:
  ch trinity run model=gemini-flash trinity.tree=suite --dry-run
  ch trinity run model=gemini-flash-lite evolver.model=gemini-pro trinity.usd=200 out=runs/tree
  ch trinity run model=tiny evolver.model=relay 'trinity.train=[nim,jugs]' 'trinity.unseen=[bandit]'

settings, beside those of `ch run` (the Explorer is model=, and harness= is the base):
  trinity.rounds, trinity.train, trinity.unseen, trinity.usd
  trinity.tree              a YAML file, or suite; by default it is induced
  evolver.model, creator.model, router.model, router.method (model, nearest)
  explorer.training, explorer.evaluation, explorer.rivals

ablations:
  trinity.shape=global   trinity.shape=flat   trinity.practice=tasks   trinity.skills=false
  trinity.modules=false
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_job, given_settings


def declare(parser: ArgumentParser) -> None:
    add_job(parser, "show the tree and count the episodes")


def execute(arguments: Namespace) -> None:
    from ch_ray.api import trinity
    from ch_ray.cli.attend import attend_tree
    from ch_ray.cli.words import say
    from ch_ray.growing.preview import preview_tree

    words = given_settings(arguments)
    if arguments.dry_run:
        say(preview_tree(words))
    else:
        attend_tree(lambda watch: trinity(*words, watch=watch), ["trinity", "run", *words])
