"""Score a harness on a split, with intervals. The same command with the same out= does what is missing.

examples:
  ch trinity eval split=unseen model=gemini-flash bootstrap=my-bundle out=runs/unseen
  ch trinity eval split=all player=random 'seed=range(20)'
  ch trinity eval task=mastermind,eleusis harness=minimal,continual episodes=5 --dry-run

settings, beside those of `ch sweep`:
  split        train, unseen or all; or else give task= a list
  seed         the instances of each task; by default range(5)
  bootstrap    the run or bundle whose harness is scored, frozen; with none, harness=minimal is

The exit status is 1 if a run failed.
"""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from typing import TYPE_CHECKING

from ch_ray.cli.arguments import add_job, add_json, given_settings
from ch_ray.cli.words import columns, say

if TYPE_CHECKING:
    from ch_ray.trinity.scores import Score, Scores


def declare(parser: ArgumentParser) -> None:
    add_job(parser, "list the runs and what they may cost")
    add_json(parser)


def execute(arguments: Namespace) -> int:
    from ch_ray.cli.attend import point_on, shown
    from ch_ray.cli.table import display_sweep
    from ch_ray.settings import split
    from ch_ray.sweep.evaluation import evaluation_words
    from ch_ray.sweep.launch import play_sweep
    from ch_ray.sweep.preview import preview_sweep
    from ch_ray.trinity.scores import scores_of

    words = given_settings(arguments)
    grid = evaluation_words(dict(map(split, words)))
    if arguments.dry_run:
        say(preview_sweep(grid))
        return 0
    shower = nullcontext(lambda _: None) if arguments.json else display_sweep()
    found = scores_of(shown(lambda watch: play_sweep(grid, watch, "eval"), shower))
    if arguments.json:
        print(found.model_dump_json(indent=2))
    else:
        say("\n\n".join(map(_table, found.results)))
        say(f"\nCost        ${found.usd:.4f}\nRuns        ch status {found.dir}")
        point_on(found.dir, ["trinity", "eval", *words], reported=False, ended=found.state == "finished")
    return int(found.state == "failed")


def _table(scores: "Scores") -> str:
    splits = {f"mean, {split}": score for split, score in scores.splits.items()}
    rows = [[name, *_cells(score)] for name, score in (scores.tasks | splits).items()]
    heading = " ".join(f"{key}={value}" for key, value in scores.setting.items())
    return f"{heading}\n{columns([['task', 'score', '95% interval', 'completed', 'runs'], *rows])}".lstrip()


def _cells(score: "Score") -> list[str]:
    return [
        "-" if score.score is None else f"{score.score:.1f}",
        "{:.1f} to {:.1f}".format(*score.interval) if score.interval else "-",
        "-" if score.completed is None else f"{score.completed:.0%}",
        f"{score.runs}" + f" ({score.missing} unfinished)" * bool(score.missing),
    ]
