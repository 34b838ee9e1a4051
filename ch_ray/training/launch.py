"""Takes a student's training from its settings to its end: the folder, the cluster, and the signals."""

from collections.abc import Sequence
from contextlib import suppress

from ch_ray.cluster.protocol import Cluster
from ch_ray.colearn.board import DEMONSTRATIONS, student_status
from ch_ray.colearn.job import Colearning
from ch_ray.colearn.records import read_iterations
from ch_ray.errors import RunError
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import clear_stop, stop_reason
from ch_ray.journal.roster import Roster, SweepStatus, read_sweep_status
from ch_ray.journal.training import TrainingStatus, read_training_status
from ch_ray.launch import open_cluster, ready, see_through, stop_on_signals
from ch_ray.mirror import mirroring
from ch_ray.models.catalog import fetch_model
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
    with folder.lock("driver", wait=1):
        clear_stop(folder)
        check_same_training(folder, layout.plan)
        if _take_up(layout, folder).state == "running":
            charter = Charter(folder, training.grid.settings.usd, shares=bool(student.harness.share))
            with mirroring(folder, student.wandb), stop_on_signals(folder):
                _fetch_models(training, folder)
                with open_cluster(student, charter) as cluster:
                    _see_through(cluster, layout.job(folder), layout.roster, watch)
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


def _fetch_models(training: Training, folder: Folder) -> None:
    """On a cluster, the node that needs the weights fetches them."""
    student = training.student
    base = student.model.model_copy(update={"provider": "local", "base_url": None, "serve": False})
    for model in (
        (base, *student.models, *training.settings.staff_models) if student.cluster != "attach" else ()
    ):
        fetch_model(model, abandon=lambda: stop_reason(folder))


def _see_through(cluster: Cluster, job: Colearning, roster: Roster, watch: SweepWatcher) -> None:
    folder = job.folder

    def work() -> TrainingStatus | None:
        try:
            return None if stop_reason(folder) else cluster.work(job)
        except RunError as error:
            with suppress(RunError):
                _end(folder, "failed", str(error))
            raise

    def show() -> None:
        folder.confirm_locks()
        # Storage that is out for a while is for the runs to wait out.
        with suppress(RunError):
            status, delay = read_sweep_status(folder, roster), cluster.waiting(folder)
            watch(status.model_copy(update={"reason": delay}) if delay else status)

    if see_through(work, folder, show, max(0.5, len(roster.members) / 50, 2 * folder.pace)) is None:
        _end(folder, "stopped", stop_reason(folder) or "its caller ended")


def _end(folder: Folder, state: State, reason: str) -> None:
    (read_training_status(folder, live=True) or TrainingStatus()).ended(state, reason).write(folder)
