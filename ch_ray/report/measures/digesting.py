"""Makes a run's digest, in one pass over its journal."""

from collections import Counter

from ch_ray.journal.events import Event, Replied, Started
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.journal.status import warnings_of
from ch_ray.report.cache import Cache
from ch_ray.report.measures.activity import Activity
from ch_ray.report.measures.billing import Billing
from ch_ray.report.measures.digest import Arrival, Bill, Digest
from ch_ray.runner.beginning import HANDWORK
from ch_ray.runner.continuity import flatten, may_change, stored_settings
from ch_ray.runner.settings import RunSettings

_BINS = 500
_WIDEST = 1000
_PLAYERS = {"person": "a person", "mcp": "an MCP client", "oracle": "the oracle", "random": "chance"}
_NO_CONDITION = ("seed", "world", "bootstrap", "symbols")
"""These differ from run to run of one condition."""


def digest_of(folder: Folder) -> Digest:
    """From the cache where it can. Raises `UsageError` for a folder that is not a readable run."""

    def work() -> Digest:
        digester = Digester()
        return digester.digest(read_run(folder, digester.add))

    return Cache(folder, Digest).get_or(work)


class Digester:
    def __init__(self) -> None:
        self._settings = RunSettings()
        self._billing = Billing()
        self._activity = Activity()
        self._arrivals: dict[str, Arrival] = {}
        self._seen = 0

    def add(self, event: Event, ledger: Ledger) -> None:
        if isinstance(event, Started):
            self._settings = stored_settings(ledger)
        elif isinstance(event, Replied):
            self._billing.add(event, self._settings)
        self._activity.add(event, ledger)
        for milestone in ledger.milestones[self._seen :]:
            bill = sum(self._billing.bills.values(), Bill())
            arrival = Arrival(
                **milestone.model_dump(),
                usd=bill.usd,
                calls=bill.calls,
                trial_presses=ledger.docket.trial_presses,
            )
            self._arrivals.setdefault(milestone.name, arrival)
        self._seen = len(ledger.milestones)

    def digest(self, ledger: Ledger) -> Digest:
        settings, start, activity = self._settings, ledger.starts[-1], self._activity
        flat = dict(flatten(settings.model_dump(mode="json")))
        experiment = {
            key: own for key, own in flat.items() if not may_change(key) and key not in _NO_CONDITION
        }
        # Lantern's cartridges are its worlds. Any other two are different games under one `game=`.
        if start.rom_hash and settings.played != "lantern":
            experiment["rom"] = f"{start.spec.name} {start.rom_hash[:8]}"
        arrivals = sorted(self._arrivals.values(), key=lambda arrival: arrival.presses)
        milestones = start.milestones
        if settings.episodes > 1:
            # Any episode may be lost, so the way to the goal is a first completion, a second, and so on.
            milestones = tuple(f"{count}_completed" for count in range(1, len(milestones) + 1))
            renamed = zip(arrivals, milestones, strict=False)
            arrivals = [arrival.model_copy(update={"name": name}) for arrival, name in renamed]
        stride = 1
        while ledger.steps > _BINS * stride and stride < _WIDEST:
            stride *= 10
        return Digest(
            game=settings.played,
            title=start.spec.name,
            model=_PLAYERS.get(settings.player, settings.model.name),
            harness=settings.harness.name,
            seed=settings.seed,
            world=settings.world,
            share=settings.harness.share,
            count_from=settings.count_from,
            experiment=experiment,
            state=ledger.ended.state if ledger.ended else None,
            reason=ledger.ended.reason if ledger.ended else "",
            hand_edited=ledger.hand_edited,
            forked=ledger.origin is not None,
            bootstrapped=settings.bootstrap is not None,
            warnings=warnings_of(ledger),
            steps=ledger.steps,
            presses=ledger.presses,
            seconds=ledger.seconds,
            milestones=milestones,
            arrivals=tuple(arrivals),
            bills=self._billing.bills,
            entries=activity.entries(),
            authors=+activity.authors,
            handoffs=activity.handoffs([arrival.step for arrival in arrivals]),
            revisions={name: tuple(each) for name, each in activity.revisions.items()},
            stride=stride,
            edits={kind: _binned(by_step, stride) for kind, by_step in activity.edits.items()},
            trial_presses=ledger.docket.trial_presses,
            verdicts=ledger.docket.verdicts,
            score=ledger.standing.score if ledger.standing else None,
            inherits_handwork=HANDWORK in ledger.starts[0].notes,
            inherited_hash=ledger.lineage.versions[0].hash if settings.bootstrap else None,
            sources=_sources(ledger, settings),
            walks=_binned(activity.walks, stride),
        )


def _sources(ledger: Ledger, settings: RunSettings) -> dict[str, str]:
    name, _, version = ledger.starts[-1].own_code.rpartition(" ")
    found, first = {name: version} if name else {}, ledger.starts[0].version
    # A tree gives each run the harness that it is routed to.
    if settings.bootstrap and first and not first.reason.startswith("Inherited from tree "):
        found[settings.bootstrap] = first.hash
    return found


def _binned(by_step: Counter[int], stride: int) -> dict[int, int]:
    """Bin 0 has steps 1 to `stride`."""
    bins: Counter[int] = Counter()
    for step, count in by_step.items():
        bins[max(step - 1, 0) // stride] += count
    return dict(bins)
