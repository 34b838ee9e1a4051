"""Whether changing a harness in play beats leaving it frozen, with the same model, worlds and budget."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import open_folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.runner.continuity import stored_settings
from ch_ray.sweep.launch import play_sweep
from ch_ray.values import Value

FROZEN = "bootstrap-frozen"


class Figures(Value):
    """Of one run, within the budget."""

    milestones: int
    presses: int
    """Until it had all the milestones that both it and the frozen run reached."""
    frozen_presses: int
    """The frozen run's, to the same."""
    trial_presses: int
    """In copies of the game, over the whole run."""
    edits: int
    """That landed, less the checks' own."""
    rolled_back: int


class VerifiedResult(Value):
    presses: int
    rows: dict[str, dict[int, Figures]]
    """By condition and world."""

    def table(self) -> str:
        head = (
            "harness | milestones | in all | presses | frozen's | in all | with trials | edits | rolled back"
        )
        lines = [head, " | ".join(["---"] * len(head.split("|")))]
        lines += (" | ".join(_cells(name, [*row.values()])) for name, row in self.rows.items())
        worlds = ", ".join(map(str, self.rows[FROZEN]))
        return "\n".join([f"Worlds {worlds}; {self.presses} presses.\n", *(f"| {line} |" for line in lines)])


def bench_verified(
    harness: str = "", presses: int = 400, settings: str = "", out: str = ""
) -> VerifiedResult:
    """Plays `experiment=verified`. `harness` picks conditions, with commas; `settings` are more, with spaces.

    With `out` the runs are kept, and the same command continues. Longer runs there are read up to `presses`.
    """
    if presses < 1:
        raise UsageError(f"presses={presses} cannot be run: give 1 or more.")
    chosen = [*dict.fromkeys([FROZEN, *harness.split(",")])] if harness else []
    words = ["experiment=verified", "cluster=inline", f"limits.presses={presses}", f"limits.steps={presses}"]
    words += [f"harness={','.join(chosen)}"] * bool(chosen)
    runs: dict[str, dict[int, Ledger]] = {}
    with ExitStack() as stack:
        folder = out or stack.enter_context(tempfile.TemporaryDirectory())
        for run in play_sweep([*words, *settings.split(), f"out={folder}"], lambda _: None).runs:
            if run.state != "finished":
                raise RunError(f"{run.dir} did not finish: {run.reason}")
            played = stored_settings(ledger := read_run(open_folder(run.dir)))
            if played.harness.name in (chosen or [played.harness.name]):
                runs.setdefault(played.harness.name, {})[played.seed] = ledger
    return compare(runs, presses)


def compare(runs: Mapping[str, Mapping[int, Ledger]], presses: int) -> VerifiedResult:
    """`runs` are by condition and seed."""
    frozen = runs[FROZEN]
    rows = {
        name: {
            seed: _figures(row[seed], frozen[seed], presses) for seed in sorted(row.keys() & frozen.keys())
        }
        for name, row in runs.items()
    }
    return VerifiedResult(presses=presses, rows=rows)


def _figures(run: Ledger, frozen: Ledger, budget: int) -> Figures:
    ours, theirs = (
        {met.name: met.presses for met in each.milestones if max(met.presses, met.step) <= budget}
        for each in (run, frozen)
    )
    # Milestones may come in any order, so each run is charged until it had them all.
    both = ours.keys() & theirs
    versions = [each for each in run.lineage.versions[1:] if each.step <= budget]
    rulings = [ruling for each in run.docket.under.values() for ruling in each if ruling.step <= budget]
    return Figures(
        milestones=len(ours),
        presses=max((ours[name] for name in both), default=0),
        frozen_presses=max((theirs[name] for name in both), default=0),
        trial_presses=run.docket.trial_presses,
        edits=sum(len(each.edits) for each in versions if each.author != "checks"),
        rolled_back=sum(ruling.verdict == "rolled back" for ruling in rulings),
    )


def _cells(name: str, runs: Sequence[Figures]) -> list[str]:
    def listed(field: str) -> str:
        return ", ".join(str(getattr(run, field)) for run in runs)

    def total(*fields: str) -> str:
        return f"{sum(getattr(run, field) for run in runs for field in fields):,}"

    return [
        "frozen" if name == FROZEN else name,
        *(listed("milestones"), total("milestones"), listed("presses"), listed("frozen_presses")),
        f"{total('presses')} against {total('frozen_presses')}",
        *(total("presses", "trial_presses"), total("edits"), total("rolled_back")),
    ]
