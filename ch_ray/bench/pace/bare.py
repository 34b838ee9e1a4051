"""The floor: PyBoy alone, running the frames that a run's presses took."""

import io
import time
from collections.abc import Sequence
from contextlib import closing
from statistics import median

from PIL import Image

from ch_ray.envs.consoles.gameboy import GameBoy
from ch_ray.envs.games.lantern.opening import open_lantern
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import RunError

_ROUNDS = 3
_WORK_RAM = slice(0xC000, 0xE000)


def bare_ms(settings: EnvSettings, inputs: Sequence[str], first: int, *, png: bool) -> tuple[float, float]:
    """The milliseconds and the frames of a press, from that one on. Each press's last frame is drawn."""
    with closing(open_lantern(settings)[0]) as game:
        console = game.console
        assert isinstance(console, GameBoy)
        for button in inputs[:first]:
            game.act(button)
        start, presses = console.save(), []
        for button in inputs[first:]:
            before = console.frames
            game.act(button)
            presses.append((button.lower(), console.frames - before))
        end = console.read(_WORK_RAM.start, _WORK_RAM.stop - _WORK_RAM.start)
        seconds = median(_play(game.rom, start, presses, end, png=png) for _ in range(_ROUNDS))
    return 1000 * seconds / len(presses), sum(frames for _, frames in presses) / len(presses)


def _play(rom: bytes, start: bytes, presses: Sequence[tuple[str, int]], end: bytes, *, png: bool) -> float:
    from pyboy import PyBoy

    pyboy = PyBoy(io.BytesIO(rom), window="null", sound_emulated=False, log_level="CRITICAL")
    pyboy.set_emulation_speed(0)
    pyboy.load_state(io.BytesIO(start))
    began = time.perf_counter()
    for button, frames in presses:
        pyboy.button_press(button)
        pyboy.tick(1, False, False)
        pyboy.button_release(button)
        pyboy.tick(frames - 1, True, False)
        if png:
            screen = Image.fromarray(pyboy.screen.ndarray).convert("RGB")
            screen.resize((320, 288), Image.Resampling.NEAREST).save(io.BytesIO(), "PNG")
    seconds, same = time.perf_counter() - began, bytes(pyboy.memory[_WORK_RAM]) == end
    pyboy.stop(save=False)
    if not same:
        raise RunError("Bare PyBoy ended in another state than the run, so it is no baseline for it.")
    return seconds
