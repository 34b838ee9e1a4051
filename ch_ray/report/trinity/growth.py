"""The tables of how a tree grew, and what that cost."""

from collections.abc import Iterable, Iterator

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Entry
from ch_ray.journal.tree import TreeStatus
from ch_ray.report.tables.table import Cell, Column, Table
from ch_ray.report.trinity.measures import decisions, gain, mean_of, trials, turns
from ch_ray.trinity.archive import Archive, Plan
from ch_ray.trinity.records import Change, Inheritance


def _texts(*titles: str) -> list[Column]:
    return [Column(title, "text") for title in titles]


def _names(entries: Iterable[Entry]) -> str | None:
    return ", ".join(str(Edit.put(entry).key).removeprefix("module ") for entry in entries) or None


def nodes(archive: Archive) -> Table:
    base = _names(archive.plan.harness.modules.values())
    held = archive.holdings if archive.plan.tree else {}
    return Table(
        "nodes",
        "Nodes",
        f"What each holds now, beyond the base harness, which has {base or 'no module'}. The router chooses "
        f"among those that have tasks. Unseen: {', '.join(archive.plan.unseen) or 'none'}.",
        _texts("node", "capability", "training tasks", "its own", "inherited"),
        [
            [node.id, node.description, ", ".join(node.tasks) or None, _names(own.own), _names(own.inherited)]
            for node, own in ((archive.tree.node(name), own) for name, own in held.items())
        ],
    )


def changes(archive: Archive) -> Table:
    return Table(
        "changes",
        "The Evolver's changes",
        "Mean scores on the instances that decided it: the node's training tasks, and its practice world. "
        "A change is kept if neither falls, and undecided if an episode failed.",
        [
            *(Column("round"), *_texts("node", "module", "action")),
            *(Column("in the world", "ratio"), Column("gain there", "signed")),
            *(Column("on tasks", "ratio"), Column("gain on tasks", "signed"), Column("verdict", "text")),
        ],
        [
            [
                *(each.round, each.node, change.module.id, change.action),
                *(mean_of(change.in_world.before) if change.in_world else None, gain(change.in_world)),
                *(mean_of(change.on_tasks.before), gain(change.on_tasks), each.verdict),
            ]
            for each in decisions(archive)
            if isinstance(change := each.record, Change)
        ],
    )


def inheritance(archive: Archive) -> Table:
    return Table(
        "inheritance",
        "Inheritance and offers",
        "A node takes what is offered only if it then completes strictly more of the same episodes. A run's "
        "offer comes after its round was scored. It is undecided if an episode failed.",
        [
            *(Column("round"), *_texts("node", "from", "offered")),
            *map(Column, ("episodes", "completed without", "completed with")),
            Column("verdict", "text"),
        ],
        [
            [
                *(each.round, each.node, offer.giver, ", ".join(offer.entries), offer.contest.after.episodes),
                *(offer.contest.before.completions, offer.contest.after.completions, each.verdict),
            ]
            for each in decisions(archive)
            if isinstance(offer := each.record, Inheritance)
        ],
    )


def attempts(archive: Archive) -> Table:
    return Table(
        "worlds",
        "The Creator's attempts",
        "Each draft, or the host's retuning of one, with the first check that it failed. A world is admitted "
        "if the present harness wins some of its screening, and loses some.",
        [
            *(Column("round"), *_texts("node", "world", "by", "outcome")),
            *(Column("won"), Column("of"), Column("reason", "text")),
        ],
        [
            [
                *(at, turn.node, each.world.id if each.world else None),
                *("host" if each.retuned else "Creator", each.check),
                *((played.wins, played.episodes) if (played := each.screening) else (None, None)),
                each.reason,
            ]
            for at, turn in turns(archive)
            for each in (turn.practice.attempts if turn.practice else ())
        ],
    )


def rules(archive: Archive) -> Table:
    since = {rule: each.number for each in reversed(archive.rounds) for rule in each.rules}
    return Table(
        "rules",
        "The Creator's rules",
        "Lessons from rejections, which it is shown for every later world.",
        [Column("round"), *_texts("check", "rule")],
        [[since[rule], rule.check, rule.text] for each in archive.rounds[-1:] for rule in each.rules],
    )


def failures(archive: Archive) -> Table:
    return Table(
        "failures",
        "Technical failures",
        "Episodes that could not be played to their end. None counts as a loss, or in a mean. One episode "
        "may serve in several places.",
        [Column("round"), *_texts("in", "of"), Column("episodes"), Column("cause", "text")],
        sorted((row for row in _failures(archive) if row[3]), key=lambda row: row[0]),
    )


def _failures(archive: Archive) -> Iterator[tuple[int, str, str, int, str | None]]:
    for at, scoring, task, trial in trials(archive):
        failed = {
            each.episode: each.failure for own in trial.results.values() for each in own if each.failure
        }
        yield at, f"scoring, {scoring}", task, len(failed), next(iter(failed.values()), None)
    for record in archive.rounds:
        yield from ((record.number, "training", own.node, own.tally.failures, None) for own in record.memory)
    for each in decisions(archive):
        count = sum(contest.after.failures for contest in each.contests)
        yield each.round, f"testing {', '.join(each.entries)}", each.node, count, None
    for at, turn in turns(archive):
        for attempt in turn.practice.attempts if turn.practice else ():
            if attempt.screening:
                yield at, "screening a world", turn.node, attempt.screening.failures, attempt.reason


def cost(plan: Plan, status: TreeStatus) -> Table:
    models = {role: model.name for role, model in plan.cast.items()}
    rows: list[list[Cell]] = [
        [
            *(role, models.get(role), own.calls, own.tokens.input, own.tokens.cached, own.tokens.output),
            *(own.usd, own.usd / status.usd if status.usd else None),
        ]
        for role, own in status.roles.items()
    ]
    return Table(
        "roles",
        "Cost by role",
        "All that each has spent so far. The Explorer's is that of every episode, and of distilling skills.",
        [
            *_texts("role", "model"),
            *map(Column, ("calls", "tokens in", "cached", "out")),
            *(Column("dollars", "usd"), Column("share of dollars", "share")),
        ],
        rows,
    )
