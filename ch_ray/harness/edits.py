"""The only way in which a harness changes, whoever changes it."""

from typing import Literal, NamedTuple

from ch_ray.harness.entries import Entry, Kind, Prompt
from ch_ray.values import Value

Author = Literal["start", "agent", "subagent", "skill", "refiner", "person", "checks"]


class Key(NamedTuple):
    kind: Kind
    id: str

    def __str__(self) -> str:
        return "prompt" if self.kind == "prompt" else f"{self.kind} {self.id}"


PROMPT = Key("prompt", "prompt")


class Edit(Value):
    """Sets one entry, or deletes it."""

    key: Key
    entry: Entry | None
    reason: str = ""

    @classmethod
    def put(cls, entry: Entry, reason: str = "") -> "Edit":
        key = PROMPT if isinstance(entry, Prompt) else Key(entry.kind, entry.id)
        return cls(key=key, entry=entry, reason=reason)


class Commit(Value):
    """Edits that were written against version `base`."""

    base: int
    edits: tuple[Edit, ...]
    author: Author
    step: int
    reason: str = ""


class Version(Value):
    """A commit that landed. Version 0 is the starting bundle, as edits to an empty harness."""

    number: int
    hash: str
    parent: int | None
    author: Author
    step: int
    reason: str
    edits: tuple[Edit, ...]
    run: str | None = None
    """Where the harness is shared, the other run that committed it."""


class EditError(Exception):
    """An edit cannot land. It goes back to its author, and the harness stays as it was."""

    def __init__(self, key: Key, cause: str) -> None:
        super().__init__(key, cause)
        self.key = key
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}"
