"""The tables of how the harness was edited and used."""

from collections.abc import Callable, Mapping
from typing import Literal

from ch_ray.harness.edits import Author, Key
from ch_ray.harness.entries import PLURALS, Kind
from ch_ray.report.graphs.graph import Labels, Subject
from ch_ray.report.measures.activity import ADVANCES, STANDS
from ch_ray.report.measures.digest import Digest, EntryUse
from ch_ray.report.measures.estimates import Span, exactly, share
from ch_ray.report.measures.study import Group, Study, assurance
from ch_ray.report.measures.trial import Trial
from ch_ray.report.scores.results import Navigation
from ch_ray.report.tables.progress import keys
from ch_ray.report.tables.table import GROUP, Cell, Column, Table

_Measures = Mapping[Column, Callable[[Digest], Span | None]]
_AUTHORS: dict[Author, str] = {
    "agent": "the agent",
    "subagent": "sub-agents",
    "refiner": "the Refiner",
    "person": "a person",
    "skill": "skills",
}
_MOST_ENTRIES = 50


def _of(digest: Digest, kind: Kind) -> list[EntryUse]:
    return [entry for entry in digest.entries if entry.kind == kind]


def _sum(
    digest: Digest, kind: Kind, count: Literal["calls", "clean", "stood", "inherited", "presses"]
) -> int:
    return sum(getattr(entry, count) for entry in _of(digest, kind))


def by_group(
    study: Study, name: str, title: str, note: str, measures: _Measures, *, has: Callable[[Digest], object]
) -> Table:
    def cell(group: Group, measure: Callable[[Digest], Span | None]) -> Cell:
        return group.estimate(lambda trial: measure(trial.digest))

    groups = [group for group in study.groups if any(has(trial.digest) for trial in group.trials)]
    rows = [[*keys(group), group.n, *(cell(group, each) for each in measures.values())] for group in groups]
    return Table(name, title, note + assurance(groups), [*GROUP, Column("n"), *measures], rows)


def edits(study: Study) -> Table:
    def by(author: Author) -> Callable[[Digest], Span]:
        return lambda digest: exactly(digest.authors.get(author, 0))

    return by_group(
        study,
        "edits",
        "Edits by author",
        "An edit sets or deletes one entry. Skills can write only memories, which Figure 3 leaves out.",
        {Column(words): by(author) for author, words in _AUTHORS.items()},
        has=lambda digest: digest.authors,
    )


def skills(study: Study) -> Table:
    measures: _Measures = {
        Column("skills"): lambda d: exactly(len(_of(d, "skill"))),
        Column("ever called", "share"): lambda d: share(
            sum(entry.calls > 0 for entry in _of(d, "skill")), len(_of(d, "skill"))
        ),
        Column("calls"): lambda d: exactly(_sum(d, "skill", "calls")),
        Column("no error", "share"): lambda d: share(_sum(d, "skill", "clean"), _sum(d, "skill", "calls")),
        Column("and not edited", "share"): lambda d: share(
            _sum(d, "skill", "stood"), _sum(d, "skill", "calls")
        ),
        Column("share of presses", "share"): lambda d: share(_sum(d, "skill", "presses"), d.presses),
    }
    note = (
        "Of every skill that a run ever had, and the calls that the agent and its sub-agents made. A call "
        "is a success if it raised no error and, in the stricter column, the skill then went unedited for "
        f"{STANDS} steps."
    )
    return by_group(study, "skills", "Skill use and success", note, measures, has=lambda d: _of(d, "skill"))


def inherited(study: Study) -> Table:
    def of(kind: Kind) -> Callable[[Digest], Span | None]:
        return lambda digest: share(_sum(digest, kind, "inherited"), _sum(digest, kind, "calls"))

    return by_group(
        study,
        "inherited",
        "The share of calls that went to inherited entries",
        "An inherited entry stays one when it is edited. For a memory, a call is a showing to the model.",
        {Column(plural, "share"): of(kind) for kind, plural in PLURALS.items() if kind != "module"},
        has=lambda digest: digest.bootstrapped,
    )


def handoffs(study: Study) -> Table:
    measures: _Measures = {
        Column("hand-offs"): lambda d: exactly(d.handoffs.count),
        Column("clean returns", "share"): lambda d: share(d.handoffs.clean, d.handoffs.count),
        Column("turns each", "ratio"): lambda d: share(d.handoffs.turns, d.handoffs.count),
        Column("then a milestone", "share"): lambda d: share(d.handoffs.advanced, d.handoffs.count),
    }
    note = (
        "A return is clean unless the sub-agent ran out of turns or gave up. The milestone may come in the "
        f"same step or the {ADVANCES} after."
    )
    return by_group(
        study, "handoffs", "Sub-agent hand-offs", note, measures, has=lambda d: _of(d, "subagent")
    )


def entries(trial: Trial) -> Table:
    found = [entry for entry in trial.digest.entries if entry.kind in ("skill", "subagent")]
    return Table(
        "entries",
        "Each skill and sub-agent",
        f"The most called {_MOST_ENTRIES}, of {len(found):,}."
        if found[_MOST_ENTRIES:]
        else "Over all versions.",
        [
            Column("entry", "text"),
            Column("edits"),
            Column("calls"),
            Column("no error", "share"),
            Column("presses"),
        ],
        [
            [
                str(Key(each.kind, each.id)),
                each.edits,
                each.calls,
                each.clean / each.calls if each.calls else None,
                each.presses if each.kind == "skill" else None,
            ]
            for each in sorted(found, key=lambda each: -each.calls)[:_MOST_ENTRIES]
        ],
    )


def graphs(subject: Subject, labelled: Mapping[int, Labels]) -> Table:
    return Table(
        "graphs",
        f"The decision graph of {subject.id} (model-labelled)",
        "The figures behind Figure 4.",
        [
            *map(Column, ("revision", "version", "step", "nodes", "gates", "depth", "largest fan-out")),
            Column("labelled by", "text"),
        ],
        [
            [number, revision.version, revision.step, *labels.graph.shape, labels.labeller]
            for number, revision in enumerate(subject.revisions, 1)
            if (labels := labelled.get(number))
        ],
    )


def navigation(scored: Mapping[Trial, Navigation]) -> Table:
    return Table(
        "navigation",
        "Each version of each navigation skill",
        "The figures behind Figure 8.",
        [
            *(Column(title, "key") for title in ("run", "condition")),
            Column("skill", "text"),
            *map(Column, ("version", "step", "cases", "reached")),
            *(Column(title, "share") for title in ("distance left", "extra presses")),
            Column("errors"),
        ],
        [
            [
                *(trial.name, trial.condition, each.skill, each.version, each.step, each.cases, each.reached),
                *(each.distance_left, each.extra_presses, each.errors),
            ]
            for trial, found in scored.items()
            for each in found.skills
        ],
    )
