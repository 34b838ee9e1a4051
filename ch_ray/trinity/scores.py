"""What a sweep of tasks scored: by task, and by split, with intervals."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from ch_ray.envs.settings import EnvSettings
from ch_ray.envs.tasks.registry import SUITE
from ch_ray.journal.folder import open_folder
from ch_ray.journal.roster import Member, SweepStatus, read_roster
from ch_ray.journal.status import Status
from ch_ray.values import Value

SCORES = "scores.json"
_DRAWS = 4000


class Score(Value):
    score: float | None
    """From 0 to 100. None if no run has finished."""
    interval: tuple[float, float] | None
    """95%, of the choice of instances and of sampling. It takes two runs of every task."""
    completed: float | None
    """The share of episodes."""
    runs: int
    missing: int
    """Runs that failed or were stopped. They are left out, and never count as 0."""


class Scores(Value):
    setting: dict[str, str]
    """Its value for each setting that the sweep varies, beside the task and the seed."""
    splits: dict[str, Score]
    """The mean of each split's tasks. One from outside the suite is of the split `own`."""
    tasks: dict[str, Score]


class Evaluation(Value):
    format: int = 1
    dir: str
    state: str
    usd: float
    results: tuple[Scores, ...]
    """One, unless harnesses or models are compared."""


def split_of(task: str) -> str:
    return SUITE[task].split if task in SUITE else "own"


def scores_of(status: SweepStatus) -> Evaluation:
    """Of every run of a task in that sweep's folder, which gets them as `scores.json`."""
    roster = read_roster(folder := open_folder(status.dir))
    results = score_runs(list(zip(roster.members if roster else (), status.runs, strict=True)))
    found = Evaluation(dir=status.dir, state=status.state, usd=status.usd, results=results)
    folder.put(SCORES, found.model_dump_json(indent=2).encode())
    return found


def score_runs(runs: Sequence[tuple[Member, Status]]) -> tuple[Scores, ...]:
    groups: dict[tuple[tuple[str, str], ...], dict[str, list[Status]]] = defaultdict(
        lambda: defaultdict(list)
    )
    names = _names({str(task) for member, _ in runs if (task := member.settings.get("task"))})
    for member, status in runs:
        if task := member.settings.get("task"):
            setting = tuple(each for each in member.cell.items() if each[0] not in ("task", "seed", "world"))
            groups[setting][names[str(task)]].append(status)
    return tuple(_scores(dict(setting), tasks) for setting, tasks in groups.items())


def _names(tasks: Collection[str]) -> dict[str, str]:
    """A user's task that is called as another is, or as one of the suite, goes by its file."""
    short = {task: EnvSettings(task=task).played for task in tasks}
    owners = Counter({Path(task).name: name for task, name in short.items()}.values())
    return {
        task: Path(task).name if name in SUITE or owners[name] > 1 else name for task, name in short.items()
    }


def _scores(setting: dict[str, str], tasks: dict[str, list[Status]]) -> Scores:
    splits = defaultdict(list)
    for task, runs in tasks.items():
        splits[split_of(task)].append(runs)
    return Scores(
        setting=setting,
        splits={split: _score(each) for split, each in splits.items()},
        tasks={task: _score([runs]) for task, runs in tasks.items()},
    )


def _score(tasks: Sequence[Sequence[Status]]) -> Score:
    """Each task weighs the same. If one has no finished run, a mean of the rest would be of another split."""
    done = [[run for run in runs if run.state == "finished" and run.score is not None] for runs in tasks]
    count = sum(map(len, done))
    missing = sum(map(len, tasks)) - count
    if not all(done):
        return Score(score=None, interval=None, completed=None, runs=count, missing=missing)
    scores = [[run.score or 0.0 for run in runs] for runs in done]
    return Score(
        score=round(fmean(map(fmean, scores)), 2),
        interval=interval(scores),
        completed=round(fmean(fmean(map(_completed, runs)) for runs in done), 4),
        runs=count,
        missing=missing,
    )


def _completed(run: Status) -> float:
    return fmean(each.completed for each in run.episodes) if run.episodes else float(bool(run.completed))


def interval(tasks: Sequence[Sequence[float]]) -> tuple[float, float] | None:
    """Of the mean of the tasks' means: a bootstrap within each task, since the tasks themselves are fixed.

    It draws n - 1 of a task's n scores. Drawing n would understate the variance of a few runs.
    """
    if min(map(len, tasks)) < 2:
        return None
    dice = np.random.default_rng(0)
    means = [dice.choice(sorted(scores), (_DRAWS, len(scores) - 1)).mean(axis=1) for scores in tasks]
    low, high = np.quantile(np.mean(means, axis=0), [0.025, 0.975])
    return round(float(low), 2), round(float(high), 2)
