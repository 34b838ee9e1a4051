"""A table as data, and its cells as people read them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple, TypeAlias

from ch_ray.report.measures.estimates import Estimate, Span

Form: TypeAlias = Literal["key", "text", "id", "count", "signed", "ratio", "fine", "usd", "share", "p"]
"""A `key` is text that people are not shown where every row has the same."""
Cell: TypeAlias = str | float | Estimate | None


class Column(NamedTuple):
    title: str
    form: Form = "count"

    @property
    def numeric(self) -> bool:
        return self.form not in ("key", "text")


class Words(NamedTuple):
    main: str
    aside: str = ""
    """An interval, and how many runs stand behind it."""


GROUP = (Column("game", "key"), Column("model", "key"), Column("condition", "text"))


@dataclass(frozen=True)
class Table:
    name: str
    """Of its files."""
    title: str
    note: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]

    @property
    def shown(self) -> list[int]:
        """The columns that say something."""
        return [
            at
            for at, column in enumerate(self.columns)
            if len({row[at] for row in self.rows} - {None}) > (column.form == "key")
        ]

    @property
    def head(self) -> list[Column]:
        return [self.columns[at] for at in self.shown]

    @property
    def body(self) -> list[list[Words]]:
        shown = self.shown
        sizes = [
            row[at] for row in self.rows for at, column in enumerate(self.columns) if column.title == "n"
        ]
        return [
            [words(row[at], self.columns[at].form, sizes[number] if sizes else None) for at in shown]
            for number, row in enumerate(self.rows)
        ]


def words(cell: Cell, form: Form, n: Cell = None) -> Words:
    """`n` is the row's, which an estimate repeats only where it has fewer."""
    if not isinstance(cell, Estimate):
        return Words("–" if cell is None else cell if isinstance(cell, str) else number(cell, form))
    asides = []
    if cell.interval and cell.interval.value is None:
        asides.append(f"[{number(cell.interval.low, form)}, {number(cell.interval.high, form)}]")
    if cell.known < cell.n and cell.n > 1 and n is None:
        asides.append(f"{cell.known}/{cell.n}")
    if n not in (None, cell.n):
        asides.append(f"n={cell.n}")
    return Words(_bounds(cell.median, form), " ".join(asides))


def _bounds(span: Span, form: Form) -> str:
    if span.value is not None:
        return number(span.value, form)
    low = number(span.low, form)
    return f"≥ {low}" if span.high == inf else f"{low} to {number(span.high, form)}"


def number(value: float, form: Form) -> str:
    if value == inf:
        return "∞"
    match form:
        case "usd":
            text = f"${value:,.{2 if value >= 1 or not value else 3 if value >= 0.01 else 4}f}"
        case "share":
            text = f"{value:.1%}" if 0 < value < 0.01 or 0.99 < value < 1 else f"{value:.0%}"
        case "p":
            text = f"{value:.2g}"
        case "ratio":
            text = f"{value:,.1f}"
        case "fine":
            text = f"{value:,.3f}"
        case "id":
            text = f"{value:.0f}"
        case _:
            text = f"{value:{'+' if form == 'signed' and value else ''},.1f}".removesuffix(".0")
    return text.replace("-", "−")
