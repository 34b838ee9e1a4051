"""`report.html`, for one run or for many: one page, with nothing loaded from outside."""

import base64
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from ch_ray.agent.recap import place_text
from ch_ray.harness.edits import Version
from ch_ray.harness.text import diff, headline
from ch_ray.journal.events import Event, Observed, Refined, Refining, Stepped, version_in
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.journal.status import status_of
from ch_ray.report import chart
from ch_ray.report.cache import Cache
from ch_ray.report.measures.checks import with_trial_presses
from ch_ray.report.measures.digest import Digest
from ch_ray.report.measures.digesting import Digester
from ch_ray.report.measures.gathering import Choices, study_of, trial_of
from ch_ray.report.measures.study import Study
from ch_ray.report.paper import Section, quick_sections
from ch_ray.report.scores.results import Scores
from ch_ray.runner.continuity import flatten
from ch_ray.values import shorten

FILE = "report.html"
_FRAMES = 8
_CHANGES = 500


class Change(NamedTuple):
    version: Version
    headline: str
    diffs: list[tuple[str, list[str]]]
    """For each edit, its reason and its lines."""


@dataclass
class _Findings:
    """What the page needs that the ledger does not keep."""

    sampled: list[Observed] = field(default_factory=list)
    """Evenly spaced steps: every other one is dropped whenever there are too many."""
    after_milestones: dict[int, Observed] = field(default_factory=dict)
    last: Observed | None = None
    briefs: dict[int, Refining] = field(default_factory=dict)
    landings: dict[int, Refined] = field(default_factory=dict)
    edits: dict[int, tuple[int, str]] = field(default_factory=dict)
    stride: int = 1
    lit: int | None = None

    def add(self, event: Event, ledger: Ledger) -> None:
        if (version := version_in(event)) and version.number:
            self.edits[version.number] = (ledger.presses, f"v{version.number}, by the {version.author}")
        match event:
            case Observed():
                self._observe(event)
            case Stepped() if event.milestones:
                self.lit = event.step
            case Refining():
                self.briefs[event.round] = event
            case Refined():
                self.landings[event.round] = event

    def _observe(self, event: Observed) -> None:
        self.last = event
        if self.lit == event.step - 1:
            self.after_milestones[self.lit] = event
        if (event.step - 1) % self.stride == 0:
            self.sampled.append(event)
        if len(self.sampled) >= 2 * _FRAMES:
            self.sampled, self.stride = self.sampled[::2], 2 * self.stride


def write_run_page(
    folder: Folder,
    to: Folder,
    scores: Scores | None,
    choices: Choices,
    sections: Sequence[Section] | None = None,
    notes: Sequence[str] = (),
) -> str:
    """With no `sections`, it has those that need no figure. Returns its address."""
    found, digester, kept = _Findings(), Digester(), Cache(folder, Digest)

    def read(event: Event, ledger: Ledger) -> None:
        found.add(event, ledger)
        digester.add(event, ledger)

    ledger = read_run(folder, read)
    study = study_of([trial_of(folder, kept.put(digester.digest(ledger)), folder.name)], (), choices)
    status, start, [trial] = status_of(folder, ledger), ledger.starts[-1], study.trials
    changes = _changes(ledger)
    ticks = (found.edits[each.version.number] for each in changes if each.version.number)
    edits = [(at - trial.uncounted, label) for at, label in ticks if at >= trial.uncounted]
    both = with_trial_presses(trial)
    with_trials = [*(each.presses for each in both.arrivals), both.presses] if status.trial_presses else []
    return write_page(
        to,
        "run.html",
        name=folder.name,
        about=_about(folder),
        status=status,
        start=start,
        trial=trial,
        presses_label=study.panels[0].presses_label,
        settings=dict(flatten(start.settings)),
        spending=dict(ledger.spending),
        found=found,
        frames=[*found.sampled, *([found.last] if found.last and found.last not in found.sampled else [])],
        changes=changes,
        scores=scores,
        sections=quick_sections(study) if sections is None else sections,
        whole=sections is not None,
        notes=notes,
        chart=chart.staircase(trial.arrivals, len(start.milestones), trial.presses, edits, with_trials),
        rulings=[each for each in ledger.docket.rulings if each.check != "confidence"][-_CHANGES:],
        size=(chart.WIDTH, chart.HEIGHT),
    )


def write_study_page(
    study: Study, to: Folder, name: str, sections: Sequence[Section], notes: Sequence[str]
) -> str:
    return write_page(
        to,
        "study.html",
        name=name,
        study=study,
        states=Counter([*(each.state for each in study.trials), *(each.state for each in study.absences)]),
        abouts=[f"{trial.name}: {about}" for trial in study.trials if (about := _about(trial.folder))],
        left_out=Counter(filter(None, map(study.left_out, study.trials))),
        sections=sections,
        whole=True,
        notes=notes,
    )


def _about(folder: Folder) -> str:
    return (folder.get("about.txt") or b"").decode(errors="replace")


def _changes(ledger: Ledger) -> list[Change]:
    """Of a long run, the start and the latest. The memories that skills wrote are the first to go."""
    ranked = sorted(ledger.lineage.versions, key=lambda each: (not each.number, each.author != "skill"))
    shown = {version.number for version in ranked[-_CHANGES:]}
    return [
        Change(
            version,
            shorten(headline(before, version.edits), 160),
            [(edit.reason, diff(edit.key, before.get(edit.key), edit.entry)) for edit in version.edits],
        )
        for version, before in ledger.lineage.walk()
        if version.number in shown
    ]


def write_page(to: Folder, template: str, /, **values: object) -> str:
    to.put(FILE, _templates().get_template(template).render(values).encode(errors="replace"))
    return f"{to}/{FILE}"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(base64=lambda data: base64.b64encode(data).decode(), place=place_text)
    return templates
