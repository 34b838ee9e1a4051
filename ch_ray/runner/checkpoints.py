"""Snapshots of the game. They only save time: without one, a resumed run presses every button again."""

import re
from contextlib import closing, suppress
from hashlib import sha256

from ch_ray.envs.protocol import Restorable, StaleSnapshotError
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.events import Checkpointed
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import read_run
from ch_ray.runner.book import Book
from ch_ray.runner.continuity import stored_settings
from ch_ray.runner.kept import opening
from ch_ray.runner.stage import Stage


async def save_checkpoint(book: Book, stage: Stage) -> None:
    """Only between steps."""
    if (snapshot := await stage.snapshot()) is None:
        return
    ledger, name = book.ledger, f"checkpoints/{book.ledger.steps:09}.state"
    folder = book.folder
    await folder.io(folder.put, name, snapshot)
    digest = sha256(snapshot).hexdigest()
    at = f"checkpoint/{ledger.steps}"
    book.write(Checkpointed(at=at, file=name, sha256=digest, step=ledger.steps, presses=ledger.presses))
    await book.share()
    for old in await folder.io(folder.list, "checkpoints"):
        if old != name and re.fullmatch(r"checkpoints/\d{9}\.state", old):
            await folder.io(folder.delete, old)


async def restore_game(book: Book, stage: Stage) -> str:
    """Bring a fresh game to where the journal left it. Returns its state's hash."""
    ledger, done = book.ledger, 0
    repeatable = not ledger.starts or ledger.starts[0].spec.repeatable
    if (checkpoint := ledger.checkpoint) and (repeatable or checkpoint.presses == ledger.presses):
        snapshot = (await book.folder.io(book.folder.get, checkpoint.file)) or b""
        reached = {milestone.name: milestone.presses for milestone in ledger.milestones}
        if sha256(snapshot).hexdigest() == checkpoint.sha256 and await stage.restore(
            snapshot, checkpoint.presses, reached
        ):
            done = checkpoint.presses
    if not repeatable:
        if done < ledger.presses:
            await stage.begin_again(ledger.episodes.ended, ledger.presses)
        return await stage.replay(())
    state_hash = await stage.replay(ledger.inputs[done:])
    if ledger.starts and state_hash != ledger.state_hash:
        raise RunError(
            f"{book.folder} cannot be continued: its inputs no longer lead to the state that it recorded. "
            f"It was played with ch_ray {ledger.starts[-1].code}; install that version."
        )
    return state_hash


def snapshot_of(folder: Folder) -> bytes:
    """The game as a run left it, for `state=`."""
    ledger, done = read_run(folder), 0
    with closing(opening(folder, ledger, stored_settings(ledger)).open().environment) as game:
        if not isinstance(game, Restorable):
            raise UsageError(f"{folder} is a run of {game.spec.name}, which has no state to save.")
        if checkpoint := ledger.checkpoint:
            with suppress(StaleSnapshotError):
                game.restore(folder.get(checkpoint.file) or b"")
                done = checkpoint.presses
        for action in ledger.inputs[done:]:
            game.act(action)
        if game.state_hash() != ledger.state_hash:
            raise RunError(
                f"The inputs of {folder} do not lead to the state that it recorded. See `ch replay`."
            )
        return game.snapshot()
