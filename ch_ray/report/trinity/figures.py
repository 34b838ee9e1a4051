"""A tree's figures. Each is None where there is nothing to draw."""

from collections.abc import Sequence
from math import nan

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ch_ray.report.figures import style
from ch_ray.report.figures.style import BLUE, GREEN, GREY, ORANGE, RED, WIDTH, Look, Plate, plain
from ch_ray.report.measures.study import grouped
from ch_ray.report.trinity import measures
from ch_ray.report.trinity.measures import ROUTINGS, SPLITS, Scoring, decisions, gain
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.records import Change
from ch_ray.trinity.standings import Routing

_VERDICTS = {
    "kept": ("change kept", BLUE, "o"),
    "rejected": ("change rejected", RED, "x"),
    "taken": ("offer taken", GREEN, "v"),
    "declined": ("offer declined", GREY, "1"),
    "undecided": ("undecided", ORANGE, "s"),
}
_SCORE = (-4, 104)
_APART = 0.04
"""Of a round, so that one interval does not hide another."""


def _mark(axes: Axes, x: float, y: float, verdict: str) -> Line2D:
    label, colour, marker = _VERDICTS[verdict]
    return axes.plot(x, y, color=colour, marker=marker, markersize=5, linestyle="", label=label)[0]


def _finish(figure: Figure, name: str, caption: str) -> Plate:
    keys = {str(line.get_label()): line for axes in figure.axes for line in axes.get_lines()}
    if named := [line for label, line in keys.items() if not label.startswith("_")]:
        style.add_legend(figure, named)
    return style.plate(figure, name, caption)


def tree(archive: Archive) -> Plate | None:
    if not archive.plan.tree:
        return None
    nodes, last = archive.tree.nodes, max(len(archive.rounds) - 1, 1)
    figure = Figure(figsize=(WIDTH, 0.5 + 0.22 * len(nodes)))
    outline, events = figure.subplots(1, 2, sharey=True)
    places: dict[str | None, tuple[int, int]] = {}
    for row, node in enumerate(nodes):
        depth, above = places.get(node.parent, (-1, row))
        places[node.id] = depth + 1, row
        if node.parent:
            outline.plot([depth, depth, depth + 1], [above, row, row], color=GREY, linewidth=0.8, zorder=1)
        face = style.INK if node.tasks else "white"
        outline.plot(depth + 1, row, marker="o", markersize=5, color=style.INK, markerfacecolor=face)
        name = node.id.removeprefix(f"{node.parent}.") + (f": {', '.join(node.tasks)}" if node.tasks else "")
        outline.text(depth + 1.5, row, plain(name, 44 - 3 * depth), va="center", in_layout=False)
    outline.set(xlim=(-0.5, 18), ylim=(len(nodes) - 0.5, -0.5))
    outline.set_axis_off()
    for (at, name), own in grouped(decisions(archive), lambda each: (each.round, each.node)).items():
        step = min(0.05 * last, 0.8 / len(own))
        for place, each in enumerate(own):
            _mark(events, at + step * (place - (len(own) - 1) / 2), places[name][1], each.verdict)
    first = min([1, *(each.after for each in archive.offers)])
    events.set(xlim=(first - 0.5, last + 0.5), xlabel="round", yticks=range(len(nodes)))
    events.tick_params(left=False)
    events.grid(axis="x", visible=False)
    events.spines.left.set_visible(False)
    events.set_visible(bool(events.get_lines()))
    style.count_axis(events.xaxis)
    caption = "Each node with its training tasks, and what it was offered and decided in each round."
    return _finish(figure, "tree", caption)


def scores(archive: Archive) -> Plate | None:
    lines: list[tuple[str, Scoring, Routing, Look]] = [
        ("cold", "cold", "router", Look(BLUE, "o", "-")),
        ("after preparation", "prepared", "router", Look(ORANGE, "s", "--")),
    ]
    return _curves(archive, lines, "scores", "With the router's own choices. Bars are 95% intervals.")


