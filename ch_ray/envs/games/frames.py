"""`game=gameboy`: any cartridge, played from its frames alone."""

from hashlib import sha256

from ch_ray.envs.files import NOTHING_KEPT, Kept, console_of, title_of
from ch_ray.envs.games.game import Game, Pace
from ch_ray.envs.games.milestones import Milestones
from ch_ray.envs.games.opening import open_title, users_rom
from ch_ray.envs.games.reader import Area, Reader, Scene
from ch_ray.envs.games.title import Title
from ch_ray.envs.protocol import Observation, Place
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import UsageError

_PACE = Pace(hold=8, wait=90, patience=29)
_SHADES = [value & 0xE0 for value in range(256)]

_GUIDE = """\
You see only the game's screen: there is no map, and nothing reads its text for you. It waits while you think.

A press holds its button for 8 frames, and the game then runs for half a second. WAIT lets two seconds pass.
Each screen is given a short name. The same name means that the screen looks as it did before."""


class _Unread:
    """The `Reader` of a game whose memory means nothing to us. Every press takes all of the patience."""

    def settled(self) -> bool:
        return False

    def place(self) -> Place:
        return Place("")

    def area(self) -> Area:
        return Area("", (), (), ())

    def scene(self) -> Scene:
        return Scene("title", "", "", None, {}, 0, (), (), None)


class FrameGame(Game[Reader]):
    """Its places are its screens, so that what looks for loops, stalls and news needs no map."""

    def place(self) -> Place:
        coarse = self.screen().convert("L").reduce(4).point(_SHADES)
        return Place(f"screen {sha256(coarse.tobytes()).hexdigest()[:6]}")

    def observe(self, *, frame: bool = True) -> Observation:
        place = self.place()
        text = f"The picture is {place.location}."
        return Observation(
            place=place,
            text=text,
            brief=text,
            frame=self._png() if frame else None,
            state={"state_text": text, "location": place.location},
        )

    def map(self) -> None:
        return None


def open_frames(
    settings: EnvSettings, rom: bytes | None = None, kept: Kept = NOTHING_KEPT
) -> tuple[Game[Reader], Milestones]:
    if settings.symbols:
        raise UsageError("symbols= is for a game with a reader: game=gameboy reads no memory.")
    rom = rom or users_rom(settings, "any Game Boy or Game Boy Advance ROM")
    title = Title(title_of(rom), console_of(rom) or "gb", (), lambda *_: _Unread(), {}, _GUIDE, _PACE)
    return open_title(title, settings.model_copy(update={"view": "full"}), rom, kept, FrameGame)
