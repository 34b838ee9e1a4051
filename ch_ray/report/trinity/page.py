"""`report.html` and its files, for one tree or for several side by side."""

from collections.abc import Sequence

from ch_ray.journal.folder import Folder
from ch_ray.journal.tree import read_tree_status
from ch_ray.report.measures.gathering import by_name
from ch_ray.report.pages import write_page
from ch_ray.report.paper import write_files
from ch_ray.report.trinity import parts
from ch_ray.report.trinity.scores import side_by_side
from ch_ray.trinity.archive import Archive


def write_tree_report(folders: Sequence[Folder], to: Folder) -> str:
    """Returns the page's address. Raises `UsageError` for a folder that is no tree, or is damaged."""
    trees = {name: (Archive.read(each), read_tree_status(each)) for name, each in by_name(folders).items()}
    warnings = [
        f"{name} has not finished. It is {status.state}: {status.reason}"
        for name, (_, status) in trees.items()
        if status.state != "finished"
    ]
    if len(trees) > 1:
        found, subtitle, headline = [parts.part("trees", "Last scores", tables=[side_by_side(trees)])], "", {}
        abouts = [
            f"{name}: {own}" for name, (a, status) in trees.items() for own in parts.abouts(a.plan, status)
        ]
        if len({(frozenset(a.plan.train), frozenset(a.plan.unseen)) for a, _ in trees.values()}) > 1:
            warnings.append("These trees have different tasks, so their scores are not of the same thing.")
    else:
        [(archive, status)] = trees.values()
        found = [*parts.recorded_parts(archive), parts.cost_part(archive.plan, status)]
        subtitle, headline = parts.subtitle(archive.plan), parts.headline(archive, status)
        abouts = parts.abouts(archive.plan, status)
    write_files(to, [each.section for each in found])
    name = " · ".join(trees) if len(trees) < 4 else to.name
    heading = {"subtitle": subtitle, "headline": headline, "abouts": abouts, "warnings": warnings}
    return write_page(to, "tree.html", name=name, parts=found, **heading)
