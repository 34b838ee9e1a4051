"""Has each window scored, and relabelled if it is low, while the run plays on."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from hashlib import sha256
from statistics import fmean

from ch_ray.colearn.lessons import Lesson
from ch_ray.colearn.records import Score
from ch_ray.colearn.settings import TrainingSettings
from ch_ray.colearn.shards import Row
from ch_ray.colearn.windows import Judge, Label, Moment, Teacher, Window


class Review:
    """Of one rollout. Its result does not depend on the order in which the windows are answered."""

    def __init__(
        self, settings: TrainingSettings, judge: Judge, teacher: Teacher, hand: Callable[[Window], Window]
    ) -> None:
        self.scores: list[Score] = []
        self.labels: dict[int, Label | None] = {}
        """For each step of a low window."""
        self._settings = settings
        self._judge = judge
        self._teacher = teacher
        self._hand = hand
        self._moments: dict[int, Moment] = {}
        self._rewards: defaultdict[int, list[float]] = defaultdict(list)

    async def take(self, window: Window) -> None:
        rules, handed = self._settings.judge, self._hand(window)
        if (judgement := await self._judge.score(handed)) is None:
            self.scores.append(Score(first=window.first, last=window.last, reward=None))
            return
        still = window.stands_still(rules.still_steps)
        reward = judgement.score * (rules.still_factor if still else 1)
        self.scores.append(
            Score(first=window.first, last=window.last, reward=reward, still=still, parts=judgement.parts)
        )
        for moment in window.moments:
            self._moments[moment.step.number] = moment
            self._rewards[moment.step.number].append(reward)
        low = reward < rules.threshold or self._settings.colearn.offline
        if low and (steps := [each.number for each in window.steps if each.number not in self.labels]):
            self.labels |= dict.fromkeys(steps)
            labels = await self._teacher.relabel(handed, steps)
            self.labels.update(zip(steps, labels, strict=True))

    def rows(self, run: str) -> Iterator[Row]:
        """A step that no score covers teaches nothing, and neither does a low one with no label."""
        loop = self._settings.colearn
        for number, moment in sorted(self._moments.items()):
            reward = fmean(self._rewards[number])
            held_out = int.from_bytes(sha256(f"{run} {number}".encode()).digest()[:4]) < loop.held_out * 2**32
            if label := self.labels.get(number):
                lesson = Lesson(request=moment.request, reply=label.reply, alternatives=label.alternatives)
                yield Row(run, number, "teacher", reward, held_out, lesson)
            elif loop.keep and number not in self.labels and _is_sound(moment):
                lesson = Lesson(request=moment.request, reply=moment.reply, reward=min(reward, 1))
                yield Row(run, number, "student", reward, held_out, lesson)


def _is_sound(moment: Moment) -> bool:
    step = moment.step
    return not step.flaw and bool(step.own_calls) and all(each.outcome.ok for each in step.own_calls)
