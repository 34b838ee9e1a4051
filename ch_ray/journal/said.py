"""What modules have said, and the state that follows from it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pydantic import Field

from ch_ray.harness.edits import Edit
from ch_ray.harness.entries import Module
from ch_ray.harness.value import Harness
from ch_ray.journal.patches import Change, patched
from ch_ray.values import Json, JsonObject, Value, counted, shorten


class Said(Value):
    """One run of a module. A run that gives nothing and changes nothing is not recorded."""

    module: str
    text: str = ""
    """For the model."""
    data: JsonObject = Field(default_factory=dict)
    """The rest of its result, for later modules."""
    carry: tuple[Change, ...] = ()
    """How its state changed."""
    withheld: bool = False
    """It refused the model's call."""
    error: str | None = None
    """Why it was skipped."""

    @property
    def output(self) -> JsonObject:
        return {**self.data, **({"text": self.text} if self.text else {})}

    @property
    def cause(self) -> str:
        """The error in one line. A traceback has its cause at its end."""
        return shorten((self.error or "").rstrip().rpartition("\n")[2], 200)

    def as_json(self) -> JsonObject:
        """For people: without the carry."""
        return self.model_dump(mode="json", exclude={"carry"}, exclude_defaults=True)


class Workings:
    """Where a run's modules stand."""

    def __init__(self) -> None:
        self.carries: dict[str, Json] = {}
        self.outputs: dict[str, JsonObject] = {}
        """What they have said of the present state. Like the two counts below, an action clears it."""
        self.withheld = 0
        self.calls = 0
        self.failures: Counter[str] = Counter()
        """Since each was last changed."""
        self._causes: dict[str, str] = {}

    @property
    def warnings(self) -> list[str]:
        return [
            f"module {name} failed and was skipped {counted(count, 'time')}: {self._causes[name]}"
            for name, count in self.failures.most_common(3)
        ]

    def hear(self, sayings: Iterable[Said]) -> None:
        for said in sayings:
            self.withheld += said.withheld
            if said.carry:
                self.carries[said.module] = patched(self.carries.get(said.module), said.carry)
            if said.error:
                self.failures[said.module] += 1
                self._causes[said.module] = said.cause
            elif said.output and not said.withheld:
                self.outputs[said.module] = said.output

    def begin(self, sayings: Sequence[Said]) -> None:
        """A step began. What a pipeline says replaces what it said before, and answers to calls stay."""
        if sayings:
            self.outputs = {}
        self.hear(sayings)

    def move_on(self) -> None:
        """An action was taken."""
        self.outputs, self.withheld, self.calls = {}, 0, 0

    def forget(self) -> None:
        """An episode ended."""
        self.carries = {}
        self.move_on()

    def revise(self, before: Harness, edits: Iterable[Edit]) -> None:
        """New code is not given the old code's state, whose shape it may not expect."""
        for edit in edits:
            if edit.key.kind == "module" and _essence(edit.entry) != _essence(before.get(edit.key)):
                self.carries.pop(edit.key.id, None)
                self.outputs.pop(edit.key.id, None)
                del self.failures[edit.key.id]


def _essence(entry: object) -> tuple[str, str] | None:
    return (entry.module_class, entry.code.rstrip()) if isinstance(entry, Module) else None
