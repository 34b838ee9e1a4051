"""Say which node a tree's router chooses for a task or a game, as bootstrap=TREE would.

examples:
  ch trinity route example-tree task=connect-four
  ch trinity route runs/tree game=lantern model=gemini-flash --to my-bundle
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from ch_ray.cli.arguments import add_folder, add_json, add_settings, user_path
from ch_ray.errors import UsageError


def declare(parser: ArgumentParser) -> None:
    add_folder(parser, "a tree", example="example-tree")
    add_settings(parser)
    add_json(parser)
    parser.add_argument("--to", metavar="FOLDER", type=user_path, help="write that harness as a bundle")


def execute(arguments: Namespace) -> None:
    from ch_ray.cli.words import say
    from ch_ray.harness.bundle import to_files
    from ch_ray.harness.files import write_files
    from ch_ray.journal.folder import Folder
    from ch_ray.runner.vetting import check_game
    from ch_ray.settings import read_settings
    from ch_ray.trinity.bootstrap import route_now

    settings = read_settings(arguments.settings)
    if settings.player == "model" and settings.model.provider == "relay":
        raise UsageError("model=relay needs a run to wait in. Use `ch run` with bootstrap=.")
    check_game(settings, None, to_play=False)
    with TemporaryDirectory() as scratch:
        routed = route_now(arguments.dir, settings, Folder(Path(scratch)))
    assert routed, "nobody knows the folder, to stop it"
    if arguments.to:
        write_files(arguments.to, to_files(routed.harness), replace=False)
    if arguments.json:
        print(routed.model_dump_json(indent=2, exclude={"entries"}, ensure_ascii=True))
        return
    say(f"Node        {routed.node}, after round {routed.round}\nWhy         {routed.rationale}")
    say(f"Modules     {', '.join(routed.harness.modules) or 'none'}")
