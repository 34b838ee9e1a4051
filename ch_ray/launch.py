"""Takes a run or a job from its settings to its end: the folder and the cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from ch_ray.checks import check as check
from ch_ray.checks import check_alone as check_alone
from ch_ray.cluster.inline import InlineCluster
from ch_ray.cluster.protocol import Cluster
from ch_ray.cluster.supervisor import RayCluster
from ch_ray.errors import RunError
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.inbox import clear_stop, stop_reason
from ch_ray.journal.ledger import Ledger, read_ledger
from ch_ray.journal.status import Status, stored_status, summarise
from ch_ray.models.catalog import fetch_model
from ch_ray.models.settings import ModelSettings
from ch_ray.runner.adapters import keep_adapters
from ch_ray.runner.beginning import tree_named
from ch_ray.runner.book import open_book
from ch_ray.runner.continuity import check_same_experiment
from ch_ray.runner.crew import Charter, Job
from ch_ray.runner.home import make_folder as make_folder
from ch_ray.runner.kept import keep_files
from ch_ray.runner.limits import finished
from ch_ray.runner.routed import read_routed
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.signals import ImpatienceError as ImpatienceError
from ch_ray.runner.signals import see_through
from ch_ray.runner.signals import stop_on_signals as stop_on_signals
from ch_ray.trinity.bootstrap import route_now
from ch_ray.values import Value

S = TypeVar("S", bound=Value)
Watcher = Callable[[Status], None]

_ONE_DOWNLOAD = threading.Lock()


def launch(settings: RunSettings, folder: Folder, watch: Watcher) -> Status:
    """Returns when the run has finished or was stopped. `watch` is called a few times a second."""
    with take_up(settings, folder) as done:
        if done:
            return done
        with stop_on_signals(folder):
            if stopped := prepare(settings, folder):
                return stopped
            with open_cluster(settings) as cluster:
                return _watch_play(cluster, settings, folder, watch)


@contextmanager
def take_up(settings: RunSettings, folder: Folder) -> Iterator[Status | None]:
    """Be the run's only driver while the block lasts. Gives its status if nothing is left to play."""
    with in_charge_of(folder):
        yield standing(settings, folder)


@contextmanager
def in_charge_of(folder: Folder) -> Iterator[None]:
    """A stop that an earlier command was given does not hold for this one."""
    with folder.lock("driver", wait=1):
        clear_stop(folder)
        yield


def ready(settings: RunSettings, folder: Folder) -> Ledger:
    """Give a run the files that it keeps. Raises `UsageError` if its folder holds another experiment."""
    ledger = read_ledger(folder)
    check_same_experiment(folder, ledger, settings)
    keep_files(folder, ledger, settings)
    keep_adapters(folder, settings, begun=bool(ledger.starts))
    return ledger


def standing(settings: RunSettings, folder: Folder) -> Status | None:
    """For whoever holds the run's lock: makes it ready, and gives its status if nothing is left to play."""
    ledger = ready(settings, folder)
    if (
        ledger.ended
        and ledger.ended.state == "finished"
        and ledger.ended.reason == finished(ledger, settings.limits, ledger.seconds)
    ):
        with open_book(folder) as book:
            book.flush_steps()
            return book.show(ledger.ended.state, ledger.ended.reason)
    if ledger.starts or stored_status(folder):
        summarise(folder, ledger, "running", "starting").write(folder)
    return None


def prepare(settings: RunSettings, folder: Folder) -> Status | None:
    """Do what takes a while and needs no actor. Gives the run's status if it was stopped meanwhile."""
    _fetch_models(settings.models, settings, folder)
    unrouted = settings.bootstrap and not (folder.list("journal") or read_routed(folder))
    if unrouted and (tree := tree_named(settings)) and (routed := route_now(tree, settings, folder)):
        routed.write(folder)
    if reason := stop_reason(folder):
        with open_book(folder) as book:
            return book.end("stopped", reason, book.ledger.seconds)
    return None


def _fetch_models(models: Iterable[ModelSettings], settings: RunSettings, folder: Folder) -> None:
    # On a cluster, the node that holds the weights fetches them as it opens the model.
    for model in dict.fromkeys(models) if settings.cluster != "attach" else ():
        with _ONE_DOWNLOAD:
            fetch_model(model, abandon=lambda: stop_reason(folder))


def drive(
    job: Job[object],
    charter: Charter,
    models: Iterable[ModelSettings],
    *,
    read: Callable[[], S],
    watch: Callable[[S], None],
    end: Callable[[State, str], None],
    seconds: float = 0.5,
) -> None:
    """Returns when the job has finished or was stopped. `watch` is given what `read` finds, that often.

    A job writes down its own end. `end` does that where it could not: it never began, or was ended by force.
    """
    folder = job.folder

    def work() -> object:
        return None if stop_reason(folder) else cluster.work(job)

    def show() -> None:
        folder.confirm_locks()
        # Storage that is out for a while is for the job to wait out.
        with suppress(RunError):
            watch(_delayed(read(), cluster, folder))

    with stop_on_signals(folder):
        try:
            _fetch_models(models, job.settings, folder)
            with open_cluster(job.settings, charter) as cluster:
                ended = see_through(work, folder, show, max(seconds, 2 * folder.pace))
        except RunError as error:
            with suppress(RunError):
                # The status is no longer ours if the folder is not.
                folder.confirm_locks()
                end("failed", str(error))
            raise
        if ended is None:
            end("stopped", stop_reason(folder) or "its caller ended")


@contextmanager
def open_cluster(settings: RunSettings, charter: Charter | None = None) -> Iterator[Cluster]:
    attach = settings.cluster == "attach"
    cluster = InlineCluster(charter) if settings.cluster == "inline" else RayCluster(charter, attach=attach)
    close: Callable[[], None] = cluster.close
    try:
        yield cluster
    except ImpatienceError:
        close = threading.Thread(target=cluster.close, daemon=True).start
        raise
    finally:
        close()


def _watch_play(cluster: Cluster, settings: RunSettings, folder: Folder, watch: Watcher) -> Status:
    def show() -> None:
        watch(_delayed(stored_status(folder) or Status(dir=str(folder)), cluster, folder))

    return see_through(lambda: cluster.play(settings, folder), folder, show, 0.1)


def _delayed(status: S, cluster: Cluster, folder: Folder) -> S:
    return status.model_copy(update={"reason": delay}) if (delay := cluster.waiting(folder)) else status
