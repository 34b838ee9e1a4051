"""What does not fit in a table: each module's lineage, and each diagnosis, with their evidence."""

from collections.abc import Sequence
from typing import NamedTuple

from ch_ray.harness.edits import Edit
from ch_ray.harness.text import diff
from ch_ray.report.trinity.measures import Decision, decisions, turns
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.records import Change, Citation, Contest, Turn
from ch_ray.trinity.worlds.design import Attempt
from ch_ray.values import Value


class Card(Value):
    """All of it is plain text, and much of it a model's."""

    title: str
    verdict: str = ""
    good: bool = False
    facts: dict[str, str]
    evidence: tuple[Citation, ...] = ()
    diff: tuple[str, ...] = ()
    source: str = ""


class Story(NamedTuple):
    """Cards that are folded under one line."""

    title: str
    summary: str
    cards: Sequence[Card]


def lineages(archive: Archive) -> list[Story]:
    decided = list(decisions(archive))
    return [
        Story(name, _holders(archive, name), [_decision(each) for each in decided if name in each.entries])
        for name in dict.fromkeys(name for each in decided for name in each.entries)
    ]


def _holders(archive: Archive, name: str) -> str:
    held = {node: {str(Edit.put(each).key) for each in own.entries} for node, own in archive.holdings.items()}
    nodes = ", ".join(node for node, names in held.items() if name in names)
    return f"held by {nodes}" if nodes else "taken up by no node"


def _decision(decision: Decision) -> Card:
    record, verdict, good = decision.record, decision.verdict, decision.accepted
    when = f"{'After round' if decision.offered else 'Round'} {decision.round}"
    facts = {"On tasks": _contest(decision.contest)}
    if not isinstance(record, Change):
        title = f"{when}: offered to {decision.node} by {record.giver}"
        return Card(title=title, verdict=verdict, good=good, facts=facts)
    return Card(
        title=f"{when}: {record.action} at {decision.node}",
        verdict=verdict,
        good=good,
        facts={
            "Reason": record.reason,
            **({"In the world": _contest(record.in_world)} if record.in_world else {}),
            **facts,
        },
        evidence=record.evidence,
        diff=tuple(diff(Edit.put(record.module).key, record.replaced, record.module)[2:]),
    )


def _contest(contest: Contest) -> str:
    before, after = contest.before, contest.after
    if not contest.is_fair:
        return f"{after.failures} of {after.episodes} episodes failed" if after.episodes else "all failed"
    return (
        f"score {before.score:.1f} → {after.score:.1f}, "
        f"completed {before.completions} → {after.completions} of {after.episodes}"
    )


def diagnoses(archive: Archive) -> list[Story]:
    return [
        Story(
            f"Round {at}: {turn.node}",
            _outcome(turn),
            [_diagnosis(turn), *map(_attempt, turn.practice.attempts if turn.practice else ())],
        )
        for at, turn in turns(archive)
    ]


def _outcome(turn: Turn) -> str:
    if not (practice := turn.practice):
        return "no diagnosis"
    if practice.world:
        return f"world {practice.world} was {'admitted' if practice.design else 'reused'}"
    return "no world was admitted" if practice.design else "no world"


def _diagnosis(turn: Turn) -> Card:
    practice = turn.practice
    facts: dict[str, str] = {}
    if practice:
        facts["Missing"] = practice.missing
    if practice and (design := practice.design):
        facts |= {"World": design.name, "Drill": design.drill, "Mechanics": design.mechanics}
    if turn.notes:
        facts["Given up"] = " ".join(turn.notes)
    return Card(title="Diagnosis", facts=facts, evidence=practice.evidence if practice else ())


def _attempt(attempt: Attempt) -> Card:
    world, admitted = attempt.world, attempt.check == "admitted"
    axes = ", ".join(f"{name}={value}" for name, value in world.level.items()) if world else ""
    return Card(
        title=f"{'Retuning' if attempt.retuned else 'Draft'} {world.id if world else 'that was unreadable'}",
        verdict=attempt.check.replace("_", " "),
        good=admitted,
        facts={"Reason": attempt.reason, **({"Axes": axes} if axes else {})},
        source=world.text if world and (admitted or not attempt.retuned) else "",
    )
