"""Figure 7, milestones over training iterations, and the reward and the losses over the same."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import nan
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ch_ray.report.figures import style
from ch_ray.report.measures.learning import Lane, Regime, mean_loss, whose_play

_MOST_COLOURS = 6
_MOST_MARKERS = 40
_FED = style.Look(style.INK, "o", "-")
_ROLLBACK = "update rolled back"


class _Line(NamedTuple):
    label: str
    regime: Regime
    lane: Lane


def draw_milestones(regimes: Sequence[Regime], looks: dict[str, style.Look], name: str) -> style.Plate | None:
    lines, looks = _lines(regimes, looks)
    total = max((len(trial.digest.milestones) for each in regimes for trial in each.trials), default=0)
    if not (lines and total):
        return None
    figure = Figure(figsize=(style.WIDTH, 3.1))
    axes = figure.subplots()
    top = max(1, *(line.lane.best or 0 for line in lines))
    for at, (label, _, lane) in enumerate(lines):
        # Each is lifted a little, or one line would hide another for as long as both are on a level.
        lift = (at - (len(lines) - 1) / 2) * min(0.016 * top, 0.5 / len(lines))
        points = {turn.iteration.number: turn.rollout.milestones + lift for turn in lane.turns}
        _plot(axes, {min(points) - 1: (lane.start or 0) + lift} | points, looks[label], _rollbacks(lane))
    axes.set(ylim=(-0.35, top + 0.5), ylabel=f"milestones reached, of {total}")
    axes.set_title(style.plain(regimes[0].game, 80))
    style.count_axis(axes.yaxis, 8)
    _finish(figure, lines, looks, first=0)
    caption = (
        "A line for each run, the ones that did not advance included: its milestones as each iteration's "
        "play ended, and at 0 those that it began with. Lines are moved apart a little, so none is hidden."
    )
    if reset := [each.name for each in regimes if each.history.settings.colearn.reset]:
        caption += f" In {', '.join(reset)} the game began again at each iteration, so a line may fall."
    if unplayed := sum(len(each.lanes) for each in regimes) - len(lines):
        caption += f" Runs that have not finished an iteration, and are only in the tables: {unplayed}."
    return style.plate(figure, name, caption + whose_play(regimes))


def draw_curves(regimes: Sequence[Regime], looks: dict[str, style.Look], name: str) -> style.Plate | None:
    lines, looks = _lines(regimes, looks)
    if not lines:
        return None
    figure = Figure(figsize=(style.WIDTH, 2.3))
    reward, trained, held_out = figure.subplots(1, 3, sharex=True)
    for label, _, lane in lines:
        _plot(reward, {turn.iteration.number: turn.reward for turn in lane.turns}, looks[label])
    fed = len(regimes) == 1 and any(each.runs[1:] for each in regimes[0].history.students.values())
    for line in _one_for_each_student(lines):
        iterations = line.regime.history.students[line.lane.student].iterations
        look = _FED if fed else looks[line.label]
        undone = [each.number for each in iterations if each.rolled_back]
        _plot(trained, {each.number: mean_loss(each) for each in iterations}, look, undone)
        exams = {each.number: each.update.after if each.update else None for each in iterations}
        _plot(held_out, {at: exam.loss if exam else None for at, exam in exams.items()}, look, undone)
    reward.set(title="reward", ylim=(-0.03, 1.03))
    for axes, title in ((trained, "training loss"), (held_out, "held-out loss")):
        axes.set_title(title)
        axes.set_ylim(0, 1.08 * max(axes.dataLim.y1, 1e-3))
    _finish(figure, lines, looks, first=1)
    return style.plate(
        figure,
        name,
        "The judge's mean score in each run, and each student's losses in nats a token of the reply: the "
        "mean over an update's steps, and on held-out lessons after it. The lessons change from one "
        "iteration to the next. A gap is an iteration with nothing scored, trained on or held out."
        + " The losses are those of the one student that all the runs feed."
        * fed,
    )


def _lines(
    regimes: Sequence[Regime], looks: dict[str, style.Look]
) -> tuple[list[_Line], dict[str, style.Look]]:
    """Regimes are told apart, or within a single one its few runs."""
    found = [(regime, lane) for regime in regimes for lane in regime.lanes if lane.turns]
    by_run = len(regimes) == 1 and len(found) <= _MOST_COLOURS
    lines = [_Line(lane.name if by_run else regime.name, regime, lane) for regime, lane in found]
    labels = list(dict.fromkeys(line.label for line in lines))
    return lines, looks if not by_run and looks.keys() >= {*labels} else style.looks(labels)


def _one_for_each_student(lines: Sequence[_Line]) -> Iterator[_Line]:
    return iter({(line.regime, line.lane.student): line for line in lines}.values())


def _rollbacks(lane: Lane) -> list[int]:
    return [turn.iteration.number for turn in lane.turns if turn.iteration.rolled_back]


def _plot(
    axes: Axes, points: Mapping[int, float | None], look: style.Look, undone: Sequence[int] = ()
) -> None:
    values = {at: nan if value is None else value for at, value in points.items()}
    size = 3 if len(values) <= _MOST_MARKERS else 1
    axes.plot(
        [*values], [*values.values()], c=look.colour, ls=look.dashes, lw=1.1, marker=look.marker, ms=size
    )
    marked = [values[at] for at in undone]
    axes.plot(undone, marked, "X", color=look.colour, markerfacecolor="white", markersize=7, zorder=5)


def _finish(figure: Figure, lines: Sequence[_Line], looks: dict[str, style.Look], first: int) -> None:
    last = max(line.lane.turns[-1].iteration.number for line in lines)
    margin = 0.03 * max(last - first, 5)
    for axes in figure.axes:
        axes.set(xlabel="iteration", xlim=(first - margin, last + margin))
        style.count_axis(axes.xaxis, 12 // len(figure.axes) + 1)
    keys: list[Artist] = []
    for label, count in Counter(line.label for line in lines).items():
        look, text = looks[label], style.plain(label) + f" ({count} runs)" * (count > 1)
        keys.append(Line2D([], [], color=look.colour, marker=look.marker, linestyle=look.dashes, label=text))
    if any(_rollbacks(line.lane) for line in lines):
        keys.append(rollback := style.sign("X", _ROLLBACK, hollow=True))
        rollback.set(markersize=7)
    style.add_legend(figure, keys)
