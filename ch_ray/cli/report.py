"""Write the report of a run, a sweep or a tree, live or finished, or compare several.

DIR/report.html needs nothing else. Each figure is also in DIR/figures as SVG and PDF, and each table in
DIR/tables as LaTeX and CSV. docs/results.md gives the method.

For Lantern it holds scores against the oracles, which take a while the first time. No model is called
without --label.

examples:
  ch report runs/a
  ch report example example-minimal --to comparison
  ch report runs/sweep --baseline expert --label model=gemini-flash
  ch report runs/tree runs/flat runs/global
"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from ch_ray.cli.arguments import add_folder, user_text
from ch_ray.errors import RunError, UsageError
from ch_ray.journal.folder import Folder, open_folder
from ch_ray.journal.tree import is_tree

if TYPE_CHECKING:
    from ch_ray.report.graphs.labelling import Labeller
    from ch_ray.report.measures.trial import Trial


def declare(parser: ArgumentParser) -> None:
    add_folder(parser, "a run, a sweep or a tree")
    parser.add_argument("others", nargs="*", metavar="DIR", help="more of its kind, to compare with it")
    parser.add_argument("--to", metavar="FOLDER", help="where to write; by default DIR, or comparison/")
    parser.add_argument("--quick", action="store_true", help="work out no new scores")
    parser.add_argument("--baseline", metavar="CONDITION", help="to pair the others with; by default minimal")
    parser.add_argument("--count-from", metavar="MILESTONE", help="count presses from there")
    parser.add_argument("--with-edited", action="store_true", help="put hand-edited runs in the medians")
    parser.add_argument("--with-forks", action="store_true", help="put forks in the medians")
    parser.add_argument(
        "--label", nargs="*", metavar="model=NAME", help="have the run's model, or that one, draw Figure 4"
    )
    parser.add_argument("--label-usd", type=_dollars, default=1.0, metavar="USD", help="its budget (1)")
    parser.add_argument(
        "--subagent", type=user_text, metavar="[RUN/]ID", help="for Figure 4; by default the most revised"
    )


def execute(arguments: Namespace) -> int:
    from ch_ray.loading import find_folder
    from ch_ray.report.measures.gathering import Choices
    from ch_ray.report.paper import require_writable
    from ch_ray.report.reporting import Reporter
    from ch_ray.values import counted

    folders = [arguments.dir, *map(find_folder, arguments.others)]
    to = open_folder(arguments.to or "comparison") if arguments.to or folders[1:] else folders[0]
    if any(map(is_tree, folders)):
        print(_report_trees(arguments, folders, to))
        return 0
    labeller = None if arguments.label is None else _labeller(arguments.label, arguments.label_usd)
    choices = Choices(arguments.with_edited, arguments.with_forks, arguments.baseline, arguments.count_from)
    reporter, status = Reporter(folders, choices, arguments.subagent), 0
    require_writable(to)
    if labeller:
        if not reporter.subject:
            raise UsageError("--label has nothing to label: these runs had no sub-agent with instructions.")
        try:
            labeller.label(reporter.subject)
        except UsageError:
            raise
        except RunError as error:
            reporter.notes.append(str(error))
            status = error.exit_status
        print(f"Labelling took {counted(labeller.calls, 'call')} and ${labeller.usd:.4f}.", file=sys.stderr)
    if not arguments.quick:
        reporter.score(_announce)
    print(reporter.write(to))
    for note in reporter.notes:
        print(f"ch: {note}", file=sys.stderr)
    return status


def _report_trees(arguments: Namespace, folders: list[Folder], to: Folder) -> str:
    from ch_ray.report.paper import require_writable
    from ch_ray.report.trinity.page import write_tree_report

    for flag in ("baseline", "count_from", "with_edited", "with_forks", "label", "subagent"):
        if getattr(arguments, flag) not in (None, False):
            raise UsageError(f"--{flag.replace('_', '-')} is for runs and sweeps. A tree takes only --to.")
    if other := next((each for each in folders if not is_tree(each)), None):
        raise UsageError(f"{other} is not a tree, and a tree is compared only with other trees.")
    require_writable(to)
    return write_tree_report(folders, to)


def _labeller(settings: list[str], budget: float) -> "Labeller":
    from ch_ray.report.graphs.labelling import Labeller
    from ch_ray.settings import read_settings, split

    for key, _ in map(split, settings):
        if key.partition(".")[0] != "model":
            raise UsageError(
                f"--label takes model= and its settings, and not {key}=. Its budget is --label-usd."
            )
    return Labeller(read_settings(settings).model if settings else None, budget)


def _announce(trial: "Trial") -> None:
    if sys.stderr.isatty():
        print(f"Scoring {trial.name} against the oracles (--quick does without)...", file=sys.stderr)


def _dollars(text: str) -> float:
    try:
        if 0 < (amount := float(text)) < float("inf"):
            return amount
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text} is not a number of dollars above 0")
