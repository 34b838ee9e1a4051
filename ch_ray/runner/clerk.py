"""Every model call of every role passes here: it is held to the budget, waited for, and journalled."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial

from ch_ray.harness.store import Store
from ch_ray.journal.events import Event, Replied, Role, version_in
from ch_ray.journal.steps import Step
from ch_ray.models.protocol import Assistant, Model, OutageError, RefusedError, Reply, Request, User
from ch_ray.runner.book import Book
from ch_ray.runner.gate import Gate
from ch_ray.runner.limits import Clock, FinishedError, spent
from ch_ray.runner.patience import Patience
from ch_ray.runner.settings import RunSettings

_BYTES_A_TOKEN = 32
"""Generous: a reply is journalled as text, again in its provider's own form, and again in its calls."""
_SPARE_BYTES = 2 << 20
"""For the other calls in flight, and for writing down how the run ended."""
_SERVER_ERRORS = 6
_PROBE = Request(system="", messages=(User(text="Say OK."),))


class RunClerk:
    """A `Clerk`, and the journal's only writer while the run plays."""

    def __init__(
        self,
        book: Book,
        store: Store | None,
        models: Mapping[Role, Model],
        settings: RunSettings,
        clock: Clock,
        gate: Gate,
    ) -> None:
        self.outages: dict[str, str] = {}
        """What each waiting call is waiting for, by position."""
        self._awaited: str | None = None
        self._awaited_since = 0.0
        self._held: dict[str, Role] = {}
        """The calls that a queue, an outage or the store holds up."""
        self._book = book
        self._store = store
        self._models = models
        self._settings = settings
        self._roles = settings.roles
        self._clock = clock
        self._gate = gate
        self._flights: dict[str, asyncio.Task[Replied]] = {}
        self._relayed: set[str] = set()
        """Calls that are not worth waiting for, since their answers keep."""
        self._closed = False

    @property
    def awaited(self) -> str | None:
        """The position of the refinement that the agent is waiting for."""
        return self._awaited

    @awaited.setter
    def awaited(self, at: str | None) -> None:
        self._awaited, self._awaited_since = at, self._clock.seconds
        self._set_clock()

    async def recall(self, at: str) -> Event | None:
        return self._book.ledger.recall(at)

    async def record(self, event: Event) -> None:
        if self._closed:
            raise FinishedError("the run has ended")
        self._book.write(event)
        if self._store and (version := version_in(event)):
            await self._store.publish(version)

    async def history(self, first: int, last: int) -> list[Step]:
        return await self._book.history(first, last)

    async def ask(self, at: str, role: Role, request: Request) -> Replied:
        if isinstance(event := self._book.ledger.recall(at), Replied):
            return event
        flight = self._flights[at] = asyncio.create_task(self._fly(at, role, request))
        # The reply is paid for, so it is written down even if whoever asked has been cancelled.
        return await asyncio.shield(flight)

    async def close(self, grace: float | None) -> None:
        """Start no more calls, and give those in flight this many seconds to be written down."""
        self._closed = True
        flights = dict(self._flights)
        try:
            if hopeful := [
                flight for at, flight in flights.items() if at not in {*self.outages, *self._relayed}
            ]:
                await asyncio.wait(hopeful, timeout=grace)
        finally:
            for flight in flights.values():
                flight.cancel()
            await asyncio.gather(*flights.values(), return_exceptions=True)

    async def _fly(self, at: str, role: Role, request: Request) -> Replied:
        if self._roles[role].provider == "relay":
            self._relayed.add(at)
        try:
            event = Replied(at=at, role=role, reply=await self._persist(at, role, request))
            self._book.write(event)
            with self._holding(at, role) if self._book.folder.remote else nullcontext():
                await self._book.sync()
            if event.reply.usd:
                await self._gate.report()
        finally:
            self.outages.pop(at, None)
            self._relayed.discard(at)
            del self._flights[at]
        return event

    async def _persist(self, at: str, role: Role, request: Request) -> Reply:
        """Ask until there is a reply. The run's clock stands still while an outage or a queue holds it up."""
        settings = self._settings
        patience = Patience(settings.outage, proven=self._is_proven(role))
        server_errors = 0
        while True:
            asked = time.monotonic()
            ticket = await self._await_turn(at, role)
            patience.queued += time.monotonic() - asked
            self._book.folder.require_room(
                _SPARE_BYTES + _BYTES_A_TOKEN * self._roles[role].max_output_tokens
            )
            began = self._clock.seconds
            try:
                return await self._models[role].reply(request)
            except RefusedError:
                if not self._may_start_afresh(role):
                    raise
                return Reply(message=Assistant(), flaw="blocked")
            except OutageError as outage:
                server_errors = server_errors + 1 if outage.status == 500 else 0
                if role == "refiner" and server_errors >= _SERVER_ERRORS and await self._answers_others(at):
                    raise RefusedError(f"{outage}, though it answers other requests") from None
                if self._holds_play(at, role):
                    self._clock.forgive(self._clock.seconds - max(began, self._awaited_since))
                wait = patience.next_wait(outage)
                if outage.status == 429:
                    await self._gate.slow(role, ticket, outage.retry_after)
                self.outages[at] = f"waiting out an outage: {outage} (next try in {wait:.0f} s)"
            with self._holding(at, role):
                await asyncio.sleep(wait)

    async def _await_turn(self, at: str, role: Role) -> int:
        self._check_limits()
        before = self.outages.get(at)
        with self._holding(at, role):
            ticket = await self._gate.admit(role, partial(self.outages.__setitem__, at))
        if before is None:
            self.outages.pop(at, None)
        self._check_limits()
        return ticket

    def _check_limits(self) -> None:
        if self._closed:
            raise FinishedError("the run has ended")
        if reason := spent(self._book.ledger, self._settings.limits, self._clock.seconds):
            raise FinishedError(reason)

    def _may_start_afresh(self, role: Role) -> bool:
        """Whether a refusal may be of something in the conversation, which a new one leaves behind."""
        last = self._book.ledger.conversation.last
        return role == "subagent" or (role == "agent" and last is not None and last.flaw != "blocked")

    async def _answers_others(self, at: str) -> bool:
        """Tells a request that always makes the server fail, which costs only its pass, from an outage."""
        try:
            reply = await self._models["refiner"].reply(_PROBE)
        except (OutageError, RefusedError):
            return False
        self._book.write(Replied(at=f"{at}/probe", role="refiner", reply=reply))
        return True

    @contextmanager
    def _holding(self, at: str, role: Role) -> Iterator[None]:
        self._held[at] = role
        self._set_clock()
        try:
            yield
        finally:
            del self._held[at]
            self._set_clock()

    def _set_clock(self) -> None:
        self._clock.hold(any(self._holds_play(at, role) for at, role in self._held.items()))

    def _holds_play(self, at: str, role: Role) -> bool:
        """While the agent plays on, the Refiner's waits cost the run no time."""
        return not at.startswith("refine/") or (
            self._awaited is not None and at.startswith(f"{self._awaited}/")
        )

    def _is_proven(self, role: Role) -> bool:
        spending, roles = self._book.ledger.spending, self._roles
        return role in spending or any(
            other in self._models and roles[other] == roles[role] for other in spending
        )
