"""The trained tiny model and its starter bundle, which play when a command names no player of its own."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ch_ray.errors import UsageError
from ch_ray.journal.folder import open_folder
from ch_ray.journal.roster import read_roster
from ch_ray.models.adapters import SHIPPED
from ch_ray.refiner.settings import MODEL_FREE_NOTICE
from ch_ray.runner.continuity import stored_settings_of
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import split

STUDENT = {"model": "tiny-trained", "harness": "starter"}

_OTHER_PLAYERS = {
    *("model", "model.name", "model.provider", "model.base_url", "model.adapter"),
    *("harness", "harness.name", "harness.start", "bootstrap", "task", "experiment"),
}
_ITS_OWN = {"game": "lantern", "player": "model"}


def or_the_student(words: Sequence[str]) -> list[str]:
    """The words of a run or a sweep, after those of the student where it is the one to play."""
    given = {key: value.strip("'\"") for key, value in map(split, words) if value != "null"}
    if (
        _OTHER_PLAYERS & given.keys()
        or any(given.get(key, own) != own for key, own in _ITS_OWN.items())
        or (given.get("out") and _began_without_it(given["out"]))
    ):
        return [*words]
    return [*(f"{key}={value}" for key, value in STUDENT.items()), *words]


def _began_without_it(out: str) -> bool:
    """Such a command once meant `model=tiny harness=continual`, and must still continue what it began."""
    # Whatever is wrong with the folder is said by the checks that follow.
    with suppress(UsageError, OSError):
        folder = open_folder(out)
        if roster := read_roster(folder):
            return not any(_names_it(member.given) for member in roster.members)
        if settings := stored_settings_of(folder):
            return settings.model.adapter != SHIPPED
    return False


def _names_it(given: Mapping[str, str]) -> bool:
    return STUDENT.items() <= given.items()


def notices(settings: RunSettings) -> list[str]:
    """What a run has been given, beyond a model and a game, that its watcher should know of."""
    lines = {
        "The shipped adapter is loaded (model=tiny-trained): it was trained on other Lantern worlds, "
        "by an oracle.": settings.player == "model" and settings.model.adapter == SHIPPED,
        "The starter bundle is loaded (harness=starter): it sums up for the model what was seen.": (
            settings.harness.start == "starter" and not settings.bootstrap
        ),
        MODEL_FREE_NOTICE: settings.refiner.needs_no_model,
    }
    return [line for line, applies in lines.items() if applies]
