"""Write a version as a bundle: a folder to read, edit, keep in git and bootstrap from.

examples:
  ch harness export runs/a my-bundle
  ch harness export runs/a theirs --format authors --version 3
"""

import sys
from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import user_path
from ch_ray.cli.harness.versions import existing, number
from ch_ray.harness import authors, bundle
from ch_ray.harness.files import write_files
from ch_ray.journal.ledger import Ledger


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=user_path, metavar="FOLDER", help="by default, DIR/bundle")
    parser.add_argument("--to", type=user_path, metavar="FOLDER", help="the same")
    parser.add_argument("--version", type=number, metavar="N", help="by default, the latest")
    parser.add_argument("--format", choices=("ch_ray", "authors"), default="ch_ray")
    parser.add_argument("--force", action="store_true", help="replace the entries that FOLDER has")


def execute(arguments: Namespace, ledger: Ledger) -> None:
    version = existing(ledger, arguments.version)
    harness = ledger.lineage.at(version)
    folder = arguments.to or arguments.folder or arguments.dir.path / "bundle"
    files = authors.to_files(harness) if arguments.format == "authors" else bundle.to_files(harness, version)
    write_files(folder, files, replace=arguments.force)
    if arguments.format == "authors" and harness.modules:
        print(
            f"The authors' format has no modules: {', '.join(sorted(harness.modules))} left out.",
            file=sys.stderr,
        )
    print(folder)
