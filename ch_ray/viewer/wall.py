"""A sweep at a glance. It is asked for all day, so it reads no journal where a status will do."""

from functools import partial

from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import (
    Member,
    Roster,
    SweepStatus,
    member_folder,
    member_statuses,
    read_sweep_status,
    sum_up,
)
from ch_ray.journal.status import Status, is_running, stored_status
from ch_ray.journal.training import CHARTER
from ch_ray.values import Value
from ch_ray.viewer.reading import map_reads
from ch_ray.viewer.timeline import KILLED


class Label(Value):
    name: str
    cell: dict[str, str]
    condition: str


class Wall(Value):
    members: tuple[Label, ...]
    status: SweepStatus


def read_wall(folder: Folder, roster: Roster) -> Wall:
    labels = (Label(name=each.name, cell=each.cell, condition=each.condition) for each in roster.members)
    return Wall(members=tuple(labels), status=_status(folder, roster))


def _status(folder: Folder, roster: Roster) -> SweepStatus:
    if is_running(folder) or folder.get(CHARTER, count=1):
        return read_sweep_status(folder, roster)
    statuses = map_reads(folder, partial(_member_status, folder), roster.members)
    return sum_up(folder, tuple(statuses), live=False)


def _member_status(sweep: Folder, member: Member) -> Status:
    folder = member_folder(sweep, member.name)
    status = stored_status(folder)
    if status is None:
        return member_statuses(sweep, [member])[0]
    if status.state == "running" and not is_running(folder):
        return status.model_copy(update={"state": "stopped", "reason": KILLED})
    return status
