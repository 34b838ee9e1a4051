"""The local backend's decisions a second, against transformers' `generate` on the prompts of a real run."""

import asyncio
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from typing import Any, NamedTuple

import peft
import torch
import transformers

from ch_ray.errors import RunError, UsageError
from ch_ray.journal.events import Replied
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.ledger import Ledger
from ch_ray.journal.segments import read_events
from ch_ray.launch import check, launch, make_folder
from ch_ray.models.adapters import locate_adapter
from ch_ray.models.catalog import open_model
from ch_ray.models.local.files import fetch_files
from ch_ray.models.local.lexicon import Lexicon
from ch_ray.models.local.spelling import reply_text
from ch_ray.models.protocol import Request, Usage, User
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import read_settings
from ch_ray.student import or_the_student
from ch_ray.values import Value

ALIKE = ("model.device=cpu", "model.cpu_bf16=false", "model.vision=false", "cluster=inline")
"""What the baselines can match: text, in fp32 on a CPU."""


class LocalResult(Value):
    ratio: float
    """Over the prompts that had not come before, so that no remembered logits count."""
    decisions_a_second: float
    baseline_decisions_a_second: float
    new_prompts: int
    ratio_with_repeats: float
    """Over all the run's steps."""
    steps: int
    prompt_tokens: int
    """The mean, of the new prompts. So are the next two."""
    cached_tokens: int
    reply_tokens: float
    distinct_replies: int
    failures: tuple[str, ...]
    """The steps at which the two replied differently."""


class _Decision(NamedTuple):
    seconds: float
    baseline_seconds: float
    usage: Usage
    text: str
    baseline_text: str


def bench_local(steps: int = 100, threads: int = 1, settings: str = "") -> LocalResult:
    """Plays what `ch run` does, then asks its prompts again. `settings` are the run's, with spaces."""
    if steps < 1 or threads < 1:
        raise UsageError(f"steps={steps} threads={threads} cannot be run: each is at least 1.")
    words = [*or_the_student(settings.split()), *ALIKE, f"model.threads={threads}", f"limits.steps={steps}"]
    run = read_settings(words)
    if run.model.provider != "local" or run.player != "model":
        raise UsageError("This measures a local model as it plays. Give settings=model=tiny, or none.")
    with tempfile.TemporaryDirectory() as scratch:
        requests = list(_requests(play(run, f"{scratch}/run")))
    return asyncio.run(compare(run.model, requests))


def play(run: RunSettings, out: str) -> Folder:
    run = run.model_copy(update={"out": out})
    check(run)
    status = launch(run, make_folder(run), lambda _: None)
    if status.state != "finished" or not status.steps:
        raise RunError(f"The run that gives the prompts ended after {status.steps} steps: {status.reason}")
    return open_folder(out)


def _requests(folder: Folder) -> Iterator[Request]:
    ledger = Ledger()
    for event in read_events(folder):
        if isinstance(event, Replied) and event.role == "agent":
            yield ledger.conversation.request(seed=0, must_call=True)
        ledger.apply(event)


async def compare(settings: ModelSettings, requests: Sequence[Request]) -> LocalResult:
    """Both are greedy, and must agree. They take turns, so a change in the machine's pace falls on both."""
    settings = settings.model_copy(update={"temperature": 0})
    every, new = list[_Decision](), dict[str, _Decision]()
    async with AsyncExitStack() as stack:
        stack.push_async_callback((model := open_model(settings)).close)
        plain = _Plain(settings)
        # The adapter is loaded with the first request.
        first = requests[0].model_copy(update={"system": "", "messages": (User(text="Ready?"),)})
        plain.write(first, (await model.reply(first)).usage.output)
        for request in requests:
            began = time.perf_counter()
            reply = await model.reply(request)
            between = time.perf_counter()
            text = plain.write(request, reply.usage.output)
            seconds = between - began, time.perf_counter() - between
            every.append(_Decision(*seconds, reply.usage, reply_text(reply.message), text))
            new.setdefault(request.model_dump_json(), every[-1])
    return _result(list(new.values()), every)


class _Plain:
    """transformers as its manual has it, with the adapter merged so that it costs nothing to run."""

    def __init__(self, settings: ModelSettings) -> None:
        torch.set_num_threads(settings.threads or 1)
        self._lexicon = Lexicon(settings)
        self._module = plain_model(settings)
        if settings.adapter:
            worn = peft.PeftModel.from_pretrained(self._module, locate_adapter(settings.adapter))
            self._module = worn.merge_and_unload()

    @torch.inference_mode()
    def write(self, request: Request, most: int) -> str:
        """`most` is the length of our own reply, so it need not even write an end token."""
        prompt, end = torch.tensor([self._lexicon.renderer.prompt(request)]), self._lexicon.renderer.end_token
        written = self._module.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=max(most, 1),
            eos_token_id=end,
            pad_token_id=end,
            do_sample=False,
        )[0, prompt.shape[1] :].tolist()
        return self._lexicon.vocabulary.decode_str(written)


def plain_model(settings: ModelSettings) -> Any:  # noqa: ANN401
    return transformers.AutoModelForCausalLM.from_pretrained(fetch_files(settings.name), dtype=torch.float32)


def _result(new: Sequence[_Decision], every: Sequence[_Decision]) -> LocalResult:
    def ratio(decisions: Sequence[_Decision]) -> float:
        return sum(each.baseline_seconds for each in decisions) / sum(each.seconds for each in decisions)

    count, usage = len(new), sum((each.usage for each in new), Usage())
    return LocalResult(
        ratio=round(ratio(new), 2),
        decisions_a_second=round(count / sum(each.seconds for each in new), 2),
        baseline_decisions_a_second=round(count / sum(each.baseline_seconds for each in new), 2),
        new_prompts=count,
        ratio_with_repeats=round(ratio(every), 2),
        steps=len(every),
        prompt_tokens=round(usage.input / count),
        cached_tokens=round(usage.cached / count),
        reply_tokens=round(usage.output / count, 1),
        distinct_replies=len({each.text for each in new}),
        failures=tuple(
            f"at step {step}, {each.text!r} is not generate's {each.baseline_text!r}"
            for step, each in enumerate(every, 1)
            if each.text != each.baseline_text
        ),
    )
