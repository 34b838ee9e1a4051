"""Figure 6: cost against completion, with the Pareto front."""

from collections.abc import Callable, Sequence
from functools import partial

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ch_ray.report.figures import style
from ch_ray.report.measures.comparisons import pareto_front
from ch_ray.report.measures.digest import Bill
from ch_ray.report.measures.estimates import Span, exactly
from ch_ray.report.measures.study import Group, assurance, inheritance
from ch_ray.report.measures.trial import Currency, Trial

_Cost = Callable[[Bill], float]
_MODELS = "osD^vP<>hp"


def draw(groups: Sequence[Group], looks: dict[str, style.Look], name: str) -> style.Plate | None:
    """Of one game, under every model."""
    trials = [trial for group in groups for trial in group.trials]
    if not all(trial.digest.milestones for trial in trials):
        return None
    costs, unit = _costs([trial.digest.bill for trial in trials])
    models = list(dict.fromkeys(group.model for group in groups))
    markers = {
        group: _MODELS[models.index(group.model) % len(_MODELS)]
        if models[1:]
        else looks[group.condition].marker
        for group in groups
    }
    figure = Figure(figsize=(style.WIDTH, 2.7))
    row = figure.subplots(1, len(costs), squeeze=False, sharey=True)[0]
    amounts = [cost(trial.digest.bill) for cost in costs.values() for trial in trials]
    lone = [group for group in groups if not group.trials[1:]]
    lowest = 0 if lone else max(0, min(_completion(trial).low for trial in trials) - 0.15)
    highest = min(1, max(_completion(trial).low for trial in trials) + 0.15)
    for axes, (label, cost) in zip(row, costs.items(), strict=True):
        logarithmic = style.amount_axis(axes, min(amounts), max(amounts), unit)
        points = [
            _group(axes, group, cost, looks[group.condition].colour, markers[group]) for group in groups
        ]
        xs, ys = zip(*pareto_front(points), strict=True)
        axes.step(
            [*xs, axes.get_xlim()[1]], [*ys, ys[-1]], "--", where="post", color=style.GREY, linewidth=0.8
        )
        axes.set(
            xlabel=label + " (log scale)" * logarithmic, ylim=(lowest, highest + (highest - lowest) / 20)
        )
    for group in lone:
        _way(row[0], group.trials[0], "usd" if unit else "calls", looks[group.condition].colour)
    row[0].set_ylabel("milestones reached")
    row[0].set_title(style.plain(", ".join([trials[0].digest.title, *(() if models[1:] else models)])))
    style.share_axis(row[0].yaxis)
    unfinished = not all(trial.finished for trial in trials)
    front = Line2D([], [], color=style.GREY, linestyle="--", linewidth=0.8, label="Pareto front")
    hollow = [style.sign("o", "unfinished: so far", hollow=True)] * unfinished
    style.add_legend(figure, [*_keys(groups, looks, models), front, *hollow])
    caption = f"{trials[0].digest.title}. What a run cost, and the share of the milestones that it reached."
    if any(group.trials[1:] for group in groups):
        caption += " Large marks are medians, with their intervals, and faint ones single runs."
    caption += assurance(groups) + inheritance(groups)
    if lone:
        caption += " A condition with one run also has that run's way there."
    return style.plate(figure, name, caption + (" No run was billed, so calls stand for cost." * (not unit)))


def _costs(bills: Sequence[Bill]) -> tuple[dict[str, _Cost], str]:
    if not any(bill.usd for bill in bills):
        return {"model calls": lambda bill: bill.calls}, ""
    costs: dict[str, _Cost] = {"cost as billed": lambda bill: bill.usd}
    if any(bill.usage.cached for bill in bills) and all(bill.undiscounted is not None for bill in bills):
        costs["cost with no cache discount"] = lambda bill: bill.undiscounted or 0
    return costs, "$"


def _keys(groups: Sequence[Group], looks: dict[str, style.Look], models: Sequence[str]) -> list[Artist]:
    if not models[1:]:
        return [style.key_of(group, looks[group.condition]._replace(dashes="")) for group in groups]
    conditions = dict.fromkeys(group.condition for group in groups)
    return [
        *(Patch(color=looks[each].colour, label=style.plain(each)) for each in conditions),
        *(style.sign(_MODELS[at % len(_MODELS)], style.plain(each)) for at, each in enumerate(models)),
    ]


def _so_far(cost: _Cost, trial: Trial) -> Span:
    return exactly(cost(trial.digest.bill))


def _completion(trial: Trial) -> Span:
    return exactly(len(trial.arrivals) / len(trial.digest.milestones))


def _way(axes: Axes, trial: Trial, currency: Currency, colour: str) -> None:
    spent = [0, *(getattr(arrival, currency) for arrival in trial.arrivals), trial.spent(currency)]
    counts = [*range(len(spent) - 1), len(trial.arrivals)]
    shares = [count / len(trial.digest.milestones) for count in counts]
    axes.step(spent, shares, where="post", color=colour, linewidth=0.8, alpha=0.6)


def _group(axes: Axes, group: Group, cost: _Cost, colour: str, marker: str) -> tuple[float, float]:
    """Returns its median."""
    mark = partial(axes.plot, marker=marker, color=colour, clip_on=False)
    for trial in group.trials if group.trials[1:] else ():
        face = colour if trial.finished else "white"
        mark(cost(trial.digest.bill), _completion(trial).low, markerfacecolor=face, alpha=style.FAINT)
    spent, done = group.estimate(partial(_so_far, cost)), group.estimate(_completion)
    assert spent
    assert done
    x, y = spent.median.low, done.median.low
    if spent.interval and done.interval:
        axes.plot(list(spent.interval), [y, y], [x, x], list(done.interval), color=colour, linewidth=0.8)
    face = colour if all(trial.finished for trial in group.trials) else "white"
    mark(x, y, markerfacecolor=face, markersize=6, markeredgewidth=1.1, zorder=4)
    return x, y
