"""`--dry-run`: all the checks, the settings as they resolve, and an estimate. Nothing is written."""

from collections.abc import Iterator, Sequence

import yaml

from ch_ray.checks import check, check_alone
from ch_ray.journal.ledger import read_ledger
from ch_ray.models.catalog import missing_keys
from ch_ray.runner.continuity import check_same_experiment
from ch_ray.runner.estimate import estimate
from ch_ray.runner.home import begun_folder
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import read_settings
from ch_ray.student import notices, or_the_student


def preview(overrides: Sequence[str]) -> str:
    """YAML that `--config` reads back as the same settings. All else is in comments."""
    settings = read_settings(or_the_student(overrides))
    check(settings, need_key=False)
    check_alone(settings)
    text = yaml.safe_dump(settings.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
    return "\n".join([text, *(f"# {line}" for line in (*_notes(settings), *estimate(settings)))])


def _notes(settings: RunSettings) -> Iterator[str]:
    yield from notices(settings)
    if folder := begun_folder(settings):
        ledger = read_ledger(folder)
        check_same_experiment(folder, ledger, settings)
        yield f"It would continue after step {ledger.steps}, with ${ledger.spent.usd:.2f} spent."
    yield from missing_keys(settings.models)
