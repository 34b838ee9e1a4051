"""From `key=value` overrides to typed settings. The only importer of Hydra."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import cache, reduce
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from ch_ray.errors import UsageError
from ch_ray.runner.settings import RunSettings
from ch_ray.values import explain, nearest, shorten

M = TypeVar("M", bound=BaseModel)

_HERE = Path(__file__).parent
CONF = _HERE / "conf" if (_HERE / "conf").is_dir() else _HERE.parent / "conf"
"""A wheel has the checkout's conf/ inside the package."""

OTHER_MODELS = ("refiner.model", "checks.reviewer", "checks.judge")
"""Each is a `model=` choice, or else the agent's model with the settings given under it."""
_GROUPS = {"model": "model", "harness": "harness", **dict.fromkeys(OTHER_MODELS, "model")}
_NO_OTHER_MODEL = [(key, "null") for key in OTHER_MODELS]
_DEMO_STEPS = 40
_STATELESS_DEMO_STEPS = 300
"""With no conversation to read, a step is many times cheaper."""


def fields(model: type[BaseModel] = RunSettings, prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every setting, by its dotted name."""
    for name, field in model.model_fields.items():
        options = (field.annotation, *get_args(field.annotation))
        inner = [
            each
            for each in options
            if get_origin(each) is None and isinstance(each, type) and issubclass(each, BaseModel)
        ]
        yield from fields(inner[0], f"{prefix}{name}.") if inner else [(prefix + name, field)]


@cache
def known_fields() -> Mapping[str, FieldInfo]:
    return dict(fields())


def read_settings(overrides: Sequence[str]) -> RunSettings:
    """Raises `UsageError`, in one line, for any mistake."""
    given = {
        key: value
        for key, value in dict(map(split, overrides)).items()
        if (key, value) not in _NO_OTHER_MODEL
    }
    # Hydra takes tens of milliseconds, so it composes only the presets, which a sweep has few of.
    tree = deepcopy(_compose(tuple(_choice(key, value) for key, value in given.items() if key in _GROUPS)))
    for key in (key for key in given if key not in _GROUPS):
        _put(tree, key, _leaf(key, given[key], known_fields(), _GROUPS))
    for group, name in (key.split(".") for key in OTHER_MODELS if key not in given):
        if own := tree.get(group, {}).get(name):
            price = tree["model"].get("price", {}) | own.get("price", {})
            tree[group][name] = tree["model"] | own | {"price": price}
    settings = _validated(RunSettings, tree)
    if (
        settings.player == "model"
        and settings.model.provider == "local"
        and settings.task in (None, "hanoi")
        and not any(key.startswith("limits.") and key != "limits.usd" for key in given)
    ):
        # It costs nothing, so the limit on spending would never end it.
        steps = _STATELESS_DEMO_STEPS if settings.agent.stateless else _DEMO_STEPS
        return settings.model_copy(update={"limits": settings.limits.model_copy(update={"steps": steps})})
    return settings


def take_settings(shape: type[M], given: dict[str, str], models: Sequence[str] = ()) -> M:
    """Takes a job's own out of `given`, and leaves its runs'. `models` have the choices of `model`."""
    known, tree = dict(fields(shape)), dict[str, Any]()
    own = {key: given.pop(key) for key in list(given) if key.partition(".")[0] in shape.model_fields}
    for key, value in sorted(own.items(), key=lambda pair: pair[0] not in models):
        if key in models:
            leaf = None if value == "null" else deepcopy(_compose((_choice("model", value, key),))["model"])
        else:
            leaf = _leaf(key, value, known, models)
        if leaf is not None or key not in models:
            _put(tree, key, leaf)
    return _validated(shape, tree)


def _validated(shape: type[M], tree: dict[str, Any]) -> M:
    try:
        return shape.model_validate(tree)
    except ValidationError as error:
        raise UsageError(f"{explain(error)}.") from None


def _put(tree: dict[str, Any], key: str, leaf: object) -> None:
    *path, name = key.split(".")
    reduce(lambda branch, part: branch.setdefault(part, {}), path, tree)[name] = leaf


def split(override: str) -> tuple[str, str]:
    key, equals, value = override.partition("=")
    if not equals:
        raise UsageError(
            f"{shorten(override, 60)!r} is not a setting. Write key=value, such as limits.steps=100."
        )
    if not value.isprintable():
        raise UsageError(f"{key}={shorten(ascii(value), 60)} holds a character that cannot be printed.")
    return key.strip().lstrip("+"), value


@cache
def _choice(key: str, value: str, typed: str = "") -> str:
    group = _GROUPS[key]
    choices = sorted(file.stem for file in (CONF / group).glob("*.yaml"))
    if value not in choices:
        raise UsageError(
            f"{typed or key}={value} is unknown.{nearest(value, choices)} Choose from: {', '.join(choices)}."
        )
    return f"{key}={value}" if key == group else f"+{group}@{key}={value}"


def _leaf(
    key: str, value: str, known: Mapping[str, FieldInfo], groups: Iterable[str]
) -> str | list[str] | None:
    if key == "experiment" or key.startswith("sweep."):
        raise UsageError(f"{shorten(key, 60)} is not a setting of one run. Give it to `ch sweep`.")
    if key not in known:
        inside = [name for name in known if name.startswith(f"{key}.") or name.endswith(f".{key}")]
        inside.sort(key=lambda name: name.count("."))
        hint = f" Did you mean {' or '.join(inside[:4])}?" if inside else nearest(key, [*known, *groups])
        raise UsageError(f"{shorten(key, 60)} is not a setting.{hint}")
    if value == "null":
        return None
    if get_origin(known[key].annotation) is tuple:
        items = (item.strip() for item in value.strip("[]").split(","))
        return [_unquoted(item) for item in items if item]
    return _unquoted(value)


def _unquoted(value: str) -> str:
    """Text is taken as it is, with its spaces, accents and commas. The field's type converts it."""
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value


@cache
def _compose(overrides: tuple[str, ...]) -> dict[Any, Any]:
    # A caller may have a Hydra of its own, which `initialize` puts back afterwards only if it is set aside.
    outer = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with initialize_config_dir(str(CONF), version_base="1.3"):
            tree = OmegaConf.to_container(compose("run", list(overrides)), resolve=False)
    except (HydraException, OmegaConfBaseException) as error:
        raise UsageError(
            f"The settings cannot be read: {shorten(str(error.__cause__ or error), 200)}"
        ) from None
    finally:
        GlobalHydra.instance().hydra = outer
    assert isinstance(tree, dict)
    return tree
