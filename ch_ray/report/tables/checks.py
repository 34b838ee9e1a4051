"""What the checks decided, and the presses that their trials took."""

from collections.abc import Callable

from ch_ray.report.measures.digest import Digest
from ch_ray.report.measures.estimates import Span, exactly
from ch_ray.report.measures.study import Study
from ch_ray.report.tables.table import Column, Table
from ch_ray.report.tables.use import by_group

_VERDICTS = ("passed", "refused", "kept", "rolled back", "restored")


def verdicts(study: Study) -> Table:
    def count(verdict: str) -> Callable[[Digest], Span]:
        return lambda digest: exactly(digest.verdicts.get(verdict, 0))

    return by_group(
        study,
        "checks",
        "Verdicts and trial presses",
        "An edit passes a trial or is refused before it lands, and is kept or rolled back after. Trial "
        "presses are made in copies of the game, and no other table counts them.",
        {
            Column("presses"): lambda digest: exactly(digest.presses),
            Column("trial presses"): lambda digest: exactly(digest.trial_presses),
            Column("both"): lambda digest: exactly(digest.presses + digest.trial_presses),
            **{Column(verdict): count(verdict) for verdict in _VERDICTS},
        },
        has=lambda digest: digest.verdicts,
    )
