"""The report that a run, a sweep or a tree writes as it ends. `ch report` adds what is dear."""

from ch_ray.errors import RunError
from ch_ray.journal.folder import Folder
from ch_ray.journal.roster import read_roster
from ch_ray.journal.tree import is_tree
from ch_ray.report.cache import Cache
from ch_ray.report.measures.gathering import Choices
from ch_ray.report.pages import write_run_page
from ch_ray.report.paper import has_files
from ch_ray.report.reporting import Reporter
from ch_ray.report.scores.results import Scores
from ch_ray.report.trinity.page import write_tree_report
from ch_ray.values import shorten


def write_report(folder: Folder, scores: Scores | None = None) -> str:
    """Returns the page's address. It plays nothing again and calls no model.

    Raises nothing but `RunError`, so that its caller can keep a fault here from spoiling a finished run.
    """
    try:
        if is_tree(folder):
            return write_tree_report([folder], folder)
        # Figures from before a run was continued would otherwise be taken for those of its end.
        if read_roster(folder) is not None or (has_files(folder) and not scores):
            return Reporter([folder], Choices()).write(folder)
        return write_run_page(folder, folder, scores or Cache(folder, Scores).get(), Choices())
    except RunError:
        raise
    except Exception as error:
        raise RunError(f"{shorten(repr(error), 200)}. `ch report {folder}` tries again.") from error
