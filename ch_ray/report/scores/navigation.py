"""Runs every version of each navigation skill on fixed cases, in the sandbox, against Dijkstra."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ch_ray.agent.skill_api import SkillApi
from ch_ray.agent.tools.base import Rules
from ch_ray.envs.settings import View
from ch_ray.harness.edits import Version
from ch_ray.harness.entries import Skill
from ch_ray.harness.lineage import Lineage
from ch_ray.harness.value import Harness
from ch_ray.report.scores.cases import Case
from ch_ray.report.scores.course import OVER, Course
from ch_ray.report.scores.results import SkillScore
from ch_ray.report.scores.scratch import Scratch
from ch_ray.report.scores.targets import WAYPOINTS, target_of
from ch_ray.sandbox.protocol import Script
from ch_ray.sandbox.sandbox import Sandbox
from ch_ray.sandbox.settings import SandboxSettings
from ch_ray.values import JsonObject, last_line, shorten

LIMITS = SandboxSettings(cpu_seconds=2, seconds=10)
"""Tighter than a run's, since a skill that hangs does so on every case. Always confined."""
BUDGET = 10
"""A case ends after this many times Dijkstra's presses."""


class Candidate(NamedTuple):
    skill: Skill
    version: Version
    harness: Harness
    target: str


class _Try(NamedTuple):
    shortest: int
    presses: int
    left: int
    error: str | None


def candidates(lineage: Lineage) -> Iterator[Candidate]:
    """An edit that leaves a skill's code as it was makes no new version of it."""
    for version, before in lineage.walk():
        for skill in (edit.entry for edit in version.edits if isinstance(edit.entry, Skill)):
            old, target = before.skills.get(skill.id), target_of(skill.code)
            if target is not None and not (old and old.code == skill.code):
                yield Candidate(skill, version, before.apply(version.edits), target)


class Examiner:
    def __init__(self, sandbox: Sandbox, rules: Rules, view: View, cases: Sequence[Case]) -> None:
        self._sandbox = sandbox
        self._rules = rules
        self._view: View = view
        self._cases = cases

    def score(self, candidate: Candidate) -> SkillScore:
        tries = [self._try(candidate, case, seed) for seed, case in enumerate(self._cases)]
        reached = [each for each in tries if not each.left]
        shortest = sum(each.shortest for each in reached)
        errors = [each.error for each in tries if each.error]
        return SkillScore(
            skill=candidate.skill.id,
            version=candidate.version.number,
            step=candidate.version.step,
            cases=len(tries),
            reached=len(reached),
            distance_left=sum(each.left for each in tries) / sum(each.shortest for each in tries),
            extra_presses=sum(each.presses for each in reached) / shortest - 1 if reached else None,
            errors=len(errors),
            first_error=shorten(last_line(errors[0]), 200) if errors else None,
        )

    def _try(self, candidate: Candidate, case: Case, seed: int) -> _Try:
        shortest = case.distance(case.start)
        assert shortest, "a case can be walked"
        course, skill = Course(case, self._view, BUDGET * shortest), candidate.skill
        target, (_, x, y) = candidate.target, case.door
        args: JsonObject = {target: [[x, y]]} if target in WAYPOINTS else {f"{target}x": x, f"{target}y": y}
        api = SkillApi(self._rules, course.look, course.act, Scratch(candidate.harness, self._rules).answer)
        script = Script(name=skill.id, code=skill.code, args=args, seed=seed)
        error = api.run(self._sandbox, script, threading.Event()).error
        # From where a ledge has cut the door off, there is the whole way still to go.
        left = 0 if course.door == case.door else case.distance(course.place()) or shortest
        return _Try(shortest, course.presses, left, None if error and OVER in error else error)
