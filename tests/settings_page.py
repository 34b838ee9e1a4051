"""docs/settings.md, from the settings' classes. `python -m tests.settings_page` writes it."""

import ast
import inspect
import json
from itertools import groupby, pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import create_model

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
"""
TABLE = "| setting | default | meaning |\n|---|---|---|\n"
OWNERS = (RunSettings, create_model("Sweep", sweep=SweepSettings), TrinitySettings, TrainingSettings)


def owner_of(name):
    """The class that has this setting."""
    *path, _ = parts = name.split(".")
    owner = next(each for each in OWNERS if parts[0] in each.model_fields)
    for part in path:
        owner = owner.model_fields[part].annotation
        owner = next(iter(get_args(owner)), owner)
    return owner


def docstring(name):
    leaf = name.rpartition(".")[2]
    owner = next(each for each in owner_of(name).__mro__ if leaf in vars(each).get("__annotations__", ()))
    for field, after in pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
        if isinstance(field, ast.AnnAssign) and field.target.id == leaf and isinstance(after, ast.Expr):
            return " ".join(after.value.value.split())
    raise AssertionError(f"{name} has no docstring")


def choices(annotation):
    """Nothing for a setting that also takes other values, such as a path."""
    options = [each for each in get_args(annotation) if each not in (type(None), ...)]
    if get_origin(annotation) is Literal:
        return f" One of {', '.join(f'`{each}`' for each in options)}."
    inner = choices(options[0]) if len(options) == 1 else ""
    return inner.replace("One of", "Any of") if get_origin(annotation) is tuple else inner


def row(name, field):
    default = json.dumps(None if field.is_required() else field.default).strip('"') or '""'
    default = "all" if name == "agent.tools" else default
    return f"| `{name}` | `{default}` | {docstring(name)}{choices(field.annotation)} |\n"


def section(group, settings):
    about = owner_of(next(iter(settings))).__doc__
    text = f"\n## {group or 'The run'}\n\n" + (f"{about}\n\n" if about else "") + TABLE
    for prefix, names in groupby(settings, lambda name: name.rpartition(".")[0]):
        names = list(names)
        if prefix != group and (about := owner_of(names[0]).__doc__):
            text += f"| `{prefix}.*` | | {about} |\n"
        text += "".join(row(name, settings[name]) for name in names)
    return text


def page():
    files = {
        name: ", ".join(f"`{file.stem}`" for file in sorted(CONF.glob(f"{name}/*")))
        for name in ("model", "harness")
    }
    groups = {}
    for name, field in (each for owner in OWNERS for each in fields(owner)):
        if ".model." not in name and not name.startswith(("checks.reviewer.", "checks.judge.")):
            groups.setdefault(name.partition(".")[0] if "." in name else "", {})[name] = field
    return HEAD.format(**files) + "".join(section(*each) for each in groups.items())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
