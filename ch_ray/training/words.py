"""From a command's words and a preset to the settings of a student's training."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ch_ray.colearn.settings import TrainingSettings
from ch_ray.errors import UsageError
from ch_ray.models.vllm.checks import as_student
from ch_ray.overrides import take_file
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import split, take_settings
from ch_ray.sweep.grid import Grid, read_grid

_STAFF = ("judge.model", "teacher.model")
_MAY_VARY = ("seed", "world", "state")
_LEAST_CONTEXT = 256
_NOT_HERE = {
    "limits.steps": "a run plays colearn.steps in each of colearn.iterations",
    "player": "the student plays, or the oracle with colearn.offline=true",
    "experiment": "give preset= instead",
}


class Training(NamedTuple):
    settings: TrainingSettings
    grid: Grid
    """A run for each lane."""

    @property
    def student(self) -> RunSettings:
        return self.grid.runs[0].settings


def read_training(words: Sequence[str]) -> Training:
    """A preset's settings come first, wherever it is named. Raises `UsageError` for any mistake."""
    given = _with_preset(dict(map(split, words)))
    if given.get("teacher.model") == "student":
        given |= {"teacher.model": "null", "teacher.student": "true"}
    given |= {key: "null" for key in _STAFF if given.get(key) == "oracle"}
    settings = take_settings(TrainingSettings, given, _STAFF)
    if settings.teacher.student and settings.teacher.model:
        raise UsageError(
            "teacher.student=true makes the student its own teacher, and teacher.model is set too. "
            "Give only one; teacher.model=student also replaces a preset's teacher."
        )
    if key := next((key for key in given if key in _NOT_HERE), None):
        raise UsageError(f"{key} is not a setting of training: {_NOT_HERE[key]}.")
    loop = settings.colearn
    given |= {"limits.steps": str(loop.steps * loop.iterations)} | (
        {"player": "oracle"} if loop.offline else {}
    )
    grid = read_grid([f"{key}={value}" for key, value in given.items()])
    if key := next((key for key in grid.varied if key not in _MAY_VARY), None):
        raise UsageError(
            f"{key} takes one value here. Only seed, world and state may differ between the runs."
        )
    students = len(grid.runs) if loop.students == "each" else 1
    grid = grid._replace(
        runs=[replace(run, settings=_bounded(run.settings, settings, students)) for run in grid.runs]
    )
    if settings.teacher.student:
        model = grid.runs[0].settings.model.model_copy(update={"adapter": None})
        settings = settings.model_copy(
            update={"teacher": settings.teacher.model_copy(update={"model": model})}
        )
    return Training(settings, grid)


def warmup_words(typed: Sequence[str]) -> list[str]:
    """Those of `ch warmup`, as the settings of a training with no iterations."""
    # A sweep's runs may have `=` in their names, and no setting has `/` in its.
    runs = [word for word in typed if "=" not in word or "/" in word.partition("=")[0]]
    words = [word for word in typed if word not in runs]
    if runs and any(word.startswith("warmup.runs=") for word in words):
        raise UsageError(f"{runs[0]} and warmup.runs= both name runs. Give them all in one way.")
    named = [f"warmup.runs={json.dumps(runs, ensure_ascii=False)}"] if runs else []
    return [*words, *named, "colearn.iterations=0", "colearn.warm_up=true"]


def _with_preset(given: dict[str, str]) -> dict[str, str]:
    preset = take_file(given, "preset")
    # A model that is chosen brings all its own settings.
    chosen = [f"{key}." for key in ("model", *_STAFF) if given.get(key, preset.get(key)) != preset.get(key)]
    chosen += ["shape."] if "model." in chosen or "model.name" in given else []
    return {key: value for key, value in preset.items() if not key.startswith(tuple(chosen))} | given


def _bounded(run: RunSettings, settings: TrainingSettings, students: int) -> RunSettings:
    """The student is never sent more than can be trained on, so no lesson is cut afterwards."""
    model, length = run.model, settings.train.max_tokens
    if not (model.provider == "local" or (model.provider == "openai" and model.self_hosted)):
        raise UsageError(f"{model.name} has no weights to train. The student is model=tiny, local or vllm.")
    window = min(model.window_tokens or length, length)
    if model.max_output_tokens >= window:
        raise UsageError(
            f"model.max_output_tokens={model.max_output_tokens} leaves no room for a prompt in the {window} "
            "tokens that are trained on. Lower it, or raise train.max_tokens."
        )
    # A conversation is compacted once it has passed this size, so there must be room for one more step.
    context = min(model.context_tokens, max((window - model.max_output_tokens) * 2 // 3, _LEAST_CONTEXT))
    model = model.model_copy(update={"window_tokens": window, "context_tokens": context})
    return run.model_copy(update={"model": as_student(model, settings.lora.rank, students)})
