"""The warm-up: the loss of SFT and the reward of offline GRPO, step by step."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ch_ray.report.figures import style
from ch_ray.report.measures.learning import Regime

_FEW_STEPS = 40


def draw(regimes: Sequence[Regime], name: str) -> style.Plate | None:
    plots: dict[str, dict[str, Sequence[float]]] = {}
    for regime in regimes:
        for stage, update in regime.warm_up.items():
            measure, values = ("reward", update.rewards) if update.rewards else ("loss", update.losses)
            if values:
                plots.setdefault(f"{stage}: {measure}", {})[regime.name] = values
    if not plots:
        return None
    figure = Figure(figsize=(style.WIDTH, 2.1))
    looks, keys = style.looks([regime.name for regime in regimes]), dict[str, Line2D]()
    row = figure.subplots(1, len(plots), squeeze=False)[0]
    for axes, (title, lines) in zip(row, plots.items(), strict=True):
        for label, line in lines.items():
            colour, marker, dashes = looks[label]
            [keys[label]] = axes.plot(
                range(1, len(line) + 1),
                line,
                color=colour,
                linestyle=dashes,
                linewidth=1,
                marker=marker if len(line) <= _FEW_STEPS else "",
                label=style.plain(label),
            )
        axes.set(title=title, xlabel="step")
        style.count_axis(axes.xaxis)
    if regimes[1:]:
        style.add_legend(figure, [*keys.values()])
    caption = (
        "Each step's mean on its own batch: the loss in nats a token, and the reward of sampled replies."
    )
    return style.plate(figure, name, caption)
