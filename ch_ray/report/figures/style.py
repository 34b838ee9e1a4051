"""How every figure looks, and how it is saved."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from matplotlib import font_manager, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from ch_ray.report.measures.study import PRESETS, Group
from ch_ray.values import shorten

WIDTH = 6.5
"""In inches: a page's text width, at which the type is 8 points."""
INK, GREY, RULE = "#222222", "#777777", "#e4e4e4"
FAINT = 0.35
# Okabe and Ito's colours, which every kind of colour vision tells apart. Shapes do so in grey.
ORANGE, SKY, GREEN, BLUE, RED, PINK = "#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#CC79A7"
_COLOURS = ("#555555", ORANGE, BLUE, GREEN, PINK, RED, SKY)
MARKERS = "sDo^vP<>hp"
_Dashes = Literal["-", "--", "-.", ":", ""]
_DASHES: tuple[_Dashes, ...] = ("-", "--", "-.", ":")

_STYLE: dict[str, Any] = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "text.parse_math": False,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.columnspacing": 1.4,
    "lines.markersize": 3.5,
    "lines.markeredgewidth": 0.8,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.wspace": 0.05,
    "figure.constrained_layout.hspace": 0.06,
    "svg.fonttype": "none",
    "svg.hashsalt": "ch_ray",
    "pdf.fonttype": 42,
}
_CJK_FONTS = ("Arial Unicode MS", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Droid Sans Fallback")
"""For the letters that DejaVu lacks. Noto's are left out: they are not TrueType, as a PDF's must be here."""


class Plate(NamedTuple):
    """A figure that is ready to be saved."""

    name: str
    caption: str
    svg: bytes
    pdf: bytes


class Look(NamedTuple):
    colour: str
    marker: str
    dashes: _Dashes


@contextmanager
def house_style() -> Iterator[None]:
    """Whatever the user's matplotlibrc or notebook has set, and leaving it as it was."""
    installed = font_manager.get_font_names()
    fonts = {"font.family": ["sans-serif", *(name for name in _CJK_FONTS if name in installed)]}
    with style.context(_STYLE | fonts, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def looks(conditions: Sequence[str]) -> dict[str, Look]:
    """Each of the paper's conditions has the same look in every report. Others take the spare ones first."""
    places = {name: PRESETS.index(name) for name in conditions if name in PRESETS}
    spare = (at for at in range(len(conditions) + 1, -1, -1) if at not in places.values())
    order = sorted(spare, key=lambda at: (at == 0, at))
    places |= dict(zip((name for name in conditions if name not in places), order, strict=False))
    return {
        name: Look(_COLOURS[at % 7], MARKERS[at % len(MARKERS)], _DASHES[at // 7 % len(_DASHES)])
        for name, at in places.items()
    }


def plain(text: str, length: int = 48) -> str:
    """A name as it can stand in a figure. SVG cannot hold a control character."""
    return shorten("".join(letter if letter.isprintable() else " " for letter in text), length)


def label_of(group: Group) -> str:
    runs = len(group.trials)
    return f"{plain(group.condition)} (n={group.n}{'' if runs == group.n else f', {runs} runs'})"


def key_of(group: Group, look: Look) -> Artist:
    label = label_of(group)
    return Line2D([], [], color=look.colour, marker=look.marker, linestyle=look.dashes, label=label)


def sign(marker: str, label: str, *, hollow: bool = False) -> Artist:
    face = "white" if hollow else GREY
    return Line2D([], [], color=GREY, marker=marker, markerfacecolor=face, linestyle="", label=label)


def add_legend(figure: Figure, handles: Sequence[Artist]) -> None:
    """Under the plots, where it hides nothing. The figure grows to make room."""
    labels = [str(handle.get_label()) for handle in handles]
    columns = max(1, min(len(labels), 112 // (max(map(len, labels)) + 8)))
    width, height = figure.get_size_inches()
    figure.set_size_inches(width, height + 0.16 * -(-len(labels) // columns))
    figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def count_axis(axis: Axis, ticks: int = 6) -> None:
    axis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))


def share_axis(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(100 * value, 4):g}%".replace("-", "−")))


def amount_axis(axes: Axes, least: float, most: float, unit: str = "") -> bool:
    """Sets the x axis, and says whether it is logarithmic: it is where the small would be lost."""
    logarithmic = least > 0 and most > 20 * least
    if logarithmic:
        axes.set_xscale("log")
        axes.set_xlim(least / 1.4, most * 1.4)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if most < 1000 * least else (1,)))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0, (most or 1) * 1.05)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=not unit, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: unit + _amount(value)))
    return logarithmic


def _amount(value: float) -> str:
    whole, point, rest = f"{value:,.6f}".rstrip("0").partition(".")
    return f"{whole}{point}{rest:0<2}" if rest else whole


def plate(figure: Figure, name: str, caption: str) -> Plate:
    """With no date in it, the same runs give the same files."""
    svg, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    figure.set_layout_engine("none")
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Plate(name, caption, svg.getvalue(), pdf.getvalue())
