"""One seed's line of play: an ordinary run that goes on for K more steps in each iteration."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from ch_ray.colearn.demonstrator import coaching_for
from ch_ray.colearn.recorder import Recorder
from ch_ray.colearn.records import Rollout
from ch_ray.colearn.review import Review
from ch_ray.colearn.settings import LoopSettings, TrainingSettings
from ch_ray.colearn.shards import Row
from ch_ray.colearn.windows import Judge, Source, Teacher, Window
from ch_ray.envs.protocol import Observation
from ch_ray.errors import RunError
from ch_ray.harness.edits import Commit, Edit, Version
from ch_ray.harness.lineage import Lineage
from ch_ray.journal.events import State
from ch_ray.journal.folder import Folder
from ch_ray.journal.ledger import Ledger, read_run
from ch_ray.journal.roster import member_folder
from ch_ray.journal.status import Status
from ch_ray.runner.book import lock_seconds
from ch_ray.runner.coaching import Coaching
from ch_ray.runner.crew import Crew, entered
from ch_ray.runner.session import play
from ch_ray.runner.settings import RunSettings
from ch_ray.runner.together import together
from ch_ray.runner.weights import Weights


class HaltedError(Exception):
    """A limit or a stop has cut an iteration short. The same command goes on from there."""

    def __init__(self, state: State, reason: str) -> None:
        super().__init__(state, reason)
        self.state, self.reason = state, reason


def run_name(lane: str, number: int, loop: LoopSettings) -> str:
    return f"{lane}-i{number}" if loop.reset else lane


def up_to(settings: RunSettings, steps: int) -> RunSettings:
    return settings.model_copy(update={"limits": settings.limits.model_copy(update={"steps": steps})})


class Ground(NamedTuple):
    """What all the lanes of a folder have in common."""

    folder: Folder
    settings: TrainingSettings
    crew: Crew
    cause: Callable[[], str]
    """Why the loop is ending, for a run that it takes with it."""


async def sit(ground: Ground, settings: RunSettings, folder: Folder, coaching: Coaching) -> Status:
    """Play a run to its limit or its goal. Cancelling it is a clean stop. Raises `HaltedError`."""
    halt: list[str] = []
    async with entered(folder, folder.lock("driver", wait=lock_seconds(folder))):
        coaching = coaching._replace(halt=lambda: halt[0] if halt else None)
        playing = asyncio.create_task(play(settings, folder, ground.crew, coaching))
        try:
            status = await asyncio.shield(playing)
        except asyncio.CancelledError:
            halt.append(ground.cause())
            await asyncio.gather(playing, return_exceptions=True)
            raise
    limit = status.reason.startswith("limits.") and not status.reason.startswith("limits.steps=")
    if limit or status.state != "finished":
        raise HaltedError(status.state, f"{folder.name}: {status.reason}")
    return status


class Lane(NamedTuple):
    name: str
    settings: RunSettings
    ground: Ground
    judge: Judge
    teacher: Teacher

    async def roll_out(
        self, number: int, weights: Weights | None, before: Rollout | None
    ) -> tuple[Rollout, list[Row]]:
        """Play that iteration's steps, and have each window reviewed as soon as it has ended."""
        training, loop = self.ground.settings, self.ground.settings.colearn
        first = 1 if loop.reset else (number - 1) * loop.steps + 1
        folder = member_folder(self.ground.folder, run_name(self.name, number, loop))
        settings = up_to(self.settings, first + loop.steps - 1)
        source = Source(self.name, folder, settings, weights.adapter if weights else None)
        recorder = Recorder(source, range(first, first + loop.steps), training.judge)
        review = Review(training, self.judge, self.teacher, self.ground.crew.hand)
        carried = await folder.slow_io(self._harness_of, before) if before and loop.reset else None

        def between(ledger: Ledger, observation: Observation) -> None:
            windows = list(recorder.see(observation))
            if before:
                self._check_carried_over(before, recorder, first)
            for window in windows:
                reviews.put_nowait(window)

        reviews: asyncio.Queue[Window | None] = asyncio.Queue()
        coaching = coaching_for(settings)._replace(
            reader=recorder.read, between=between, weights=None if loop.offline else weights, harness=carried
        )
        async with together() as group:
            group.create_task(_review_all(review, reviews))
            status = await sit(self.ground, settings, folder, coaching)
            for window in (*recorder.rest(), None):
                reviews.put_nowait(window)
        rows = list(review.rows(folder.name))
        return self._account(recorder, review, rows, status, first), rows

    def _harness_of(self, before: Rollout) -> Version:
        harness = read_run(member_folder(self.ground.folder, before.run)).lineage.current
        reason = f"Carried over from {before.run}."
        commit = Commit(base=-1, edits=tuple(map(Edit.put, harness)), author="start", step=0, reason=reason)
        return Lineage().propose(commit, self.settings.harness)

    def _check_carried_over(self, before: Rollout, recorder: Recorder, first: int) -> None:
        sight, ledger = recorder.sights.get(first), recorder.ledger
        game = self.ground.settings.colearn.reset or (sight and sight.state_hash == before.state_after)
        edited = ledger.hand_edited or self.settings.harness.share or self.ground.settings.colearn.reset
        harness = edited or recorder.harness_before in ("", before.harness_after)
        if not (game and harness):
            raise RunError(
                f"The {'harness' if game else 'game'} of {before.run} is not as the last iteration left it, "
                f"after step {before.last}. Restore that run's folder."
            )

    def _account(
        self, recorder: Recorder, review: Review, rows: list[Row], status: Status, first: int
    ) -> Rollout:
        last, ledger = recorder.last, recorder.ledger
        labels = sum(row.source == "teacher" for row in rows)
        start = recorder.sights[first]
        return Rollout(
            lane=self.name,
            run=recorder.run,
            first=first,
            last=last,
            state_before=start.state_hash,
            state_after=recorder.sights[last + 1].state_hash,
            harness_before=recorder.harness_before,
            harness_after=ledger.lineage.current.hash,
            milestones_before=sum(each.step < first or not each.presses for each in ledger.milestones),
            milestones=sum(each.step <= last for each in ledger.milestones),
            over=not status.reason.startswith("limits."),
            scores=tuple(sorted(review.scores, key=lambda score: score.last)),
            labels=labels,
            kept=len(rows) - labels,
            unanswered=len(review.labels) - labels,
        )


async def _review_all(review: Review, windows: "asyncio.Queue[Window | None]") -> None:
    async with together() as group:
        while window := await windows.get():
            group.create_task(review.take(window))
