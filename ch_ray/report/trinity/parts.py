"""The parts of a tree's page, which the report writes and the viewer serves."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ch_ray.journal.tree import TreeStatus
from ch_ray.report.paper import Section, section
from ch_ray.report.tables.table import Table, number
from ch_ray.report.trinity import cards, growth, scores
from ch_ray.report.trinity.measures import SPLITS, has_rivals, split_gain
from ch_ray.trinity.archive import Archive, Plan
from ch_ray.trinity.settings import LoopSettings
from ch_ray.trinity.standings import standing

if TYPE_CHECKING:
    from ch_ray.report.figures.style import Plate


class Part(NamedTuple):
    section: Section
    stories: Sequence[cards.Story] = ()


def part(
    name: str,
    title: str,
    plate: "Plate | None" = None,
    tables: Iterable[Table] = (),
    details: Iterable[Table] = (),
    *,
    stories: Sequence[cards.Story] = (),
    note: str = "",
    why: str = "",
) -> Part:
    """`why` stands in for the note if the part is empty."""
    found = section(name, title, [plate], tables, details)
    return Part(found._replace(note=why if found.is_empty and not stories else note), stories)


def recorded_parts(archive: Archive) -> list[Part]:
    """They change only when a round or an offer ends."""
    # Imported here, so that only a page waits for matplotlib.
    from ch_ray.report.figures.style import house_style
    from ch_ray.report.trinity import figures

    with house_style():
        found = [
            part("tree", "The tree", figures.tree(archive), [growth.nodes(archive)], why=_UNINDUCED),
            part(
                "scores",
                "Scores",
                figures.scores(archive),
                [scores.by_round(archive)],
                [scores.skills(archive)],
                why="No round has been scored yet.",
            ),
            part("tasks", "Regressions", figures.regressions(archive), [scores.by_task(archive)]),
            part(
                "router",
                "The router",
                figures.routing(archive),
                [scores.routing(archive)],
                [scores.routes(archive)],
                note=_unrivalled(archive),
            ),
            part(
                "transfer",
                "Practice against real tasks",
                figures.transfer(archive),
                [growth.changes(archive)],
            ),
            part("modules", "Modules", stories=cards.lineages(archive), why=_unchanged(archive)),
            part("inheritance", "Inheritance", tables=[growth.inheritance(archive)]),
            part(
                "worlds",
                "Diagnoses and worlds",
                details=[growth.attempts(archive), growth.rules(archive)],
                stories=cards.diagnoses(archive),
            ),
            part(
                "failures",
                "Technical failures",
                tables=[growth.failures(archive)],
                why="None is on record." if archive.rounds else "",
            ),
        ]
    return [each for each in found if each.stories or each.section.note or not each.section.is_empty]


def cost_part(plan: Plan, status: TreeStatus) -> Part:
    return part("cost", "Cost by role", tables=[growth.cost(plan, status)], why="Nothing has been spent.")


def abouts(plan: Plan, status: TreeStatus) -> list[str]:
    """Who made it."""
    return [each for each in (status.about, plan.tree and plan.tree.about) if each]


def subtitle(plan: Plan) -> str:
    """Its models, and the ablation that it is."""
    ablated = plan.settings.trinity.model_dump(include={"shape", "practice", "modules", "skills"})
    usual = LoopSettings()
    return " · ".join(
        [
            *["Explorer plays at random"] * ("explorer" not in plan.cast),
            *(f"{role.capitalize()} {model.name}" for role, model in plan.cast.items()),
            *(f"trinity.{key}={own}".lower() for key, own in ablated.items() if own != getattr(usual, key)),
        ]
    )


def headline(archive: Archive, status: TreeStatus) -> dict[str, str]:
    found = {"rounds": f"{max(len(archive.rounds) - 1, 0)} of {archive.plan.settings.trinity.rounds}"}
    for split in SPLITS if archive.rounds else ():
        if last := standing(archive.rounds[-1].cold, split):
            gain = split_gain(archive, split)
            since = "" if gain is None else f" ({number(gain, 'signed')})"
            found[f"{split}, cold"] = number(last.score, "ratio") + since
    return found | {"episodes": f"{status.episodes:,}", "cost": number(status.usd, "usd")}


_UNINDUCED = "It has yet to be induced from the training tasks."


def _unrivalled(archive: Archive) -> str:
    if has_rivals(archive):
        return ""
    if archive.plan.settings.explorer.rivals:
        return "There is one candidate, so it has no choice to make."
    return "Random routing and the oracle need `explorer.rivals=true`, which scores every node on every task."


def _unchanged(archive: Archive) -> str:
    if not archive.plan.settings.trinity.modules:
        return "With `trinity.modules=false`, none is changed."
    return "None has been proposed." if archive.rounds else ""
