"""Figure 3: edits to the harness over a run, and the five most edited entries."""

from collections import Counter
from statistics import fmean, median

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ch_ray.harness.edits import Key
from ch_ray.harness.entries import Kind
from ch_ray.report.figures import style
from ch_ray.report.measures.series import bin_width, edits_per_bin
from ch_ray.report.measures.study import Group, Panel

_KINDS: dict[Kind, tuple[str, str]] = {
    "prompt": ("prompt", style.PINK),
    "subagent": ("sub-agents", style.ORANGE),
    "skill": ("skills", style.GREEN),
    "memory": ("memories", style.SKY),
    "module": ("modules", style.RED),
}
_TOP = 5


def draw(panel: Panel, name: str) -> style.Plate | None:
    groups = [group for group in panel.groups if any(trial.digest.edits for trial in group.trials)]
    if not groups:
        return None
    steps = max(trial.digest.steps for group in groups for trial in group.trials)
    width = bin_width(steps)
    figure = Figure(figsize=(style.WIDTH, 0.55 + 1.45 * len(groups)))
    rows = figure.subplots(len(groups), 2, squeeze=False, sharex="col", width_ratios=(5, 2))
    for group, (left, right) in zip(groups, rows, strict=True):
        _over_time(left, group, width)
        _most_edited(right, group)
    highest = max(left.get_ylim()[1] for left, _ in rows)
    for left, _ in rows:
        left.set_ylim(0, highest)
    rows[-1][0].set(xlabel="step", xlim=(0, max(-(-steps // width), 1) * width))
    rows[-1][1].set(xlabel="edits")
    rows[-1][1].set_xlim(left=0)
    rows[0][1].set_title("most edited")
    several = any(group.trials[1:] for group in groups)
    edited = {
        each.kind for group in groups for run in group.trials for each in run.digest.entries if each.edits
    }
    # Most runs have no modules, and the paper's figure has none.
    shown = [_KINDS[kind] for kind in _KINDS if kind != "module" or kind in edited]
    handles = [Patch(color=colour, label=label) for label, colour in shown]
    signs = [style.sign("_", "median"), style.sign("o", "one run", hollow=True)]
    style.add_legend(figure, [*handles, *signs * several])
    caption = (
        f"{panel.title}. Edits by the agent, its sub-agents, the Refiner or a person, by what they changed."
    )
    if several:
        caption += " Bars on the left are means of the runs that got that far, and on the right medians."
    return style.plate(figure, name, caption)


def _over_time(axes: Axes, group: Group, width: int) -> None:
    counts = [{kind: edits_per_bin(trial.digest, width, kind) for kind in _KINDS} for trial in group.trials]
    bins = range(max(len(each) for run in counts for each in run.values()))
    centres, below = [(at + 0.5) * width for at in bins], [0.0 for _ in bins]
    for kind, (_, colour) in _KINDS.items():
        means = [fmean([run[kind][at] for run in counts if at < len(run[kind])] or [0]) for at in bins]
        axes.bar(centres, means, 0.85 * width, bottom=below, color=colour, edgecolor="white", linewidth=0.4)
        below = [base + mean for base, mean in zip(below, means, strict=True)]
    highest = max(below)
    if counts[1:]:
        totals = [[sum(each) for each in zip(*run.values(), strict=False)] for run in counts]
        for run_totals in totals:
            _dots(axes, centres[: len(run_totals)], run_totals)
            highest = max([highest, *run_totals])
        medians = [median([each[at] for each in totals if at < len(each)] or [0]) for at in bins]
        starts, ends = ([at + side * 0.42 * width for at in centres] for side in (-1, 1))
        axes.hlines(medians, starts, ends, color=style.INK, linewidth=0.9, zorder=2.5)
    axes.set_title(style.label_of(group))
    axes.set(
        ylabel=f"edits per {width:,} steps" if width > 1 else "edits per step", ylim=(0, 1.08 * highest or 1)
    )
    axes.grid(axis="x", visible=False)
    style.count_axis(axes.xaxis)
    style.count_axis(axes.yaxis, 4)


def _most_edited(axes: Axes, group: Group) -> None:
    runs = [
        Counter({Key(entry.kind, entry.id): entry.edits for entry in trial.digest.entries if entry.edits})
        for trial in group.trials
    ]
    counts = {key: [run[key] for run in runs] for key in sorted({key for run in runs for key in run})}
    top = sorted(counts, key=lambda key: (-median(counts[key]), -sum(counts[key])))[:_TOP]
    for row, key in enumerate(top):
        axes.barh(row, median(counts[key]), 0.7, color=_KINDS[key.kind][1])
        if runs[1:]:
            _dots(axes, list(counts[key]), [row] * len(runs))
    axes.set_yticks(range(len(top)), [style.plain(key.id, 20) for key in top])
    axes.set_ylim(_TOP - 0.4, -0.6)
    axes.grid(axis="y", visible=False)
    axes.tick_params(axis="y", length=0)
    style.count_axis(axes.xaxis, 4)


def _dots(axes: Axes, xs: list[float], ys: list[int]) -> None:
    axes.plot(xs, ys, "o", markersize=2.5, color=style.GREY, markerfacecolor="white", clip_on=False, zorder=3)
