"""Fits a grid to what its folder holds already, so that a command does only what is missing."""

from collections.abc import Mapping
from typing import NamedTuple

from ch_ray.checks import check_out
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import Member, Roster, member_folder, read_roster
from ch_ray.runner.settings import RunSettings
from ch_ray.sweep.grid import Grid, Identity, Point
from ch_ray.sweep.labels import cells, condition, folder_name
from ch_ray.sweep.originals import check_same_files
from ch_ray.sweep.slips import check_same_study
from ch_ray.sweep.sources import Sources


class Plan(NamedTuple):
    roster: Roster
    """Every run of the folder: those of earlier commands too."""
    runs: dict[str, RunSettings]
    """Those of this command, by name, in the order in which they begin."""


def plan_sweep(grid: Grid, folder: Folder | None) -> Plan:
    """Reads, and writes nothing. Raises `UsageError`."""
    asked = {point.identity: point for point in grid.runs}
    earlier = _earlier(folder, asked) if folder else {}
    if folder and earlier:
        check_same_study(folder, grid, [point for point, _ in earlier.values()])
        runs = {identity: member_folder(folder, member.name) for identity, (_, member) in earlier.items()}
        check_same_files(
            [(point.settings, runs.get(identity)) for identity, point in asked.items()],
            [(point.settings, runs[identity]) for identity, (point, _) in earlier.items()],
        )
    points = {identity: point for identity, (point, _) in earlier.items()} | asked
    table = dict(zip(points, cells(list(points.values())), strict=True))
    names = {identity: member.name for identity, (_, member) in earlier.items()}
    taken = set(names.values())
    for identity in asked:
        if identity not in names:
            names[identity] = folder_name(asked[identity], table[identity], taken)
            taken.add(names[identity])
    sources = Sources(points.values())
    members = [
        Member(
            name=names[identity],
            cell=table[identity],
            condition=condition(point, table[identity]),
            after=(earlier[identity][1].after if identity in earlier else names[sources.of(point)])
            if point.inherits
            else None,
            inherits=point.inherits,
            given=dict(point.given),
            settings=point.settings.model_dump(mode="json", exclude_defaults=True, exclude={"out"}),
        )
        for identity, point in points.items()
    ]
    _check_shares(list(points.values()))
    return Plan(
        Roster(members=tuple(members)), {names[each]: point.settings for each, point in asked.items()}
    )


def _earlier(folder: Folder, asked: Mapping[Identity, Point]) -> dict[Identity, tuple[Point, Member]]:
    """A member that never began and is not asked for again was a mistake, and is forgotten."""
    check_out(folder, "sweep")
    if (roster := read_roster(folder)) is None:
        return {}
    kept = {}
    for member in roster.members:
        point = Point(member.given, RunSettings.model_validate(member.settings), member.inherits)
        if point.identity in asked or member_folder(folder, member.name).list("journal"):
            kept[point.identity] = point, member
    names = {member.name for _, member in kept.values()}
    return {identity: pair for identity, pair in kept.items() if pair[1].after in (None, *names)}


def _check_shares(points: list[Point]) -> None:
    first: dict[str, Point] = {}
    for point in points:
        if not (name := point.settings.harness.share):
            continue
        if point.inherits or point.settings.harness.frozen:
            raise UsageError(
                f"harness.share={name} cannot go with harness={point.settings.harness.name}: runs that "
                "share a harness all start from the same one, and edit it."
            )
        ours, theirs = point.settings, first.setdefault(name, point).settings
        if (ours.harness.name, ours.bootstrap) != (theirs.harness.name, theirs.bootstrap):
            raise UsageError(
                f"harness.share={name} is given to runs that start from different harnesses, or use them "
                "differently. Sweep each harness= and bootstrap= with a name of its own."
            )
