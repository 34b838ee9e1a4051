"""Open the harness in $EDITOR, or take it from a bundle, and commit the difference.

The difference is from the version that the bundle was exported from, so what the Refiner has done since
stays. If it has changed the same entry, nothing lands, and your files are kept.

examples:
  ch harness edit runs/a                  the whole bundle, for an editor that opens folders
  ch harness edit runs/a skill walk       one file
  ch harness edit runs/a --from my-bundle -m "Keep off the grass"
"""

import os
import shlex
import subprocess
from argparse import ArgumentParser, Namespace
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from pydantic import TypeAdapter

from ch_ray.cli.arguments import user_path
from ch_ray.cli.harness.versions import add_sending, find_key, send
from ch_ray.cli.words import say
from ch_ray.errors import UsageError
from ch_ray.harness.bundle import file_of, read_bundle, to_files
from ch_ray.harness.difference import difference
from ch_ray.harness.edits import Edit
from ch_ray.harness.files import write_files
from ch_ray.harness.wishes import by_hand
from ch_ray.journal.ledger import Ledger

_EDITS: TypeAdapter[tuple[Edit, ...]] = TypeAdapter(tuple[Edit, ...])


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("entry", nargs="*", metavar="ENTRY", help="prompt, or such as: skill walk")
    parser.add_argument(
        "--from", dest="source", type=user_path, metavar="FOLDER", help="a bundle, in place of an editor"
    )
    parser.add_argument("--force", action="store_true", help="overwrite what others have changed since")
    add_sending(parser)


def execute(arguments: Namespace, ledger: Ledger) -> None:
    if arguments.source:
        if arguments.entry:
            raise UsageError("--from takes the whole bundle, so name no entry.")
        _commit_bundle(arguments, ledger, arguments.source)
        return
    harness = ledger.lineage.current
    target = file_of(find_key(harness, arguments.entry)) if arguments.entry else ""
    # It is never deleted: the editor may still have it open, or have left notes in it.
    folder = arguments.dir.path / "edits" / f"{datetime.now():%Y%m%d-%H%M%S-%f}"
    write_files(folder, to_files(harness, ledger.lineage.number), replace=False)
    for name in ("skills", "subagents", "memories", "modules"):
        (folder / name).mkdir(exist_ok=True)
    try:
        _open_editor(folder / target)
        _commit_bundle(arguments, ledger, folder)
    except UsageError as error:
        raise UsageError(f"{error} Your files are in {folder}: give that to --from.") from None
    say(f"Your files are in {folder}.")


def _open_editor(path: Path) -> None:
    editor = os.environ.get("EDITOR") or os.environ.get("VISUAL") or "vi"
    try:
        subprocess.run([*shlex.split(editor), path], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        cause = (
            f"exit status {error.returncode}" if isinstance(error, subprocess.CalledProcessError) else error
        )
        raise UsageError(f"The editor {editor} failed ({cause}), so nothing was changed.") from None


def _commit_bundle(arguments: Namespace, ledger: Ledger, folder: Path) -> None:
    bundle = read_bundle(folder)
    for note in bundle.notes:
        say(note)
    # What this folder has sent before is part of what it is compared with.
    name = sha256(f"{folder.resolve()} {bundle.manifest.hash}".encode(errors="replace")).hexdigest()
    sent = f"edits/sent-{name[:16]}.json"
    earlier = _EDITS.validate_json(arguments.dir.get(sent) or b"[]")
    edits = difference(bundle, ledger.lineage, earlier, force=arguments.force)
    send(arguments, ledger, by_hand(ledger.lineage.number, edits, arguments.reason))
    arguments.dir.put(sent, _EDITS.dump_json(tuple({edit.key: edit for edit in (*earlier, *edits)}.values())))
