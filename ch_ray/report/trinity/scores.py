"""The tables of how a tree scored."""

from collections.abc import Mapping
from itertools import pairwise, product

from ch_ray.journal.tree import TreeStatus
from ch_ray.report.measures.gathering import as_overrides
from ch_ray.report.tables.table import Cell, Column, Table
from ch_ray.report.trinity import measures
from ch_ray.report.trinity.measures import ROUTINGS, SCORINGS, SPLITS, rise, score, task_score
from ch_ray.runner.continuity import flatten
from ch_ray.trinity.archive import Archive, Plan
from ch_ray.trinity.records import Round
from ch_ray.trinity.standings import round_status
from ch_ray.values import Json

_SCORES = [Column(f"{split}, {scoring}", "ratio") for scoring, split in product(SCORINGS, SPLITS)]
_TRIAL = [Column("round"), Column("scored", "key"), Column("task", "text")]
_METHOD = (
    "The mean of a split's tasks, from 0 to 100, with the harnesses that the router chose, and a 95% "
    "bootstrap interval over instances. Cold is with no preparation and the router's memory frozen; "
    "prepared is with a task skill distilled from other instances."
)


def by_round(archive: Archive) -> Table:
    counts = ("worlds admitted", "changes", "kept", "offered to children", "inherited")
    return Table(
        "scores",
        "Scores by round",
        f"{_METHOD} Round 0 is the base harness, and every round has the same instances.",
        [Column("round"), *_SCORES, *map(Column, counts)],
        [
            [own.round, *_scores(each), own.worlds, own.changes, own.kept, own.offers, own.inherited]
            for each, own in zip(archive.rounds, map(round_status, archive.rounds), strict=True)
        ],
    )


def _scores(record: Round) -> list[Cell]:
    return [score(record, split, scoring) for scoring, split in product(SCORINGS, SPLITS)]


def by_task(archive: Archive) -> Table:
    rows: list[list[Cell]] = []
    for _, scoring, task, trial in (each for each in measures.trials(archive) if not each[0]):
        scores = measures.course(archive, task, scoring)
        falls = [str(at) for at, pair in enumerate(pairwise(scores), 1) if (rise(*pair) or 0) < 0]
        change = rise(scores[0], scores[-1]) if scores[1:] else None
        rows.append([task, trial.split, scoring, *scores, change, ", ".join(falls) or None])
    return Table(
        "tasks",
        "Scores by task",
        "The mean of each task's instances. A fall is any drop from the round before, which a few instances "
        "can give by chance.",
        [
            *(Column("task", "text"), Column("split", "text"), Column("scored", "key")),
            *(Column(f"round {each.number}", "ratio") for each in archive.rounds),
            *(Column("since round 0", "signed"), Column("fell in round", "text")),
        ],
        rows,
    )


def routing(archive: Archive) -> Table:
    rounds = archive.rounds if measures.has_rivals(archive) else []
    return Table(
        "routing",
        "The router and its yardsticks",
        "Random routing is the mean of all candidates. The oracle takes each task's best node after seeing "
        "the scores, so it is a ceiling, raised by luck, and no score of this tree's.",
        [
            *(Column("split", "text"), Column("scored", "key"), Column("round")),
            *(Column(title, "ratio") for title in ROUTINGS.values()),
        ],
        [
            [split, scoring, each.number, *cells]
            for split, scoring, each in product(SPLITS, SCORINGS, rounds)
            if any(cells := [score(each, split, scoring, way) for way in ROUTINGS])
        ],
    )


def routes(archive: Archive) -> Table:
    return Table(
        "routes",
        "Each route and its rationale",
        "In the router's own words. A task for which it gave no valid choice scores 0.",
        [*_TRIAL, Column("node", "text"), Column("score", "ratio"), Column("rationale", "text")],
        [
            [at, scoring, task, trial.route.node or "no choice", task_score(trial), trial.route.rationale]
            for at, scoring, task, trial in measures.trials(archive)
        ],
    )


def skills(archive: Archive) -> Table:
    return Table(
        "task-skills",
        "Task skills",
        "What the Explorer distilled from preparation, with the harness that was chosen.",
        [Column("round"), Column("task", "text"), Column("skill", "text")],
        [
            [at, task, skill]
            for at, _, task, trial in measures.trials(archive)
            if (skill := trial.skills.get(trial.route.node or ""))
        ],
    )


def side_by_side(trees: Mapping[str, tuple[Archive, TreeStatus]]) -> Table:
    settings = {name: _settings(archive.plan) for name, (archive, _) in trees.items()}
    first = next(iter(settings.values()))
    return Table(
        "trees",
        "Last scores",
        f"{_METHOD} A gain is cold, since the tree's own round 0.",
        [
            *(Column("tree", "text"), Column("unlike the first", "text"), Column("state", "key")),
            *(Column("round"), *_SCORES, *(Column(f"gain, {split}", "signed") for split in SPLITS)),
            Column("dollars", "usd"),
        ],
        [
            [
                name,
                _unlike(settings[name], first),
                status.state,
                archive.rounds[-1].number if archive.rounds else None,
                *(_scores(archive.rounds[-1]) if archive.rounds else [None] * len(_SCORES)),
                *(measures.split_gain(archive, split) for split in SPLITS),
                status.usd,
            ]
            for name, (archive, status) in trees.items()
        ],
    )


def _settings(plan: Plan) -> dict[str, Json]:
    """Those that bear on a score. A role's model goes by its name."""
    run = plan.explorer.model_dump(mode="json", include={"seed", "player", "bootstrap", "agent"})
    own = flatten(plan.settings.model_dump(mode="json") | run)
    return {
        **{key: value for key, value in own if ".model" not in key and key != "trinity.at_once"},
        **{f"{role}.model".removeprefix("explorer."): model.name for role, model in plan.cast.items()},
        **{"trinity.train": [*sorted(plan.train)], "trinity.unseen": [*sorted(plan.unseen)]},
        "harness": plan.harness.hash[:8],
    }


def _unlike(own: Mapping[str, Json], first: Mapping[str, Json]) -> str | None:
    return as_overrides({key: value for key, value in own.items() if first.get(key) != value}) or None
