"""The status of the students, from their records."""

from collections.abc import Sequence

from ch_ray.colearn.lane import run_name
from ch_ray.colearn.records import Iteration
from ch_ray.colearn.settings import TrainingSettings
from ch_ray.journal.training import StudentStatus

DEMONSTRATIONS = "demonstrations"
WARM_UP = "warmup/adapter"


def adapter_path(student: str, version: int) -> str:
    return f"students/{student}/adapters/{version:04}"


def student_status(
    name: str, lanes: Sequence[str], done: Sequence[Iteration], settings: TrainingSettings, activity: str
) -> StudentStatus:
    runs = tuple(run_name(lane, len(done) + 1, settings.colearn) for lane in lanes)
    if not done:
        return StudentStatus(name=name, runs=runs, activity=activity)
    last, first = done[-1], WARM_UP if settings.warms_up else None
    exams = (last.update.before, last.update.after) if last.update else (None, None)
    return StudentStatus(
        name=name,
        runs=runs,
        iterations=len(done),
        activity=activity,
        adapter_version=last.live,
        adapter=adapter_path(name, last.live) if last.live else first,
        labels=sum(each.labels for each in done),
        lessons=sum(rollout.labels + rollout.kept for each in done for rollout in each.rollouts),
        rolled_back=sum(each.rolled_back for each in done),
        reward=last.reward,
        held_out_loss=(exams[0].loss, exams[1].loss) if exams[0] and exams[1] else None,
        warning="; ".join(_troubles(last)),
    )


def _troubles(iteration: Iteration) -> list[str]:
    update, rollouts = iteration.update, iteration.rollouts
    counts = {
        "windows have no score": sum(score.reward is None for each in rollouts for score in each.scores),
        "low steps have no label": sum(each.unanswered for each in rollouts),
        "lessons are over train.max_tokens": update.too_long if update else 0,
    }
    troubles = [f"{count:,} {what}" for what, count in counts.items() if count]
    if update is None:
        return [*troubles, "there was nothing to train on"]
    return [f"rolled back: {update.worse}", *troubles] if update.worse else troubles
