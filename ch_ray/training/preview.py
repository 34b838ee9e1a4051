"""`--dry-run` of a student's training: what it does, may cost and needs in memory. Nothing is written."""

from collections.abc import Iterator, Sequence
from math import ceil

from ch_ray.colearn.memory import estimate_memory
from ch_ray.colearn.records import read_iterations
from ch_ray.colearn.settings import StaffSettings, TrainingSettings
from ch_ray.envs.catalog import is_title
from ch_ray.errors import UsageError
from ch_ray.journal.folder import open_folder
from ch_ray.journal.roster import read_roster, read_sweep_status
from ch_ray.models.catalog import missing_keys, model_tariff
from ch_ray.models.protocol import Usage
from ch_ray.runner.estimate import whole_run
from ch_ray.runner.settings import RunSettings
from ch_ray.training.checks import check_roles, check_server, check_training
from ch_ray.training.plan import Layout, lay_out
from ch_ray.training.words import Training, read_training
from ch_ray.values import counted

_READ = {"judge": 3000, "teacher": 6000}
_WRITTEN = 600


def preview_training(words: Sequence[str]) -> str:
    training = read_training(words)
    (check_roles if _lacks_rom(training) else check_training)(training, need_key=False)
    settings, student, layout = training.settings, training.student, lay_out(training)
    memory, loop = (
        estimate_memory(student.model, settings.lora, settings.train, settings.shape),
        settings.colearn,
    )
    serves = bool(loop.iterations) and not loop.offline
    unknown = f"Memory      unknown: the config of {student.model.name} is not at hand. Give shape.*."
    rows = [*_plan(training, layout), *_costs(training, layout)]
    return "\n".join(
        [
            *(f"{name:<12}{said}" for name, said in rows),
            "",
            *(memory.lines(take_turns=loop.take_turns, serves=serves) if memory else [unknown]),
            *_so_far(student.out),
            *_lacking(training),
        ]
    )


def _lacks_rom(training: Training) -> bool:
    """Hardware is sized before a ROM is at hand."""
    return is_title(training.student) and not training.student.rom


def _so_far(out: str | None) -> Iterator[str]:
    if out and (roster := read_roster(folder := open_folder(out))):
        status = read_sweep_status(folder, roster)
        if steps := sum(run.steps for run in status.runs):
            yield f"It would continue after {steps:,} steps, with ${status.usd:.2f} spent."


def _lacking(training: Training) -> Iterator[str]:
    """What the real command will need, and a dry run does not."""
    if _lacks_rom(training):
        yield f"game={training.student.game} needs rom=FILE, and without it the runs' settings are unchecked."
    yield from dict.fromkeys(missing_keys([*training.student.models, *training.settings.staff_models]))
    try:
        check_server(training)
    except UsageError as error:
        yield str(error)


def _plan(training: Training, layout: Layout) -> Iterator[tuple[str, str]]:
    settings, model = training.settings, training.student.model
    loop, train, students = settings.colearn, settings.train, len(layout.plan.students)
    yield "Model", f"{model.name}, LoRA rank {settings.lora.rank}, in {model.window_tokens:,} tokens"
    yield "Warm-up", _warm_up(settings, model.adapter)
    if loop.iterations:
        runs, who = len(layout.lanes), "the oracle" if loop.offline else "the student"
        fed = f"{students} students" if students > 1 else "one student"
        again = ", each from the game's start" if loop.reset else ""
        yield (
            "Play",
            f"{counted(loop.iterations, 'iteration')} of {counted(loop.steps, 'step')} by {who}{again}",
        )
        yield "Runs", f"{runs} of {training.student.played}, for {fed}"
        yield "Harness", _harness(training.student)
        yield "Training", f"train.loss={train.loss}, {counted(train.epochs, 'epoch')} at {train.rate:g}"


def _harness(student: RunSettings) -> str:
    refined = "with the Refiner" if student.refiner.enabled else "with no Refiner"
    return f"{student.harness.name}, {'frozen' if student.harness.frozen else refined}"


def _warm_up(settings: TrainingSettings, adapter: str | None) -> str:
    if not settings.warms_up:
        why = " (warmup.runs or demonstrations.worlds would give one)" if settings.colearn.warm_up else ""
        return f"none: it starts from {adapter or 'the base model'}{why}"
    worlds, steps = settings.demonstrations.worlds, settings.demonstrations.steps
    played = [f"{steps:,} of the oracle's steps in each of {len(worlds)} worlds"] if worlds else []
    sources = ", ".join([*settings.warmup.runs, *played])
    return f"SFT and {settings.warmup.grpo.steps:,} steps of GRPO, on {sources}"


def _costs(training: Training, layout: Layout) -> Iterator[tuple[str, str]]:
    settings, out = training.settings, training.student.out
    loop, judge = settings.colearn, settings.judge
    if not loop.iterations:
        return
    rollouts = sum(
        len(lanes) * (loop.iterations - (len(read_iterations(open_folder(out), name)) if out else 0))
        for name, lanes in layout.plan.students.items()
    )
    windows = rollouts * ceil(loop.steps / judge.stride)
    calls = {"judge": windows * (2 if judge.form == "pairwise" else 1), "teacher": rollouts * loop.steps}
    total = whole_run(training.student).high * rollouts / loop.iterations
    for who, staff in (("judge", judge), ("teacher", settings.teacher)):
        usd, said = _staff(who, staff, calls[who])
        total += usd
        yield who.capitalize(), said
    budget = training.grid.settings.usd
    yield (
        "Estimate",
        (f"up to ${total:,.2f}" if total else "$0") + ("" if budget is None else f"; sweep.usd={budget:g}"),
    )
    if total:
        yield (
            "",
            f"It assumes that every window is low, that a judge reads {_READ['judge']:,} tokens a call and a",
        )
        yield "", f"teacher {_READ['teacher']:,}, and that each writes or thinks {_WRITTEN}."


def _staff(who: str, staff: StaffSettings, calls: int) -> tuple[float, str]:
    if staff.model is None:
        return 0, "Lantern's oracle, which is free"
    usd = calls * model_tariff(staff.model, need_key=False).usd(Usage(input=_READ[who], output=_WRITTEN))
    short = (
        f", which {who}.usd={staff.usd:g} may cut short" if staff.usd is not None and usd > staff.usd else ""
    )
    return usd, f"{staff.model.name}: up to {calls:,} calls and ${usd:,.2f}{short}"
