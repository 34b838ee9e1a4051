"""What the runs of a sweep, or the episodes of a tree, may spend together with the roles beside them."""

from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import run_statuses
from ch_ray.journal.tree import is_tree


def overspent(usd: float, limit: float | None, setting: str = "sweep.usd") -> str | None:
    """Why no more calls may be made."""
    return f"{setting}={limit:g} was reached" if limit is not None and usd >= limit else None


class Budget:
    """It is built from the runs' own records, so it can be lost. Each role reports as it is opened."""

    def __init__(self, sweep: Folder, limit: float) -> None:
        self._spent = {name: status.usd for name, status in run_statuses(sweep).items()}
        self._limit, self._setting = limit, "trinity.usd" if is_tree(sweep) else "sweep.usd"

    async def report(self, run: str, usd: float) -> str | None:
        """Note all that a run has spent so far. Returns why no call may start, once that is so."""
        self._spent[run] = max(usd, self._spent.get(run, 0))
        return overspent(sum(self._spent.values()), self._limit, self._setting)

    async def close(self) -> None:
        """There is nothing to release."""
