"""Every version of one harness, in order."""

from collections.abc import Iterable, Iterator

from ch_ray.harness.checks import check
from ch_ray.harness.edits import Author, Commit, Edit, EditError, Key, Version
from ch_ray.harness.entries import only_confidence_differs
from ch_ray.harness.settings import HarnessSettings
from ch_ray.harness.value import Harness


class Lineage:
    def __init__(self, versions: Iterable[Version] = ()) -> None:
        self.versions: list[Version] = []
        self.current = Harness()
        self._last_edit: dict[Key, Version] = {}
        for version in versions:
            self.publish(version)

    @property
    def number(self) -> int:
        """Of the current version: -1 before the first."""
        return len(self.versions) - 1

    def propose(self, commit: Commit, limits: HarnessSettings) -> Version:
        """Rebase, check and number a commit. Nothing changes until it is published.

        Raises `EditError` for an edit that fails a check, or whose entry has changed since the base.
        """
        after = self.current.apply(commit.edits)
        for edit in commit.edits:
            other = self._last_edit.get(edit.key)
            if other and other.number > commit.base and self.current.get(edit.key) != edit.entry:
                who = f"{other.author} of {other.run}" if other.run else other.author
                raise EditError(edit.key, f"the {who} changed it first, in version {other.number}")
            check(edit, commit.author, self.current, after, limits)
        return Version(
            number=self.number + 1,
            hash=after.hash,
            parent=self.number if self.versions else None,
            author=commit.author,
            step=commit.step,
            reason=commit.reason,
            edits=commit.edits,
        )

    def publish(self, version: Version) -> None:
        if version.number != self.number + 1:
            raise ValueError(f"version {version.number} cannot follow version {self.number}")
        self.versions.append(version)
        # A new confidence is nobody's work, so no edit clashes with it.
        written = [e for e in version.edits if not only_confidence_differs(self.current.get(e.key), e.entry)]
        self.current = self.current.apply(version.edits)
        self._last_edit.update((edit.key, version) for edit in written)

    def at(self, number: int) -> Harness:
        if number == self.number:
            return self.current
        return Harness().apply(edit for version in self.versions[: number + 1] for edit in version.edits)

    def authors_of(self, key: Key) -> Iterator[Author]:
        """Of that entry's edits, from the latest."""
        return (each.author for each in reversed(self.versions) if key in (edit.key for edit in each.edits))

    def walk(self) -> Iterator[tuple[Version, Harness]]:
        """Each version, with the harness as it was just before."""
        before = Harness()
        for version in self.versions:
            yield version, before
            before = before.apply(version.edits)


def net(before: Harness, edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """The last edit of each entry, less those that leave it as it was."""
    last = {edit.key: edit for edit in edits}
    return tuple(edit for edit in last.values() if before.get(edit.key) != edit.entry)
