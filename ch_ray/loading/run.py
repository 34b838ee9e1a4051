"""One run, for a script or a notebook."""

import io
from collections.abc import Iterator
from functools import cached_property

import pyarrow as pa
from PIL import Image

from ch_ray.errors import UsageError
from ch_ray.harness.value import Harness
from ch_ray.journal.events import Event, Observed
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.journal.segments import read_events
from ch_ray.journal.status import Status, read_status
from ch_ray.loading import tables
from ch_ray.runner.continuity import stored_settings
from ch_ray.runner.settings import RunSettings


class Run:
    """What `ch_ray.load` gives for a run."""

    def __init__(self, folder: Folder) -> None:
        self.dir: str = str(folder)
        self.status: Status = read_status(folder)
        """What `ch status --json` printed when it was loaded."""
        self._folder = folder

    def __repr__(self) -> str:
        status = self.status
        return (
            f"<Run {self.dir}: {status.state}, {len(status.milestones)} of {status.milestones_total} "
            f"milestones, {status.steps:,} steps, {status.presses:,} presses, ${status.usd:.2f}, harness "
            f"v{status.harness_version}>"
        )

    @cached_property
    def settings(self) -> RunSettings:
        """Those that it was last started with."""
        return stored_settings(self._ledger)

    @cached_property
    def steps(self) -> pa.Table:
        """A row for each of the steps that `status` counts, with the columns of `steps/`."""
        return tables.steps(self._folder, self.status.steps)

    @cached_property
    def edits(self) -> pa.Table:
        """A row for each entry that a version added, updated or deleted. Version 0 is the starting bundle."""
        return tables.edits(self._ledger.lineage)

    @cached_property
    def milestones(self) -> pa.Table:
        """The `name`, `step` and `presses` of each that it reached."""
        return pa.Table.from_pylist([each.model_dump() for each in self.status.milestones], tables.MILESTONES)

    def harness(self, version: int | None = None) -> Harness:
        """By default the latest. Its parts are `prompt`, `skills`, `subagents`, `memories` and `modules`."""
        lineage = self._ledger.lineage
        if version is not None and not 0 <= version <= lineage.number:
            raise UsageError(f"{self.dir} has no harness version {version}: it has 0 to {lineage.number}.")
        return lineage.at(lineage.number if version is None else version)

    def frame(self, step: int) -> Image.Image:
        """The screen as that step began. It reads the journal up to there: for many, use `events`."""
        last = 0
        for event in self.events():
            if isinstance(event, Observed) and (last := event.step) == step:
                if event.frame is None:
                    raise UsageError(f"Step {step} of {self.dir} has no frame. Its text is in `steps`.")
                return Image.open(io.BytesIO(event.frame))
        raise UsageError(f"{self.dir} has no step {step}: it has {f'1 to {last}' if last else 'none'}.")

    def events(self) -> Iterator[Event]:
        """The whole journal as it is now, in order, and with little of it in memory."""
        return read_events(self._folder)

    @cached_property
    def _ledger(self) -> Ledger:
        return read_run(self._folder)
