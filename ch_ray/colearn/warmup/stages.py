"""The warm-up from end to end. Each stage is a folder, so the same call goes on where it was broken off."""

import asyncio
import shutil
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from random import Random
from threading import Event
from typing import TypeVar

from ch_ray.colearn.learner import Learner
from ch_ray.colearn.learning.receipts import BACKUP
from ch_ray.colearn.lessons import Course, Lesson, Practice, Update
from ch_ray.colearn.training import PassSettings
from ch_ray.colearn.warmup.gathering import Tally, gather
from ch_ray.colearn.warmup.settings import WarmupSettings
from ch_ray.errors import RunError, UsageError
from ch_ray.models.adapters import find_adapter
from ch_ray.models.protocol import Adapter
from ch_ray.runner.settings import RunSettings
from ch_ray.values import Value, counted

SUMMARY = "warmup.json"
"""In the final adapter's folder."""
BACKUPS = (f"sft/{BACKUP}", f"grpo/{BACKUP}")
_NEWS_SECONDS = 5.0
_STRETCH = 8
_FEWEST_STRETCHES = 20

S = TypeVar("S", bound=PassSettings)


class Summary(Value):
    format: int = 1
    runs: tuple[Tally, ...]
    sft: Update
    grpo: Update | None = None
    """If it is clearly worse, the adapter is that of SFT."""


async def warm_up(
    student: RunSettings,
    warmup: WarmupSettings,
    out: str,
    learner: Learner,
    say: Callable[[str], None],
    backup: str | None = None,
) -> Adapter:
    """`out` is a folder on the Learner's disk. It gains sft/, grpo/ and at last adapter/.

    Where that disk may be lost, each stage's state is also kept under the address `backup`, in `BACKUPS`.
    """
    final, model = Path(out, "adapter"), student.model
    if (final / SUMMARY).is_file():
        return Adapter(name="warmup", folder=str(final))
    say(f"reading {counted(len(warmup.runs), 'run')}")
    cancelled = Event()
    try:
        found, tallies = await asyncio.to_thread(gather, student, warmup, cancelled)
    finally:
        cancelled.set()
    require_lessons(tallies)
    lessons, held_out = hold_out(found, warmup.held_out)
    start = await asyncio.to_thread(find_adapter, model.adapter, model.name) if model.adapter else None

    def stage(name: str) -> Adapter:
        return Adapter(name=f"warmup-{name}", folder=str(Path(out, name)))

    settings = _within(warmup.sft, model.window_tokens)
    course = Course(
        lessons=lessons,
        held_out=held_out,
        start=start,
        into=stage("sft"),
        backup=backup and f"{backup}/sft",
        settings=settings,
    )
    sft = await narrate(learner, learner.train(course), f"SFT on {len(lessons):,} lessons", say)
    if sft.worse:
        raise RunError(f"The warm-up did harm: {sft.worse}. Lower warmup.sft.rate, and give another out=.")
    grpo = None
    if warmup.grpo.steps:
        practice = Practice(
            lessons=lessons,
            held_out=held_out,
            start=sft.adapter,
            into=stage("grpo"),
            backup=backup and f"{backup}/grpo",
            settings=_within(warmup.grpo, model.window_tokens),
        )
        grpo = await narrate(learner, learner.reinforce(practice), "GRPO", say)
    await asyncio.to_thread(_publish, final, Summary(runs=tuple(tallies), sft=sft, grpo=grpo))
    return Adapter(name="warmup", folder=str(final))


async def narrate(
    learner: Learner, work: Awaitable[Update], title: str, say: Callable[[str], None]
) -> Update:
    """Waits for the Learner's work, and says how far it is."""
    working = asyncio.ensure_future(work)
    try:
        say(title)
        while not (await asyncio.wait([working], timeout=_NEWS_SECONDS))[0]:
            say(", ".join(filter(None, (title, await learner.doing()))))
        return working.result()
    finally:
        working.cancel()


def require_lessons(tallies: Sequence[Tally]) -> None:
    if not any(tally.lessons for tally in tallies):
        said = "; ".join(" ".join(str(tally).replace("\n", ",").split()) for tally in tallies[:3])
        raise UsageError(f"The warm-up has nothing to learn from. {said or 'No run has begun'}.")


def hold_out(lessons: Sequence[Lesson], share: float) -> tuple[tuple[Lesson, ...], tuple[Lesson, ...]]:
    """Those to train on, and the others. Neighbours are alike, so they go in stretches."""
    size = max(1, min(_STRETCH, len(lessons) // _FEWEST_STRETCHES))
    stretches = range(len(lessons) // size)
    held = set(Random(0).sample(stretches, int(share * len(stretches))))
    return (
        tuple(lesson for at, lesson in enumerate(lessons) if at // size not in held),
        tuple(lesson for at, lesson in enumerate(lessons) if at // size in held),
    )


def _within(settings: S, window: int | None) -> S:
    """Unless it has a length of its own, a stage trains on all that the student may be sent."""
    usual = settings.max_tokens == PassSettings().max_tokens
    return settings.model_copy(update={"max_tokens": window}) if window and usual else settings


def _publish(final: Path, summary: Summary) -> None:
    """GRPO's weights, if they are kept, over SFT's folder, whose optimiser suits the updates to come."""
    staged, grpo = final.with_suffix(".partial"), summary.grpo
    try:
        shutil.rmtree(staged, ignore_errors=True)
        for update in (summary.sft, *([grpo] if grpo and not grpo.worse else [])):
            shutil.copytree(update.adapter.folder, staged, dirs_exist_ok=True)
        stages = {name: each.placeless for name in ("sft", "grpo") if (each := getattr(summary, name))}
        (staged / SUMMARY).write_text(summary.model_copy(update=stages).model_dump_json(indent=1), "utf-8")
        staged.rename(final)
    except OSError as error:
        cause = error.strerror or "a copy failed"
        raise RunError(
            f"{final} cannot be written: {cause}. Once it can, the same command continues."
        ) from None
