"""The loop of co-learning, for one student."""

from dataclasses import dataclass, field

from ch_ray.colearn.board import adapter_path
from ch_ray.colearn.lane import Ground, Lane
from ch_ray.colearn.learning.receipts import BACKUP
from ch_ray.colearn.lessons import Course, Update
from ch_ray.colearn.records import Iteration, Rollout
from ch_ray.colearn.shards import Shard, read_shard
from ch_ray.colearn.shelf import Shelf
from ch_ray.colearn.turns import Turns
from ch_ray.errors import RunError, UsageError
from ch_ray.runner.till import Till
from ch_ray.runner.together import together
from ch_ray.runner.weights import Weights

_MANY = 8


@dataclass
class Student:
    name: str
    lanes: list[Lane]
    ground: Ground
    shelf: Shelf
    turns: Turns
    tills: dict[str, Till]
    done: list[Iteration]
    live: Weights | None = None
    activity: str = "starting"
    _shards: dict[int, Shard] = field(default_factory=dict)

    async def colearn(self, start: Weights | None) -> None:
        """Play, score, relabel, train. The game and the harness are never reset."""
        version = self.done[-1].live if self.done else None
        self.live = await self.shelf.require(self._adapter(version), version) if version else start
        for number in range(len(self.done) + 1, self.ground.settings.colearn.iterations + 1):
            if not (lanes := self._lanes_in_play()):
                return
            played = self.live
            shard = await self._stored(number) or await self._roll_out(number, lanes)
            update = await self._soft_sft(number)
            if update and update.steps and not update.worse:
                self.live = self.shelf.weights(self._adapter(number), number)
            await self._record(number, shard.rollouts, update, played)

    async def _roll_out(self, number: int, lanes: list[Lane]) -> Shard:
        """K steps of each run. The PRM scores their windows, and the teacher relabels the low ones."""
        self.activity = "waiting for its turn"
        async with self.turns.playing(), together() as group:
            self.activity = "playing"
            tasks = [group.create_task(lane.roll_out(number, self.live, self._last(lane))) for lane in lanes]
        results = [task.result() for task in tasks]
        shard = Shard(tuple(each for each, _ in results), tuple(row for _, rows in results for row in rows))
        await self.ground.folder.slow_io(shard.write, self.ground.folder, self._shard(number))
        self._shards[number] = shard
        return shard

    async def _soft_sft(self, number: int) -> Update | None:
        """From the live adapter, on the recent shards. None if they hold nothing to train on."""
        settings, path = self.ground.settings, self._adapter(number)
        recent = range(max(number - (settings.colearn.shards or number), 0) + 1, number + 1)
        self._shards = {each: await self._required(each) for each in recent}
        rows = [row for shard in self._shards.values() for row in shard.rows]
        if all(row.held_out for row in rows):
            return None
        course = Course(
            lessons=tuple(row.lesson for row in rows if not row.held_out),
            held_out=tuple(row.lesson for row in rows if row.held_out),
            start=self.live.adapter if self.live else None,
            into=self.shelf.weights(path, number).adapter,
            backup=self.shelf.backup(path),
            settings=settings.train,
            seed=(self.lanes[0].settings.seed + number) % 2**31,
        )
        self.activity = "waiting for the Learner"
        await self.shelf.fetch(path)
        async with self.turns.learning() as learner:
            self.activity = f"training on {len(course.lessons):,} lessons"
            update = await learner.train(self.ground.crew.hand(course))
        await self.shelf.store(path, f"{path}/{BACKUP}")
        return update

    async def _record(
        self, number: int, rollouts: tuple[Rollout, ...], update: Update | None, played: Weights | None
    ) -> None:
        iteration = Iteration(
            number=number,
            rollouts=rollouts,
            update=update,
            played=played.version if played else None,
            live=self.live.version if self.live else None,
            usd=sum(till.usd for till in self.tills.values()),
        )
        await self.ground.folder.io(iteration.write, self.ground.folder, self.name)
        self.done.append(iteration)
        if spent := iteration.played if iteration.live == number else number:
            await self.shelf.retire(self._adapter(spent))
        self._check_staff(iteration)

    def _check_staff(self, iteration: Iteration) -> None:
        """A judge or a teacher that never helps would be paid for to the end."""
        rollouts = iteration.rollouts
        silent = {
            "judge": iteration.reward is None and any(each.scores for each in rollouts),
            "teacher": not iteration.labels and sum(each.unanswered for each in rollouts) >= _MANY,
        }
        for who in (who for who, till in self.tills.items() if silent[who]):
            raise RunError(
                f"The {who} gave no usable answer in all of iteration {iteration.number}: "
                f"{self.tills[who].refusal or f'its replies are in calls/{who}/journal'}. "
                "The same command goes on with the next."
            )

    def _last(self, lane: Lane) -> Rollout | None:
        rollouts = (rollout for iteration in reversed(self.done) for rollout in iteration.rollouts)
        return next((rollout for rollout in rollouts if rollout.lane == lane.name), None)

    def _lanes_in_play(self) -> list[Lane]:
        reset = self.ground.settings.colearn.reset
        return [lane for lane in self.lanes if reset or not ((last := self._last(lane)) and last.over)]

    async def _stored(self, number: int) -> Shard | None:
        folder = self.ground.folder
        if number not in self._shards and (
            shard := await folder.slow_io(read_shard, folder, self._shard(number))
        ):
            self._shards[number] = shard
        return self._shards.get(number)

    async def _required(self, number: int) -> Shard:
        if (shard := await self._stored(number)) is None:
            raise UsageError(f"{self.ground.folder}/{self._shard(number)} is gone. Restore that file.")
        return shard

    def _shard(self, number: int) -> str:
        return f"students/{self.name}/shards/{number:04}.parquet"

    def _adapter(self, number: int) -> str:
        return adapter_path(self.name, number)
