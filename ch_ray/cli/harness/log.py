"""List the versions: who made each, at which step, and why; and between them, what the checks decided.

example:
  ch harness log runs/a
"""

import json
from argparse import ArgumentParser, Namespace

from ch_ray.cli.arguments import add_json
from ch_ray.cli.words import say
from ch_ray.harness.edits import Version
from ch_ray.harness.text import headline
from ch_ray.journal.ledger import Ledger
from ch_ray.values import shorten

_REASONS = 3
"""Of a version's edits. `ch view` has them all."""


def declare(parser: ArgumentParser) -> None:
    add_json(parser)


def execute(arguments: Namespace, ledger: Ledger) -> None:
    log = [(version, headline(before, version.edits)) for version, before in ledger.lineage.walk()]
    rulings, fits = ledger.docket.under, ledger.fitness.under
    if arguments.json:
        rows = [
            each.model_dump(exclude={"edits"})
            | {"changes": words, "verdicts": [ruling.model_dump() for ruling in rulings[each.number]]}
            | {
                "fits": [
                    fit.model_dump(include={"step", "level", "model_free", "reason"})
                    for fit in fits[each.number]
                ]
            }
            for each, words in log
        ]
        print(json.dumps(rows, indent=2))
        return
    for version, changes in log:
        say(f"v{version.number:<4} step {version.step:<6} {version.author:<9}{shorten(changes, 200)}")
        for reason in _reasons(version) if version.author != "checks" else ():
            say(f"      {shorten(reason, 200)}")
        for note in () if version.number else ledger.starts[0].notes:
            say(f"      {note}")
        for ruling in rulings[version.number]:
            say(f"      step {ruling.step:<6} {shorten(str(ruling), 300)}")
        for fit in fits[version.number]:
            say(f"      step {fit.step:<6} {fit.reason}")


def _reasons(version: Version) -> list[str]:
    """Its own, and then its edits'. Each stands once."""
    of_edits = [*dict.fromkeys(edit.reason for edit in version.edits if edit.reason)][:_REASONS]
    return [reason for reason in dict.fromkeys((version.reason, *of_edits)) if reason]
