"""Any cartridge as an environment: a console, the game's reader, and a view."""

import hashlib
import zlib
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from PIL import Image

from ch_ray.envs.consoles.protocol import Console
from ch_ray.envs.games.describe import Description
from ch_ray.envs.games.png import doubled_png
from ch_ray.envs.games.reader import Reader
from ch_ray.envs.games.views import Sight
from ch_ray.envs.protocol import RESET, IllegalActionError, Observation, Place, Spec, StaleSnapshotError
from ch_ray.envs.settings import View
from ch_ray.values import JsonObject

WAIT = "WAIT"

_SNAPSHOT_FORMAT = 1

AnyReader = TypeVar("AnyReader", bound=Reader)


class Pace(NamedTuple):
    """In frames."""

    hold: int
    """How long a button stays down."""
    wait: int
    """How long WAIT lasts."""
    patience: int
    """How long a press may take to settle. After that the player gets the game as it is."""
    has_acted: Callable[[Any], bool] | None = None
    """Is given the reader after each frame of a hold, and ends it early: a quick step would begin another."""
    lull: Callable[[Any], int] | None = None
    """Is given the reader, and says how long the game must go on waiting: scripts pause between stages."""


class Game(Generic[AnyReader]):
    """An `Environment` that is `Restorable`. The console must be at a settled frame that was drawn."""

    def __init__(
        self, *, spec: Spec, rom: bytes, console: Console, reader: AnyReader, pace: Pace, view: View
    ) -> None:
        self.spec = spec
        self.rom = rom
        self.reader = reader
        """Sees past the view: it is for scoring and for oracles."""
        self.warnings: tuple[str, ...] = ()
        """What its user should know of the cartridge."""
        self.waits = reader.settled()
        """Whether the last press settled. A frame later, a reader may catch the game in mid-round."""
        self.identity = console.identity
        self._console = console
        self._pace = pace
        self._start: bytes | None = None
        self._sight = Sight(reader, view)
        self._sight.remember()
        self._stamp = f"snapshot {_SNAPSHOT_FORMAT}, {console.identity}\n".encode()

    @property
    def console(self) -> Console:
        """For benchmarks. Whoever runs it directly leaves the game out of step."""
        return self._console

    def observe(self, *, frame: bool = True) -> Observation:
        return self._describe().observation(self._png() if frame else None)

    def map(self) -> JsonObject | None:
        """An observation's `map`, at a fraction of its cost: a skill may read it after every press."""
        return self._describe().map()

    def place(self) -> Place:
        return self.reader.place()

    def allow_resets(self) -> None:
        """To the present state."""
        self._start = self.snapshot()

    def act(self, action: str) -> None:
        if action == RESET and self._start:
            self.restore(self._start)
            return
        if action not in self.spec.actions:
            raise IllegalActionError(f"{action!r} is not a button. Use {', '.join(self.spec.actions)}.")
        if action == WAIT:
            self.idle(self._pace.wait)
        else:
            self._hold(action)
            self._settle()

    def _hold(self, button: str) -> None:
        if not (has_acted := self._pace.has_acted):
            self._console.run(self._pace.hold, holding=button)
            return
        for _ in range(self._pace.hold):
            self._console.run(1, holding=button)
            if has_acted(self.reader):
                return

    def idle(self, frames: int) -> None:
        self._console.run(frames)
        self._settle()

    def _settle(self) -> None:
        self.waits = settle(self._console, self.reader, self._pace.patience, self._pace.lull)
        self._sight.remember()

    def screen(self) -> Image.Image:
        return self._console.screen()

    def state_hash(self) -> str:
        return hashlib.sha256(self._console.ram() + self._console.screen().tobytes()).hexdigest()

    def snapshot(self) -> bytes:
        return self._stamp + zlib.compress(self._sight.save() + b"\0" + self._console.save(), 1)

    def restore(self, snapshot: bytes) -> None:
        if not snapshot.startswith(self._stamp):
            raise StaleSnapshotError(_mismatch(snapshot, self._stamp))
        try:
            # zlib's checksum finds damage before the emulator has been touched.
            memory, _, state = zlib.decompress(snapshot[len(self._stamp) :]).partition(b"\0")
        except zlib.error as error:
            raise StaleSnapshotError("it is truncated or damaged. Copy it again.") from error
        self._console.load(state)
        self._sight.load(memory)
        self.waits = self.reader.settled()

    def close(self) -> None:
        self._console.close()

    def _describe(self) -> Description:
        return Description(self.place(), self.reader.scene(), self._sight.area())

    def _png(self) -> bytes:
        return doubled_png(self.screen())


def _mismatch(snapshot: bytes, stamp: bytes) -> str:
    """A stamp names the snapshot's format, the emulator and the cartridge."""
    line, ended, _ = snapshot[:200].partition(b"\n")
    theirs, ours = (each.decode(errors="replace").strip().split(", ") for each in (line, stamp))
    if not ended or len(theirs) != len(ours) or not "".join(theirs).isprintable() or theirs == ours:
        return "it is truncated or damaged. Copy it again."
    if theirs[-1] != ours[-1]:
        return "it is of another game or world. Give the world= or rom= of the run that it came from."
    return (
        f"it was saved as {' by '.join(theirs[:-1])}, and this version reads {' by '.join(ours[:-1])}. "
        "`ch fork` can start from the run that it came from."
    )


def settle(console: Console, reader: Reader, patience: int, lull: Callable[[Any], int] | None = None) -> bool:
    """Run until the game waits for a button, and draw only then: drawing is most of a frame's cost."""
    waits, first, last = False, 0, -patience
    for frame in range(patience):
        if reader.settled():
            # A game that waits is not seen to in every frame, so only a longer gap begins the count again.
            frames = lull(reader) if lull else 0
            first, last = frame if frame - last > frames else first, frame
            if waits := frame - first >= frames:
                break
        console.run(1)
    console.run(1, draw=True)
    return waits or reader.settled()
