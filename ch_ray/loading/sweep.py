"""A sweep, for a script or a notebook."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import pyarrow as pa

from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import Member, Roster, SweepStatus, member_folder, read_sweep_status
from ch_ray.journal.table import SCHEMA
from ch_ray.loading import tables
from ch_ray.loading.run import Run
from ch_ray.values import nearest

_FIGURES = {"steps", "presses", "usd", "seconds", "harness_version", "hand_edited"}


class Sweep(Mapping[str, Run]):
    """What `ch_ray.load` gives for a sweep: its runs that have begun, by name.

    Each table has the run's name as `run`, its `condition`, and as text each setting that the sweep varies.
    """

    def __init__(self, folder: Folder, roster: Roster) -> None:
        self.dir: str = str(folder)
        self.status: SweepStatus = read_sweep_status(folder, roster)
        """What `ch status --json` printed when it was loaded."""
        self._members = roster.members
        self._varied = dict.fromkeys(key for member in roster.members for key in member.cell)
        folders = {member.name: member_folder(folder, member.name) for member in roster.members}
        self._begun = {name: each for name, each in folders.items() if each.list("journal")}

    def __repr__(self) -> str:
        states = Counter(row["state"] for row in self.runs.to_pylist())
        tally = ", ".join(f"{count} {state}" for state, count in states.items())
        varied = ", ".join(self._varied) or "nothing"
        return f"<Sweep {self.dir}: {tally}, ${self.status.usd:.2f}; varies {varied}>"

    def __getitem__(self, name: str) -> Run:
        """Loads it anew, so that going through a large sweep holds one run at a time."""
        if name not in self._begun:
            raise KeyError(f"{self.dir} has no run {name} that has begun.{nearest(str(name), self._begun)}")
        return Run(self._begun[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._begun)

    def __len__(self) -> int:
        return len(self._begun)

    @cached_property
    def runs(self) -> pa.Table:
        """A row for each. One that has not begun has nulls, so that it stays out of an average."""
        rows, scored = [], any(run.score is not None for run in self.status.runs)
        columns = _FIGURES | {"score", "completed"} if scored else _FIGURES
        for member, run in zip(self._members, self.status.runs, strict=True):
            figures = {"milestones": len(run.milestones), **run.model_dump(include=columns)}
            known = figures if member.name in self._begun else dict.fromkeys(figures)
            state = run.state if member.name in self._begun or run.state == "failed" else "not begun"
            rows.append({**self._labels(member), "state": state, "reason": run.reason, **known})
        return pa.Table.from_pylist(rows)

    @cached_property
    def steps(self) -> pa.Table:
        """Every run's, with all their text in memory."""
        return self._joined(lambda run: run.steps, SCHEMA)

    @cached_property
    def edits(self) -> pa.Table:
        """Every run's. Runs that shared a harness each have all its versions."""
        return self._joined(lambda run: run.edits, tables.EDITS)

    @cached_property
    def milestones(self) -> pa.Table:
        """Every run's."""
        return self._joined(lambda run: run.milestones, tables.MILESTONES)

    def _labels(self, member: Member) -> dict[str, str | None]:
        varied = {key: member.cell.get(key) for key in self._varied}
        return {"run": member.name, "condition": member.condition, **varied}

    def _joined(self, table: Callable[[Run], pa.Table], schema: pa.Schema) -> pa.Table:
        parts = []
        for member in self._members:
            part = table(self[member.name]) if member.name in self._begun else schema.empty_table()
            for at, (name, value) in enumerate(self._labels(member).items()):
                part = part.add_column(at, name, pa.repeat(pa.scalar(value, pa.string()), len(part)))
            parts.append(part)
        return pa.concat_tables(parts) if parts else schema.empty_table()
