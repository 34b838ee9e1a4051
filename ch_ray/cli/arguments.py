"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from ch_ray.examples import find_run
from ch_ray.journal.folder import Folder, open_folder


def add_actions(
    parser: ArgumentParser, package: str, names: Sequence[str], *shared: Callable[[ArgumentParser], None]
) -> None:
    """Each is a module of the package, and the one that is chosen becomes `arguments.action`."""
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    for name in names:
        action = import_module(f"{package}.{name}")
        words = action.__doc__ or ""
        own = actions.add_parser(
            name,
            help=words.partition("\n")[0],
            description=words,
            formatter_class=RawDescriptionHelpFormatter,
        )
        for declare in (*shared, action.declare):
            declare(own)
        own.set_defaults(action=action)


def add_folder(parser: ArgumentParser, of: str = "a run", example: str = "example") -> None:
    """`of` says what the command takes, and `example` names one that ships."""
    shipped = f", or `{example}`" if example else ""
    parser.add_argument("dir", metavar="DIR", type=_folder, help=f"the folder or address of {of}{shipped}")


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE", help="see docs/settings.md")


def add_config(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--config", metavar="FILE", action="append", default=[], help="settings in YAML; later ones win"
    )


def add_job(parser: ArgumentParser, dry_run: str) -> None:
    """What every command that starts work takes. `dry_run` says what its dry run shows."""
    add_settings(parser)
    add_config(parser)
    parser.add_argument("--dry-run", action="store_true", help=f"{dry_run}; start nothing")


def given_settings(arguments: Namespace) -> list[str]:
    """Those of `add_config`, and then those of `add_settings`."""
    from ch_ray.overrides import read_config

    return [*(each for file in arguments.config for each in read_config(file)), *arguments.settings]


def user_path(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise ArgumentTypeError(f"{text} begins with the home of a user that this machine lacks") from None


def user_text(text: str) -> str:
    """Bytes that are not of the terminal's encoding could not be stored."""
    return text.encode(errors="replace").decode()


def _folder(text: str) -> Folder:
    return open_folder(text if "://" in text else find_run(str(user_path(text))))
