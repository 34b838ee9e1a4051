"""Warm a student up on recorded play: LoRA SFT, and then offline GRPO. The same out= continues it.

The runs may be any model's, a person's or the oracle's, of games or of tasks. Each is played again in the
student's harness and format, and poor runs and steps are dropped. The adapter is OUT/warmup/adapter, and
`ch colearn` with the same settings and out= goes on from it.

examples:
  ch warmup example model=tiny harness=minimal --dry-run     the lessons, what is dropped, and the memory
  ch warmup preset=laptop out=runs/warm                      from Lantern's oracle; needs no key
  ch warmup runs/red-sweep preset=paper rom=red.gb out=runs/gemma
  ch run model=tiny harness=starter model.adapter=runs/warm/warmup/adapter

settings, beside those of `ch run` (the student is model=, in harness=):
  preset                    laptop, one-gpu, paper; or a YAML file
  lora.rank, lora.layers, lora.targets
  warmup.sft.rate, warmup.sft.epochs, warmup.grpo.steps (0 leaves GRPO out), warmup.filters.milestones
  demonstrations.worlds     Lantern's oracle plays these worlds first, such as [1,2]
"""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from threading import Event
from typing import TYPE_CHECKING

from ch_ray.cli.arguments import add_config, given_settings

if TYPE_CHECKING:
    from ch_ray.colearn.lessons import Update
    from ch_ray.journal.roster import SweepStatus

_NEWS_SECONDS = 30


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "settings", nargs="*", metavar="RUN | KEY=VALUE", help="a run, a sweep or `example`; or a setting"
    )
    add_config(parser)
    parser.add_argument(
        "--dry-run", action="store_true", help="count the lessons and estimate the memory; train nothing"
    )


def execute(arguments: Namespace) -> None:
    from ch_ray.api import colearn
    from ch_ray.cli.attend import point_on, shown
    from ch_ray.cli.display import showing
    from ch_ray.cli.words import say
    from ch_ray.training.words import warmup_words

    typed = given_settings(arguments)
    words = warmup_words(typed)
    if arguments.dry_run:
        say("\n".join(_preview(words)))
        return
    status = shown(lambda watch: colearn(*words, watch=watch), showing(_news()))
    done = status.state == "finished"
    say("\n".join(_outcome(status.dir)) if done else f"{status.state.capitalize():<12}{status.reason}")
    point_on(status.dir, ["warmup", *typed], reported=False, ended=done)


def _news() -> Callable[["SweepStatus | None", "SweepStatus"], Iterator[str]]:
    """A line for each stage, and one now and then for how far it is."""
    said, due = "", 0.0

    def news(last: "SweepStatus | None", now: "SweepStatus") -> Iterator[str]:
        nonlocal said, due
        if now.state != "running" or now.reason == said:
            return
        if last is None:
            yield f"Folder      {now.dir}"
        if now.reason.split(", ")[0] != said.split(", ")[0] or time.monotonic() > due:
            said, due = now.reason, time.monotonic() + _NEWS_SECONDS
            yield f"            {said}"

    return news


def _preview(words: list[str]) -> Iterator[str]:
    from ch_ray.colearn.warmup.gathering import gather
    from ch_ray.colearn.warmup.stages import require_lessons
    from ch_ray.training.preview import preview_training
    from ch_ray.training.words import read_training

    yield preview_training(words)
    training = read_training(words)
    _, tallies = gather(training.student, training.settings.warmup, Event())
    if not training.settings.demonstrations.worlds:
        require_lessons(tallies)
    yield from (f"\n{tally}" for tally in tallies)


def _outcome(out: str) -> Iterator[str]:
    from ch_ray.colearn.board import WARM_UP
    from ch_ray.colearn.warmup.stages import SUMMARY, Summary
    from ch_ray.journal.folder import open_folder

    adapter = open_folder(out).child(WARM_UP)
    if stored := adapter.get(SUMMARY):
        summary = Summary.model_validate_json(stored)
        yield from map(str, summary.runs)
        for name, update in (("SFT", summary.sft), ("GRPO", summary.grpo)):
            for number, line in enumerate(_account(update) if update else ()):
                yield f"{'' if number else name:<12}{line}"
    yield f"Adapter     {adapter}"


def _account(update: "Update") -> Iterator[str]:
    series, measure = (update.rewards, "reward") if update.rewards else (update.losses, "loss")
    course = f"; {measure} {series[0]:.2f} at the first and {series[-1]:.2f} at the last" if series else ""
    yield f"{update.steps:,} steps on {update.lessons:,} lessons in {update.seconds:,.0f} s{course}"
    if update.too_long or update.unsayable:
        yield f"left out: {update.too_long:,} too long, {update.unsayable:,} that the student's tools refuse"
    if (before := update.before) and (after := update.after):
        yield f"held-out loss {before.loss:.3f} to {after.loss:.3f}, on {after.lessons:,} lessons"
        if before.well_formed is not None and after.well_formed is not None:
            yield f"well-formed calls with no grammar {before.well_formed:.0%} to {after.well_formed:.0%}"
    if update.worse:
        yield f"rolled back, since {update.worse}"
