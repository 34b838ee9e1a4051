"""One run in W&B. The only file that imports wandb, which it does once its environment is set."""

import os
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from html import escape
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ch_ray.errors import RunError
from ch_ray.harness.bundle import to_files
from ch_ray.harness.text import diffs, headline
from ch_ray.mirror.rows import Change, Row
from ch_ray.runner.wandb import WandbSettings
from ch_ray.values import JsonObject, shorten

SPARE_BYTES = 256 << 20
"""The last of a disk is left to the run."""

_INHERITED = (
    *("SERVICE", "RUN_ID", "RESUME", "FORK_FROM", "RESUME_FROM"),
    # Under a sweep's agent or W&B Launch, `wandb.init` drops the id, project and entity that it is given.
    *("SWEEP_ID", "SWEEP_PARAM_PATH", "LAUNCH"),
)
"""These would tie every run to the caller's own W&B run, if it has one."""


class Label(NamedTuple):
    name: str
    group: str | None
    condition: str | None = None
    cell: Mapping[str, str] = {}


def prepare(settings: WandbSettings) -> WandbSettings:
    """Import wandb, and return the settings with what the environment adds to them."""
    root = Path(settings.dir or os.environ.get("WANDB_DIR") or ".").expanduser().absolute()
    (root / "wandb").mkdir(parents=True, exist_ok=True)
    forbidden = os.environ.get("WANDB_MODE") in ("offline", "dryrun", "disabled")
    mode = "offline" if forbidden else settings.mode
    for name in _INHERITED:
        os.environ.pop(f"WANDB_{name}", None)
    os.environ.update(WANDB_MODE=mode, WANDB_DIR=str(root), WANDB_ERROR_REPORTING="false")
    # Offline artifacts wait in the first of these, and by default both are in the home directory.
    os.environ.setdefault("WANDB_DATA_DIR", str(root / "wandb"))
    os.environ.setdefault("WANDB_CACHE_DIR", str(root / "wandb" / "cache"))
    # Unless it is told its image, wandb asks Kubernetes for it with the pod's token, even offline.
    os.environ.setdefault("WANDB_DOCKER", "")
    try:
        import_module("wandb")
    except ImportError as error:
        raise RunError(f"wandb cannot be imported ({error}); `pip install wandb` installs it") from None
    entity = settings.entity or os.environ.get("WANDB_ENTITY")
    return settings.model_copy(update={"mode": mode, "dir": str(root), "entity": entity})


def discard(settings: WandbSettings, name: str, run_id: str) -> None:
    """Delete a run's offline folder of that name, if there is one."""
    for folder in Path(str(settings.dir), "wandb").glob(f"offline-run-*-{run_id}*"):
        if folder.name == name:
            shutil.rmtree(folder)


class Sink:
    def __init__(self, run_id: str, label: Label, settings: WandbSettings, config: JsonObject) -> None:
        import wandb

        self._settings = settings
        self._require_room()
        self._run = wandb.init(
            id=run_id,
            resume="allow",
            reinit="create_new",
            project=settings.project,
            entity=settings.entity,
            name=label.name[:128],
            group=label.group and label.group[:128],
            job_type=label.condition and label.condition[:64],
            settings=wandb.Settings(
                silent=True,
                console="off",
                finish_timeout=settings.wait_seconds,
                finish_timeout_raises=True,
                # W&B's Stop button would interrupt this process, and with it every run's mirror.
                stop_fn=lambda: None,
                # All these would describe the mirror's machine, and some ask a cloud's metadata address.
                x_disable_stats=True,
                x_disable_meta=True,
                x_disable_machine_info=True,
                x_save_requirements=False,
                sagemaker_disable=True,
                disable_git=True,
                save_code=False,
            ),
        )
        self._first = 0 if self._run.offline else self._run.step
        """The server may have rows from a mirror that died before it could say so."""
        self._summary: JsonObject = {}
        self._run.define_metric("presses")
        self._run.define_metric("*", step_metric="presses")
        self.configure(config | {f"sweep.{key}": value for key, value in label.cell.items()})

    @property
    def offline_folder(self) -> str | None:
        return Path(self._run.dir).parent.name if self._run.offline else None

    def configure(self, config: JsonObject) -> None:
        self._run.config.update(config, allow_val_change=True)  # type: ignore[no-untyped-call]

    def summarise(self, summary: JsonObject) -> None:
        if summary != self._summary:
            self._run.summary.update(summary)
            self._summary = summary

    def send(self, row: Row) -> None:
        import wandb

        if row.number < self._first:
            return
        self._require_room()
        values: dict[str, object] = dict(row.values)
        if row.frame:
            with tempfile.NamedTemporaryFile(suffix=".png", buffering=0) as file:
                file.write(row.frame)
                values["play/frame"] = wandb.Image(file.name, caption=row.caption)
                self._run.log(values, step=row.number, commit=True)
            return
        if row.change and self._settings.artifacts:
            self._keep(row.change)
        if row.change and row.change.version.number:
            values["harness/edit"] = wandb.Html(_page(row.change), inject=False, data_is_not_path=True)
        self._run.log(values, step=row.number, commit=True)

    def finish(self, *, failed: bool) -> None:
        self._run.finish(exit_code=int(failed))

    def _keep(self, change: Change) -> None:
        import wandb

        version = change.version
        artifact = wandb.Artifact(
            f"harness-{self._run.id}",
            type="harness",
            description=shorten(headline(change.before, version.edits), 500),
            metadata=version.model_dump(include={"number", "hash", "parent", "author", "step"}),
        )
        # One file, since a harness may have thousands of entries and as many versions.
        with tempfile.NamedTemporaryFile() as file:
            with zipfile.ZipFile(file, "w") as archive:
                for name, text in to_files(change.after, version.number).items():
                    archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
            file.flush()
            artifact.add_file(file.name, "harness.zip", skip_cache=True)
        self._run.log_artifact(artifact, aliases=["latest", f"version-{version.number}"])

    def _require_room(self) -> None:
        if shutil.disk_usage(str(self._settings.dir)).free < SPARE_BYTES:
            raise OSError(f"the disk of {self._settings.dir} has less than {SPARE_BYTES >> 20} MB free")


def _page(change: Change) -> str:
    version = change.version
    title = f"Version {version.number}, by the {version.author} at step {version.step}"
    lines = [version.reason, *(f"{edit.key}: {edit.reason}" for edit in version.edits if edit.reason)]
    reasons = "".join(f"<p>{escape(line)}</p>" for line in lines if line)
    changes = "\n\n".join(diffs(change.before, version.edits).values())
    return f'<meta charset="utf-8"><h3>{title}</h3>{reasons}<pre>{escape(changes)}</pre>'
