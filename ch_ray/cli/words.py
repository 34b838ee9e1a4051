"""A run's status as text for a terminal."""

import re
from collections.abc import Sequence

from ch_ray.journal.status import Status
from ch_ray.values import counted

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """What a model wrote must not steer the terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str) -> None:
    print(printable(text))


def columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def place(status: Status) -> str:
    return status.location if status.x is None else f"{status.location} ({status.x},{status.y})"


def score(status: Status) -> str:
    if len(status.episodes) > 1 or (status.episodes and status.state != "finished"):
        completed = sum(each.completed for each in status.episodes)
        return f"a mean of {status.score:g} of 100; {completed} of {len(status.episodes)} episodes completed"
    return f"{status.score:g} of 100, {'completed' if status.completed else 'not completed'}"


def rows(status: Status) -> dict[str, str]:
    tokens, hours = status.tokens, divmod(round(status.seconds) // 60, 60)
    latest = (
        f", the latest {m.name} at {counted(m.presses, 'press')}"
        if status.milestones and (m := status.milestones[-1])
        else ""
    )
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(status.verdicts.items()))
    return {
        "Run": status.dir,
        **({"Fork of": f"{status.origin.dir}, after step {status.origin.step}"} if status.origin else {}),
        "State": f"{status.state}: {status.reason}",
        "Step": f"{status.steps:,}, after {hours[0]}:{hours[1]:02}:{round(status.seconds) % 60:02} of play",
        "Place": place(status),
        "Milestones": f"{len(status.milestones)} of {status.milestones_total}{latest}"
        if status.milestones_total
        else "none",
        **({} if status.score is None else {"Score": score(status)}),
        "Presses": f"{status.presses:,}"
        + (f", and {status.trial_presses:,} more in trials" if status.trial_presses else ""),
        "Cost": f"${status.usd:.4f} for {counted(status.model_calls, 'call')}: "
        f"{tokens.input:,} tokens in ({tokens.cached:,} cached), {tokens.output:,} out",
        "Harness": f"version {status.harness_version}, after {counted(status.refinements, 'refinement')}"
        + (", edited by hand" if status.hand_edited else "")
        + (f"; {status.proposals} wait in `ch harness review`" if status.proposals else ""),
        **({} if status.adapter_version is None else {"Adapter": f"version {status.adapter_version}"}),
        "Latest edit": status.latest_edit or "none",
        **({"Checks": verdicts} if verdicts else {}),
        **({"Turned down": status.latest_refusal} if status.latest_refusal else {}),
        **({"Warning": "; ".join(status.warnings)} if status.warnings else {}),
    }


def summary(status: Status) -> str:
    return "\n".join(f"{name:<12}{value}" for name, value in rows(status).items())
