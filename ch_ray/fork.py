"""From a parent, a step and some overrides to a run that is ready to be launched."""

from collections.abc import Sequence

from ch_ray.checks import check
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.overrides import overrides_of
from ch_ray.runner.continuity import stored_settings
from ch_ray.runner.forking import branch, check_forkable, first_event, ledger_after
from ch_ray.runner.home import begun_folder, make_folder
from ch_ray.runner.replay import require_repeatable
from ch_ray.runner.settings import RunSettings
from ch_ray.settings import OTHER_MODELS, read_settings, split

_NOT_INHERITED = ("out", "player", "harness.share", "sandbox.unconfined")


def prepare_fork(parent: Folder, step: int, overrides: Sequence[str]) -> tuple[RunSettings, Folder]:
    """Makes the fork, unless its `out=` holds it already."""
    if step < 0:
        raise UsageError(f"--step {step} is not a step: the first is 1, and 0 is before it.")
    given = dict(map(split, overrides))
    if folder := begun_folder(read_settings([f"out={given.get('out', 'null')}"])):
        ledger = read_run(folder)
        if not ledger.origin or (ledger.origin.dir, ledger.origin.step) != (parent.identity, step):
            held = f"a fork of {ledger.origin.dir} at step {ledger.origin.step}" if ledger.origin else "a run"
            raise UsageError(f"{folder} already holds {held}. Give another out=.")
        settings = _inherit(ledger, given, again=True)
        check(settings)
        return settings, folder
    require_repeatable(parent, "forked")
    ledger = ledger_after(parent, step)
    settings = _inherit(ledger, given, again=False)
    check_forkable(ledger, settings)
    check(settings, parent)
    start = first_event(parent, ledger, settings)
    folder = make_folder(settings)
    with folder.lock("driver", wait=1):
        branch(parent, ledger, start, folder)
    return settings, folder


def _inherit(ledger: Ledger, given: dict[str, str], *, again: bool) -> RunSettings:
    """As if the overrides were added to the parent's command. A model brings all its own settings."""
    old = stored_settings(ledger)
    replaced: list[str] = [key for key in ("model", *OTHER_MODELS) if key in given]
    # Where a person played, the model was a stand-in that nobody asked.
    replaced += ["model"] if old.player != "model" and not again else []
    replaced += (
        ["agent.tools", "refiner.enabled"]
        if old.player == "mcp" and old.model.provider == "relay" and not again
        else []
    )
    inherited = {
        key: value
        for key, value in overrides_of(old).items()
        if key not in _NOT_INHERITED and not any(f"{key}.".startswith(f"{group}.") for group in replaced)
    }
    if "harness" in given:
        inherited.pop("harness.name", None)
        if read_settings([f"harness={given['harness']}"]).harness.start:
            inherited.pop("bootstrap", None)
    return read_settings([f"{key}={value}" for key, value in (inherited | given).items()])
