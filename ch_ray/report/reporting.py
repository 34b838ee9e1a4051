"""Writes the whole report of a run, a sweep, or several of either."""

from collections.abc import Callable, Sequence
from functools import partial

from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import read_roster
from ch_ray.report import paper
from ch_ray.report.cache import Cache
from ch_ray.report.graphs.graph import Subject, subjects
from ch_ray.report.measures.gathering import Choices, gather
from ch_ray.report.measures.study import Study, mixtures
from ch_ray.report.measures.trial import Trial
from ch_ray.report.pages import write_run_page, write_study_page
from ch_ray.report.scores.results import Navigation, Scores
from ch_ray.values import nearest


class Reporter:
    """`score` and `label` are dear, and optional. What they did before is used either way."""

    def __init__(self, folders: Sequence[Folder], choices: Choices, subagent: str | None = None) -> None:
        """`subagent` is that of Figure 4, as `ID` or `RUN/ID`. Raises `UsageError`."""
        self.study = gather(folders, choices)
        self.subject = _subject(self.study, subagent)
        self.notes: list[str] = []
        """What could not be done. The page says so too."""
        self._folders = folders
        self._choices = choices
        self._alone = len({each.identity for each in folders}) == 1 and read_roster(folders[0]) is None
        self._scores: Scores | None = None
        self._scored: dict[Trial, Navigation] = {}

    def score(self, announce: Callable[[Trial], None]) -> None:
        """One run is played again for all its scores. Of several, only the navigation skills are tried."""
        from ch_ray.report.scores.scoring import score_navigation, score_run

        for trial in self._unscored():
            try:
                if self._alone:
                    announce(trial)
                    self._scores = Cache(trial.folder, Scores).get_or(partial(score_run, trial.folder))
                elif any(entry.kind == "skill" for entry in trial.digest.entries):
                    announce(trial)
                    cache = Cache(trial.folder, Navigation)
                    self._scored[trial] = cache.get_or(partial(score_navigation, trial.folder))
            except RunError as error:
                self.notes.append(f"{trial.name} has no scores. {error}")

    def write(self, to: Folder) -> str:
        """Returns the page's address."""
        self._unscored()
        if self._scores:
            self._scored[self.study.trials[0]] = Navigation(skills=self._scores.navigation)
        notes = [
            *mixtures(self.study.groups),
            *self.notes,
            *dict.fromkeys(note for each in self._scored.values() for note in each.notes),
        ]
        sections = paper.sections(self.study, self._scored, self.subject)
        paper.write_files(to, sections)
        if self._alone:
            return write_run_page(self._folders[0], to, self._scores, self._choices, sections, notes)
        name = " · ".join(folder.name for folder in self._folders) if len(self._folders) < 4 else to.name
        return write_study_page(self.study, to, name, sections, notes)

    def _unscored(self) -> list[Trial]:
        """Takes up the scores that are kept, and gives the runs that could have some and do not."""
        trials = [trial for panel in self.study.panels if panel.game == "lantern" for trial in panel.trials]
        for trial in (trial for trial in trials if trial not in self._scored):
            if scores := Cache(trial.folder, Scores).get():
                self._scores = scores if self._alone else None
                self._scored[trial] = Navigation(skills=scores.navigation)
            elif not self._alone and (navigation := Cache(trial.folder, Navigation).get()):
                self._scored[trial] = navigation
        return [trial for trial in trials if trial not in self._scored]


def _subject(study: Study, wanted: str | None) -> Subject | None:
    found = subjects(study)
    if wanted is None:
        return next(iter(found), None)
    for each in found:
        if wanted in (each.id, f"{each.trial.name}/{each.id}"):
            return each
    names = sorted({each.id for each in found})
    hint = nearest(wanted, names) or f" They have: {', '.join(names) or 'none'}."
    raise UsageError(f"--subagent {wanted} is not a sub-agent of these runs.{hint}")
