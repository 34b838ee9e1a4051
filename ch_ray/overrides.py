"""`key=value` overrides from elsewhere than a command line: a YAML file, or the settings of a run."""

import json
from collections.abc import Iterator
from pathlib import Path

import yaml

from ch_ray.envs.files import read_file
from ch_ray.errors import UsageError
from ch_ray.runner.continuity import flatten
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import CONF, read_settings, split
from ch_ray.values import Json, nearest, shorten

_DEEPEST = 6


def read_config(name: str, setting: str = "--config") -> list[str]:
    """Keys may be nested or dotted. A value is the text that was typed, as on a command line."""
    data, subject = read_file(setting, name), f"{setting}={name}"
    try:
        # JSON's rule serves YAML too: the byte-order mark, or else where the zero bytes are.
        root = yaml.compose(data.decode(json.detect_encoding(data)), yaml.SafeLoader)
        if not isinstance(root, yaml.MappingNode | None):
            raise ValueError("it must be lines of `setting: value`, such as `limits.steps: 100`")
        found: dict[str, str] = {}
        for key, node in _leaves(root, "") if root else ():
            if key in found:
                raise ValueError(f"line {node.start_mark.line + 1} sets {shorten(key, 60)} a second time")
            found[key] = _typed(node)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise UsageError(f"{subject} is not UTF-8 or UTF-16 text at line {line}. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{subject} is not YAML at line {line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UsageError(f"{subject} cannot be read: {shorten(str(error), 200)}.") from None
    return [f"{key}={value}" for key, value in found.items()]


def shipped_files(setting: str) -> list[str]:
    return sorted(file.stem for file in CONF.glob(f"{setting}/*.yaml"))


def take_file(given: dict[str, str], setting: str) -> dict[str, str]:
    """Takes `experiment` or `preset` out of `given`, and gives the settings in the file that it names."""
    if (name := given.pop(setting, None)) is None:
        return {}
    if name in (names := shipped_files(setting)):
        name = str(CONF / setting / f"{name}.yaml")
    elif Path(name).suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(
            f"{setting}={shorten(name, 60)} is unknown.{nearest(name, names)} "
            f"Give a YAML file, or one of: {', '.join(names)}."
        )
    return dict(map(split, read_config(name, setting)))


def _leaves(mapping: yaml.MappingNode, prefix: str) -> Iterator[tuple[str, yaml.Node]]:
    for key, value in mapping.value:
        if not isinstance(key, yaml.ScalarNode) or prefix.count(".") > _DEEPEST:
            raise ValueError(f"line {key.start_mark.line + 1} does not name a setting")
        if isinstance(value, yaml.MappingNode):
            yield from _leaves(value, f"{prefix}{key.value.strip()}.")
        else:
            yield prefix + key.value.strip(), value


def _typed(node: yaml.Node) -> str:
    if isinstance(node, yaml.ScalarNode):
        # YAML reads this as null, which would silently lift a limit on spending.
        if not node.value and node.tag.endswith(":null"):
            raise ValueError(f"line {node.start_mark.line + 1} has no value; write one, or null to unset it")
        return "null" if node.tag.endswith(":null") else str(node.value).strip()
    if not all(isinstance(item, yaml.ScalarNode) for item in node.value):
        raise ValueError(f"the list at line {node.start_mark.line + 1} must hold plain words")
    return f"[{','.join(item.value for item in node.value)}]"


def overrides_of(settings: RunSettings) -> dict[str, str]:
    """What to type to get these settings: their presets, and whatever differs from those."""
    models = {file.stem: yaml.safe_load(file.read_bytes()) for file in sorted(CONF.glob("model/*.yaml"))}
    model = next(
        (stem for stem, preset in models.items() if preset.get("name") == settings.model.name), "local"
    )
    known = (CONF / "harness" / f"{settings.harness.name}.yaml") in CONF.glob("harness/*.yaml")
    presets = {"model": model, "harness": settings.harness.name if known else "continual"}
    ours = dict(flatten(settings.model_dump(mode="json")))
    base = read_settings([f"{key}={value}" for key, value in presets.items()])
    theirs = dict(flatten(base.model_dump(mode="json")))
    own = {
        key: _text(value)
        for key, value in ours.items()
        # Any one limit takes away the default limit on steps, so they are all spelt out.
        if key not in theirs or value != theirs[key] or key.startswith("limits.")
    }
    return presets | own


def _text(value: Json) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(str, value))}]"
    return f"'{value}'" if isinstance(value, str) else json.dumps(value)
