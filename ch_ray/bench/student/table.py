"""How far each player gets in the same worlds, with the same harness and as many steps."""

import random
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median

from ch_ray.bench.student.rule import rule_as_model
from ch_ray.colearn.board import WARM_UP, adapter_path
from ch_ray.colearn.records import read_history
from ch_ray.envs.games.lantern import open_lantern
from ch_ray.envs.settings import EnvSettings
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import open_folder
from ch_ray.paths import locate
from ch_ray.sweep.launch import play_sweep
from ch_ray.values import Value, nearest

PLAYERS = ("random", "rule", "untrained", "warm_up", "online", "offline")


class Row(Value):
    milestones: tuple[int, ...]
    """In each world."""
    median: float
    first_act: tuple[int | None, ...]
    """The presses to `lit_beacon`, where it was lit."""


class StudentResult(Value):
    worlds: tuple[int, ...]
    steps: int
    random: Row | None = None
    rule: Row | None = None
    untrained: Row | None = None
    warm_up: Row | None = None
    online: Row | None = None
    offline: Row | None = None

    def table(self) -> str:
        lines = ["player | milestones | median | presses to `lit_beacon`", "--- | --- | --- | ---"]
        for player in PLAYERS:
            if row := getattr(self, player):
                lines += [f"{player} | {_listed(row.milestones)} | {row.median:g} | {_listed(row.first_act)}"]
        head = f"Worlds {_listed(self.worlds)}; {self.steps} steps.\n"
        return "\n".join([head, *(f"| {line} |" for line in lines)])


def _listed(numbers: Sequence[int | None]) -> str:
    return ", ".join("-" if number is None else str(number) for number in numbers)


def bench_student(
    online: str = "",
    offline: str = "",
    first: int = 1001,
    count: int = 5,
    steps: int = 500,
    players: str = "",
    out: str = "",
) -> StudentResult:
    """`online` and `offline` are folders of `ch colearn`. With no `online`, the shipped adapter plays.

    `players` picks some rows, with commas. With `out` the runs are kept, and the same command continues.
    """
    if first < 0 or count < 1 or first + count > 2**32 or steps < 1:
        raise UsageError(
            f"first={first} count={count} steps={steps} cannot be run: worlds are numbered "
            f"0 to {2**32 - 1}, and count and steps are at least 1."
        )
    adapters = {"untrained": "null", "online": "shipped"} | dict(_adapters(online, offline))
    worlds, rows = tuple(range(first, first + count)), {}
    with ExitStack() as stack:
        folder = out or stack.enter_context(tempfile.TemporaryDirectory())
        for player in _chosen(players, ["random", "rule", *adapters]):
            if player == "random":
                rows[player] = _row([_press_at_random(world, steps) for world in worlds])
                continue
            model = (
                stack.enter_context(rule_as_model())
                if player == "rule"
                else ["model=tiny-trained", f"model.adapter={adapters[player]}"]
            )
            rows[player] = _row(_play(model, worlds, steps, f"{folder}/{player}"))
    return StudentResult(worlds=worlds, steps=steps, **rows)


def _chosen(players: str, known: Sequence[str]) -> list[str]:
    asked = players.split(",") if players else known
    if unknown := next((each for each in asked if each not in known), None):
        folder = "offline" if unknown == "offline" else "online"
        hint = f" Give {folder}= a folder of `ch colearn`." if unknown in PLAYERS else nearest(unknown, known)
        raise UsageError(f"players={unknown} is not one of {', '.join(known)}.{hint}")
    return [each for each in PLAYERS if each in asked]


def _adapters(online: str, offline: str) -> Iterator[tuple[str, str]]:
    if online and (warm := locate(online) / WARM_UP).is_dir():
        yield "warm_up", f"'{warm}'"
    for player, folder in {"online": online, "offline": offline}.items():
        if folder:
            yield player, f"'{_live_adapter(player, folder)}'"


def _live_adapter(option: str, folder: str) -> Path:
    history = read_history(open_folder(folder))
    for name, student in history.students.items() if history else ():
        if student.iterations and (live := student.iterations[-1].live):
            return locate(folder) / adapter_path(name, live)
    raise UsageError(f"{option}={folder} holds no trained student. Give the out= of `ch colearn`.")


def _play(model: Sequence[str], worlds: Sequence[int], steps: int, out: str) -> list[dict[str, int]]:
    """The presses to each milestone, in each world."""
    words = [*model, "harness=starter", f"seed={','.join(map(str, worlds))}", "world=seed"]
    status = play_sweep([*words, f"limits.steps={steps}", "cluster=inline", f"out={out}"], lambda _: None)
    if run := next((run for run in status.runs if run.state != "finished"), None):
        raise RunError(f"{run.dir} did not finish: {run.reason}")
    return [{met.name: met.presses for met in run.milestones if met.step <= steps} for run in status.runs]


def _press_at_random(world: int, presses: int) -> dict[str, int]:
    game, progress = open_lantern(EnvSettings(world=world, seed=world))
    met: dict[str, int] = {}
    with closing(game):
        for press, button in enumerate(random.Random(world).choices(game.spec.actions, k=presses), 1):
            game.act(button)
            met = dict.fromkeys(progress.met(), press) | met
    return met


def _row(worlds: Sequence[dict[str, int]]) -> Row:
    counts = tuple(map(len, worlds))
    return Row(
        milestones=counts, median=median(counts), first_act=tuple(met.get("lit_beacon") for met in worlds)
    )
