"""Takes a run from its settings to its end: the checks, the folder, the cluster, and the signals."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import TypeVar

from ch_ray.cluster.inline import InlineCluster
from ch_ray.cluster.protocol import Cluster
from ch_ray.cluster.supervisor import RayCluster
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.inbox import ask_to_stop, clear_stop, stop_reason
from ch_ray.journal.ledger import Ledger, read_ledger
from ch_ray.journal.roster import read_roster
from ch_ray.journal.status import Status, stored_status, summarise
from ch_ray.journal.tree import is_tree
from ch_ray.models.catalog import check_model, fetch_model, is_paid
from ch_ray.runner.adapters import check_adapters, keep_adapters
from ch_ray.runner.beginning import begin, tree_named
from ch_ray.runner.book import open_book
from ch_ray.runner.continuity import check_same_experiment
from ch_ray.runner.crew import Charter
from ch_ray.runner.home import begun_folder
from ch_ray.runner.home import make_folder as make_folder
from ch_ray.runner.kept import keep_files
from ch_ray.runner.limits import finished
from ch_ray.runner.players.rollouts import check_baseline
from ch_ray.runner.routed import read_routed
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.vetting import check_game
from ch_ray.trinity.bootstrap import read_grown, route_now

T = TypeVar("T")
Watcher = Callable[[Status], None]

_ONE_DOWNLOAD = threading.Lock()
_ECHO_SECONDS = 0.1
"""A wrapper such as `uv run` passes on a Ctrl-C that its child got as well. That is not a second one."""


class ImpatienceError(KeyboardInterrupt):
    """A second Ctrl-C. The run has been asked to stop, and was not waited for."""


def check(settings: RunSettings, parent: Folder | None = None, *, need_key: bool = True) -> None:
    """Raise `UsageError` for every mistake that shows before anything is started or written."""
    for model in settings.models:
        check_model(model, need_key=need_key)
        if settings.limits.usd == 0 and is_paid(model, need_key=need_key):
            raise UsageError(f"limits.usd=0 allows no call to {model.name}, which is paid for. Raise it.")
    if settings.player == "oracle":
        require_oracle(settings, "player=oracle")
    check_baseline(settings)
    # A run that has begun has its own copy of what it began from.
    begun = parent or begun_folder(settings)
    check_adapters(settings, begun)
    check_game(settings, begun, to_play=need_key)
    if not begun and (tree := tree_named(settings)):
        read_grown(tree)
    elif not begun:
        begin(settings)


def require_oracle(settings: RunSettings, who: str, otherwise: str = "") -> None:
    if settings.played != "lantern":
        raise UsageError(f"{who} needs Lantern: {settings.played} has no oracle.{otherwise}")
    if "press_buttons" not in settings.agent.tools or settings.oracle_buttons > settings.agent.buttons:
        raise UsageError(f"{who} needs press_buttons in agent.tools, and oracle_buttons <= agent.buttons.")


def check_alone(settings: RunSettings) -> None:
    """Raise `UsageError` for what only a sweep can do."""
    if settings.harness.share:
        raise UsageError(
            "harness.share is for the runs of a sweep, which keeps their lineage. Use `ch sweep`."
        )
    if settings.out and is_tree(open_folder(settings.out)):
        raise UsageError(f"out={settings.out} holds a tree. Give it as bootstrap=, and another out=.")
    if settings.out and read_roster(open_folder(settings.out)):
        raise UsageError(
            f"out={settings.out} holds a sweep. Continue it with `ch sweep`, or give another out=."
        )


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
    with folder.lock("driver", wait=1):
        clear_stop(folder)
        yield _stand(settings, folder)


def ready(settings: RunSettings, folder: Folder) -> Ledger:
    """Give a run the files that it keeps. Raises `UsageError` if its folder holds another experiment."""
    ledger = read_ledger(folder)
    check_same_experiment(folder, ledger, settings)
    keep_files(folder, ledger, settings)
    keep_adapters(folder, settings, begun=bool(ledger.starts))
    return ledger


def _stand(settings: RunSettings, folder: Folder) -> Status | None:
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
    # On a cluster, the node that holds the weights fetches them as it opens the model.
    for model in settings.models if settings.cluster != "attach" else ():
        with _ONE_DOWNLOAD:
            fetch_model(model, abandon=lambda: stop_reason(folder))
    unrouted = settings.bootstrap and not (folder.list("journal") or read_routed(folder))
    if unrouted and (tree := tree_named(settings)) and (routed := route_now(tree, settings, folder)):
        routed.write(folder)
    if reason := stop_reason(folder):
        with open_book(folder) as book:
            return book.end("stopped", reason, book.ledger.seconds)
    return None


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
        status, delay = stored_status(folder) or Status(dir=str(folder)), cluster.waiting(folder)
        watch(status.model_copy(update={"reason": delay}) if delay else status)

    return see_through(lambda: cluster.play(settings, folder), folder, show, 0.1)


def see_through(work: Callable[[], T], folder: Folder, show: Callable[[], None], seconds: float) -> T:
    """Do the folder's work, and `show` it this often. If the caller fails, the work is stopped cleanly."""
    # On a thread of its own, it is not in the way of the display, or of a notebook's event loop.
    thread = ThreadPoolExecutor(1, thread_name_prefix="run")
    playing = thread.submit(work)
    thread.shutdown(wait=False)
    try:
        while wait([playing], timeout=seconds).not_done:
            show()
    except ImpatienceError:
        raise
    except BaseException:
        ask_to_stop(folder, "its caller failed")
        wait([playing])
        raise
    return playing.result()


@contextmanager
def stop_on_signals(folder: Folder) -> Iterator[None]:
    presses: list[float] = []

    def stop(number: int, _: object) -> None:
        if number == signal.SIGINT:
            presses.append(time.monotonic())
            if presses[-1] - presses[0] > _ECHO_SECONDS:
                raise ImpatienceError
        with suppress(RunError):
            ask_to_stop(
                folder,
                "Ctrl-C was pressed" if number == signal.SIGINT else f"it got {signal.Signals(number).name}",
            )

    main = threading.current_thread() is threading.main_thread()
    # A signal that is ignored, as SIGHUP is under nohup, stays ignored.
    numbers = [
        signal.SIGINT,
        signal.SIGTERM,
        *([] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]),
    ]
    before = {number: signal.signal(number, stop) for number in numbers if main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
