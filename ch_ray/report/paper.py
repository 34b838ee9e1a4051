"""The sections of a report that go into a paper: its figures and tables, and the files that hold them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ch_ray.errors import RunError
from ch_ray.journal.folder import Folder
from ch_ray.report.graphs.graph import Subject
from ch_ray.report.measures.checks import included
from ch_ray.report.measures.study import Study, grouped
from ch_ray.report.measures.trial import Trial
from ch_ray.report.scores.results import Navigation
from ch_ray.report.tables import checks, costs, learning, progress, use
from ch_ray.report.tables.files import as_csv, as_latex
from ch_ray.report.tables.table import Table
from ch_ray.values import counted

if TYPE_CHECKING:
    from ch_ray.report.figures.style import Plate

_WRITTEN = "cache/written.txt"


class Section(NamedTuple):
    id: str
    title: str
    plates: Sequence["Plate"] = ()
    tables: Sequence[Table] = ()
    details: Sequence[Table] = ()
    """Folded away."""
    note: str = ""
    """Why there is no figure."""

    @property
    def is_empty(self) -> bool:
        return not (self.plates or self.tables or self.details)


def sections(study: Study, scored: Mapping[Trial, Navigation], subject: Subject | None) -> list[Section]:
    # Imported here, so that the end of a run does not wait for matplotlib.
    from ch_ray.report.figures import costs as cost_figure
    from ch_ray.report.figures import edits, graphs, milestones, navigation, style, warm_up
    from ch_ray.report.figures import learning as learning_figure

    panels = dict(zip(_suffixes([f"{p.game}-{p.model}" for p in study.panels]), study.panels, strict=True))
    games = grouped(study.groups, lambda group: group.game)
    taught = grouped((each for each in study.regimes if each.trials), lambda each: each.trials[0].digest.game)
    labelled = subject.labelled() if subject else {}
    with style.house_style():
        looks = style.looks(study.conditions)
        third = [edits.draw(panel, f"figure-3-edits{end}") for end, panel in panels.items()]
        fourth = [graphs.draw(subject, labelled, "figure-4-graph")] if subject and labelled else []
        fifth = [milestones.draw(panel, looks, f"figure-5-milestones{end}") for end, panel in panels.items()]
        tried = [
            milestones.draw(both, looks, f"milestones-with-trials{end}")
            for end, panel in panels.items()
            if (both := included(panel))
        ]
        sixth = [
            cost_figure.draw(groups, looks, f"figure-6-cost{end}")
            for end, groups in zip(_suffixes(list(games)), games.values(), strict=True)
        ]
        seventh = [
            draw(regimes, looks, name + end)
            for end, regimes in zip(_suffixes(list(taught)), taught.values(), strict=True)
            for name, draw in (
                ("figure-7-colearning", learning_figure.draw_milestones),
                ("reward-and-loss", learning_figure.draw_curves),
            )
        ]
        warmed = warm_up.draw(study.regimes, "warm-up")
        eighth = [
            navigation.draw(panel, scored, looks, f"figure-8-navigation{end}")
            for end, panel in panels.items()
        ]
    alone = study.trials[:1] if len(study.trials) + len(study.absences) == 1 else ()
    by_milestone = [progress.milestones(panel, f"milestones{end}") for end, panel in panels.items()]
    unmeasured = "No run that counts here has milestones."
    found = [
        section("warm-up", "The warm-up", [warmed], [learning.warm_ups(study.regimes)]),
        section(
            "figure-7",
            "Milestones over training iterations (Figure 7)",
            seventh,
            [learning.regimes(study), learning.lanes(study.regimes)],
            [learning.turns(study.regimes)],
        ),
        section("results", "Results", tables=[] if alone else [progress.summary(study)]),
        section(
            "figure-5", "Milestones against presses (Figure 5)", fifth, details=by_milestone, why=unmeasured
        ),
        section("checks", "With the presses of trials", tried, [checks.verdicts(study)]),
        section(
            "comparisons",
            "Comparisons",
            tables=[progress.paired(study), progress.gaps(study)],
            details=[progress.pairs(study)],
            why=_unpaired(study),
        ),
        section(
            "figure-6",
            "Cost against completion (Figure 6)",
            sixth,
            [costs.cost(study)],
            [costs.roles(study)],
        ),
        section("figure-3", "Edits (Figure 3)", third, [use.edits(study)], why="No harness was edited."),
        section(
            "figure-4",
            "A sub-agent's decision graph (Figure 4)",
            fourth,
            details=[use.graphs(subject, labelled)] if subject else [],
            why=_unlabelled(subject),
        ),
        section(
            "figure-8",
            "Navigation (Figure 8)",
            eighth,
            details=[use.navigation(scored)],
            why="No navigation skill was called or scored.",
        ),
        section("use", "Use of the harness", tables=[*use_tables(study), *map(use.entries, alone)]),
        section("runs", "Runs", tables=[] if alone else [progress.runs(study)]),
    ]
    return [each for each in found if each.note or not each.is_empty]


def use_tables(study: Study) -> list[Table]:
    return [use.skills(study), use.inherited(study), use.handoffs(study)]


def quick_sections(study: Study) -> list[Section]:
    """Those of one run that cost nothing more, for the page that is written as it ends."""
    found = section("use", "Use of the harness", tables=[*use_tables(study), *map(use.entries, study.trials)])
    return [found] if found.tables else []


def has_files(folder: Folder) -> bool:
    return bool(folder.get(_WRITTEN))


def require_writable(folder: Folder) -> None:
    """So that nothing is paid or waited for in vain."""
    try:
        folder.put(_WRITTEN, folder.get(_WRITTEN) or b"")
    except RunError as error:
        raise RunError(f"{error} `--to FOLDER` writes the report elsewhere.") from None


def write_files(folder: Folder, found: Sequence[Section]) -> None:
    """Also deletes those of an earlier report that this one lacks, so that none is taken for current."""
    files: dict[str, bytes] = {}
    for each in found:
        for plate in each.plates:
            files |= {f"figures/{plate.name}.svg": plate.svg, f"figures/{plate.name}.pdf": plate.pdf}
        for table in (*each.tables, *each.details):
            files |= {f"tables/{table.name}.csv": as_csv(table), f"tables/{table.name}.tex": as_latex(table)}
    for name, data in files.items():
        folder.put(name, data)
    earlier = set((folder.get(_WRITTEN) or b"").decode(errors="replace").split())
    for name in earlier.intersection([*folder.list("figures"), *folder.list("tables")]).difference(files):
        folder.delete(name)
    folder.put(_WRITTEN, "\n".join(files).encode())


def section(
    name: str,
    title: str,
    plates: Iterable["Plate | None"] = (),
    tables: Iterable[Table] = (),
    details: Iterable[Table] = (),
    why: str = "",
) -> Section:
    """Without what has nothing to show. `why` is its note if there is then no figure or open table."""
    drawn = [plate for plate in plates if plate]
    shown, folded = ([table for table in each if table.rows] for each in (tables, details))
    return Section(name, title, drawn, shown, folded, "" if drawn or shown else why)


def _suffixes(names: Sequence[str]) -> list[str]:
    """To tell files apart, where there is more than one of a kind."""
    slugs = ["-".join(re.findall("[a-z0-9]+", name.lower()))[:80] for name in names]
    return [
        f"-{slug}{f'-{at}' if slugs.count(slug) > 1 else ''}" if slugs[1:] else ""
        for at, slug in enumerate(slugs, 1)
    ]


def _unpaired(study: Study) -> str:
    if any(panel.groups[1:] and panel.milestones for panel in study.panels):
        return "There are no pairs: no run has the world and seed of one under the baseline condition."
    return ""


def _unlabelled(subject: Subject | None) -> str:
    if not subject:
        return "No run had a sub-agent."
    count = len(subject.revisions)
    return (
        "This figure is model-labelled, and no model has been asked. `ch report --label` has the run's "
        f"model draw the {counted(count, 'revision')} of {subject.id}, at about a call each; "
        "`--label model=gemini-flash` names another."
    )
