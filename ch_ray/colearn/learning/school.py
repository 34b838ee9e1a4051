"""One update: an exam, the optimiser's steps, the exam again, and the verdict. All of it blocks."""

import gc
import math
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from threading import Event

import torch

from ch_ray.colearn.learning.checkpoints import Checkpoints, Progress
from ch_ray.colearn.learning.exams import sit
from ch_ray.colearn.learning.exercises import Workbook
from ch_ray.colearn.learning.grpo import Grpo
from ch_ray.colearn.learning.pupil import Pupil
from ch_ray.colearn.learning.reading import Reader
from ch_ray.colearn.learning.supervised import Supervised
from ch_ray.colearn.learning.verdict import why_worse
from ch_ray.colearn.lessons import Course, Exam, Lesson, Practice, Update
from ch_ray.colearn.training import GrpoSettings, LoraSettings, PassSettings, TrainSettings
from ch_ray.errors import RunError, UsageError
from ch_ray.models.protocol import Adapter
from ch_ray.models.settings import ModelSettings

_SAVE_SECONDS = 30.0
_SAVING_SHARE = 0.05
"""A large adapter is saved less often, so that saving takes no more of the time than this."""


class School:
    """To be made and used on one thread."""

    def __init__(self, model: ModelSettings, lora: LoraSettings) -> None:
        self.pupil = Pupil(model, lora)
        self.doing = ""
        """For another thread to show."""

    def update(self, work: Course | Practice, cancelled: Event) -> Update:
        began, pupil, settings = time.monotonic(), self.pupil, work.settings
        loss = work.settings.loss if isinstance(work, Course) else "distill"
        book = self._workbook(settings).add(work.lessons, loss, merge=isinstance(work, Course))
        book.require_some()
        held_out = self._workbook(settings).add(work.held_out, loss)
        reader = Reader(pupil, settings.pass_tokens, cancelled)
        with self._within_memory():
            pupil.begin(work.start, work.seed)
            method: Supervised | Grpo
            if isinstance(work, Course):
                method = Supervised(pupil, reader, book.exercises, work.settings, work.seed)
                drawn = {id(each): each for batch in method.batches for each in batch}.values()
            else:
                method = Grpo(pupil, reader, book.exercises, work.settings, work.seed, cancelled)
                drawn = {}.values()
            reader.prepare(line for each in (*drawn, *held_out.exercises) for line in each.lines)
            store = Checkpoints(pupil, work)
            progress = store.resume() or Progress(before=sit(pupil, reader, held_out, settings, cancelled))
            began, reader.tokens = began - progress.seconds, progress.tokens
            progress = self._descend(method, reader, store, work.settings, progress, began)
            before, after = progress.before, sit(pupil, reader, held_out, settings, cancelled)
        steps = len(progress.losses)
        diverged = f"the gradient of step {steps + 1} was not finite" if steps < len(method.batches) else None
        update = Update(
            adapter=work.into,
            lessons=book.counts["lessons"],
            too_long=book.counts["too_long"],
            unsayable=book.counts["unsayable"],
            distinct=len(book.exercises),
            steps=steps,
            tokens=progress.tokens,
            losses=progress.losses,
            rewards=progress.rewards,
            before=before.exam if before else None,
            after=after.exam if after else None,
            worse=diverged or (why_worse(before, after, settings.guard) if before and after else None),
            seconds=round(time.monotonic() - began, 1),
        )
        store.finish(update)
        return update

    def examine(
        self, lessons: Sequence[Lesson], adapter: Adapter | None, settings: TrainSettings, cancelled: Event
    ) -> Exam:
        book = self._workbook(settings).add(lessons, settings.loss)
        book.require_some()
        with self._within_memory():
            self.pupil.begin(adapter, 0)
            marks = sit(
                self.pupil, Reader(self.pupil, settings.pass_tokens, cancelled), book, settings, cancelled
            )
        if marks is None:
            raise UsageError("An exam needs at least one lesson with some weight.")
        return marks.exam

    def _descend(
        self,
        method: Supervised | Grpo,
        reader: Reader,
        store: Checkpoints,
        settings: TrainSettings | GrpoSettings,
        progress: Progress,
        began: float,
    ) -> Progress:
        """Take the steps that are left. Ends early, before a step whose gradient is not finite."""
        optimizer, steps, due = store.optimizer, len(method.batches), time.monotonic() + _SAVE_SECONDS
        try:
            for step in range(len(progress.losses), steps):
                self.doing = f"step {step + 1:,} of {steps:,}"
                optimizer.zero_grad()
                loss, reward = method.step(step)
                norm = torch.nn.utils.clip_grad_norm_(self.pupil.weights.values(), settings.clip)
                if not math.isfinite(loss + float(norm)):
                    break
                optimizer.param_groups[0]["lr"] = settings.rate * rate_share(step, steps, settings)
                optimizer.step()
                progress = Progress(
                    before=progress.before,
                    losses=(*progress.losses, loss),
                    rewards=progress.rewards if reward is None else (*progress.rewards, reward),
                    tokens=reader.tokens,
                    seconds=time.monotonic() - began,
                )
                if (now := time.monotonic()) >= due:
                    store.save(progress)
                    due = now + max(_SAVE_SECONDS, (time.monotonic() - now) / _SAVING_SHARE)
        except CancelledError:
            store.save(progress)
            raise
        finally:
            self.doing = ""
        optimizer.zero_grad()
        store.save(progress)
        return progress

    def _workbook(self, settings: PassSettings) -> Workbook:
        network = self.pupil.network
        longest = min(settings.max_tokens, network.window or settings.max_tokens)
        return Workbook(network.lexicon, longest, self.pupil.model.max_output_tokens)

    @contextmanager
    def _within_memory(self) -> Iterator[None]:
        try:
            yield
        except torch.OutOfMemoryError:
            raise RunError(
                f"Training {self.pupil.model.name} ran out of memory on {self.pupil.network.device}. Lower "
                "pass_tokens; lora.rank or lora.layers, if no adapter is trained yet; or with another out=, "
                "max_tokens. --dry-run estimates what they need."
            ) from None


def rate_share(step: int, steps: int, settings: PassSettings) -> float:
    """No step is wasted on a rate of nothing, since an update may have very few."""
    ramp = int(settings.ramp * steps)
    if step < ramp:
        return (step + 1) / (ramp + 1)
    return (
        1.0
        if settings.schedule == "constant"
        else (1 + math.cos(math.pi * (step - ramp) / (steps - ramp))) / 2
    )


def free_device() -> None:
    gc.collect()
    torch.cuda.empty_cache()
