"""What a person has changed in a bundle, as edits to a harness that may have moved on."""

from collections.abc import Sequence

from ch_ray.errors import UsageError
from ch_ray.harness.bundle import Bundle
from ch_ray.harness.edits import PROMPT, Edit
from ch_ray.harness.entries import Entry, Keyed
from ch_ray.harness.lineage import Lineage
from ch_ray.harness.text import between, to_text
from ch_ray.harness.value import Harness


def difference(bundle: Bundle, lineage: Lineage, earlier: Sequence[Edit], *, force: bool) -> tuple[Edit, ...]:
    """From the version that it was exported from, with the `earlier` edits that were made from it.

    Unless forced, raises `UsageError` where that would undo what someone else has done.
    """
    now, exported = lineage.current, (bundle.manifest.version, bundle.manifest.hash)
    base = next((each.number for each in lineage.versions if (each.number, each.hash) == exported), None)
    before = now if base is None else lineage.at(base).apply(earlier)
    after = _with_pins(bundle.harness, now) if base is None else bundle.harness
    edits = [
        _credited(edit)
        for edit in between(before, after)
        if _gist(edit.entry) not in (_gist(before.get(edit.key)), _gist(now.get(edit.key)))
        and (edit.entry or edit.key != PROMPT)
    ]
    for edit in () if force else edits:
        if base is None and edit.entry is None:
            raise UsageError(
                f"Nothing was changed. That bundle was not exported from this run, and lacks {edit.key}. "
                "--force deletes all that it lacks."
            )
        if now.get(edit.key) != before.get(edit.key):
            author = next(lineage.authors_of(edit.key))
            raise UsageError(
                f"Nothing was changed. {edit.key}: the {author} changed it first. --force overwrites it."
            )
    return tuple(edits)


def keeping_pins(old: Harness, now: Harness) -> tuple[Edit, ...]:
    """The edits that bring back an old harness, with what is pinned now still pinned."""
    return between(now, _with_pins(old, now))


def _with_pins(harness: Harness, source: Harness) -> Harness:
    pinned = (entry for entry in harness if (other := source.get(Edit.put(entry).key)) and other.pinned)
    return harness.apply([Edit.put(entry.model_copy(update={"pinned": True})) for entry in pinned])


def _gist(entry: Entry | None) -> object:
    """Editors add a last newline unasked, and a file need not say who wrote it."""
    if isinstance(entry, Keyed):
        entry = entry.model_copy(update={"source": "", "origin": ""})
    return entry and (to_text(entry).rstrip("\n"), entry.pinned)


def _credited(edit: Edit) -> Edit:
    if isinstance(edit.entry, Keyed) and not edit.entry.source:
        return Edit.put(edit.entry.model_copy(update={"source": "person"}))
    return edit
