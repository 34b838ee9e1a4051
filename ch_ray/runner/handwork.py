"""A person's edits and verdicts. They wait in `inbox/edits/`, and land between steps."""

import asyncio
import time
from functools import partial
from uuid import uuid4

from ch_ray.agent.modules.examination import Examiner
from ch_ray.harness.edits import Commit
from ch_ray.harness.store import HarnessStore, Store
from ch_ray.journal.events import Edited, Verdict
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import read_run
from ch_ray.journal.status import is_running, status_of
from ch_ray.runner.book import Book, open_book
from ch_ray.runner.continuity import stored_settings
from ch_ray.runner.landing import land_what_fits
from ch_ray.values import Value

_INBOX = "inbox/edits"


class _Request(Value):
    wish: Commit | Verdict


def submit(folder: Folder, wish: Commit | Verdict, seconds: float) -> Edited | None:
    """What came of it. None if a live run has not ended a step in that time: it will land when it does."""
    at, deadline = post(folder, wish), time.monotonic() + seconds
    while not settle(folder, at):
        if time.monotonic() > deadline:
            return None
        time.sleep(max(0.05, folder.pace / 4))
    return read_run(folder).handwork[at]


def post(folder: Folder, wish: Commit | Verdict) -> str:
    """Leave it in the inbox. Returns the position of the event that will tell what came of it."""
    name = f"{_INBOX}/{time.time_ns():020}-{uuid4().hex[:8]}.json"
    folder.put(name, _Request(wish=wish).model_dump_json().encode())
    return _position(name)


def settle(folder: Folder, at: str) -> bool:
    """Whether what was posted has been dealt with. In a run that is not playing, this deals with it."""
    while folder.get(f"{_INBOX}/{at.removeprefix('edit/')}.json") is not None:
        if is_running(folder):
            return False
        _land_while_idle(folder)
    return True


async def land_handwork(book: Book, store: Store) -> None:
    """Between steps. In an object store, it looks only every few seconds."""
    if book.due("handwork"):
        await _land(book, store)


async def _land(book: Book, store: Store) -> None:
    for name in await book.folder.io(book.folder.list, _INBOX):
        # A kill may have come between the journal and the deletion.
        if _position(name) not in book.ledger.handwork:
            event = await _carry_out(book, store, name)
            book.write(event)
            await book.sync()
            if event.version:
                await store.publish(event.version)
        await book.folder.io(book.folder.delete, name)


async def land_without_actors(book: Book) -> None:
    """In a run that is not playing."""
    if (ledger := book.ledger).starts:
        settings = stored_settings(ledger)
        store = HarnessStore(ledger.lineage.versions, settings.harness)
        await _land(book, Examiner(store, settings.sandbox, settings.agent))


def _land_while_idle(folder: Folder) -> None:
    with open_book(folder) as book:
        asyncio.run(land_without_actors(book))
        status_of(folder, book.ledger).write(folder)


async def _carry_out(book: Book, store: Store, name: str) -> Edited:
    ledger = book.ledger
    edited = partial(Edited, at=_position(name), step=ledger.present_step)
    data = await book.folder.io(book.folder.get, name)
    try:
        wish = _Request.model_validate_json(data or b"").wish
    except ValueError:
        return edited(problems=(f"{name} is not an edit.",))
    problems: list[str] = []
    if isinstance(wish, Commit):
        version = await land_what_fits(wish, ledger, store, problems)
        return edited(refused=wish, problems=tuple(problems)) if problems else edited(version=version)
    if (proposal := ledger.proposals.get(wish.round)) is None:
        return edited(problems=(f"No proposal {wish.round} waits.",))
    if not wish.accept:
        return edited(verdict=wish)
    proposal = proposal.model_copy(update={"base": ledger.lineage.number}) if wish.force else proposal
    version = await land_what_fits(proposal, ledger, store, problems)
    if problems and not wish.force:
        return edited(problems=(f"{problems[0]} The proposal still waits; --force accepts it all the same.",))
    return edited(verdict=wish, version=version, problems=tuple(problems))


def _position(name: str) -> str:
    return "edit/" + name.rpartition("/")[2].removesuffix(".json")