def routing(archive: Archive) -> Plate | None:
    looks = (Look(BLUE, "o", "-"), Look(GREEN, "^", "--"), Look(GREY, "_", ":"))
    lines: list[tuple[str, Scoring, Routing, Look]] = [
        (label, "cold", way, look) for (way, label), look in zip(ROUTINGS.items(), looks, strict=True)
    ]
    caption = "Cold. Only the router's line is a result. Its bars are 95% intervals."
    return _curves(archive, lines, "routing", caption) if measures.has_rivals(archive) else None


def _curves(
    archive: Archive, lines: Sequence[tuple[str, Scoring, Routing, Look]], name: str, caption: str
) -> Plate | None:
    if not archive.rounds:
        return None
    figure, rounds = Figure(figsize=(WIDTH, 2.3)), range(len(archive.rounds))
    splits = SPLITS[: 1 + bool(archive.plan.unseen)]
    for split, axes in zip(splits, figure.subplots(1, len(splits), squeeze=False)[0], strict=True):
        for label, scoring, way, look in lines:
            if not any(found := [measures.score(each, split, scoring, way) for each in archive.rounds]):
                continue
            means = [each.median.low if each else nan for each in found]
            places = [at + _APART * (scoring == "prepared") for at in rounds]
            axes.plot(places, means, color=look.colour, marker=look.marker, ls=look.dashes, label=label)
            if way == "router":
                bounds = [each.interval if each and each.interval else (nan, nan) for each in found]
                lows, highs = zip(*bounds, strict=True)
                axes.vlines(places, lows, highs, color=look.colour, alpha=style.FAINT)
        axes.set(title="Training tasks" if split == "train" else "Unseen tasks", xlabel="round")
        axes.set(xlim=(-0.2, max(rounds[-1], 1) + 0.2), ylim=_SCORE)
        style.count_axis(axes.xaxis)
    figure.axes[0].set_ylabel("score")
    return _finish(figure, name, caption)


def regressions(archive: Archive) -> Plate | None:
    plan = archive.plan
    courses = {task: measures.course(archive, task, "cold") for task in (*plan.train, *plan.unseen)}
    ends = sorted(
        (last - first, task, first, last)
        for task, own in courses.items()
        if own[1:] and (first := own[0]) is not None and (last := own[-1]) is not None
    )
    if not ends:
        return None
    figure = Figure(figsize=(WIDTH, 0.6 + 0.18 * len(ends)))
    axes = figure.subplots()
    for row, (change, _, first, last) in enumerate(ends):
        label, colour, marker = (
            ("fell", RED, "<") if change < 0 else ("rose", BLUE, ">") if change else ("level", GREY, ".")
        )
        axes.plot([first, last], [row, row], color=colour)
        axes.plot(first, row, "o", color=GREY, markerfacecolor="white", markersize=5, label="round 0")
        axes.plot(last, row, marker, color=colour, markersize=5, label=label)
    names = [plain(task, 32) + " (unseen)" * (task in plan.unseen) for _, task, _, _ in ends]
    axes.set_yticks(range(len(ends)), names)
    axes.set(xlim=_SCORE, ylim=(len(ends) - 0.5, -0.5), xlabel="score")
    caption = f"Each task's cold score, from round 0 to round {len(archive.rounds) - 1}, the worst first."
    return _finish(figure, "regressions", caption)


def transfer(archive: Archive) -> Plate | None:
    points = [
        (world, tasks, each.verdict)
        for each in decisions(archive)
        if isinstance(each.record, Change)
        and (world := gain(each.record.in_world)) is not None
        and (tasks := gain(each.contest)) is not None
    ]
    if not points:
        return None
    figure = Figure(figsize=(WIDTH, 2.6))
    axes, reach = figure.subplots(), 1.15 * max(10, *(abs(each) for point in points for each in point[:2]))
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.axvline(0, color=GREY, linewidth=0.6)
    for point, alike in grouped(points, lambda point: point).items():
        _mark(axes, *point)
        if alike[1:]:
            axes.annotate(f"{len(alike)} changes", point[:2], (5, 3), textcoords="offset points")
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    axes.set(xlabel="gain in the practice world", ylabel="gain on real tasks")
    caption = "A mark for each change that was tried in both, in points of score on its training instances."
    return _finish(figure, "transfer", caption)
