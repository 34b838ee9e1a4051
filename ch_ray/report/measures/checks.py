"""Runs as they would be measured if their trials' presses had been made in the game itself."""

from dataclasses import replace

from ch_ray.report.measures.study import Panel
from ch_ray.report.measures.trial import Trial


def with_trial_presses(trial: Trial) -> Trial:
    digest = trial.digest
    arrivals = tuple(
        each.model_copy(update={"presses": each.presses + each.trial_presses}) for each in digest.arrivals
    )
    included = {"presses": digest.presses + digest.trial_presses, "arrivals": arrivals}
    return replace(trial, digest=digest.model_copy(update=included))


class _Included(Panel):
    @property
    def presses_label(self) -> str:
        return f"{super().presses_label}, those of trials included"


def included(panel: Panel) -> Panel | None:
    """None where no skill was tried."""
    if not any(trial.digest.trial_presses for trial in panel.trials):
        return None
    groups = (replace(group, trials=tuple(map(with_trial_presses, group.trials))) for group in panel.groups)
    return _Included(panel.game, panel.model, tuple(groups))
