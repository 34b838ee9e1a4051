"""Where runs are played, and what passes between a caller and Ray's driver."""

from typing import NamedTuple, Protocol, TypeVar

from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.status import Status
from ch_ray.runner.crew import Job
from ch_ray.runner.settings import RunSettings

T = TypeVar("T")


class Cluster(Protocol):
    """Any number of threads may each play a run on it."""

    def play(self, settings: RunSettings, folder: Folder) -> Status:
        """Returns when the run has finished or was stopped, and raises what made it fail."""

    def work(self, job: Job[T]) -> T | None:
        """As `play`. None if it was asked to stop, and had to be ended by force."""

    def waiting(self, folder: Folder) -> str | None:
        """What keeps that run from having actors, if anything does."""

    def halt(self) -> None:
        """Every run has been asked to stop. End those that cannot obey, or soon have not."""

    def close(self) -> None: ...


class ClusterError(UsageError):
    """No run can be played on this cluster, so a sweep need not try the rest."""


class Attempt(NamedTuple):
    settings: RunSettings
    folder: Folder
    company: int
    """The most runs that may be on its actors, itself included."""
    job: Job[object] | None = None
    """What is done in place of playing that run."""


class Outcome(NamedTuple):
    """Of an attempt that did not fail."""

    value: object
