"""Which skills run which."""

from collections.abc import Iterable, Mapping

from ch_ray.harness.entries import Skill


def names(skill: Skill, other: str) -> bool:
    """Whether its code may call the other."""
    return "run_skill" in skill.code and (f"'{other}'" in skill.code or f'"{other}"' in skill.code)


def callers(name: str, skills: Mapping[str, Skill]) -> list[str]:
    """The skills that may run this one, directly or not."""
    found = [name]
    for callee in found:
        found += [
            each for each, skill in sorted(skills.items()) if each not in found and names(skill, callee)
        ]
    return found[1:]


def callees(start: Iterable[str], skills: Mapping[str, Skill]) -> list[str]:
    """These skills, and all that they may run."""
    found = [name for name in start if name in skills]
    for caller in found:
        found += [each for each in sorted(skills) if each not in found and names(skills[caller], each)]
    return found
