"""From the folders that a user named to a study. One journal is open at a time."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pydantic import ValidationError

from ch_ray.colearn.lessons import Update
from ch_ray.colearn.records import read_history
from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import member_folder, read_roster
from ch_ray.journal.status import is_running, stored_status
from ch_ray.report.measures.digest import Digest
from ch_ray.report.measures.digesting import digest_of
from ch_ray.report.measures.learning import Regime, as_regime
from ch_ray.report.measures.study import Absence, Study, grouped
from ch_ray.report.measures.trial import Trial
from ch_ray.values import Json, nearest, shorten


class Choices(NamedTuple):
    """What the reader of a report may decide."""

    with_edited: bool = False
    with_forks: bool = False
    baseline: str | None = None
    count_from: str | None = None


def gather(folders: Sequence[Folder], choices: Choices) -> Study:
    """Raises `UsageError` for a folder that is no run or sweep. A sweep's bad member is only listed."""
    named = by_name(folders)
    several = len(named) > 1
    found: dict[str, Trial | Absence] = {}
    regimes: list[Regime] = []
    for name, folder in named.items():
        members = dict(_members(folder, name, prefix=f"{name}/" if several else ""))
        if history := read_history(folder):
            played = [each for each in members.values() if isinstance(each, Trial)]
            regimes.append(
                replace(as_regime(name, history, played, alone=not several), warm_up=_warm_up(folder))
            )
            members |= {each.folder.identity: each for each in regimes[-1].trials}
        for address, each in members.items():
            found.setdefault(address, each)
    trials = [each for each in found.values() if isinstance(each, Trial)]
    absences = tuple(each for each in found.values() if isinstance(each, Absence))
    study = study_of(_told_apart(trials) if several else trials, absences, choices)
    return replace(study, regimes=tuple(regimes))


def by_name(folders: Sequence[Folder]) -> dict[str, Folder]:
    """Each once. Where two have one name, they go by their addresses."""
    distinct = {folder.identity: folder for folder in folders}.values()
    names = Counter(folder.name for folder in distinct)
    return {folder.name if names[folder.name] == 1 else str(folder): folder for folder in distinct}


def study_of(trials: Sequence[Trial], absences: tuple[Absence, ...], choices: Choices) -> Study:
    if choices.count_from:
        known = dict.fromkeys(name for trial in trials for name in trial.digest.milestones)
        _require("--count-from", choices.count_from, list(known), "milestone")
        trials = [replace(trial, count_from=choices.count_from) for trial in trials]
    study = Study(tuple(trials), absences, choices.with_edited, choices.with_forks, choices.baseline)
    if choices.baseline:
        _require("--baseline", choices.baseline, study.conditions, "condition")
    return study


def trial_of(folder: Folder, digest: Digest, name: str, condition: str | None = None) -> Trial:
    state, reason = digest.state or "stopped", digest.reason or "its process was killed"
    if is_running(folder):
        state, reason = "running", "playing"
    # A name in `harness.share` holds within one sweep, whose members lie side by side.
    beside = folder.identity.removesuffix(folder.name)
    lineage = f"{beside} shared as {digest.share}" if digest.share else folder.identity
    return Trial(name, folder, condition or digest.harness, state, reason, digest, lineage, digest.count_from)


def _members(folder: Folder, name: str, prefix: str) -> Iterator[tuple[str, Trial | Absence]]:
    if (roster := read_roster(folder)) is None:
        yield folder.identity, trial_of(folder, digest_of(folder), name)
        return
    for member in roster.members:
        run = member_folder(folder, member.name)
        yield run.identity, _member(run, prefix + member.name, member.condition)


def _member(folder: Folder, name: str, condition: str) -> Trial | Absence:
    stored = stored_status(folder)
    if not folder.list("journal") and not (stored and stored.steps):
        if stored and stored.state == "failed":
            return Absence(name, condition, "failed", stored.reason)
        return Absence(name, condition, "not begun", "")
    try:
        return trial_of(folder, digest_of(folder), name, condition)
    except UsageError as error:
        if stored and stored.state == "failed" and not stored.steps:
            return Absence(name, condition, "failed", stored.reason)
        return Absence(name, condition, "unreadable", str(error))


def _told_apart(trials: Sequence[Trial]) -> list[Trial]:
    """No roster vouches for runs from several places, so a label gains the settings in which they differ."""
    labels: dict[Trial, str] = {}
    for alike in grouped(trials, lambda t: (t.digest.game, t.digest.model, t.condition)).values():
        settings = [trial.digest.experiment for trial in alike]
        keys = dict.fromkeys(key for each in settings for key in each)
        differing = [key for key in keys if any(each.get(key) != settings[0].get(key) for each in settings)]
        words = [as_overrides({key: each.get(key) for key in differing}) for each in settings]
        variants = list(dict.fromkeys(words))
        for trial, own in zip(alike, words, strict=True):
            suffix = own if max(map(len, words)) <= 60 else f"(variant {variants.index(own) + 1})"
            labels[trial] = f"{trial.condition} {suffix}".strip()
    return [replace(trial, condition=labels[trial]) for trial in trials]


def as_overrides(settings: Mapping[str, Json]) -> str:
    return " ".join(
        f"{key}={own if isinstance(own, str) else json.dumps(own)}" for key, own in settings.items()
    )


def _warm_up(folder: Folder) -> dict[str, Update]:
    # The warm-up's code is much to import, for the end of a run that had none.
    from ch_ray.colearn.board import WARM_UP
    from ch_ray.colearn.warmup.stages import SUMMARY, Summary

    if (stored := folder.get(name := f"{WARM_UP}/{SUMMARY}")) is None:
        return {}
    try:
        summary = Summary.model_validate_json(stored)
    except ValidationError:
        raise UsageError(
            f"{folder}/{name} is damaged, or from a newer ch_ray. Restore it, or upgrade."
        ) from None
    return {"SFT": summary.sft} | ({"GRPO": summary.grpo} if summary.grpo else {})


def _require(flag: str, given: str, known: Sequence[str], noun: str) -> None:
    if given not in known:
        listing = f" They have: {shorten(', '.join(known), 300)}." if known else ""
        raise UsageError(
            f"{flag} {shorten(given, 80)} is not a {noun} of these runs.{nearest(given, known) or listing}"
        )
