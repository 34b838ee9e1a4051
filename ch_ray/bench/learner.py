"""The Learner's examples a second, against transformers' Trainer with peft taking the same steps."""

import asyncio
import io
import math
import tempfile
import time
from collections.abc import Sequence
from contextlib import AsyncExitStack, redirect_stdout
from pathlib import Path
from threading import Event

import peft
import torch
import transformers

from ch_ray.bench.local import ALIKE, plain_model, play
from ch_ray.colearn.lane import up_to
from ch_ray.colearn.learner import Learner
from ch_ray.colearn.learning.exercises import Exercise, Workbook
from ch_ray.colearn.learning.school import rate_share
from ch_ray.colearn.learning.supervised import draw
from ch_ray.colearn.lessons import Course, Lesson
from ch_ray.colearn.training import LoraSettings, TrainSettings
from ch_ray.colearn.warmup.gathering import gather
from ch_ray.errors import UsageError
from ch_ray.models.local.lexicon import Lexicon
from ch_ray.models.protocol import Adapter
from ch_ray.models.settings import ModelSettings
from ch_ray.training.words import read_training
from ch_ray.values import Value

_UNTAUGHT = -100
"""The label that transformers leaves out of the loss."""
_SAME_LOSS = 0.02
"""The share by which the two may differ. Trainer divides a step by its own tokens, and we by the mean."""


class LearnerResult(Value):
    ratio: float
    examples_a_second: float
    baseline_examples_a_second: float
    loss_before: float
    """In nats a token of the lessons' replies. All three are of saved adapters, by the Learner's exam."""
    loss: float
    baseline_loss: float
    lessons: int
    steps: int
    tokens: int
    """That the adapted blocks read, in all the epochs."""
    baseline_tokens: int
    """Not counting its padding."""
    failures: tuple[str, ...]


def bench_learner(steps: int = 80, epochs: int = 2, threads: int = 1, settings: str = "") -> LearnerResult:
    """The SFT of `preset=laptop`, on the oracle's `steps`. `settings` are `ch warmup`'s, with spaces."""
    if min(steps, epochs, threads) < 1:
        raise UsageError(
            f"steps={steps} epochs={epochs} threads={threads} cannot be run: each is at least 1."
        )
    training = read_training(["preset=laptop", *settings.split(), *ALIKE, f"model.threads={threads}"])
    student, warmup = training.student, training.settings.warmup
    sft = warmup.sft.model_copy(update={"epochs": epochs, "loss": "hard", "max_steps": None})
    with tempfile.TemporaryDirectory() as scratch:
        oracle = up_to(student, steps).model_copy(update={"player": "oracle"})
        runs = (str(play(oracle, f"{scratch}/run")),)
        lessons, _ = gather(student, warmup.model_copy(update={"runs": runs}), Event())
        return asyncio.run(compare(student.model, training.settings.lora, sft, lessons, Path(scratch)))


async def compare(
    model: ModelSettings, lora: LoraSettings, settings: TrainSettings, found: Sequence[Lesson], home: Path
) -> LearnerResult:
    """Both go from one adapter to a saved one. Loading the base model is not timed."""
    lessons, exercises = _whole_batches(model, settings, found)
    start, ours, theirs = (
        Adapter(name=name, folder=str(home / name)) for name in ("start", "ours", "theirs")
    )
    async with AsyncExitStack() as stack:
        stack.push_async_callback((learner := Learner(model, lora)).close)
        await learner.train(Course(lessons=(), into=start))
        began = time.perf_counter()
        update = await learner.train(Course(lessons=lessons, start=start, into=ours, settings=settings))
        seconds = time.perf_counter() - began
        order = [each for batch in draw(exercises, settings.batch, update.steps, 0) for each in batch]
        # Trainer prints its own figures and notes, where `--json` allows nothing else.
        with redirect_stdout(io.StringIO()):
            baseline_seconds = _train_plainly(model, settings, order, start, theirs)
        unprobed = settings.model_copy(update={"guard": settings.guard.model_copy(update={"probes": 0})})
        before, loss, baseline_loss = [
            (await learner.examine(lessons, each, unprobed)).loss for each in (start, ours, theirs)
        ]
    return LearnerResult(
        ratio=round(baseline_seconds / seconds, 2),
        examples_a_second=round(len(order) / seconds, 2),
        baseline_examples_a_second=round(len(order) / baseline_seconds, 2),
        loss_before=round(before, 4),
        loss=round(loss, 4),
        baseline_loss=round(baseline_loss, 4),
        lessons=len(lessons),
        steps=update.steps,
        tokens=update.tokens,
        baseline_tokens=sum(len(each.prompt) + len(each.likeliest) for each in order),
        failures=failures(before, loss, baseline_loss),
    )


