"""The mistakes that show before anything is started or written, whatever the kind of job."""

from typing import Literal

from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.roster import read_roster
from ch_ray.journal.training import CHARTER
from ch_ray.journal.tree import is_tree
from ch_ray.models.catalog import check_model, is_paid
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.adapters import check_adapters
from ch_ray.runner.beginning import begin, tree_named
from ch_ray.runner.home import begun_folder
from ch_ray.runner.players.rollouts import check_baseline
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.vetting import check_game
from ch_ray.trinity.bootstrap import read_grown

Kind = Literal["run", "sweep", "student", "tree"]
_WAYS = {
    "run": "Continue it with `ch run`",
    "sweep": "Continue it with `ch sweep`",
    "student": "Continue it with `ch colearn`",
    "tree": "Start from it with bootstrap=, continue it with `ch trinity run`",
}


def check(settings: RunSettings, parent: Folder | None = None, *, need_key: bool = True) -> None:
    """Raise `UsageError` for every mistake that shows before anything is started or written."""
    for model in settings.models:
        check_model(model, need_key=need_key)
        if settings.limits.usd == 0 and is_paid(model, need_key=need_key):
            raise UsageError(f"limits.usd=0 allows no call to {model.name}, which is paid for. Raise it.")
    if settings.player == "oracle":
        require_oracle(settings, "player=oracle")
    check_baseline(settings)
    # A run that has begun has its own copy of what it began from.
    begun = parent or begun_folder(settings)
    check_adapters(settings, begun)
    check_game(settings, begun, to_play=need_key)
    if not begun and (tree := tree_named(settings)):
        read_grown(tree)
    elif not begun:
        begin(settings)


def require_oracle(settings: RunSettings, who: str, otherwise: str = "") -> None:
    if settings.played != "lantern":
        raise UsageError(f"{who} needs Lantern: {settings.played} has no oracle.{otherwise}")
    if "press_buttons" not in settings.agent.tools or settings.oracle_buttons > settings.agent.buttons:
        raise UsageError(f"{who} needs press_buttons in agent.tools, and oracle_buttons <= agent.buttons.")


def check_alone(settings: RunSettings) -> None:
    """Raise `UsageError` for what only a sweep can do."""
    if settings.harness.share:
        raise UsageError(
            "harness.share is for the runs of a sweep, which keeps their lineage. Use `ch sweep`."
        )
    if settings.out:
        check_out(open_folder(settings.out), "run")


def check_out(folder: Folder, wanted: Kind) -> None:
    """Raise `UsageError` if the folder holds another kind of work."""
    if (held := _kind_in(folder)) and held != wanted:
        raise UsageError(f"{folder} holds a {held}, and not a {wanted}. {_WAYS[held]}, or give another out=.")


def _kind_in(folder: Folder) -> Kind | None:
    if is_tree(folder):
        return "tree"
    if folder.get(CHARTER, count=1) is not None:
        return "student"
    if read_roster(folder):
        # A folder whose colearn.json was deleted has its students still.
        return "student" if folder.list("students") else "sweep"
    return "run" if folder.list("journal") else None


def check_role(role: str, model: ModelSettings, *, need_key: bool) -> None:
    """As for the player's model, in words that name the role's own settings."""
    try:
        check_model(model, need_key=need_key)
    except UsageError as error:
        raise UsageError(f"The {role}: {str(error).replace('model.', f'{role}.model.')}") from None
