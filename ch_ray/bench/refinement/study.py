"""`ch bench refinement`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from ch_ray.bench.refinement.effect import Effect, effect_of
from ch_ray.bench.refinement.playing import Models, Runs, Unedited
from ch_ray.bench.refinement.seeds import Seed, SeedSet, SetName, read_set
from ch_ray.bench.server import ScriptedServer
from ch_ray.errors import UsageError
from ch_ray.harness.bundle import to_files
from ch_ray.harness.entries import only_confidence_differs
from ch_ray.harness.files import write_files
from ch_ray.journal.ledger import Ledger
from ch_ray.sandbox.sandbox import SANDBOXES
from ch_ray.values import Value, shorten

Fate = Literal["stopped", "undone", "kept"]


class Outcome(Value):
    name: str
    kind: str
    world: int
    step: int
    label: Effect
    effect: Effect
    """As measured under `continual`."""
    fates: dict[str, Fate]
    """By condition."""
    trial_presses: int
    reason: str
    """The checks' last word on it."""


class RefinementResult(Value):
    """The figures are over the edits whose label their effect confirmed."""

    set: SetName
    harmful: int
    good: int
    harmful_stopped_or_undone: dict[str, int]
    good_kept: dict[str, int]
    trial_presses: int
    misses: tuple[str, ...]
    unconfirmed: tuple[str, ...]
    edits: tuple[Outcome, ...]

    def table(self) -> str:
        conditions = list(self.good_kept)
        confirmed = [each for each in self.edits if each.effect == each.label]
        lines = [
            f"{'':<28}{'edits':>6}" + "".join(f"{each + ': stopped undone kept':>34}" for each in conditions)
        ]
        for (label, kind), count in Counter((each.label, each.kind) for each in confirmed).items():
            row = [each for each in confirmed if (each.label, each.kind) == (label, kind)]
            fates = (Counter(each.fates[condition] for each in row) for condition in conditions)
            cells = (f"{each['stopped']:>22}{each['undone']:>7}{each['kept']:>5}" for each in fates)
            lines.append(f"{label + ': ' + kind:<28}{count:>6}" + "".join(cells))
        lines += (
            f"{each}: stopped or undid {self.harmful_stopped_or_undone[each]} of {self.harmful} harmful "
            f"edits, and kept {self.good_kept[each]} of {self.good} good ones."
            for each in conditions
        )
        lines += [f"Trial presses: {self.trial_presses:,}.", *(f"Missed: {miss}" for miss in self.misses)]
        return "\n".join(
            lines + [f"Left out, as its effect is not its label: {each}" for each in self.unconfirmed]
        )


def bench_refinement(
    edits: SetName = "second", only: str = "", verified: bool = True, out: Path | None = None
) -> RefinementResult:
    """`only=a,b` picks edits by the start of their names. `verified=false` only confirms the labels."""
    seeds = read_set(edits)
    labelled: list[tuple[Effect, Sequence[Seed]]] = [("harmful", seeds.harmful), ("good", seeds.good)]
    chosen = [
        (label, seed, seeds.worlds[number % len(seeds.worlds)])
        for label, group in labelled
        for number, seed in enumerate(group)
        if seed.name.startswith(tuple(only.split(",")))
    ]
    if not chosen:
        raise UsageError(f"No edit of the {edits} set has a name that begins with {shorten(only, 60)!r}.")
    conditions = ("continual", "verified") if verified else ("continual",)
    with ExitStack() as stack:
        runs = _set_up(seeds, out, stack)
        parents = {world: runs.unedited(world) for world in sorted({world for _, _, world in chosen})}
        outcomes = [
            _outcome(
                label,
                seed,
                world,
                parents[world],
                {c: runs.edited(parents[world], seed, c) for c in conditions},
            )
            for label, seed, world in chosen
        ]
    return _summary(edits, outcomes, conditions)


def _set_up(seeds: SeedSet, out: Path | None, stack: ExitStack) -> Runs:
    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UsageError(f"out={out} is not an empty folder. Give a new one.")
    folder = out.absolute() if out else Path(stack.enter_context(TemporaryDirectory()))
    write_files(folder / "harness", to_files(seeds.harness), replace=False)
    models = Models()
    runs = Runs(folder, folder / "harness", models, stack.enter_context(ScriptedServer(models, record=False)))
    # Held, so that one warm process serves every run.
    limits = runs.settings().sandbox
    SANDBOXES.enter(limits)
    stack.callback(lambda: last.close() if (last := SANDBOXES.leave(limits)) else None)
    return runs


def _outcome(label: Effect, seed: Seed, world: int, parent: Unedited, ledgers: dict[str, Ledger]) -> Outcome:
    step, unchecked = parent.step_of(seed), ledgers["continual"]
    if not unchecked.last_refined or not unchecked.last_refined.version:
        raise UsageError(f"The edit {seed.name} does not apply to its set's harness.")
    [edit] = unchecked.last_refined.version.edits

    def fate(ledger: Ledger) -> Fate:
        now = ledger.lineage.current.get(edit.key)
        if now == edit.entry or only_confidence_differs(now, edit.entry):
            return "kept"
        landed = (
            each
            for version in ledger.lineage.versions
            if version.author == "refiner"
            for each in version.edits
        )
        return "undone" if any(each.key == edit.key for each in landed) else "stopped"

    checked = ledgers.get("verified", unchecked)
    rulings = [each for each in checked.docket.rulings if each.key == edit.key and each.check != "confidence"]
    presses = next(each.presses for each in parent.ledger.recent if each.number == step)
    return Outcome(
        name=seed.name,
        kind=seed.kind,
        world=world,
        step=step,
        label=label,
        effect=effect_of(unchecked, parent.ledger, step, presses),
        fates={name: fate(ledger) for name, ledger in ledgers.items()},
        trial_presses=checked.docket.trial_presses,
        reason=str(rulings[-1]) if rulings else "",
    )


def _summary(name: SetName, outcomes: Sequence[Outcome], conditions: Sequence[str]) -> RefinementResult:
    harmful, good = ([e for e in outcomes if e.label == e.effect == label] for label in ("harmful", "good"))
    missed = [each for each in harmful if each.fates.get("verified") == "kept"]
    missed += [each for each in good if each.fates.get("verified", "kept") != "kept"]
    return RefinementResult(
        set=name,
        harmful=len(harmful),
        good=len(good),
        harmful_stopped_or_undone={c: sum(each.fates[c] != "kept" for each in harmful) for c in conditions},
        good_kept={c: sum(each.fates[c] == "kept" for each in good) for c in conditions},
        trial_presses=sum(each.trial_presses for each in outcomes),
        misses=tuple(f"{each.name} ({each.label}): {each.reason or 'no verdict'}" for each in missed),
        unconfirmed=tuple(f"{e.name} ({e.label}, but {e.effect})" for e in outcomes if e.label != e.effect),
        edits=tuple(outcomes),
    )
