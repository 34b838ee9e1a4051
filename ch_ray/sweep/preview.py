"""`--dry-run` of a sweep: its runs, and what they may cost. Nothing is written."""

from collections.abc import Sequence
from functools import cache

from ch_ray.journal.folder import open_folder
from ch_ray.journal.roster import member_statuses
from ch_ray.journal.status import Status
from ch_ray.models.catalog import missing_keys
from ch_ray.runner.estimate import ASSUMPTIONS, Span, whole_run
from ch_ray.runner.limits import still_finished
from ch_ray.student import or_the_student
from ch_ray.sweep.grid import kind_of, read_grid
from ch_ray.sweep.launch import check_sweep


def preview_sweep(words: Sequence[str]) -> str:
    grid = read_grid(or_the_student(words))
    plan, out = check_sweep(grid, need_key=False), grid.runs[0].settings.out
    members = {member.name: member for member in plan.roster.members}
    statuses = member_statuses(open_folder(out), plan.roster.members) if out else ()
    stands = dict(zip(members, statuses, strict=False))
    rows, total, to_play = [("run", "to spend", "")], Span(0, 0), 0
    estimate = cache(whole_run)
    for name, run in plan.runs.items():
        status = stands.get(name, Status(dir=name))
        if still_finished(status, run):
            rows.append((name, "", f"finished: {status.reason}"))
            continue
        cost = Span(*(max(usd - status.usd, 0) for usd in estimate(kind_of(run))))
        total, to_play = total.plus(cost), to_play + 1
        source = members[name].after
        note = f"continues after step {status.steps}" if status.steps else f"after {source}" if source else ""
        if status.steps and source in plan.runs and not still_finished(stands[source], plan.runs[source]):
            note += f", and inherits nothing that {source} learns from now on"
        rows.append((name, _dollars(cost), note))
    widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    lines = [f"{name:<{widths[0]}}  {cost:<{widths[1]}}  {note}".rstrip() for name, cost, note in rows]
    lines += ["", f"{to_play:,} of {len(plan.runs):,} runs are to be played. Estimate: {_dollars(total)}."]
    if (budget := grid.settings.usd) is not None:
        spent = sum(status.usd for status in statuses)
        lines.append(f"sweep.usd={budget:g} stops them all after ${max(budget - spent, 0):,.2f} more.")
    missing = dict.fromkeys(missing_keys(model for run in plan.runs.values() for model in run.models))
    return "\n".join([*lines, *grid.notices, *(ASSUMPTIONS if total.high else ()), *missing])


def _dollars(cost: Span) -> str:
    return "no limit" if cost.high == float("inf") else str(cost) if cost.high else "$0"
