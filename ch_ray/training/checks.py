"""Every mistake in a student's training that shows before anything is started or written."""

from itertools import chain

from ch_ray.checks import check, check_out, check_role, require_oracle
from ch_ray.colearn.board import WARM_UP
from ch_ray.colearn.records import Plan, read_iterations, read_plan
from ch_ray.colearn.warmup.gathering import check_runs
from ch_ray.envs.catalog import is_title
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.roster import member_folder, read_roster
from ch_ray.models.catalog import is_paid
from ch_ray.models.vllm.command import find_program
from ch_ray.runner.continuity import differences, own_changes, refuse_changes
from ch_ray.runner.home import begun_folder
from ch_ray.runner.vetting import check_game
from ch_ray.training.plan import Layout, lay_out
from ch_ray.training.words import Training

_MAY_CHANGE = (
    "colearn.iterations",
    "colearn.take_turns",
    "colearn.device",
    "*.pass_tokens",
    "shape*",
    *(f"{who}.{name}" for who in ("judge", "teacher") for name in ("actors", "at_once", "usd")),
)
"""They say where and for how long, and not what is learnt."""
_OF_THE_WARM_UP = ("warmup.", "demonstrations.")


def check_training(training: Training, *, need_key: bool = True, runs: bool = True) -> Layout:
    """Raises `UsageError`. Without `runs`, those of the warm-up are not looked at."""
    check_roles(training, need_key=need_key)
    layout, out, staff = lay_out(training), training.student.out, training.settings.staff_models
    folder = open_folder(out) if out else None
    if folder:
        check_same_training(folder, layout.plan)
    if runs and training.settings.warms_up and not (folder and folder.list(WARM_UP)):
        check_runs(training.settings.warmup.runs)
    # What is wrong with one seed or world is wrong with them all.
    places = layout.runs(folder) if folder else [(None, run) for run in layout.lanes.values()]
    for place, run in {(run.player, run.state): (place, run) for place, run in reversed(places)}.values():
        placed = run.model_copy(update={"out": str(place) if place else None})
        check(placed, need_key=need_key)
        if need_key and is_title(run) and (paid := next(filter(is_paid, staff), None)):
            # A ROM is tried before money is spent on it, though here it is not the player that costs.
            check_game(placed.model_copy(update={"model": paid}), begun_folder(placed), to_play=True)
    if need_key:
        check_server(training)
    return layout


def check_server(training: Training) -> None:
    """Raises `UsageError` if this machine lacks vLLM, which would otherwise show only after the warm-up."""
    student, loop = training.student, training.settings.colearn
    if student.model.serve and student.cluster != "attach" and loop.iterations and not loop.offline:
        find_program(student.model.server)


def check_roles(training: Training, *, need_key: bool) -> None:
    settings, student = training.settings, training.student
    loop = settings.colearn
    if not (student.harness.start or student.bootstrap):
        raise UsageError(f"harness={student.harness.name} needs bootstrap=PATH: a finished run, or a bundle.")
    if not (loop.iterations or settings.warms_up):
        raise UsageError(
            "There is nothing to warm up on. Give warmup.runs=[DIR] or demonstrations.worlds=[1,2]."
        )
    if shows := settings.warms_up and settings.demonstrations.worlds:
        require_oracle(student, "demonstrations.worlds", " Give warmup.runs instead.")
    oracle_labels = shows or (loop.iterations and not settings.teacher.model)
    if oracle_labels and student.model.terse and student.oracle_buttons > 1:
        raise UsageError(
            "A terse student presses one button a step, so it could learn nothing from the oracle's "
            f"{student.oracle_buttons}. Give oracle_buttons=1."
        )
    if loop.offline and settings.staff_models:
        raise UsageError(
            "colearn.offline=true has the oracle play and label. To learn offline from a model, "
            "play it with `ch run` and give that to `ch warmup`."
        )
    for who, staff in (("judge", settings.judge), ("teacher", settings.teacher)) if loop.iterations else ():
        if staff.model is None:
            require_oracle(student, f"The oracle as {who}", f" Give {who}.model, such as gemini-flash.")
        elif staff.model.provider == "relay":
            raise UsageError(f"{who}.model=relay cannot be: `ch relay` answers only a run's own calls.")
        else:
            check_role(who, staff.model, need_key=need_key)


def check_same_training(folder: Folder, plan: Plan) -> None:
    """A setting may be corrected until something has been done that it bears on."""
    check_out(folder, "student")
    if (before := read_plan(folder)) is None:
        return
    roster = read_roster(folder)
    played = any(
        member_folder(folder, each.name).list("journal") for each in (roster.members if roster else ())
    )
    warmed = bool(folder.list("warmup"))
    trained = warmed or any(folder.list(f"students/{name}/adapters") for name in before.students)
    changed = [
        said
        for key, said in own_changes(before.settings, plan.settings, _MAY_CHANGE).items()
        if (trained if key.startswith("lora.") else played or (warmed and key.startswith(_OF_THE_WARM_UP)))
    ]
    if warmed and not played:
        # No run of the student's holds its settings yet.
        changed += differences(plan.pupil | before.pupil, plan.pupil).values()
    if played and not before.students.items() <= plan.students.items():
        changed.append(f"its runs were {', '.join(chain(*before.students.values()))}")
    refuse_changes(folder, changed)
    done = max((len(read_iterations(folder, name)) for name in before.students), default=0)
    if done > plan.settings.colearn.iterations:
        raise UsageError(f"{folder} has {done} iterations already. Give colearn.iterations={done} or more.")
