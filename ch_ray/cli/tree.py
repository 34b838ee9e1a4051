"""A tree's status as text: whole, and as it changes."""

from collections.abc import Iterator

from ch_ray.cli.words import columns
from ch_ray.journal.tree import RoundStatus, TreeStatus
from ch_ray.values import counted

_HEADS = ("round", "train", "unseen", "train, prepared", "unseen, prepared", "worlds", "kept", "inherited")
_EVERY = 50
"""The episodes between two lines that count them."""


def tree_summary(status: TreeStatus) -> str:
    roles = (
        f"{role} ${cost.usd:.4f} in {counted(cost.calls, 'call')}" for role, cost in status.roles.items()
    )
    rows = [
        ("Tree", status.dir),
        *[("About", status.about)] * bool(status.about),
        ("State", f"{status.state}: {status.reason}"),
        *(("Node", f"{node} is {news}") for node, news in status.nodes.items()),
        ("Episodes", f"{status.episodes:,}"),
        ("Cost", f"${status.usd:.4f}{': ' * bool(status.roles)}{', '.join(roles)}"),
    ]
    table = [columns([_HEADS, *map(_cells, status.rounds)]), ""] if status.rounds else []
    return "\n".join([*table, *(f"{name:<12}{value}" for name, value in rows)])


def _cells(each: RoundStatus) -> list[str]:
    scores = (each.train, each.unseen, each.train_prepared, each.unseen_prepared)
    return [
        str(each.round),
        *("-" if score is None else f"{score:.1f}" for score in scores),
        str(each.worlds),
        f"{each.kept} of {each.changes}",
        f"{each.inherited} of {each.offers}",
    ]


def tree_news(last: TreeStatus | None, now: TreeStatus) -> Iterator[str]:
    """A round takes long, so a line for each event serves on a terminal too."""
    if last is None:
        yield f"tree: {now.dir}"
        return
    for each in now.rounds[len(last.rounds) :]:
        yield " | ".join(map(" ".join, zip(_HEADS, _cells(each), strict=True)))
    if now.reason != last.reason and now.state == "running":
        yield now.reason
    yield from (f"{node} is {news}" for node, news in now.nodes.items() if news != last.nodes.get(node))
    if now.episodes // _EVERY > last.episodes // _EVERY:
        yield f"{now.episodes:,} episodes | ${now.usd:.4f}"
