"""Figure 5: milestones against presses."""

from functools import partial
from math import inf

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ch_ray.report.figures import style
from ch_ray.report.measures.study import Group, Panel, assurance, caveats
from ch_ray.report.measures.trial import Trial

_MOST_NAMES = 50
_SIGNS = (("x", "a run ended short"), (">", "the median ends here"), ("o", "an upper bound of the median"))


def draw(panel: Panel, looks: dict[str, style.Look], name: str) -> style.Plate | None:
    if not (names := panel.milestones):
        return None
    trials = panel.trials
    top = min(len(names), max(len(trial.arrivals) for trial in trials) + 2)
    # A name on the axis would mislead if any run took the milestones in another order.
    named = top <= _MOST_NAMES and all(
        tuple(each.name for each in trial.arrivals) == names[: len(trial.arrivals)] for trial in trials
    )
    figure = Figure(figsize=(style.WIDTH, max(3.1, 0.7 + 0.125 * top) if named else 3.5))
    axes = figure.subplots()
    style.amount_axis(axes, 0, max(trial.presses for trial in trials))
    signs: set[str] = set()
    for at, group in enumerate(panel.groups):
        # Each is lifted a little, or one line would hide another for as long as both are on a level.
        lift = (at - (len(panel.groups) - 1) / 2) * min(0.008 * top, 0.5 / len(panel.groups))
        signs |= _group(axes, group, looks[group.condition], top, lift)
    axes.set(xlabel=style.plain(panel.presses_label, 80), ylim=(-0.02 * top, top + 0.5))
    axes.set_title(style.plain(panel.title, 80))
    if named:
        axes.set_yticks(range(1, top + 1), [style.plain(each, 28) for each in names[:top]], fontsize=7)
    else:
        axes.set_ylabel(f"milestones reached, of {len(names)}")
        style.count_axis(axes.yaxis)
    keys = [style.key_of(group, looks[group.condition]) for group in panel.groups]
    style.add_legend(figure, keys + [style.sign(*each, hollow=True) for each in _SIGNS if each[0] in signs])
    caption = f"{panel.title}. Each line climbs at the press that reached a milestone."
    if any(group.trials[1:] for group in panel.groups):
        caption += (
            " Bold lines are medians, and faint ones single runs. Each level that a median reached has a "
            "band for its interval: with fewer than nine independent runs, their whole range. A run that "
            "ended short counts as never getting further, so a median ends where half of the runs have, "
            "and a band that runs to the edge has no upper end."
        )
    if any(trial.state == "running" for trial in trials):
        caption += " A run that is still playing has its cross where it now is."
    return style.plate(figure, name, caption + assurance(panel.groups) + caveats(panel.groups))


def _group(axes: Axes, group: Group, look: style.Look, top: int, lift: float) -> set[str]:
    """Returns the signs that it used."""
    signs, alone = set(), not group.trials[1:]
    for trial in group.trials:
        xs = [0, *(arrival.presses for arrival in trial.arrivals), trial.presses]
        ys = [level + lift for level in (*range(len(xs) - 1), len(trial.arrivals))]
        weight = {"linewidth": 1.6, "linestyle": look.dashes} if alone else {"linewidth": 0.6, "alpha": 0.45}
        axes.step(xs, ys, where="post", color=look.colour, **weight)
        if not trial.won:
            axes.plot(xs[-1], ys[-1], "x", color=look.colour, markersize=5.5, clip_on=False, zorder=7)
            signs.add("x")
    found = (group.estimate(partial(Trial.presses_to_count, count=count)) for count in range(1, top + 1))
    estimates = [each for each in found if each]
    reached = [each for each in estimates if each.median.high < inf]
    medians = [0, *(each.median.high for each in reached)]
    for level, each in enumerate(reached, 1):
        exact = each.median.value is not None
        marker, face = (look.marker, look.colour) if exact else ("o", "white")
        axes.plot(
            medians[level],
            level + lift,
            marker=marker,
            color=look.colour,
            markerfacecolor=face,
            ms=3,
            zorder=5,
        )
        signs.update("" if exact else "o")
        if each.interval:
            _band(axes, level + lift, *each.interval, look.colour)
    if alone:
        return signs
    # The median stays at its last level for at least as long as the next one is known to take.
    beyond = [max(each.median.low, medians[-1]) for each in estimates[len(reached) :][:1]]
    beyond = [] if len(reached) >= max(len(trial.digest.milestones) for trial in group.trials) else beyond
    levels = [level + lift for level in (*range(len(medians)), *[len(reached)] * len(beyond))]
    axes.step(
        medians + beyond, levels, where="post", color=look.colour, linewidth=1.6, ls=look.dashes, zorder=4
    )
    for at in beyond:
        axes.plot(
            at, levels[-1], ">", color=look.colour, markerfacecolor="white", ms=5, clip_on=False, zorder=6
        )
        signs.add(">")
    return signs


def _band(axes: Axes, level: float, low: float, high: float, colour: str) -> None:
    end, alpha = (high, 0.11) if high < inf else (axes.get_xlim()[1], 0.04)
    axes.fill_betweenx([level - 1, level], low, end, color=colour, alpha=alpha, linewidth=0)