def failures(before: float, loss: float, baseline_loss: float) -> tuple[str, ...]:
    checks = {
        "the two losses differ": math.isclose(loss, baseline_loss, rel_tol=_SAME_LOSS),
        # Two trainers that learnt nothing would agree too.
        "the loss hardly fell": loss < before * (1 - 5 * _SAME_LOSS),
    }
    return tuple(words for words, passed in checks.items() if not passed)


def _whole_batches(
    model: ModelSettings, settings: TrainSettings, found: Sequence[Lesson]
) -> tuple[tuple[Lesson, ...], list[Exercise]]:
    """A lesson for each prompt. The Learner would merge repeats, and so take other steps than Trainer."""
    book, lessons = Workbook(Lexicon(model), settings.max_tokens, model.max_output_tokens), list[Lesson]()
    for lesson in found:
        book.add([lesson], settings.loss)
        lessons += [lesson] * (len(book.exercises) > len(lessons))
    if not (count := len(lessons) - len(lessons) % settings.batch):
        raise UsageError(f"A batch takes {settings.batch} distinct lessons, not {len(lessons)}. Raise steps.")
    book = Workbook(Lexicon(model), settings.max_tokens, model.max_output_tokens)
    return tuple(lessons[:count]), book.add(lessons[:count], settings.loss).exercises


def _train_plainly(
    model: ModelSettings, settings: TrainSettings, order: Sequence[Exercise], start: Adapter, into: Adapter
) -> float:
    """The seconds that it takes. It is given tokens, in the Learner's order, and the Learner's rates."""
    torch.set_num_threads(model.threads or 1)
    module = peft.PeftModel.from_pretrained(plain_model(model), start.folder, is_trainable=True)
    weights = [each for each in module.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(weights, settings.rate, weight_decay=settings.weight_decay, fused=True)
    steps = len(order) // settings.batch
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: rate_share(step, steps, settings))
    arguments = transformers.TrainingArguments(
        output_dir=into.folder,
        per_device_train_batch_size=settings.batch,
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        max_grad_norm=settings.clip,
        use_cpu=True,
        remove_unused_columns=False,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(
        module, arguments, data_collator=_padded, train_dataset=order, optimizers=(optimizer, rates)
    )
    began = time.perf_counter()
    trainer.train()
    module.save_pretrained(into.folder, save_embedding_layers=False)
    return time.perf_counter() - began


def _padded(batch: Sequence[Exercise]) -> dict[str, torch.Tensor]:
    def rows(lists: Sequence[list[int]], filler: int) -> torch.Tensor:
        return torch.tensor([each + [filler] * (max(map(len, lists)) - len(each)) for each in lists])

    tokens = [(each.prompt + each.likeliest).tokens for each in batch]
    return {
        "input_ids": rows(tokens, 0),
        "attention_mask": rows([[1] * len(each) for each in tokens], 0),
        "labels": rows([[_UNTAUGHT] * len(each.prompt) + [*each.likeliest] for each in batch], _UNTAUGHT),
    }
