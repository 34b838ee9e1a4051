"""The tables of how far the runs got, and of how the conditions compare."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from ch_ray.report.measures import comparisons
from ch_ray.report.measures.comparisons import MEASURES, Contrast
from ch_ray.report.measures.estimates import coverage
from ch_ray.report.measures.study import Group, Panel, Study, assurance, caveats
from ch_ray.report.measures.trial import Trial
from ch_ray.report.tables.table import GROUP, Cell, Column, Table


def keys(group: Group) -> list[Cell]:
    return [group.game, group.model, group.condition]


def summary(study: Study) -> Table:
    scored = study.scored
    return Table(
        "summary",
        "Results",
        "Medians. An interval in brackets, left out where the runs agree, holds the true median with the "
        "chance given as its coverage. n counts independent runs. Where a run has not finished, a median "
        "may be known only within bounds. Presses and dollars are all that a run spent, whether or not it "
        "won, so fewer need not be better. To win is to reach the last milestone, or to complete every "
        "episode of a task." + caveats(study.groups),
        [
            *GROUP,
            Column("n"),
            *[Column("score", "ratio")] * scored,
            *map(Column, ("milestones", "presses")),
            Column("dollars", "usd"),
            Column("coverage", "share"),
            *map(Column, ("runs", "finished", "won")),
        ],
        [
            [
                *keys(group),
                group.n,
                *[group.estimate(lambda trial: trial.score)] * scored,
                group.estimate(lambda trial: trial.reached if trial.digest.milestones else None),
                group.estimate(lambda trial: trial.total(trial.presses)),
                group.estimate(lambda trial: trial.total(trial.digest.bill.usd)),
                coverage(group.n),
                len(group.trials),
                sum(trial.finished for trial in group.trials),
                sum(trial.won for trial in group.trials),
            ]
            for group in study.groups
        ],
    )


def milestones(panel: Panel, name: str) -> Table:
    return Table(
        name,
        f"Median {panel.presses_label} to each milestone: {panel.title}",
        "A run that ended short of a milestone counts as needing at least the presses that it made, so ≥ "
        "marks a median that was not reached. 2/3 says that two of three runs reached it."
        + assurance(panel.groups),
        [
            Column("milestone", "text"),
            *(Column(f"{group.condition} (n={group.n})") for group in panel.groups),
        ],
        [
            [each, *(group.estimate(partial(Trial.presses_to, milestone=each)) for group in panel.groups)]
            for each in panel.milestones
        ],
    )


def _contrasts(study: Study) -> Iterator[tuple[list[Cell], list[Contrast]]]:
    for panel in (panel for panel in study.panels if panel.milestones):
        for (name, measure), group in product(MEASURES.items(), panel.groups):
            if (baseline := study.baseline_of(panel, group)) and baseline is not group:
                found = [each for pair in comparisons.pairs(group, baseline) if (each := measure(pair))]
                yield [panel.game, panel.model, name, group.condition, baseline.condition], found


_CONTRAST = (*GROUP[:2], Column("measure", "text"), GROUP[2], Column("against", "text"))


def paired(study: Study) -> Table:
    rows: list[list[Cell]] = []
    for names, contrasts in _contrasts(study):
        if found := comparisons.verdict(contrasts):
            n = found.difference.n
            signs = (found.above, n - found.above - found.below, found.below)
            rows.append([*names, n, found.difference, coverage(n), *signs, found.p])
    return Table(
        "paired",
        "Paired differences",
        "Runs are paired by world and seed, and each pair is compared at the most that both of its runs "
        "spent, or at the furthest milestone that both reached. p is the two-sided sign test's, which "
        "cannot be below 0.25 with three pairs, or below 0.05 with fewer than six. It is not corrected for "
        "the number of rows.",
        [
            *_CONTRAST,
            Column("n"),
            Column("difference", "signed"),
            Column("coverage", "share"),
            *map(Column, ("more", "same", "fewer")),
            Column("p", "p"),
        ],
        rows,
    )


def pairs(study: Study) -> Table:
    return Table(
        "pairs",
        "Each pair",
        "What the paired differences are made of.",
        [
            *_CONTRAST,
            Column("world", "id"),
            Column("seed", "id"),
            Column("at presses or calls"),
            Column("at dollars", "usd"),
            Column("at milestone", "text"),
            *map(Column, ("its", "the other's")),
            Column("difference", "signed"),
        ],
        [
            [*names, *each.pair.block, *_where(each, str(names[2])), each.ours, each.theirs, each.difference]
            for names, contrasts in _contrasts(study)
            for each in contrasts
        ],
    )


def _where(contrast: Contrast, measure: str) -> list[Cell]:
    column = 2 if isinstance(contrast.at, str) else 1 if measure.endswith("dollars") else 0
    return [contrast.at if at == column else None for at in range(3)]


def gaps(study: Study) -> Table:
    rows: list[list[Cell]] = []
    for panel in study.panels:
        for group in (group for group in panel.groups if group.harness not in ("minimal", "expert")):
            minimal, expert = (panel.under(harness, like=group) for harness in ("minimal", "expert"))
            if not minimal or not expert:
                continue
            three = comparisons.on_same_seeds(minimal, group, expert)
            if gap := comparisons.gap(panel, *three):
                seeds = list(comparisons.gaps_by_seed(gap.milestone, *three))
                ends = (min(seeds, default=None), max(seeds, default=None))
                names = (*keys(group), minimal.condition, expert.condition)
                rows.append([*names, three[1].n, *gap, gap.recovered, len(seeds), *ends])
    return Table(
        "gap",
        "The share of the gap from minimal to expert that was recovered",
        "(minimal − its) / (minimal − expert), in median presses to the furthest milestone at which all "
        "three medians are known, over the seeds that all three have, or over every seed if they share "
        "none. There is no share where the expert was no quicker. The last three columns give the same for "
        "each seed on which all three reached it.",
        [
            *GROUP,
            *(Column(title, "key") for title in ("from", "to")),
            Column("n"),
            Column("milestone", "text"),
            *map(Column, ("minimal", "its", "expert")),
            Column("recovered", "share"),
            Column("seeds"),
            Column("least", "share"),
            Column("most", "share"),
        ],
        rows,
    )


def runs(study: Study) -> Table:
    rows: list[list[Cell]] = []
    scored = study.scored
    for trial in study.trials:
        digest, why = trial.digest, study.left_out(trial)
        counted = (
            f"no: {why}" if why else f"as one with all that share {digest.share}" if digest.share else "yes"
        )
        figures = (len(trial.arrivals), trial.presses, digest.steps, digest.bill.usd, digest.seconds / 3600)
        names = (digest.game, digest.model, trial.condition)
        score = [digest.score] * scored
        rows.append([trial.name, trial.state, counted, *names, *trial.block, *score, *figures, trial.reason])
    for each in study.absences:
        blank = [None] * (7 + scored)
        rows.append([each.name, each.state, "no", None, None, each.condition, *blank, each.reason])
    return Table(
        "runs",
        "Every run",
        "A run that failed or has not finished is in the medians for as far as it got.",
        [
            *(Column(title, "text") for title in ("run", "state", "in medians")),
            *GROUP,
            Column("world", "id"),
            Column("seed", "id"),
            *[Column("score", "ratio")] * scored,
            *map(Column, ("milestones", "presses", "steps")),
            Column("dollars", "usd"),
            Column("hours", "ratio"),
            Column("reason", "text"),
        ],
        rows,
    )
