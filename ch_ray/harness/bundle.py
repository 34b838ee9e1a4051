"""A harness as files to read, edit and keep in git: a manifest, `prompt.md`, and one for each entry."""

import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import yaml
from pydantic import ConfigDict, ValidationError

from ch_ray.errors import UsageError
from ch_ray.harness import authors
from ch_ray.harness.edits import Edit, Key
from ch_ray.harness.entries import PLURALS, SCRIPTS, Entry, Kind, Prompt
from ch_ray.harness.files import decode, read_files
from ch_ray.harness.settings import HarnessSettings
from ch_ray.harness.text import from_text, to_text
from ch_ray.harness.value import Harness
from ch_ray.values import Value, explain

FORMAT = 1
_MANIFEST = "manifest.yaml"


class Manifest(Value):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    format: int
    version: int | None = None
    hash: str | None = None
    """With `version`, what it was exported from. An edit by hand is the difference from that."""
    prompt_is_pinned: bool = False


class Bundle(NamedTuple):
    harness: Harness
    manifest: Manifest = Manifest(format=FORMAT)
    notes: tuple[str, ...] = ()
    """What was repaired or left out."""


def read_bundle(path: Path, limits: HarnessSettings | None = None) -> Bundle:
    """Ours or the authors', as a folder or zipped. Runs nothing. A `UsageError` names the file at fault."""
    files = read_files(path, (limits or HarnessSettings()).bundle_mb)
    if _MANIFEST in files:
        return _from_files(path, files)
    if not any(name in files for name in authors.STORES):
        raise UsageError(
            f"{path} is not a bundle: it has no {_MANIFEST}, nor any of {', '.join(authors.STORES)}."
        )
    harness, notes = authors.from_files(path, files)
    return Bundle(harness, notes=notes)


def to_files(harness: Harness, version: int | None = None) -> dict[str, str]:
    manifest = Manifest(
        format=FORMAT, version=version, hash=harness.hash, prompt_is_pinned=harness.prompt_is_pinned
    )
    files = {_MANIFEST: yaml.safe_dump(manifest.model_dump(exclude_defaults=True), sort_keys=False)}
    files["prompt.md"] = harness.prompt
    for entry in harness:
        if not isinstance(entry, Prompt):
            file = file_of(Key(entry.kind, entry.id))
            # Where the file's name is the id, copying or renaming the file does what it seems to.
            files[file] = to_text(entry, with_id=PurePosixPath(file).stem != entry.id)
    return files


def file_of(key: Key) -> str:
    """A name that is safe, and its own, on every file system."""
    if key.kind == "prompt":
        return "prompt.md"
    stem = re.sub(r"[^a-z0-9_]", "_", key.id.lower())
    if stem != key.id or re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", stem):
        stem += f"-{sha256(key.id.encode()).hexdigest()[:8]}"
    return f"{PLURALS[key.kind]}/{stem}{_suffix(key.kind)}"


def _suffix(kind: Kind) -> str:
    return ".py" if kind in SCRIPTS else ".md"


def _from_files(path: Path, files: Mapping[str, bytes]) -> Bundle:
    manifest, folders = _manifest(path / _MANIFEST, files[_MANIFEST]), {v: k for k, v in PLURALS.items()}
    if "prompt.md" not in files:
        raise UsageError(f"{path} has no prompt.md.")
    prompt = _entry("prompt", path / "prompt.md", files["prompt.md"])
    assert isinstance(prompt, Prompt)
    edits = [Edit.put(prompt.model_copy(update={"pinned": manifest.prompt_is_pinned}))]
    named: dict[Key, str] = {}
    for name, data in files.items():
        if kind := folders.get(name.rpartition("/")[0]):
            if not name.endswith(_suffix(kind)):
                raise UsageError(f"{path / name} would be left out: a {kind}'s file ends in {_suffix(kind)}.")
            edits.append(Edit.put(_entry(kind, path / name, data)))
            if (first := named.setdefault(edits[-1].key, name)) != name:
                raise UsageError(f"{path / name} and {first} have the same id. Change one.")
    return Bundle(Harness().apply(edits), manifest)


def _manifest(file: Path, data: bytes) -> Manifest:
    try:
        manifest = Manifest.model_validate(yaml.safe_load(decode(data)))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else " ".join(str(error).split())
        raise UsageError(f"{file} should say `format: {FORMAT}`, and cannot be read: {cause}.") from None
    if manifest.format > FORMAT:
        raise UsageError(f"{file} has format {manifest.format}, and this ch_ray reads {FORMAT}. Upgrade it.")
    return manifest


def _entry(kind: Kind, file: Path, data: bytes) -> Entry:
    try:
        return from_text(kind, file.stem, decode(data))
    except ValueError as error:
        raise UsageError(
            f"{file}: {explain(error) if isinstance(error, ValidationError) else error}."
        ) from None
