"""Offer what a run has learnt to the node that it started from.

The node takes it only if it completes strictly more of its training tasks, as with a parent's module.

example:
  ch run task=sokoban model=gemini-flash bootstrap=runs/tree episodes=20 out=runs/a
  ch trinity offer runs/tree runs/a
"""

from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_folder, add_settings


def declare(parser: ArgumentParser) -> None:
    add_folder(parser, "a tree", example="")
    parser.add_argument("run", metavar="RUN", help="a run that had bootstrap=DIR")
    add_settings(parser)


def execute(arguments: Namespace) -> None:
    from ch_ray import api
    from ch_ray.cli.attend import shown
    from ch_ray.cli.display import showing
    from ch_ray.cli.tree import tree_news, tree_summary
    from ch_ray.cli.words import say
    from ch_ray.journal.folder import open_folder
    from ch_ray.trinity.archive import Archive
    from ch_ray.trinity.offers import gift_of

    tree, run = arguments.dir, open_folder(arguments.run)
    status = shown(
        lambda watch: api.offer(str(tree), str(run), *arguments.settings, watch=watch), showing(tree_news)
    )
    archive = Archive.read(tree)
    if not (offer := gift_of(run, archive).among(archive.offers)):
        say(tree_summary(status))
        return
    decided = offer.inheritance
    before, after = decided.contest.before, decided.contest.after
    failed = f", and {after.failures} failed" * bool(after.failures)
    say(f"Offered     {', '.join(decided.entries)}")
    say(f"Completed   {before.completions} of {before.episodes} without, {after.completions} with{failed}")
    say(f"Node        {offer.node} {'has taken it' if decided.taken else 'stays as it was'}")
