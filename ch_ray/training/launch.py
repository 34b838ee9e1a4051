"""Takes a student's training from its settings to its end: the folder, the cluster, and the signals."""

from collections.abc import Sequence
from functools import partial

from ch_ray.colearn.board import DEMONSTRATIONS, student_status
from ch_ray.colearn.records import read_iterations
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import clear_stop
from ch_ray.journal.roster import SweepStatus, read_sweep_status
from ch_ray.journal.training import TrainingStatus, read_training_status
from ch_ray.launch import drive, in_charge_of, ready
from ch_ray.mirror import mirroring
from ch_ray.runner.crew import Charter
from ch_ray.runner.home import make_out
from ch_ray.sweep.conductor import SweepWatcher
from ch_ray.training.checks import check_same_training, check_training
from ch_ray.training.plan import Layout, lay_out
from ch_ray.training.words import Training, read_training


def play_training(words: Sequence[str], watch: SweepWatcher) -> SweepStatus:
    training = read_training(words)
    check_training(training)
    return launch_training(training, make_out(training.student.out, "colearn"), watch)


def launch_training(training: Training, folder: Folder, watch: SweepWatcher) -> SweepStatus:
    """Returns when it has finished or was stopped. `watch` is called about twice a second."""
    layout, student = lay_out(training), training.student
    base = student.model.model_copy(update={"provider": "local", "base_url": None, "serve": False})
    with in_charge_of(folder):
        check_same_training(folder, layout.plan)
        if _take_up(layout, folder).state == "running":
            with mirroring(folder, student.wandb):
                drive(
                    layout.job(folder),
                    Charter(folder, training.grid.settings.usd, shares=bool(student.harness.share)),
                    (base, *student.models, *training.settings.staff_models),
                    read=partial(read_sweep_status, folder, layout.roster),
                    watch=watch,
                    end=partial(_end, folder),
                    seconds=max(0.5, len(layout.roster.members) / 50),
                )
    return read_sweep_status(folder, layout.roster)


def _take_up(layout: Layout, folder: Folder) -> TrainingStatus:
    plan, wanted = layout.plan, layout.plan.settings.colearn.iterations
    for place, run in layout.runs(folder):
        make_out(str(place), "")
        clear_stop(place)
        ready(run, place)
    plan.write(folder)
    layout.roster.write(folder)
    if layout.demonstrations:
        layout.demonstration_roster.write(folder.child(DEMONSTRATIONS))
    students = tuple(
        student_status(name, lanes, read_iterations(folder, name), plan.settings, "")
        for name, lanes in plan.students.items()
    )
    before = read_training_status(folder, live=False)
    status = TrainingStatus(
        iterations=wanted, usd=before.usd if before else 0, students=students if wanted else ()
    )
    if wanted and all(student.iterations == wanted for student in students):
        status = status.ended("finished", f"colearn.iterations={wanted} was reached")
    status.write(folder)
    return status


def _end(folder: Folder, state: State, reason: str) -> None:
    (read_training_status(folder, live=True) or TrainingStatus()).ended(state, reason).write(folder)
