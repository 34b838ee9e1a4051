"""docs/settings.md, from the settings' classes. `python -m tests.settings_page` writes it."""

import ast
import inspect
import json
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

from ch_ray.colearn.settings import TrainingSettings
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import CONF, fields
from ch_ray.sweep.settings import SweepSettings
from ch_ray.trinity.settings import TrinitySettings

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
HEAD = """# Settings

Settings are Hydra overrides: `ch run model=gemini-flash limits.usd=1`. `null` unsets one, and a list is
written `[a,b]`. A value is taken as it is typed, so paths need no Hydra quoting. Three settings choose a
file of `conf/`, whose values replace the defaults below:

- `model`: {model}. The default is `tiny`, which also applies `conf/tuning/tiny.yaml`.
- `refiner.model`: the same choices. It has every `model.*` setting, as `refiner.model.*`. So do
  [`checks.reviewer` and `checks.judge`](refinement.md#a-second-opinion).
- `harness`: {harness}. The default is `continual`.

A local model costs nothing, so with no limit but `limits.usd` it stops after 40 steps, or 300 if it is
stateless. With no model, harness or game named, `ch run` and `ch sweep` play
[the student](colearning.md#the-student).
`sweep.*` and `experiment` are for [sweeps](sweeps.md) alone. `preset`, and all from `colearn.*` on, are for
[`ch colearn` and `ch warmup`](colearning.md). There `judge.model` and `teacher.model` are chosen and set as
`refiner.model` is; unset, they are Lantern's oracle. Those from `trinity.*` to `router.*` are for
[`ch trinity run`](trinity.md), whose three other models are chosen in the same way.

This page is written by `python -m tests.settings_page`.

| setting | default | meaning |
|---|---|---|
"""


def docstring(name):
    owner = SweepSettings if name.startswith("sweep.") else RunSettings
    owner = TrainingSettings if name.partition(".")[0] in TrainingSettings.model_fields else owner
    owner = TrinitySettings if name.partition(".")[0] in TrinitySettings.model_fields else owner
    *path, leaf = name.removeprefix("sweep.").split(".")
    for part in path:
        owner = owner.model_fields[part].annotation
        owner = next(iter(get_args(owner)), owner)
    owner = next(each for each in owner.__mro__ if leaf in vars(each).get("__annotations__", ()))
    assert issubclass(owner, BaseModel)
    for field, after in pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
        if isinstance(field, ast.AnnAssign) and field.target.id == leaf and isinstance(after, ast.Expr):
            return " ".join(after.value.value.split())
    return ""


def page():
    groups = {
        name: ", ".join(f"`{file.stem}`" for file in sorted(CONF.glob(f"{name}/*")))
        for name in ("model", "harness")
    }
    rows = []
    others = (*fields(SweepSettings, "sweep."), *fields(TrinitySettings), *fields(TrainingSettings))
    for name, field in [*fields(), *others]:
        if ".model." in name or name.startswith(("checks.reviewer.", "checks.judge.")):
            continue
        default = (
            "all"
            if name == "agent.tools"
            else json.dumps(None if field.is_required() else field.default).strip('"') or '""'
        )
        literal = next(
            (each for each in (field.annotation, *get_args(field.annotation)) if get_origin(each) is Literal),
            None,
        )
        choices = (
            f" One of {', '.join(f'`{each}`' for each in get_args(literal))}."
            if literal and name != "agent.tools"
            else ""
        )
        assert docstring(name), f"{name} has no docstring"
        rows.append(f"| `{name}` | `{default}` | {docstring(name)}{choices} |\n")
    return HEAD.format(**groups) + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
