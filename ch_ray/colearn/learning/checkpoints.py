"""An update on disk: one file while it is under way, and an adapter's folder, whole or absent, at its end."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from ch_ray.colearn.learning.pupil import Pupil
from ch_ray.colearn.learning.receipts import BACKUP, OPTIMIZER, RECEIPT, digest_of, receipt
from ch_ray.colearn.learning.verdict import Marks
from ch_ray.colearn.lessons import Course, Practice, Update
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import open_folder
from ch_ray.models.adapters import CONFIG, RECORD, WEIGHTS, Record, prompt_of, public_name, read_record
from ch_ray.models.local.files import fingerprint
from ch_ray.values import Value

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")
_PROMPTS_KEPT = 8


class Progress(Value):
    format: int = 1
    work: str = ""
    before: Marks | None = None
    losses: tuple[float, ...] = ()
    rewards: tuple[float, ...] = ()
    tokens: int = 0
    seconds: float = 0.0


class Checkpoints:
    """Holds the optimiser, which begins as that of the work's start."""

    def __init__(self, pupil: Pupil, work: Course | Practice) -> None:
        self._pupil = pupil
        self._work = work
        self._digest = digest_of(work)
        self._folder = Path(work.into.folder)
        self._partial = Path(f"{self._folder}.partial")
        self._backup = open_folder(work.backup) if work.backup else None
        self.optimizer = torch.optim.AdamW(
            pupil.weights.values(), weight_decay=work.settings.weight_decay, fused=True
        )
        # GRPO's gradients have another scale than those that led to its start.
        if isinstance(work, Course) and work.start and (file := Path(work.start.folder, OPTIMIZER)).is_file():
            try:
                self._take_moments(load_file(file))
            except (OSError, SafetensorError) as error:
                raise UsageError(f"{file} cannot be read ({error}). Delete it to go on without it.") from None

    def resume(self) -> Progress | None:
        """Put weights and optimiser where this work was broken off, if it was."""
        if self._backup and not (self._partial / "state").exists() and (kept := self._backup.get(BACKUP)):
            open_folder(self._partial).put("state", kept)
        with suppress(OSError, SafetensorError, ValidationError):
            with safe_open(self._partial / "state", "pt") as file:
                progress = Progress.model_validate_json(file.metadata()["progress"])
            if progress.work == self._digest:
                self._pupil.take(tensors := load_file(self._partial / "state"))
                self._take_moments(tensors)
                return progress
        return None

    def save(self, progress: Progress) -> None:
        note = {"progress": progress.model_copy(update={"work": self._digest}).model_dump_json()}
        with self._writing():
            save_file(self._pupil.snapshot() | self._moments(), self._partial / "next", note)
            _sync(self._partial / "next")
            (self._partial / "next").replace(self._partial / "state")
        if self._backup:
            # A store that is out for a while must not end the training.
            with suppress(RunError):
                self._backup.put(BACKUP, (self._partial / "state").read_bytes())

    def finish(self, update: Update) -> None:
        with self._writing():
            (staged := self._partial / "adapter").mkdir(exist_ok=True)
            save_file(self._pupil.snapshot(), staged / WEIGHTS, {"format": "pt"})
            if isinstance(self._work, Course):
                save_file(self._moments(), staged / OPTIMIZER, {"format": "1"})
            (staged / CONFIG).write_text(json.dumps(self._pupil.config, indent=1) + "\n")
            (staged / RECORD).write_text(self._record().model_dump_json(indent=1) + "\n", "utf-8")
            (staged / RECEIPT).write_bytes(receipt(self._work, update))
            for file in staged.iterdir():
                # safetensors writes for the owner alone, and a server may be another user.
                shutil.copymode(staged / CONFIG, file)
                _sync(file)
            staged.rename(self._folder)
        shutil.rmtree(self._partial, ignore_errors=True)

    def _record(self) -> Record:
        earlier = read_record(self._work.start.folder) if self._work.start else None
        prompts = [
            *(earlier.prompts if earlier else ()),
            *(prompt_of(each.request) for each in self._work.lessons),
        ]
        return Record(
            base=public_name(self._pupil.model.name),
            fingerprint=fingerprint(self._pupil.network.folder),
            prompts=tuple(dict.fromkeys(reversed(prompts)))[:_PROMPTS_KEPT][::-1],
        )

    def _moments(self) -> dict[str, Tensor]:
        return {
            f"{name}/{kind}": moment.cpu()
            for name, weight in self._pupil.weights.items()
            for kind, moment in self.optimizer.state.get(weight, {}).items()
        }

    def _take_moments(self, tensors: Mapping[str, Tensor]) -> None:
        for name, weight in self._pupil.weights.items():
            if f"{name}/step" in tensors:
                self.optimizer.state[weight] = {
                    kind: tensors[f"{name}/{kind}"].to(weight.device, copy=True) for kind in _MOMENTS
                }

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self._partial.mkdir(parents=True, exist_ok=True)
            yield
        except (OSError, SafetensorError) as error:
            cause = getattr(error, "strerror", error)
            raise RunError(
                f"{self._folder} cannot be written: {cause}. Once it can, the same command continues."
            ) from None


def _sync(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
