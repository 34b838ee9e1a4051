"""Calls to one model that belong to no run. They get a run's budgets, rate limits and patience."""

from contextlib import AsyncExitStack

from ch_ray.errors import RunError
from ch_ray.journal.events import Event, Replied
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, Spending
from ch_ray.models.protocol import Model, RefusedError, Reply, Request
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.book import open_book
from ch_ray.runner.casting import cast_model
from ch_ray.runner.clerk import RunClerk
from ch_ray.runner.crew import Crew, entered
from ch_ray.runner.gate import Gate
from ch_ray.runner.limits import Clock, FinishedError, OverBudgetError
from ch_ray.runner.relay import RelayModel
from ch_ray.runner.settings import Limits, OutageSettings, RunSettings

_GRACE = 2.0
"""The seconds that replies in flight are waited for, as it closes."""


class Till:
    """Each reply is journalled at its position, so none is paid for twice."""

    def __init__(self, name: str) -> None:
        self.spent = Spending()
        self.refusal = ""
        """The provider's latest."""
        self._name = name
        self._replies: dict[str, Reply] = {}
        self._clerk: RunClerk | None = None

    @property
    def usd(self) -> float:
        return self.spent.usd

    @property
    def outage(self) -> str | None:
        """What a call is waiting for."""
        return next(iter(self._clerk.outages.values()), None) if self._clerk else None

    async def ask(self, at: str, request: Request) -> Reply | None:
        """None if the provider refuses this request. Raises `FinishedError` once the budget is spent."""
        assert self._clerk, "it is open"
        if at in self._replies:
            return self._replies[at]
        try:
            # Like a Refiner's, these calls go on beside play and are part of no conversation.
            return (await self._clerk.ask(at, "refiner", request)).reply
        except RefusedError as refusal:
            self.refusal = str(refusal)
            return None
        except OverBudgetError:
            raise
        except FinishedError as limit:
            raise FinishedError(str(limit).replace("limits.", f"{self._name}.")) from None
        except RunError as error:
            cause = str(error).replace("model.base_url", f"{self._name}.model.base_url")
            raise type(error)(f"The {self._name} failed. {cause}") from None

    async def drain(self) -> None:
        """Start no more calls, and wait for those that are paid for."""
        if self._clerk:
            await self._clerk.close(None)

    async def open(
        self,
        home: Folder,
        named: ModelSettings,
        outage: OutageSettings,
        crew: Crew,
        stack: AsyncExitStack,
        *,
        usd: float | None = None,
        model: Model | None = None,
    ) -> None:
        """Until the stack closes. Its journal is in `home`'s calls/. `model` stands in for the one named."""
        folder = home.child(f"calls/{self._name}")
        if not folder.remote:
            folder.path.mkdir(parents=True, exist_ok=True)
        if named.provider == "relay":
            model = await folder.io(RelayModel, home, self._name, named.name)
        model = model or await cast_model(named, crew, stack)
        terms = RunSettings(model=named, limits=Limits(usd=usd), outage=outage)
        book = await stack.enter_async_context(entered(folder, open_book(folder, self._read)))
        gate = Gate(crew.commons, book, terms)
        self._clerk = RunClerk(book, None, {"refiner": model}, terms, Clock(0), gate)
        stack.push_async_callback(self._clerk.close, _GRACE)
        await gate.report()

    def _read(self, event: Event, ledger: Ledger) -> None:
        if isinstance(event, Replied):
            self._replies[event.at], self.spent = event.reply, ledger.spent
